"""Printing. Figures go to stdout and progress to stderr, and users' text is never read as markup."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table as RichTable

import ballyhoo
from ballyhoo.core.errors import printable
from ballyhoo.core.files import user_path
from ballyhoo.core.wording import counted

if TYPE_CHECKING:
    from ballyhoo.evaluation.stats.tables import Table

# Where there is no terminal to draw a bar on, a line of progress is printed this often.
_LINE_SECONDS = 10
# In a pipe or a file, no line is wrapped.
_UNLIMITED_WIDTH = 10**6
# But a table of learners, which people paste into notes and messages, keeps to this many columns.
PAGE_WIDTH = 100


def console(stderr: bool = False) -> Console:
    """A console that prints text as it is."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def only_json(as_json: bool) -> AbstractContextManager[Any]:
    """With `--json`, send whatever a user's agent prints to stderr."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_result(result: Any, blocks: "Sequence[str | Table]", kind: str, widest: int = _UNLIMITED_WIDTH) -> None:
    """Print a result as `json`, its blocks as a `table` or `markdown`, or its main table as `csv` or `latex`.

    As a `table`, no table is wider than the terminal, or than `widest` columns.
    """
    from ballyhoo.evaluation.stats.tables import markdown_text

    if kind == "json":
        print(json.dumps(result.to_json(), indent=1, allow_nan=False))
    elif kind == "csv":
        sys.stdout.write(result.table().csv())
    elif kind == "latex":
        sys.stdout.write(result.table().latex())
    elif kind == "markdown":
        print(*(markdown_text(block) if isinstance(block, str) else block.markdown() for block in blocks), sep="\n\n")
    else:
        _print_on_screen(blocks, widest)


def _print_on_screen(blocks: "Sequence[str | Table]", widest: int) -> None:
    """Print paragraphs and tables, with a blank line between them."""
    screen = console()
    if not screen.is_terminal:
        screen.width = _UNLIMITED_WIDTH
    parts: list[str | RichTable] = []
    for block in blocks:
        if isinstance(block, str):
            parts.append(printable(block))
        else:
            parts.extend(_fitted(block, min(screen.width, widest)))
    for number, part in enumerate(parts):
        if number > 0:
            screen.line()
        screen.print(part, width=None if isinstance(part, str) else widest)


def _fitted(table: "Table", width: int) -> Iterator[RichTable]:
    """A table for the terminal. If it is too wide, its headings are wrapped; and if still so, it is split."""
    from ballyhoo.evaluation.stats.columns import heading_lines, parts_that_fit

    headings, rows = list(map(printable, table.headings)), table.texts()
    if sum(_widths(headings, rows)) > width:
        headings = ["\n".join(heading_lines(heading)) for heading in headings]
    for columns in parts_that_fit(_widths(headings, rows), table.left, width):
        part = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column in columns:
            part.add_column(headings[column], justify="left" if column < table.left else "right", overflow="fold")
        for row in rows:
            part.add_row(*(row[column] for column in columns))
        yield part


def _widths(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """Each column's longest line, with the space after it."""
    columns = zip(headings, *rows, strict=True)
    return [2 + max(len(line) for cell in column for line in cell.split("\n")) for column in columns]


@cache
def _bars() -> Progress:
    """One display holds all bars, so that a solve can show its own in the middle of a match."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    # Runs report in lumps, so the time left goes by the speed of all the work so far, not that of the last half minute.
    return Progress(
        *columns,
        console=console(stderr=True),
        speed_estimate_period=math.inf,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[..., None]]:
    """A bar with the time left. It yields `update(advance=0, completed=None, status=None)`."""
    bars = _bars()
    task = bars.add_task(printable(label), total=total, status="")
    state = bars.tasks[-1]
    drawn = bars.console.is_terminal
    outermost = len(bars.tasks) == 1
    printed_at = time.monotonic()

    def update(advance: float = 0, completed: float | None = None, status: str | None = None) -> None:
        nonlocal printed_at
        if completed is not None and not state.completed:
            # Work that was done before a resume must not count towards the speed.
            state.completed = completed
        bars.update(task, advance=advance, completed=completed, status=printable(status or state.fields["status"]))
        if not drawn and time.monotonic() - printed_at > _LINE_SECONDS:
            printed_at = time.monotonic()
            left = "" if state.time_remaining is None else f", {state.time_remaining:.0f} s left"
            line = f"{state.description}: {state.percentage:.0f}%{left}. {state.fields['status']}"
            print(line.rstrip(), file=sys.stderr, flush=True)

    with bars if drawn and outermost else nullcontext():
        try:
            yield update
        finally:
            bars.remove_task(task)


def remark(text: str) -> None:
    """Say something on stderr, where it cannot spoil a table that is piped."""
    print(printable(text), file=sys.stderr)


def remark_kept(kept: int, total: int, thing: str) -> None:
    """Say how much of a result was not made now."""
    remark(f"{kept:,} of {counted(total, thing)} {'was' if total == 1 else 'were'} kept from before.")


@dataclass(frozen=True)
class Reporter:
    """`--report` and `--charts`. Building one refuses a report that could not be written."""

    file: Path | None
    folder: Path | None
    regret: bool = True

    def __post_init__(self) -> None:
        from ballyhoo.evaluation.reports.page import check_destination

        file = user_path(self.file) if self.file else None
        folder = user_path(self.folder) if self.folder else None
        check_destination(file, folder)

    def write(self, subject: Any) -> None:
        """Write whatever was asked for, and say where it is."""
        if not (self.file or self.folder):
            return
        sys.stdout.flush()
        with redirect_stdout(sys.stderr):
            ballyhoo.report(subject, self.file, charts=self.folder, regret=self.regret)
        if self.file:
            remark(f"The report is in {self.file}.")
        if self.folder:
            remark(f"The charts are in {self.folder}.")
