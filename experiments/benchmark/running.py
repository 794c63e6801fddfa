"""Run a learner on the benchmark: make its specs, have the store train them, and write the results."""

import io
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.core.errors import InputError, fold
from ballyhoo.core.files import LOCK, File, user_path, write_atomically, write_json
from ballyhoo.core.interruption import resumable
from ballyhoo.core.options import plain_value, settings_text
from ballyhoo.core.wording import command_line
from ballyhoo.experiments.benchmark.from_runs import results_of
from ballyhoo.experiments.benchmark.planning import (
    chosen_budget,
    chosen_tasks,
    code_keys,
    default_folder,
    label_of,
    own_settings,
    task_plans,
)
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import RESULTS_FILE, Results, published
from ballyhoo.experiments.benchmark.search import Search
from ballyhoo.experiments.benchmark.summary import Benchmark
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.store import Layout, Store, holds, open_store
from ballyhoo.experiments.runs.table import Seeds
from ballyhoo.experiments.sweeps import grids
from ballyhoo.training.catalog import is_same_learner, named_learner
from ballyhoo.training.run.folder import EVALUATION, Run

REPORT = "report.html"


def _is_older_benchmark(folder: Path) -> bool:
    """A project's own `runs` can look like a benchmark's, so only a results file lets there be anything beside it."""
    tasks = [path for path in folder.glob("runs/*") if path.name != LOCK]
    seeds = [path for task in tasks for path in task.glob("[!.]*")]
    has_our_runs = all(path.name in PROTOCOL.tasks for path in tasks) and all(path.match("seed-*") for path in seeds)
    has_more = any(path.name != "runs" for path in folder.glob("[!.]*"))
    return bool(seeds) and has_our_runs and ((folder / RESULTS_FILE).is_file() or not has_more)


_SUMMARIES = (RESULTS_FILE, "curves.csv", "table.md", "table.tex", "rliable.npz", REPORT, "charts")
LAYOUT = Layout("benchmark", "runs/*/seed-*", _SUMMARIES, _is_older_benchmark)


def run_benchmark(
    sources: Sequence[Source],
    out: File | None,
    task_names: Sequence[str] | str | None,
    seeds: grids.Seeds | None,
    steps: int | str | None,
    resume: bool,
    name: str,
    workers: Workers,
    search: Search | None = None,
) -> Benchmark:
    """Train whichever runs the folder lacks, and write its results.

    `sources` hold the learner and its settings. With a `search`, the learner also gets the best setting that it found.
    """
    tasks, budget = chosen_tasks(task_names), chosen_budget(steps)
    chosen = list(PROTOCOL.seeds) if seeds is None else grids.seed_list(seeds, len(tasks))
    title = name or named_learner(sources) + (" tuned" if search else "")
    folder = default_folder("benchmark", title) if out is None else user_path(out)
    sources = _with_best_of(search, sources) if search else sources
    settings = own_settings(sources)
    by_task = {task: task_plans(task, sources, folder / "runs", chosen, budget, name) for task in tasks}
    plans = [plan for its_plans in by_task.values() for plan in its_plans]
    if search:
        _check_follows(search, plans)
    spec, own_label = plans[0].run.spec, label_of(plans[0], settings)
    if fold(name) in map(fold, published()) and fold(name) != fold(own_label):
        raise InputError(f"{name} is a reference learner, and this is {own_label}. Choose another --name.")

    words = option_words(
        name=name or None,
        tasks=None if task_names is None else ",".join(tasks),
        seeds=None if seeds is None else ",".join(map(str, chosen)),
        steps=None if steps is None else budget,
    )
    command = command_line(["ballyhoo", "benchmark", spec.learner, *flag_words([Source("", train=settings)]), *words])
    again = "with --resume" if spec.unknown and not resume else "again"
    go_on = f"Run the same command {again} to go on in {folder}."
    stopped = f"Stopped. Finished runs and checkpoints are kept. {go_on}"
    with resumable(stopped), ExitStack() as held:
        # The workers are let go first, since measuring the baselines takes as much memory as one of them has.
        with workers:
            store = held.enter_context(open_store(folder, LAYOUT))
            _check_one_learner(store, plans)
            store.take(plans, resume)
            _check_none_left_out(store, plans)
            store.train_all(workers, f"Benchmarking {name or spec.learner}", go_on)
        sets = [Seeds(task, [plan.run for plan in its_plans]) for task, its_plans in by_task.items()]
        label = plans[0].run.description().origin.name or own_label
        results = replace(results_of(label, sets, PROTOCOL.version, command), search=search or _recorded_search(store))
        found = Benchmark(results, folder, [plan.run for plan in plans], len(store.kept))
        _write(found, folder)
    return found


def _with_best_of(search: Search, sources: Sequence[Source]) -> list[Source]:
    """The sources, over the search's best setting. They may add to that setting, but not change it."""
    best, named = {**search.fixed, **search.best.settings}, named_learner(sources)
    if not is_same_learner(search.learner, named):
        raise InputError(f"That search tuned {search.learner}, not {named}.")
    given = {fold(key): plain_value(value) for key, value in own_settings(sources).items()}
    for key, value in best.items():
        if fold(key) in code_keys(sources):
            raise InputError(f"That search sets train.{key}, but a file may not name code. Run its search again.")
        if given.get(fold(key), value) != value:
            raise InputError(f"That search gives {settings_text({key: value})}. Leave out --tuned, or the other value.")
    return [Source("--tuned", train=best), *sources]


def _check_follows(search: Search, plans: Sequence[RunPlan]) -> None:
    """The runs must call the code that was tuned, with seeds that had no part in choosing its setting."""
    if (network := search.code.get("network")) != plans[0].run.spec.input_names.get("network"):
        advice = f"the network {network}. Name it with --network" if network else "no --network. Leave it out"
        raise InputError(f"That search was made with {advice}.")
    if shared := {plan.run.seed for plan in plans}.intersection(search.seeds):
        raise InputError(f"Seed {min(shared)} helped to choose the tuned setting, so it would flatter it. Use others.")


def _recorded_search(store: Store) -> Search | None:
    """The search in the folder's results. A folder holds one setting, so whatever chose it stays on record."""
    with suppress(InputError):
        return Results.load(store.folder / RESULTS_FILE).search
    return None


def _check_one_learner(store: Store, plans: Sequence[RunPlan]) -> None:
    """A folder holds one learner, with one setting and one budget."""
    if store.runs and holds(store.folder) is None:
        raise InputError(
            f"{store.folder} holds a benchmark of version 1, and new runs are of version {PROTOCOL.version}. "
            "`compare` and `report` still read it. Choose another --out."
        )
    if not store.runs and (store.folder / RESULTS_FILE).exists():
        raise InputError(f"{store.folder} has results, but no longer their runs. Choose another --out.")
    for run in store.runs:
        if run.spec.settings() != replace(plans[0].run.spec, rules=run.rules).settings():
            raise InputError(
                f"{store.folder} holds a benchmark of another learner, budget or settings ({run.spec.learner}, for "
                f"{run.recipe.steps:,} decisions). Choose another --out."
            )


def _check_none_left_out(store: Store, plans: Sequence[RunPlan]) -> None:
    planned: dict[Path, Run] = {plan.run.folder: plan.run for plan in plans}
    finished = {run.folder: run for run in store.runs if (run.folder / EVALUATION).exists()}
    if finished.keys() - planned.keys():
        every = (finished | planned).values()
        tasks = ",".join(name for name in PROTOCOL.tasks if any(run.folder.parent.name == name for run in every))
        seeds = ",".join(map(str, sorted({run.seed for run in every})))
        raise InputError(
            f"{store.folder} has finished runs that this result would leave out. To add to them, give --tasks {tasks} "
            f"--seeds {seeds}. Or choose another --out."
        )


def _write(found: Benchmark, folder: Path) -> None:
    write_json(folder / RESULTS_FILE, found.to_json())
    write_atomically(folder / "curves.csv", found.curves().csv())
    write_atomically(folder / "table.md", found.table().markdown() + "\n")
    write_atomically(folder / "table.tex", found.table().latex())
    arrays = io.BytesIO()
    np.savez(arrays, **found.rliable())  # type: ignore[arg-type]
    write_atomically(folder / "rliable.npz", arrays.getvalue())
    if find_spec("matplotlib") and find_spec("jinja2"):
        found.page().write(folder / REPORT, folder / "charts")
