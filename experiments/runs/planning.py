"""From settings to the plan of a run. Everything that can be checked is, and no file is written."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ballyhoo.agents.naming.pools import name_of, pool_text
from ballyhoo.configs.config_file import Source, flag_words
from ballyhoo.configs.recipe import LEARNER
from ballyhoo.configs.settings import given_object
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import File, user_path
from ballyhoo.core.importing import import_name
from ballyhoo.core.user_code import users_files
from ballyhoo.envs.catalog import game_id, is_of
from ballyhoo.envs.rules import Rules
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.reuse import check_same
from ballyhoo.training.catalog import is_same_learner, kind_named, named_learner, sources_for, train_table
from ballyhoo.training.learner import Input
from ballyhoo.training.run.description import RUN_FILE
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.origin import Origin
from ballyhoo.training.run.spec import Spec

RUNS = Path("runs")


def run_folder(game: str | Rules, out: File | None, resume: bool) -> Path:
    """`out`; or else the first free one of runs/GAME, runs/GAME-2, ...; or, to resume, the one before it."""
    if out is not None:
        return user_path(out)
    folders = [RUNS / game_id(game)]
    while folders[-1].exists():
        folders.append(RUNS / f"{game_id(game)}-{len(folders) + 1}")
    return folders[-2] if resume and len(folders) > 1 else folders[-1]


def agent_source(key: str, agent: Any) -> Source:
    """An agent, or a pool of them, that a caller gave for a key of a recipe. The recipe holds only its name."""
    return _named_source(key, agent, pool_text if isinstance(agent, list | tuple | Mapping) else name_of)


def code_source(key: str, code: Any) -> Source:
    """A function or a class, or its name, that a caller gave for a key of a recipe."""
    return _named_source(key, code, str if isinstance(code, str) else import_name)


def device_source(device: str) -> Source:
    """A torch device, for a learner that takes one."""
    return Source("") if device == "cpu" else Source("--device", objects={"device": device})


def _named_source(key: str, value: Any, name_for: Callable[[Any], str]) -> Source:
    if value is None:
        return Source("")
    if isinstance(value, str) and not value:
        raise InputError(f"--{key} needs a name.")
    return Source(f"--{key}", train={key: name_for(value)}, objects={key: value})


def new_plan(game: str, sources: Sequence[Source], folder: Path, seed: int = 0, name: str = "") -> RunPlan:
    """The run that these settings describe, whatever the folder holds."""
    learner = named_learner(sources)
    kind = kind_named(learner)
    _check_given(learner, sources)
    own = sources_for(learner, sources)
    rules, recipe = kind.resolve(game, own)
    flags = (*kind.flags_for(learner), *flag_words([source.without(LEARNER) for source in own]))
    return _with_learner(Run(folder, Spec(rules, recipe, seed), Origin(flags, name=name)), sources)


def earlier_plan(plan: RunPlan, sources: Sequence[Source]) -> RunPlan:
    """The plan that the same settings gave up to 0.2.0."""
    run = plan.run
    recipe = run.spec.kind.earlier_recipe(game_id(run.rules), sources_for(run.spec.learner, sources))
    return _with_learner(replace(run, spec=replace(run.spec, recipe=recipe)), sources) if recipe else plan


def resumed_plan(
    game: str | Rules, sources: Sequence[Source], folder: Path, seed: int | None = None, name: str = ""
) -> RunPlan:
    """The run that the folder holds, to any new total. The settings may name its code again, and change nothing."""
    stored = Run.load(folder)
    if not is_of(stored.rules, game):
        raise InputError(f"{folder} is a run of {game_id(stored.rules)}, not {game_id(game)}.")
    own = Source(str(folder / RUN_FILE), stored.rules.model_dump(), train_table(stored.recipe), from_file=True)
    every = [own, Source("", game.model_dump() if isinstance(game, Rules) else {}), *sources]
    learner = stored.spec.learner
    if not is_same_learner(asked := named_learner(every), learner):
        raise InputError(f"{folder} is a run of {learner}, not of {asked}. Leave out --expert and --learner.")
    _check_given(learner, sources)
    rules, recipe = stored.spec.kind.resolve(game_id(stored.rules), sources_for(learner, every))
    # An agent that is known may be named where it now is. The run keeps its old name for it, and checks its identity.
    known = {role: it.identity for role, it in stored.spec.inputs.items() if it.identity}
    moved = {key: role for key, role in recipe.agent_keys.items() if role in known and given_object(sources, key)}
    recipe = recipe.changed_to(**{key: getattr(stored.recipe, key) for key in moved})
    asked_for = replace(stored.spec, rules=rules, recipe=recipe, seed=stored.seed if seed is None else seed)
    if change := asked_for.change_from(stored.spec, but=("steps",)):
        raise InputError(
            f"A resumed run keeps its settings, but {change.name} would change from {change.was} to {change.now}. "
            "Give only --resume and --out, or start a new run."
        )
    # The recipe's code may be in another module now.
    spec = replace(stored.spec, recipe=recipe.changed_to(steps=stored.recipe.steps))
    run = Run(folder, spec, replace(stored.origin, name=name or stored.origin.name)).with_total(recipe.steps)
    plan = _with_learner(run, sources)
    for role in moved.values():
        if plan.run.spec.inputs.get(role, Input()).identity != known[role]:
            raise InputError(f"{folder} was trained with another version of its {role}. Name that one, or none.")
    if stored.has_learned:
        check_same(stored, plan.run)
    return plan


def _with_learner(run: Run, sources: Sequence[Source]) -> RunPlan:
    """Find and check what the run's recipe names."""
    learner = run.spec.kind.checked(run.rules, run.recipe, sources, run.folder)
    spec = replace(run.spec, recipe=learner.recipe, inputs=learner.inputs)
    files = users_files(learner.users_code) if learner.users_code or spec.unknown else {}
    return RunPlan(replace(run, spec=spec), learner, files)


def _check_given(learner: str, sources: Sequence[Source]) -> None:
    """Refuse what a caller gave that this learner has no use for."""
    kind = kind_named(learner)
    for source in sources:
        if not source.objects.keys() <= {LEARNER, *kind.recipe_class.model_fields, *kind.extras}:
            raise InputError(f"The learner {learner} has no such setting. Leave out {source.name}.")
