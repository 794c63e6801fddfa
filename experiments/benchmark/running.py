"""Run a learner on the benchmark: make its specs, have the store train them, and write the results."""

import io
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.configs.recipe import LEARNER
from ballyhoo.core.errors import InputError, as_list, choose, fold, whole_number
from ballyhoo.core.files import LOCK, File, user_path, write_atomically, write_json
from ballyhoo.core.interruption import resumable
from ballyhoo.core.options import read_count, settings_text
from ballyhoo.core.user_code import bound_arguments
from ballyhoo.core.wording import command_line
from ballyhoo.experiments.benchmark.from_runs import results_of
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import RESULTS_FILE, published
from ballyhoo.experiments.benchmark.summary import Benchmark
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.planning import RUNS, new_plan
from ballyhoo.experiments.runs.store import Layout, Store, open_store
from ballyhoo.experiments.runs.table import Seeds
from ballyhoo.experiments.sweeps import grids
from ballyhoo.training.catalog import kind_named, named_learner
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
) -> Benchmark:
    """Train whichever runs the folder lacks, and write its results. `sources` hold the learner and its settings."""
    tasks = _tasks(task_names)
    chosen = list(PROTOCOL.seeds) if seeds is None else grids.seed_list(seeds, len(tasks))
    budget = PROTOCOL.steps if steps is None else whole_number("steps", read_count(steps), 1, 10**12)
    settings = _own_settings(sources)
    folder = RUNS / f"benchmark-{_as_file_name(name or named_learner(sources))}" if out is None else user_path(out)
    by_task = {task: _plans(task, sources, folder, chosen, budget, name) for task in tasks}
    plans = [plan for task_plans in by_task.values() for plan in task_plans]
    spec, own_label = plans[0].run.spec, _label(plans[0], settings)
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
    with resumable(stopped), workers, open_store(folder, LAYOUT) as store:
        _check_one_learner(store, plans)
        store.take(plans, resume)
        _check_none_left_out(store, plans)
        store.train_all(workers, f"Benchmarking {name or spec.learner}", go_on)
        sets = [Seeds(task, [plan.run for plan in task_plans]) for task, task_plans in by_task.items()]
        label = plans[0].run.description().origin.name or own_label
        results = results_of(label, sets, PROTOCOL.version, command)
        found = Benchmark(results, folder, [plan.run for plan in plans], len(store.kept))
        _write(found, folder)
    return found


def _tasks(names: Sequence[str] | str | None) -> list[str]:
    """The tasks that are named, in the protocol's order."""
    if names is None:
        return list(PROTOCOL.tasks)
    listed = [it for it in names.split(",") if it.strip()] if isinstance(names, str) else as_list("tasks", names)
    chosen = {choose("task", name, PROTOCOL.tasks) for name in listed}
    if not chosen:
        raise InputError(f"Name at least one task: {', '.join(PROTOCOL.tasks)}.")
    return [name for name in PROTOCOL.tasks if name in chosen]


def _own_settings(sources: Sequence[Source]) -> dict[str, Any]:
    """The settings that are the learner's business. Any that is the protocol's is refused."""
    settings = [source.without(LEARNER) for source in sources]
    # The learner that is named, and any that the settings would ask for.
    for name in named_learner(sources), named_learner(settings):
        kind_named(name).check_learns_alone(settings)
    for key in "steps", "eval_games":
        if any(source.sets(key) for source in sources):
            raise InputError(f"The benchmark sets train.{key} itself. For another budget, give --steps.")
    return {key: value for source in settings for key, value in source.train.items()}


def _label(plan: RunPlan, settings: dict[str, Any]) -> str:
    """The learner's own name, with whatever it was given, also through a `partial`."""
    bound = {key: value for code in plan.learner.users_code for key, value in bound_arguments(code).items()}
    given = settings_text(bound | settings)
    return f"{plan.run.spec.learner} ({given})" if given else plan.run.spec.learner


def _as_file_name(learner: str) -> str:
    return "-".join(re.findall(r"\w+", learner))[:100]


def _plans(
    task_name: str, sources: Sequence[Source], folder: Path, seeds: list[int], steps: int, name: str
) -> list[RunPlan]:
    task = PROTOCOL.tasks[task_name]
    fixed = Source("", dict(task.options), {"steps": steps, "eval_games": 0})
    model, schedule = new_plan(task.game, [*sources, fixed], folder, name=name), PROTOCOL.schedule(task, steps)
    return [model.at(folder / "runs" / task_name / f"seed-{seed}", seed=seed, schedule=schedule) for seed in seeds]


def _check_one_learner(store: Store, plans: Sequence[RunPlan]) -> None:
    """A folder holds one learner, with one setting and one budget."""
    if not store.runs and (store.folder / RESULTS_FILE).exists():
        raise InputError(f"{store.folder} has results, but no longer their runs. Choose another --out.")
    by_rules = {plan.run.rules: plan.run.spec for plan in plans}
    for run in store.runs:
        # A learner's recipe can differ by task, so in another task only the learner and its budget can be compared.
        planned = by_rules.get(run.rules, plans[0].run.spec)
        was, now = run.spec.settings(), planned.settings()
        if any(was.get(key) != now.get(key) for key in (was | now if run.rules in by_rules else (LEARNER, "steps"))):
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
