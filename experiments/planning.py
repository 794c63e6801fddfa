"""From settings to the plan of a run. Everything that can be checked is, and no file is written."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ballyhoo.configs.config_file import Source, flag_words
from ballyhoo.configs.settings import IMITATION, LEARNER, PPO, is_same_learner, named_learner, sources_for
from ballyhoo.core.errors import InputError, fold
from ballyhoo.core.files import File, user_path
from ballyhoo.envs.catalog import game_id, is_of
from ballyhoo.envs.rules import Rules
from ballyhoo.experiments.runs import RunPlan
from ballyhoo.training.catalog import kind_asked_by
from ballyhoo.training.given import Given
from ballyhoo.training.learner import Learner
from ballyhoo.training.run.folder import NAMES_OF_CODE, Run

RUNS = Path("runs")


def run_folder(game: str | Rules, out: File | None, resume: bool) -> Path:
    """`out`; or else the first free one of runs/GAME, runs/GAME-2, ...; or, to resume, the one before it."""
    if out is not None:
        return user_path(out)
    folders = [RUNS / game_id(game)]
    while folders[-1].exists():
        folders.append(RUNS / f"{game_id(game)}-{len(folders) + 1}")
    return folders[-2] if resume and len(folders) > 1 else folders[-1]


def plan_run(
    game: str | Rules,
    sources: Sequence[Source],
    given: Given,
    folder: Path,
    seed: int | None = None,
    resume: bool = False,
    device: str = "cpu",
) -> RunPlan:
    """The run that these settings describe or, to resume, the one that the folder holds."""
    sources = [*sources, *given.sources()]
    if resume:
        run = _resumed_run(game, sources, given, folder, seed)
    else:
        run = new_run(game_id(game), sources, given, folder, 0 if seed is None else seed)
        if not Run.exists(folder):
            run.check_unused()
    if device != "cpu" and not run.kind.takes_device:
        raise InputError(
            f"--device is for PPO and --imitate. The learner {run.learner} does not take one, so leave it out."
        )
    return with_learner(run, sources, given, resume, device)


def new_run(game: str, sources: Sequence[Source], given: Given, folder: Path, seed: int) -> Run:
    """The run that these settings describe. They include those of `given`."""
    kind, learner = kind_asked_by(sources), named_learner(sources)
    _check_flags(kind, learner, given)
    sources = sources_for(learner, sources)
    rules, recipe = kind.resolve(game, sources)
    return Run(folder, rules, recipe, seed, _flags(learner, sources))


def with_learner(run: Run, sources: Sequence[Source], given: Given, resume: bool, device: str = "cpu") -> RunPlan:
    """Find and check what the run's recipe names."""
    learner = run.kind.checked(run.rules, run.recipe, given, sources, run.folder)
    return RunPlan(replace(run, recipe=learner.recipe), learner, resume, device)


def _check_flags(kind: type[Learner], learner: str, given: Given) -> None:
    for source in given.sources():
        if not source.train.keys() <= {LEARNER, *kind.recipe_class.model_fields}:
            raise InputError(f"The learner {learner} has no such setting. Leave out {source.name}.")


def _flags(learner: str, sources: Sequence[Source]) -> tuple[str, ...]:
    named = {PPO: [], IMITATION: [], "expert": ["--expert"]}.get(fold(learner), ["--learner", learner])
    others = [replace(it, train={key: it.train[key] for key in it.train if fold(key) != LEARNER}) for it in sources]
    return *named, *flag_words(others)


def _resumed_run(game: str | Rules, sources: Sequence[Source], given: Given, folder: Path, seed: int | None) -> Run:
    run = Run.load(folder)
    if not is_of(run.rules, game):
        raise InputError(f"{folder} is a run of {game_id(run.rules)}, not {game_id(game)}.")
    stored = Source(str(folder / "run.json"), run.rules.model_dump(), run.train_table, from_file=True)
    sources = [stored, Source("", game.model_dump() if isinstance(game, Rules) else {}), *sources]
    if not is_same_learner(asked := named_learner(sources), run.learner):
        raise InputError(f"{folder} is a run of {run.learner}, not of {asked}. Leave out --expert and --learner.")
    _check_flags(run.kind, run.learner, given)
    rules, recipe = run.kind.resolve(game_id(run.rules), sources)
    before = {**run.rules.model_dump(), **run.recipe.model_dump(mode="json"), "seed": run.seed}
    after = {**rules.model_dump(), **recipe.model_dump(mode="json"), "seed": run.seed if seed is None else seed}
    moved = {key: after[key] for key in NAMES_OF_CODE if before.get(key) and after.get(key)}
    for name in after:
        if before.get(name) != after[name] and name != "steps" and name not in moved:
            raise InputError(
                f"A resumed run keeps its settings, but {name} would change from {before.get(name)} to {after[name]}. "
                "Give only --resume and --out, or start a new run."
            )
    return replace(run, recipe=run.recipe.changed_to(**moved)).with_total(recipe.steps)
