"""Printing. Figures go to stdout and progress to stderr, and users' text is never read as markup."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import cache
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from ballyhoo.core.errors import printable

# Where there is no terminal to draw a bar on, a line of progress is printed this often.
_LINE_SECONDS = 10


def console(stderr: bool = False) -> Console:
    """A console that prints text as it is."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "") -> None:
    """Print a paragraph."""
    console().print(printable(text), soft_wrap=not sys.stdout.isatty())


def print_json(document: Any) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=1, allow_nan=False))


def only_json(as_json: bool) -> AbstractContextManager[Any]:
    """With `--json`, send whatever a user's agent prints to stderr."""
    return redirect_stdout(sys.stderr) if as_json else nullcontext()


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print a table whose first `left` columns are text and the rest figures. No figure is ever cut short."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        table.add_column(printable(heading), justify="left" if place < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    screen = console()
    if not screen.is_terminal:
        screen.width = 1000
    screen.print(table)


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
    return Progress(
        *columns, console=console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )


@contextmanager
def progress_bar(label: str, total: float) -> Iterator[Callable[..., None]]:
    """A bar with the time left. It yields `update(advance=0, completed=None, status=None)`."""
    bars, printed_at = _bars(), time.monotonic()
    task, drawn = bars.add_task(printable(label), total=total, status=""), bars.console.is_terminal
    state, outermost = bars.tasks[-1], len(bars.tasks) == 1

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
