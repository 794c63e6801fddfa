"""A search for a learner's best settings, by name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import File, user_path
from ballyhoo.experiments.benchmark.planning import learner_sources
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.store import holds
from ballyhoo.experiments.tuning.running import LAYOUT, run_tuning
from ballyhoo.experiments.tuning.summary import TUNING_FILE, Tuning
from ballyhoo.training.function.task import LearnerFunction


def tune(
    learner: LearnerFunction | str,
    space: Mapping[str, tuple[float, float] | Sequence[Any]],
    out: File | None = None,
    trials: int = 24,
    tasks: Sequence[str] | str | None = None,
    steps: int | str | None = None,
    jobs: int | None = 1,
    *,
    resume: bool = False,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    network: NetworkClass | str | None = None,
) -> Tuning:
    """Search for the one setting of a learner that does best across the benchmark's tasks.

    Each trial is a quasi-random setting, which has one run on each task. The best three then get a second seed. The
    seeds and games are not the benchmark's. The folder's runs are kept by the same rule as `benchmark`'s.

    Args:
        learner: A function that takes a task and yields its agent, its name as `module:function`, or a reference
            learner's name.
        space: For each of the learner's keys to search, a tuple `(low, high)` or a list of choices. A range is on a log
            scale if `low` is above 0 and `high` is eight or more times it. It holds integers if both ends are, unless
            the learner's default is a float.
        out: The folder for the runs and the report. By default it is `runs/tune-LEARNER`.
        trials: How many settings to try, or all if the space has fewer. More can be added to a folder later,
            and from other ranges of the same keys.
        tasks: Only these of the six.
        steps: Another budget than the benchmark's 2M decisions a run.
        jobs: The number of local processes, or None for one a core. The figures are the same for any.
        resume: Vouch that your code has not changed since the folder's runs were made, and so keep them.
        scheduler: The address of a Dask cluster to run on.
        recipe: Settings that every trial gets: a function's keyword arguments, or keys of PPO's recipe.
        network: For `ppo`, a torch module's class.

    Returns:
        The `best` setting, all the `trials`, their `median`, and any `edges` at which the best lies. A trial in which
        the learner fails counts as the worst.

    Raises:
        InputError: If an argument is not valid, the folder holds something else, or every trial failed.
    """
    sources = learner_sources(learner, recipe, network)
    return run_tuning(sources, space, out, trials, tasks, steps, resume, Workers(jobs, scheduler))


def stored_tuning(given: Tuning | File) -> Tuning:
    """The result of `tune`, from itself, its folder or its file."""
    if isinstance(given, Tuning):
        return given
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"`tuned` is what `tune` returned, or its folder, not {brief(given)}.")
    path = user_path(given)
    for file in path, path / TUNING_FILE:
        if os.path.isfile(file):  # noqa: PTH113 (Path's raises for too long a name)
            return Tuning.load(file)
    if holds(path) == LAYOUT.holds:
        raise InputError(f"The search in {path} is not finished. Run its command with --resume to go on.")
    raise InputError(f"There is no search at {brief(str(given))}. Name a folder that `ballyhoo tune` wrote.")
