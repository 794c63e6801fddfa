"""Give out a result: on stdout in the format asked for, and as a report."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ballyhoo.cli.output import console, only_json, print_table, say
from ballyhoo.core.errors import printable
from ballyhoo.core.files import user_path
from ballyhoo.evaluation.reports.page import check_destination
from ballyhoo.evaluation.stats.tables import Table, markdown_text


def print_figures(table: Table) -> None:
    """Print a table for the terminal. One too wide for it comes in parts, each with the columns of words."""
    headings, rows, screen = list(table.headings), table.texts(), console()
    widths = [1 + max(len(line[column]) for line in [headings, *rows]) for column in range(len(headings))]
    room = screen.width - sum(widths[: table.left]) if screen.is_terminal else sum(widths) * 2
    parts: list[list[int]] = [[]]
    for column in range(table.left, len(headings)):
        if parts[-1] and sum(widths[each] + 1 for each in [*parts[-1], column]) > room - table.left:
            parts.append([])
        parts[-1].append(column)
    for number, part in enumerate(parts):
        columns = [*range(table.left), *part]
        if number:
            say()
        print_table([headings[each] for each in columns], [[row[each] for each in columns] for row in rows], table.left)


def print_blocks(blocks: Sequence[str | Table], kind: str) -> None:
    """Print paragraphs and tables as a `table` or as `markdown`; or, as `csv`, just the first table."""
    if kind == "csv":
        sys.stdout.write(next(block for block in blocks if isinstance(block, Table)).csv())
        return
    for number, block in enumerate(blocks):
        if number:
            say()
        if kind == "markdown":
            print(block.markdown() if isinstance(block, Table) else markdown_text(block))
        elif isinstance(block, Table):
            print_figures(block)
        else:
            say(block)


def remark(text: str) -> None:
    """Say something on stderr, where it cannot spoil a table that is piped."""
    print(printable(text), file=sys.stderr)


@dataclass(frozen=True)
class Reporter:
    """`--report` and `--charts`. Building one refuses a report that could not be written."""

    file: Path | None
    folder: Path | None
    regret: bool = True

    def __post_init__(self) -> None:
        check_destination(*(path and user_path(path) for path in (self.file, self.folder)))

    def write(self, subject: Any) -> None:
        """Write whatever was asked for, and say where it is."""
        if not (self.file or self.folder):
            return
        from ballyhoo.api.reports import report

        sys.stdout.flush()
        with only_json(True):
            report(subject, self.file, charts=self.folder, regret=self.regret)
        for what, path in (("report is", self.file), ("charts are", self.folder)):
            if path:
                remark(f"The {what} in {path}.")
