"""From a learner's settings to its runs on the benchmark's tasks. The benchmark and tuning both plan theirs here."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import LEARNER
from ballyhoo.core.errors import InputError, as_list, choose, whole_number
from ballyhoo.core.options import read_count, settings_text
from ballyhoo.core.user_code import bound_arguments
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.planning import RUNS, code_source, new_plan
from ballyhoo.training.catalog import kind_named, named_learner


def learner_sources(learner: Any, recipe: Mapping[str, Any] | None, network: Any) -> list[Source]:
    """A caller's learner, with its own settings and any network."""
    if learner is None:
        raise InputError("Name a learner, such as ppo, or give a function.")
    return [Source("", train=dict(recipe or {})), code_source("network", network), code_source("learner", learner)]


def chosen_tasks(names: Sequence[str] | str | None) -> list[str]:
    """The tasks that are named, in the protocol's order."""
    if names is None:
        return list(PROTOCOL.tasks)
    listed = [it for it in names.split(",") if it.strip()] if isinstance(names, str) else as_list("tasks", names)
    chosen = {choose("task", name, PROTOCOL.tasks) for name in listed}
    if not chosen:
        raise InputError(f"Name at least one task: {', '.join(PROTOCOL.tasks)}.")
    return [name for name in PROTOCOL.tasks if name in chosen]


def chosen_budget(steps: int | str | None) -> int:
    """The decisions in each run."""
    return PROTOCOL.steps if steps is None else whole_number("steps", read_count(steps), 1, 10**12)


def own_settings(sources: Sequence[Source]) -> dict[str, Any]:
    """The settings that are the learner's business. Any that is the protocol's is refused."""
    settings = [source.without(LEARNER) for source in sources]
    # The learner that is named, and any that the settings would ask for.
    for name in named_learner(sources), named_learner(settings):
        kind_named(name).check_learns_alone(settings)
    for key in "steps", "eval_games":
        if any(source.sets(key) for source in sources):
            raise InputError(f"The benchmark sets train.{key} itself. For another budget, give --steps.")
    return {key: value for source in settings for key, value in source.train.items()}


def code_keys(sources: Sequence[Source]) -> set[str]:
    """The learner's settings that name code. A search's file gives none of them, so that it can import nothing."""
    return {LEARNER, *kind_named(named_learner(sources)).recipe_class.code_keys}


def label_of(plan: RunPlan, settings: dict[str, Any]) -> str:
    """The learner's own name, with whatever it was given, also through a `partial`."""
    bound = {key: value for code in plan.learner.users_code for key, value in bound_arguments(code).items()}
    given = settings_text(bound | settings)
    return f"{plan.run.spec.learner} ({given})" if given else plan.run.spec.learner


def default_folder(command: str, learner: str) -> Path:
    """As in `runs/benchmark-mine-linear`."""
    return RUNS / "-".join([command, "-".join(re.findall(r"\w+", learner))[:100]])


def task_plans(
    task_name: str,
    sources: Sequence[Source],
    folder: Path,
    seeds: Sequence[int],
    steps: int,
    name: str = "",
    is_trial: bool = False,
) -> list[RunPlan]:
    """A run for each seed, in `TASK/seed-N` under the folder. A trial's is measured as tuning measures it."""
    task = PROTOCOL.tasks[task_name]
    fixed = Source("", dict(task.options), {"steps": steps, "eval_games": 0})
    usual = kind_named(named_learner(sources)).benchmark_setting(sources)
    model = new_plan(task.game, [usual, *sources, fixed], folder, name=name)
    schedule = PROTOCOL.trial_schedule(task, steps) if is_trial else PROTOCOL.schedule(task, steps)
    return [model.at(folder / task_name / f"seed-{seed}", seed=seed, schedule=schedule) for seed in seeds]
