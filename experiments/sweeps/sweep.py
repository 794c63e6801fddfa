"""Run the cells of a sweep that its folder lacks."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.configs.settings import resolve_rules
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, MissingExtraError
from ballyhoo.core.files import locked, user_path, write_atomically
from ballyhoo.core.interruption import resumable
from ballyhoo.core.options import toml_value
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import regret_note
from ballyhoo.evaluation.stats.seeds import evaluation_figures
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.planning import RUNS
from ballyhoo.experiments.sweeps.cells import Found, Work, key_of, load_cell, save_cell
from ballyhoo.experiments.sweeps.grids import Axes, Seeds, grid_points, point_sources
from ballyhoo.experiments.sweeps.jobs import Job
from ballyhoo.experiments.sweeps.results import CellResult, Sweep, sweep_page

TABLE, REPORT = "table.csv", "report.html"


def run_sweep(
    job: Job[Any], base: Sequence[Source], axes: Axes, seeds: Seeds, out: str | Path | None, workers: Workers
) -> Sweep:
    """Run the cells that the folder lacks, and write its table and, with the `plots` extra, its report."""
    points, seeds = grid_points(job.game, axes, seeds)
    folder = RUNS / f"sweep-{job.game}-{job.task}" if out is None else user_path(out)
    if job.task != "train" and (idle := [name for name in points[0] if name.startswith("train.")]):
        raise InputError(f"{idle[0]} changes nothing in a sweep of {job.task}. Take it out of the grid.")
    cells = [(point, seed) for point in points for seed in seeds]
    results: dict[int, CellResult] = {}
    # Settings that are spelt differently can come to the same cell, which then runs once.
    wanted: dict[str, tuple[Work, list[int]]] = {}
    own = [Source("", job.rules.changed())]
    checked = {}
    for place, point in enumerate(points):
        try:
            checked[place] = job.checked([*own, *point_sources(job.game, base, point)], folder)
        except MissingExtraError:
            raise
        except InputError as error:
            numbers = range(place * len(seeds), (place + 1) * len(seeds))
            results |= {number: CellResult(*cells[number], error=str(error)) for number in numbers}
    if not checked:
        raise InputError(f"No cell of the grid can be run. {results[0].error}")
    for place, works in zip(checked, job.cells(list(checked.values()), seeds, workers), strict=True):
        for number, work in enumerate(works, place * len(seeds)):
            wanted.setdefault(key_of(work.identity), (work, []))[1].append(number)

    def settle(key: str, found: Found = ({}, {}), kept: bool = False, error: str | None = None) -> None:
        (work, numbers), (figures, result) = wanted[key], found
        notes = [*work.notes, *result.get("notes", ())]
        if result.get("matches"):
            # From the result, since a cell from an earlier version has its regret only there.
            figures = evaluation_figures(result)
            notes.append(regret_note(rules_from_dict(result), result))
        notes = [note for note in notes if note]
        for number in numbers:
            results[number] = CellResult(*cells[number], figures, result, error, kept, work.agent, notes)
        update(completed=len(results), status=f"{len(results):,} of {len(cells):,} cells")

    stopped = f"Stopped. Finished cells are kept in {folder}: run the same command again to go on."
    with resumable(stopped), workers, _claimed(folder), progress.bar("Sweeping", len(cells)) as update:
        kept = {key: load_cell(folder / "cells" / f"{key}.json") for key in wanted}
        for key, found in kept.items():
            if found:
                settle(key, found, kept=True)
        missing = [key for key in wanted if not kept[key]]
        for number, returned in workers.as_done(wanted[key][0].task() for key in missing):
            key, work = missing[number], wanted[missing[number]][0]
            if isinstance(returned, Exception):
                settle(key, error=_reason(returned))
                continue
            found = work.receive(returned)
            save_cell(folder / "cells" / f"{key}.json", work.identity, found)
            settle(key, found)
        command = _command(job, base, points, seeds, folder)
        ordered = [results[number] for number in range(len(cells))]
        swept = Sweep(job.task, _shared_rules(job.game, [*own, *base]), seeds, ordered, folder, command)
        write_atomically(folder / TABLE, swept.table().csv())
        if find_spec("matplotlib") and find_spec("jinja2"):
            sweep_page(swept).write(folder / REPORT)
    return swept


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _shared_rules(game: str, sources: Sequence[Source]) -> Rules:
    try:
        return resolve_rules(game, sources)
    except InputError:
        # They may be valid only with the grid's values, as a `start_money` above the default target is.
        return resolve_rules(game, [])


def _claimed(folder: Path) -> AbstractContextManager[None]:
    """Hold the folder against another sweep. It must be new, empty or a sweep's, so nothing else is overwritten."""
    if not (folder / "cells").is_dir() and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists, and is neither empty nor a sweep's folder. Choose another --out. If it is a sweep's "
            "whose `cells` folder was deleted, make that folder again."
        )
    return locked(folder / "cells", f"Another sweep is running in {folder}")


def _command(
    job: Job[Any], base: Sequence[Source], points: list[dict[str, Any]], seeds: list[int], folder: Path
) -> str:
    words = ["ballyhoo", "sweep", job.game, job.task, *flag_words(base)]
    for name in points[0]:
        words += ["--grid", f"{name}={','.join(dict.fromkeys(toml_value(point[name]) for point in points))}"]
    return command_line([*words, *job.flags, *option_words(seeds=",".join(map(str, seeds)), out=folder)])
