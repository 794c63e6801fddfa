"""A store is a folder of run folders. Given plans, it finds which are there, and trains the rest on any workers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, printable
from ballyhoo.core.files import LOCK, check_format, locked, make_folder, parse_json, read_text, write_json
from ballyhoo.core.interruption import uninterrupted
from ballyhoo.core.wording import counted
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.reuse import check_files_unedited, check_same, names_unknown_code_of
from ballyhoo.training.run.folder import Run

FORMAT = 1
# The file by which a folder says that it is a store, and of what.
MARKER = "ballyhoo.json"
# Where runs go when their unknown code is trained again.
EARLIER = "earlier"
_FAILURES_SHOWN = 5


@dataclass(frozen=True)
class Layout:
    """What one kind of store keeps where.

    Attributes:
        holds: Its name, in its marker and in messages.
        runs: A pattern that matches its run folders.
        summaries: The files and folders that are made from its runs. `{run}` stands for the name of a run's folder.
        is_unmarked: Whether a folder with no marker is such a store, as those of earlier releases are.
    """

    holds: str
    runs: str
    summaries: tuple[str, ...]
    is_unmarked: Callable[[Path], bool]


def holds(folder: Path) -> str | None:
    """What the folder's marker says that it holds, if it has a whole one."""
    path = folder / MARKER
    try:
        document = parse_json(read_text(path, "marker", 2**20), "The marker")
    except InputError:
        return None
    if "holds" not in document:
        return None
    check_format(document.get("format"), FORMAT, f"The folder {folder}")
    return str(document["holds"])


def stored_runs(folder: Path, layout: Layout) -> list[Run]:
    """The runs in a store, in the order of their seeds."""
    runs = map(Run.load, filter(Run.exists, sorted(folder.glob(layout.runs))))
    return sorted(runs, key=lambda run: run.seed)


def check_is_ours(folder: Path, layout: Layout) -> None:
    """Refuse a folder that is not new, empty or such a store, so that nothing else in it can be overwritten."""
    if not folder.exists() or holds(folder) == layout.holds:
        return
    is_empty = folder.is_dir() and all(entry.name == LOCK for entry in folder.iterdir())
    if not is_empty and (holds(folder) or not folder.is_dir() or not layout.is_unmarked(folder)):
        raise InputError(f"{folder} exists, and is neither empty nor a {layout.holds}'s folder. Choose another --out.")


@contextmanager
def open_store(folder: Path, layout: Layout) -> Iterator["Store"]:
    """Hold the folder against other processes. No file in it changes before `Store.train`."""
    check_is_ours(folder, layout)
    with locked(folder, f"Another {layout.holds} is running in {folder}"):
        yield Store(folder, layout)


class Store:
    """A store that this process holds.

    Attributes:
        runs: The runs in it that have learned something and, after `take`, are to stay.
        kept: After `take`, the folders of the plans that need no training.
    """

    def __init__(self, folder: Path, layout: Layout) -> None:
        self.folder, self._layout = folder, layout
        found = stored_runs(folder, layout)
        self.runs = [run for run in found if run.has_learned]
        self._empty = [run for run in found if not run.has_learned]
        self._doubtful: list[Run] = []
        self._plans: Sequence[RunPlan] = ()
        self.kept: set[Path] = set()

    def take(self, plans: Sequence[RunPlan], resume: bool) -> None:
        """Find which of these plans it has, by the rule in `reuse`, or refuse them."""
        self._plans, planned = plans, {plan.run.folder: plan.run for plan in plans}
        # The seeds of a spec name the same code, so one of them speaks for all.
        specs = {repr(run.spec.input_names): run.spec for run in planned.values()}.values()
        for run in self.runs:
            related = [spec for spec in specs if names_unknown_code_of(run.spec, spec)]
            if resume and related:
                check_files_unedited(run, related[0])
            elif not resume and (related or (run.spec.unknown and run.folder in planned)):
                self._doubtful.append(run)
        self.runs = [run for run in self.runs if run not in self._doubtful]
        staying = {run.folder: run for run in self.runs}
        for plan in plans:
            if plan.run.folder in staying:
                check_same(staying[plan.run.folder], plan.run)
                plan.warn_if_it_starts_again()
                if plan.is_trained:
                    self.kept.add(plan.run.folder)
            elif not Run.exists(plan.run.folder):
                plan.run.check_unused()
        if resume or not plans:
            # A seed that has not begun still says that it was asked for.
            self._empty = [run for run in self._empty if run.folder in planned]

    def train(self, workers: Workers, label: str) -> Iterator[tuple[RunPlan, Exception | None]]:
        """Train the plans that it took. Each is yielded when it is done, with any error. The others go on."""
        plans = self._plans
        if plans:
            workers.check_can_send(plans[0].call(workers))
        self._make_room()
        done = [plan.is_done for plan in plans]
        yield from ((plan, None) for plan, is_done in zip(plans, done, strict=True) if is_done)
        unfinished = [plan for plan, is_done in zip(plans, done, strict=True) if not is_done]
        # Seed by seed, so that quick and slow settings take turns, and the speed so far foretells the rest.
        unfinished.sort(key=lambda plan: plan.run.seed)
        if not unfinished:
            return
        with progress.bar(label, sum(plan.run.recipe.total_steps for plan in plans)) as update:

            def show_progress() -> None:
                update(completed=sum(plan.run.last_step() for plan in plans))

            for number, files in workers.as_done((plan.call(workers) for plan in unfinished), show_progress):
                if isinstance(files, Exception):
                    yield unfinished[number], files
                else:
                    unfinished[number].fetch(files)
                    yield unfinished[number], None
                show_progress()

    def train_all(self, workers: Workers, label: str, how_to_go_on: str) -> None:
        """As `train`; and then, if any run failed, an error names it."""
        failures = {}
        for plan, error in self.train(workers, label):
            if isinstance(error, InputError | ChildProcessError):
                failures[plan.run.folder] = error
            elif error:
                raise error
        if failures:
            failed = [plan.run for plan in self._plans if plan.run.folder in failures]
            lines = [f"{run.folder} (seed {run.seed}): {failures[run.folder]}" for run in failed[:_FAILURES_SHOWN]]
            summary = f"{len(failed):,} of {len(self._plans):,} runs failed."
            if len(failed) < len(self._plans):
                summary += f" The others are finished, and are kept. {how_to_go_on}"
            raise InputError("\n".join([summary, *lines])) from failures[failed[0].folder]

    def _make_room(self) -> None:
        runs = [plan.run for plan in self._plans]
        # The folders' names say which runs were asked for, and any one of them says how. That is enough to resume.
        with uninterrupted():
            self._mark(self.folder)
            self._set_aside(self._doubtful)
            for run in self._empty:
                with run.held():
                    run.clear()
                _remove_if_empty(run.folder)
            for run in runs:
                make_folder(run.folder)
            _describe(runs[:1])
        _describe(runs[1:])

    def _mark(self, folder: Path) -> None:
        if holds(folder) is None:
            write_json(folder / MARKER, {"format": FORMAT, "holds": self._layout.holds})

    def _set_aside(self, runs: Sequence[Run]) -> None:
        """Move the runs, and what was made from them, to a store of their own."""
        if not runs:
            return
        places = (self.folder / EARLIER / str(number) for number in count(1))
        place = next(place for place in places if not place.exists())
        make_folder(place)
        self._mark(place)
        summaries = [self.folder / name.format(run=run.folder.name) for run in runs for name in self._layout.summaries]
        for run in runs:
            # Only to refuse a run that another process is training.
            with run.held():
                pass
        for path in [*dict.fromkeys(summaries), *(run.folder for run in runs)]:
            if path.exists():
                make_folder((moved := place / path.relative_to(self.folder)).parent)
                path.rename(moved)
        unknown = set().union(*(run.spec.unknown for run in runs), *(plan.run.spec.unknown for plan in self._plans))
        notice = (
            f"{min(unknown)} had no `identity` to show that it is unchanged, so it is trained again. Its "
            f"{counted(len(runs), 'earlier run')} moved to {place}. To go on there instead, with the code as it was, "
            f"add --resume --out {place}"
        )
        logging.getLogger("ballyhoo").warning(printable(notice))


def _describe(runs: Sequence[Run]) -> None:
    for run in runs:
        with run.held():
            run.describe()


def _remove_if_empty(folder: Path) -> None:
    (folder / LOCK).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
