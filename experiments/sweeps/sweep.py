"""Run the cells of a sweep that its folder lacks."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, MissingExtraError
from ballyhoo.core.files import make_folder, user_path, write_atomically
from ballyhoo.core.interruption import resumable
from ballyhoo.core.options import toml_value
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import deal_notes
from ballyhoo.evaluation.regret import regret_note
from ballyhoo.evaluation.stats.seeds import evaluation_figures
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.planning import RUNS
from ballyhoo.experiments.runs.store import Store, open_store
from ballyhoo.experiments.sweeps.cells import LAYOUT, REPORT, TABLE, Found, Work, load_cell, save_cell
from ballyhoo.experiments.sweeps.grids import Axes, Seeds, grid_points, point_sources
from ballyhoo.experiments.sweeps.jobs import Balancing, Evaluating, Job
from ballyhoo.experiments.sweeps.results import CellResult, Sweep, sweep_page
from ballyhoo.experiments.sweeps.training import Training, in_its_stored_place, result_of
from ballyhoo.training.catalog import resolve_rules

JOBS: dict[str, type[Job[Any]]] = {"train": Training, "eval": Evaluating, "balance": Balancing}


def run_sweep(
    job: Job[Any],
    base: Sequence[Source],
    axes: Axes,
    seeds: Seeds,
    out: str | Path | None,
    resume: bool,
    workers: Workers,
) -> Sweep:
    """Run the cells that the folder lacks, and write its table and, with the `plots` extra, its report."""
    points, seeds = grid_points(job.game, axes, seeds)
    folder = RUNS / f"sweep-{job.game}-{job.task}" if out is None else user_path(out)
    if job.task != Training.task:
        _check_nothing_trains(job, base, points[0], resume)
    own = [Source("", job.rules.changed())]
    by_point = _works(job, [[*own, *point_sources(job.game, base, point)] for point in points], seeds, folder)
    works = [work for point in by_point for work in point]

    is_known = all(work.is_known for work in works if isinstance(work, Work))
    again = "run the same command again" if is_known or resume else "run the same command with --resume"
    stopped = f"Stopped. Finished cells are kept in {folder}: {again} to go on."
    with resumable(stopped), workers, open_store(folder, LAYOUT) as store:
        if resume:
            works = [in_its_stored_place(work, store.runs) if isinstance(work, Work) else work for work in works]
        # Settings that are spelt differently can come to the same cell, which then runs once.
        distinct = {work.key: work for work in works if isinstance(work, Work)}
        outcomes = {key: (outcome, kept) for key, outcome, kept in _outcomes(distinct, store, resume, workers)}
        cells = [(point, seed) for point in points for seed in seeds]
        results = [
            _result(*cell, work, *outcomes[work.key]) if isinstance(work, Work) else CellResult(*cell, error=str(work))
            for cell, work in zip(cells, works, strict=True)
        ]
        command = _command(job, base, points, seeds, folder)
        swept = Sweep(job.task, _shared_rules(job.game, [*own, *base]), seeds, results, folder, command)
        write_atomically(folder / TABLE, swept.table().csv())
        if find_spec("matplotlib") and find_spec("jinja2"):
            sweep_page(swept).write(folder / REPORT)
    return swept


def _check_nothing_trains(job: Job[Any], base: Sequence[Source], point: dict[str, Any], resume: bool) -> None:
    if given := [source.name for source in base if source.objects]:
        raise InputError(f"A sweep of {job.task} takes no {given[0]}.")
    if idle := [name for name in point if name.startswith("train.")]:
        raise InputError(f"{idle[0]} changes nothing in a sweep of {job.task}. Take it out of the grid.")
    if resume:
        raise InputError(
            f"A sweep of {job.task} has no runs, so leave out --resume. It keeps every finished cell whose agents are "
            "Ballyhoo's, are stored, or have an `identity`."
        )


def _works(
    job: Job[Any], points: Sequence[Sequence[Source]], seeds: Sequence[int], folder: Path
) -> list[Sequence[Work | InputError]]:
    """For each point and seed, what its cell must do, or why its settings cannot be run."""
    found: dict[int, Sequence[Work | InputError]] = {}
    checked = {}
    for place, sources in enumerate(points):
        try:
            checked[place] = job.checked(sources, folder)
        except MissingExtraError:
            raise
        except InputError as error:
            found[place] = [error] * len(seeds)
    if not checked:
        raise InputError(f"No cell of the grid can be run. {found[0][0]}")
    found |= zip(checked, job.cells(list(checked.values()), seeds), strict=True)
    return [found[place] for place in range(len(points))]


def _outcomes(
    works: dict[str, Work], store: Store, resume: bool, workers: Workers
) -> Iterator[tuple[str, Found | Exception, bool]]:
    """Each cell's key, its result or its error, and whether it was kept from before. A new result is saved at once."""
    cells, missing = store.folder / "cells", {}
    for key, work in works.items():
        if work.is_known and (found := load_cell(cells / f"{key}.json")):
            yield key, found, True
        else:
            missing[key] = work.action
    plans = [action for action in missing.values() if isinstance(action, RunPlan)]
    calls = {key: action for key, action in missing.items() if not isinstance(action, RunPlan)}
    store.take(plans, resume)

    def saved(key: str, result: Found | Exception) -> Found | Exception:
        if not isinstance(result, Exception):
            make_folder(cells)
            save_cell(cells / f"{key}.json", works[key].identity, result)
        return result

    for plan, error in store.train(workers, "Sweeping"):
        key = plan.run.folder.name
        yield key, saved(key, error or result_of(plan.run)), plan.run.folder in store.kept
    if calls:
        keys = list(calls)
        with progress.bar("Sweeping", len(works)) as update:
            for done, (number, result) in enumerate(workers.as_done(calls.values()), len(works) - len(keys) + 1):
                yield keys[number], saved(keys[number], result), False
                update(completed=done, status=f"{done:,} of {len(works):,} cells")


def _result(settings: dict[str, Any], seed: int, work: Work, outcome: Found | Exception, kept: bool) -> CellResult:
    if isinstance(outcome, Exception):
        reason = str(outcome) if isinstance(outcome, InputError) else f"{type(outcome).__name__}: {outcome}"
        return CellResult(settings, seed, error=reason, agent=work.agent, notes=work.notes)
    figures, result = outcome
    notes = [*work.notes, *result.get("notes", ()), *deal_notes([result], ["training_deals"])]
    if result.get("matches"):
        # From the result, since a cell from an earlier version has its regret only there.
        figures = evaluation_figures(result)
        notes.append(regret_note(rules_from_dict(result), result))
    return CellResult(settings, seed, figures, result, None, kept, work.agent, [note for note in notes if note])


def _shared_rules(game: str, sources: Sequence[Source]) -> Rules:
    try:
        return resolve_rules(game, sources)
    except InputError:
        # They may be valid only with the grid's values, as a `start_money` above the default target is.
        return resolve_rules(game, [])


def _command(
    job: Job[Any], base: Sequence[Source], points: list[dict[str, Any]], seeds: list[int], folder: Path
) -> str:
    words = ["ballyhoo", "sweep", job.game, job.task, *flag_words(base)]
    for name in points[0]:
        words += ["--grid", f"{name}={','.join(dict.fromkeys(toml_value(point[name]) for point in points))}"]
    return command_line([*words, *job.flags, *option_words(seeds=",".join(map(str, seeds)), out=folder)])
