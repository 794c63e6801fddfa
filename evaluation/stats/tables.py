"""A table of figures, as text, CSV or Markdown. Users' words stay words in each."""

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
from ballyhoo.evaluation.stats.ratings import Rating
from ballyhoo.evaluation.stats.tally import Estimate

Cell = str | int | float | Estimate | None
_ENDS = "", " low", " high"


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
    """The first `left` columns are words, and the rest figures. An empty cell is None."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    left: int = 1
    digits: int = 3

    def texts(self) -> list[list[str]]:
        """The rows as a reader sees them."""
        return [[self._text(cell) for cell in row] for row in self.rows]

    def markdown(self) -> str:
        """A GitHub table."""
        rule = ["---" if column < self.left else "---:" for column in range(len(self.headings))]
        head, *body = ([markdown_text(cell) for cell in line] for line in [self.headings, *self.texts()])
        return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *body])

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            sides = ("left" if column < self.left else "right" for column in range(len(cells)))
            pairs = zip(sides, map(html.escape, cells), strict=True)
            return f"<tr>{''.join(f'<{tag} style=text-align:{side}>{text}</{tag}>' for side, text in pairs)}</tr>"

        head, body = line("th", list(map(one_line, self.headings))), "".join(line("td", row) for row in self.texts())
        return f'<table class="{NO_MATHS}"><thead>{head}</thead><tbody>{body}</tbody></table>'

    def records(self) -> list[dict[str, Any]]:
        """A dict of plain values for each row. An estimate gives three, as in `csv`."""
        names, wide = [heading.removesuffix(" [95%]") for heading in self.headings], self._wide()
        return [
            {
                name + end: value
                for name, cell, three in zip(names, row, wide, strict=True)
                for end, value in zip(_ENDS, _parts(getattr(cell, "value", cell), three), strict=False)
            }
            for row in self.rows
        ]

    def _wide(self) -> list[bool]:
        return [any(isinstance(row[column], Estimate) for row in self.rows) for column in range(len(self.headings))]

    def csv(self) -> str:
        """At full precision. A column of estimates becomes three: the mean, and the low and high ends."""
        wide, text = self._wide(), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(
            _inert(heading + end)
            for heading, three in zip(self.headings, wide, strict=True)
            for end in _ENDS[: 3 if three else 1]
        )
        for row in self.rows:
            writer.writerow(value for cell, three in zip(row, wide, strict=True) for value in _values(cell, three))
        return text.getvalue()

    def _text(self, cell: Cell) -> str:
        if isinstance(cell, Rating):
            return cell.text()
        if isinstance(cell, Estimate):
            return cell.text(self.digits) if isfinite(cell.mean) else "-"
        if isinstance(cell, float):
            return f"{cell:.{self.digits}f}"
        return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else one_line(cell)


def one_line(text: str) -> str:
    """The text with line ends and control characters spelt out."""
    return printable(text).replace("\n", "\\n")


def markdown_text(text: str) -> str:
    """The text with nothing in it that Markdown would read as markup, a link or a column's edge."""
    return re.sub(r"[\\`*<>|~&$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(", r"\\\g<0>", one_line(text))


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts with one of these as a formula, unless a quote comes first."""
    text = one_line(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _parts(cell: Cell, three: bool) -> list[Any]:
    return [cell.mean, cell.low, cell.high] if isinstance(cell, Estimate) else [cell, *[None, None] * three]


def _values(cell: Cell, three: bool) -> list[str | float]:
    parts = _parts(cell, three)
    return [
        _inert(part) if isinstance(part, str) else part if part is not None and isfinite(part) else "" for part in parts
    ]
