"""A table of figures, as text, CSV, Markdown or LaTeX. Users' words stay words in each."""

import csv
import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

from ballyhoo.core.errors import printable
from ballyhoo.core.wording import NO_MATHS
from ballyhoo.evaluation.stats.latex import latex_text, tabulars
from ballyhoo.evaluation.stats.ratings import Rating
from ballyhoo.evaluation.stats.tally import Estimate

Cell = str | int | float | Estimate | None


class Worded(str):
    """A number that a table shows in a format of its own."""

    value: float

    @classmethod
    def of(cls, value: float, form: str) -> "Worded":
        text = cls(format(value, form))
        text.value = value
        return text


@dataclass(frozen=True, repr=False)
class Table:
    """The first `left` columns are words, and the rest figures. An empty cell is None.

    Attributes:
        headings: One for each column.
        rows: The cells: text, numbers, estimates or None.
        left: How many columns are words.
        digits: Decimals to show.
        notes: What a reader of the figures should know. They go wherever the table does.
        row_notes: For each row, if any differ, the notes that are its alone.
    """

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    left: int = 1
    digits: int = 3
    notes: Sequence[str] = ()
    row_notes: Sequence[Sequence[str]] = ()

    @property
    def all_notes(self) -> list[str]:
        """The notes, and then each row's own after that row's words."""
        labels = (", ".join(row[: self.left]) for row in self.texts())
        own = [f"({label}) {note}" for label, notes in zip(labels, self.row_notes, strict=False) for note in notes]
        return [*self.notes, *own]

    def texts(self) -> list[list[str]]:
        """The rows as a reader sees them."""
        return [[self._text(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        """A GitHub table."""
        rule = ["---" if column < self.left else "---:" for column in range(len(self.headings))]
        head, *body = ([markdown_text(cell) for cell in line] for line in [self.headings, *self.texts()])
        table = "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *body])
        return "\n\n".join([table, *(f"Note: {markdown_text(note)}" for note in self.all_notes)])

    def latex(self) -> str:
        """For the booktabs package, to fit 6.75 inches at 10 points. Each interval is set small, below its mean."""
        notes = [rf"\par{{\footnotesize {latex_text(one_line(note))}}}" for note in self.all_notes]
        return "\n".join([tabulars(list(map(one_line, self.headings)), self.texts(), self.left), *notes]) + "\n"

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            sides = ("left" if column < self.left else "right" for column in range(len(cells)))
            pairs = zip(sides, map(html.escape, cells), strict=True)
            return f"<tr>{''.join(f'<{tag} style=text-align:{side}>{text}</{tag}>' for side, text in pairs)}</tr>"

        head, body = line("th", list(map(one_line, self.headings))), "".join(line("td", row) for row in self.texts())
        notes = "".join(f'<p class="{NO_MATHS}">Note: {html.escape(one_line(note))}</p>' for note in self.all_notes)
        return f'<table class="{NO_MATHS}"><thead>{head}</thead><tbody>{body}</tbody></table>{notes}'

    def records(self) -> list[dict[str, Any]]:
        """A dict of plain values for each row, with the columns of `csv`."""
        headings, rows = self._columns([heading.removesuffix(" [95%]") for heading in self.headings])
        return [dict(zip(headings, (getattr(cell, "value", cell) for cell in row), strict=True)) for row in rows]

    def csv(self) -> str:
        """At full precision. A column of estimates becomes three: the mean, and the low and high ends."""
        (headings, rows), text = self._columns(self.headings), io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_for_csv, line) for line in [headings, *rows])
        return text.getvalue()

    def _columns(self, names: Sequence[str]) -> tuple[list[str], list[list[Any]]]:
        """Headings and rows with one value to a cell, and any notes as a last column."""
        headings: list[str] = []
        rows: list[list[Any]] = [[] for _ in self.rows]
        for column, name in enumerate(names):
            cells = [row[column] for row in self.rows]
            has_estimates = any(isinstance(cell, Estimate) for cell in cells)
            headings += [name, f"{name} low", f"{name} high"] if has_estimates else [name]
            for row, cell in zip(rows, cells, strict=True):
                if isinstance(cell, Estimate):
                    row += [cell.mean, cell.low, cell.high]
                else:
                    row += [cell, None, None] if has_estimates else [cell]
        if self.all_notes:
            own = self.row_notes or [()] * len(rows)
            noted = [[*row, " ".join([*self.notes, *notes])] for row, notes in zip(rows, own, strict=True)]
            return [*headings, "notes"], noted
        return headings, rows

    def _text(self, cell: Cell) -> str:
        if isinstance(cell, Rating):
            return cell.text()
        if isinstance(cell, Estimate):
            return cell.text(self.digits) if isfinite(cell.mean) else "-"
        if isinstance(cell, float):
            return f"{cell:.{self.digits}f}"
        if isinstance(cell, int):
            return f"{cell:,}"
        return "-" if cell is None else one_line(cell)


def one_line(text: str) -> str:
    """The text with line ends and control characters spelt out."""
    return printable(text).replace("\n", "\\n")


def markdown_text(text: str) -> str:
    """The text with nothing in it that Markdown would read as markup, a link or a column's edge."""
    return re.sub(r"[\\`*<>|~&$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(", r"\\\g<0>", one_line(text))


def _for_csv(value: str | float | None) -> str | float:
    if not isinstance(value, str):
        return value if value is not None and isfinite(value) else ""
    # A spreadsheet runs a cell that starts with one of these as a formula, unless a quote comes first.
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
