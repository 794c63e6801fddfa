"""The benchmark, and the comparison of learners, by name."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.api.tuning import stored_tuning
from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.core.files import File, user_path
from ballyhoo.experiments.benchmark.comparison import Comparison
from ballyhoo.experiments.benchmark.from_runs import results_in
from ballyhoo.experiments.benchmark.planning import learner_sources
from ballyhoo.experiments.benchmark.protocol import PROTOCOL, VERSIONS
from ballyhoo.experiments.benchmark.results import RESULTS_FILE, Results, published
from ballyhoo.experiments.benchmark.running import LAYOUT, run_benchmark
from ballyhoo.experiments.benchmark.summary import Benchmark
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.store import holds
from ballyhoo.experiments.runs.table import run_folders_in, runs_in
from ballyhoo.experiments.seeds import TrainedSeeds
from ballyhoo.experiments.sweeps.grids import Seeds
from ballyhoo.experiments.sweeps.results import Sweep
from ballyhoo.experiments.tuning.summary import Tuning
from ballyhoo.training.function.task import LearnerFunction
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.origin import checked_name

Compared = File | Benchmark | TrainedSeeds | Sweep


def benchmark(
    learner: LearnerFunction | str,
    out: File | None = None,
    tasks: Sequence[str] | str | None = None,
    seeds: Seeds | None = None,
    steps: int | str | None = None,
    jobs: int | None = 1,
    *,
    resume: bool = False,
    name: str | None = None,
    tuned: Tuning | File | None = None,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    network: NetworkClass | str | None = None,
) -> Benchmark:
    """Run a learner on the benchmark.

    The folder's runs are kept if their code is Ballyhoo's or has an `identity`. Runs of any other code
    are kept only with `resume`; without it, they move to `earlier/` and are trained again.

    A result with other `tasks`, `seeds` or `steps` than the defaults is marked unofficial.

    Args:
        learner: A function that takes a task and yields its agent, its name as `module:function`, or a reference
            learner: `ppo`, `plain-ppo`, `maskable-ppo`, `mmd`, `pqn` or `gumbel`.
        out: The folder for the runs, the report and the tables. By default it is `runs/benchmark-LEARNER`.
        tasks: Only these of the six.
        seeds: Other seeds than 0 to 9, as in `"100-102"`.
        steps: Another budget than 2M decisions a run.
        jobs: The number of local processes, or None for one a core. The figures are the same for any.
        resume: Vouch that your code has not changed since the folder's runs were made, and so keep them.
        name: The learner's label in every table and chart. By default it is its own name, with its settings.
        tuned: What `tune` returned for this learner, or its folder. Its best setting is used, and the result records
            the search.
        scheduler: The address of a Dask cluster to run on.
        recipe: The learner's own settings: a function's keyword arguments, or keys of PPO's recipe.
        network: For `ppo`, a torch module's class.

    Returns:
        Each task's regret, and the relative regret across them, with intervals across seeds.

    Raises:
        InputError: If an argument is not valid or the folder holds something else; or, once the other runs are done,
            if the learner failed in any.
    """
    sources, workers = learner_sources(learner, recipe, network), Workers(jobs, scheduler)
    search = None if tuned is None else stored_tuning(tuned).search
    return run_benchmark(sources, out, tasks, seeds, steps, resume, checked_name(name), workers, search)


def compare(first: Compared, second: Compared, *more: Compared) -> Comparison:
    """Say whether one learner is better than another, or rank several, from their results.

    Args:
        first: A benchmark's folder or its `benchmark.json`, any other folder of one learner's runs, or a reference
            learner's name; or what `benchmark`, `train_seeds` or a `sweep` of `train` returned.
        second: Another, of the same kind.
        *more: Any others. Each verdict then allows for the number of pairs.

    Returns:
        Their `ranking`, and all their `pairs`. Its `finding` is the answer. For each task and overall, a pair has the
        first's regret less the second's, the probability of improvement, and the decisions to pass `heuristic`.

    Raises:
        InputError: If any is not a finished result, or they were made under different protocols.
    """
    given = [first, second, *more]
    stored = [_stored(it) for it in given]
    # A reference learner's name means its results on the version of the others.
    version = next((it.version for it in stored if it and it.version in VERSIONS), PROTOCOL.version)
    learners = [results or _reference(source, version) for results, source in zip(stored, given, strict=True)]
    counts, names = Counter(it.learner for it in learners), list[str]()
    for results, source in zip(learners, given, strict=True):
        name = results.learner if counts[results.learner] == 1 else _place(source)
        while name in names:
            name += " again"
        names.append(name)
    found = Comparison.of(*(replace(results, learner=name) for results, name in zip(learners, names, strict=True)))
    places = {name: user_path(_place(source)) for name, source in zip(names, given, strict=True)}
    return replace(found, folders={name: place for name, place in places.items() if _has_runs(place)})


def _stored(given: Compared) -> Results | None:
    if isinstance(given, Benchmark):
        return given.results
    if isinstance(given, TrainedSeeds):
        return results_in(given.folder, given.runs)
    if isinstance(given, Sweep):
        given = given.folder
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A result to compare is a folder or a reference learner's name, not {brief(given)}.")
    path = user_path(given)
    if os.path.isfile(path) or os.path.isfile(path / RESULTS_FILE):  # noqa: PTH113 (Path's raises for too long a name)
        return Results.load(path if path.is_file() else path / RESULTS_FILE)
    if os.path.isdir(path):  # noqa: PTH112
        if Run.exists(path):
            raise InputError(f"{path} is one run, which cannot tell a learner from its luck. Train with --seeds 0-4.")
        if holds(path) == LAYOUT.holds:
            raise InputError(f"The benchmark in {path} is not finished. Run its command with --resume to go on.")
        if LAYOUT.is_unmarked(path):
            raise InputError(f"The benchmark in {path} is not finished. It is of version 1, which Ballyhoo 0.2.0 runs.")
        if run_folders_in(path):
            return results_in(path, runs_in([path]))
    return None


def _reference(given: Compared, version: int | None) -> Results:
    for name, results in published(version).items():
        if isinstance(given, str) and fold(given) == fold(name):
            return results
    raise InputError(
        f"There is no benchmark or folder of runs at {brief(str(given))}, and it is not a reference learner of "
        f"version {version}: {', '.join(published(version))}."
    )


def _has_runs(path: Path) -> bool:
    return os.path.isdir(path) and bool(run_folders_in(path))  # noqa: PTH112


def _place(given: Compared) -> str:
    """Where it is, which also tells two results of one learner apart."""
    return str(getattr(given, "folder", given))
