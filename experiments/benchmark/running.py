"""Run a learner on the benchmark, and fill its folder."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.configs.config_file import Source, flag_words, option_words, preset_source
from ballyhoo.configs.settings import IMITATION, LEARNER, named_learner
from ballyhoo.core.errors import InputError, as_list, choose, fold, whole_number
from ballyhoo.core.files import LOCK, File, locked, user_path, write_atomically, write_json
from ballyhoo.core.options import read_count, settings_text
from ballyhoo.core.versions import software, versions
from ballyhoo.core.wording import command_line
from ballyhoo.experiments.benchmark import protocol
from ballyhoo.experiments.benchmark.from_runs import baseline_regrets, logged_points
from ballyhoo.experiments.benchmark.results import RESULTS_FILE, Results, TaskResults
from ballyhoo.experiments.benchmark.summary import Benchmark
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.many_runs import train_all
from ballyhoo.experiments.planning import RUNS, new_run, with_learner
from ballyhoo.experiments.runs import RunPlan
from ballyhoo.experiments.sweeps.grids import Seeds, seed_list
from ballyhoo.training.given import Given
from ballyhoo.training.run.curve import Schedule
from ballyhoo.training.run.folder import EVALUATION, NAMES_OF_CODE, Run

REPORT = "report.html"
# Settings that would let a learner start from, or lean on, play that it did not learn within its budget.
_FORBIDDEN = {"init": "a warm start", "opponent": "an opponent", "imitate": "a teacher"}


def run_benchmark(
    given: Given,
    sources: Sequence[Source],
    out: File | None,
    task_names: Sequence[str] | str | None,
    seeds: Seeds | None,
    steps: int | str | None,
    workers: Workers,
) -> Benchmark:
    """Train whichever runs the folder lacks, and write its results. `sources` hold the learner's own settings."""
    sources, tasks = [*sources, *given.sources()], _tasks(task_names)
    chosen = list(protocol.SEEDS) if seeds is None else seed_list(seeds, len(tasks))
    budget = protocol.STEPS if steps is None else whole_number("steps", read_count(steps), 1, 10**12)
    settings = _own_settings(sources)
    folder = RUNS / f"benchmark-{_as_file_name(named_learner(sources))}" if out is None else user_path(out)
    plans = {task.name: _plans(task, given, sources, folder, chosen, budget) for task in tasks}
    every_plan = [plan for task_plans in plans.values() for plan in task_plans]
    learner = every_plan[0].run.learner
    _check_folder(folder, every_plan[0].run, plans)

    words = option_words(
        tasks=None if task_names is None else ",".join(plans),
        seeds=None if seeds is None else ",".join(map(str, chosen)),
        steps=None if steps is None else budget,
    )
    command = command_line(["ballyhoo", "benchmark", learner, *flag_words([Source("", train=settings)]), *words])
    with locked(folder / "runs", f"Another benchmark is running in {folder}"):
        how_to_go_on = f"Run the same command again to go on in {folder}."
        train_all(every_plan, workers, f"Benchmarking {learner}", how_to_go_on)
        by_task = {task.name: _task_results(task, plans[task.name], budget) for task in tasks}
        label = f"{learner} ({settings_text(settings)})" if settings else learner
        made_with = {"software": software(versions()), "command": command}
        found = Benchmark(Results(label, budget, protocol.VERSION, by_task, made_with), folder)
        _write(found, folder)
    return found


def _tasks(names: Sequence[str] | str | None) -> list[protocol.BenchmarkTask]:
    """Those that are named, in the protocol's order."""
    if names is None:
        return list(protocol.TASKS.values())
    listed = [it for it in names.split(",") if it.strip()] if isinstance(names, str) else as_list("tasks", names)
    chosen = {choose("task", name, protocol.TASKS) for name in listed}
    if not chosen:
        raise InputError(f"Name at least one task: {', '.join(protocol.TASKS)}.")
    return [task for task in protocol.TASKS.values() if task.name in chosen]


def _own_settings(sources: Sequence[Source]) -> dict[str, Any]:
    """The settings that are the learner's business. Any that is the protocol's is refused."""
    if fold(named_learner(sources)) == "expert":
        raise InputError("An expert is what the benchmark measures by, so it is not an entry.")
    if fold(named_learner(sources)) == IMITATION:
        raise InputError("An entry in the benchmark learns from its own play, without a teacher.")
    settings = {}
    for source in sources:
        if source.rules:
            raise InputError(f"The benchmark's tasks fix their rules, so it takes no {next(iter(source.rules))}.")
        for key, value in source.train.items():
            if fold(key) in _FORBIDDEN:
                raise InputError(
                    f"An entry in the benchmark learns from its own play, without {_FORBIDDEN[fold(key)]}."
                )
            if fold(key) in ("steps", "eval_games"):
                raise InputError(f"The benchmark sets train.{fold(key)} itself. For another budget, give --steps.")
            if fold(key) != LEARNER:
                settings[key] = value
    return settings


def _as_file_name(learner: str) -> str:
    return "-".join(re.findall(r"\w+", learner))[:100]


def _plans(
    task: protocol.BenchmarkTask, given: Given, sources: Sequence[Source], folder: Path, seeds: list[int], steps: int
) -> list[RunPlan]:
    sources = [preset_source(task.game, task.preset), *sources, Source("", train={"steps": steps, "eval_games": 0})]
    model = with_learner(new_run(task.game, sources, given, folder, 0), sources, given, resume=True)
    marks = protocol.marks(steps)
    model = replace(model, schedule=Schedule(marks, marks, task.sample))
    runs = (replace(model.run, folder=folder / "runs" / task.name / f"seed-{seed}", seed=seed) for seed in seeds)
    return [replace(model, run=run) for run in runs]


def _check_folder(folder: Path, like: Run, plans: dict[str, list[RunPlan]]) -> None:
    """It must be new, empty, or hold this same benchmark, so that nothing else is overwritten or mixed in."""
    is_ours = (folder / RESULTS_FILE).is_file() or any((folder / "runs" / name).is_dir() for name in protocol.TASKS)
    if not is_ours and (folder.is_file() or any(it.name not in ("runs", LOCK) for it in folder.rglob("*"))):
        raise InputError(f"{folder} exists, and is neither empty nor a benchmark's folder. Choose another --out.")
    planned = {plan.run.folder: plan.run for task_plans in plans.values() for plan in task_plans}
    for path in filter(Run.exists, sorted(folder.glob("runs/*/seed-*"))):
        found = Run.load(path)
        # A run of another task has that task's preset, so only its learner and its budget can be compared.
        is_alike = (_short_name(found), found.recipe.steps) == (_short_name(like), like.recipe.steps)
        if not is_alike or (path in planned and _settings(found) != _settings(planned[path])):
            raise InputError(
                f"{folder} holds a benchmark of another learner, budget or settings ({found.learner}, for "
                f"{found.recipe.steps:,} decisions). Choose another --out."
            )
    finished = {path.parent for path in folder.glob(f"runs/*/seed-*/{EVALUATION}")}
    if finished - planned.keys():
        every = finished | planned.keys()
        tasks = ",".join(name for name in protocol.TASKS if any(path.parent.name == name for path in every))
        seeds = ",".join(map(str, sorted({run.seed for run in [*map(Run.load, finished), *planned.values()]})))
        raise InputError(
            f"{folder} has finished runs that this result would leave out. To add to them, give --tasks {tasks} "
            f"--seeds {seeds}. Or choose another --out."
        )


def _short_name(run: Run) -> str:
    return run.learner.rpartition(":")[2]


def _settings(run: Run) -> tuple[Any, ...]:
    return run.rules, run.seed, run.recipe.model_dump(mode="json", exclude=NAMES_OF_CODE)


def _task_results(task: protocol.BenchmarkTask, plans: Sequence[RunPlan], steps: int) -> TaskResults:
    curves = {plan.run.seed: logged_points(plan.run, protocol.marks(steps)) for plan in plans}
    for plan in plans:
        if not curves[plan.run.seed] or curves[plan.run.seed][-1].mark != steps:
            raise InputError(f"{plan.run.folder} has lost its curve. Move it away, and it will be trained again.")
    return TaskResults(task.conditions(), baseline_regrets(task.sample), curves)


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
