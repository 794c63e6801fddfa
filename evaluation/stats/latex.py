"""A table's text as LaTeX that fits a page."""

from collections.abc import Sequence
from typing import NamedTuple

from ballyhoo.evaluation.stats.columns import heading_lines, parts_that_fit, wrapped

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {"[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}"}

# In points: the 6.75 inches of a two-column paper, and the space between two columns, as it usually is and if tight.
_PAGE, _USUAL_GAP, _TIGHT_GAP = 6.75 * 72.27, 12, 7
# In points, no less than the widths of characters in Computer Modern at 10 points.
_WIDTHS = dict.fromkeys(" .,:;'[]ijl", 3.4) | dict.fromkeys("()-frst", 4.0) | dict.fromkeys("0123456789acegoz", 5.0)
_WIDTHS |= dict.fromkeys("bdhknpquvxy", 5.6) | dict.fromkeys("MW", 10.3)
_OTHER_WIDTH, _SCRIPT_SIZE = 8.4, 0.8
_LONGEST_LABEL = 24


class _Set(NamedTuple):
    """A cell's LaTeX, and its width in points."""

    text: str
    width: float


def latex_text(text: str) -> str:
    """One line of text, with nothing in it that LaTeX would read as a command."""
    return "".join(_LATEX.get(character, character) for character in text)


def tabulars(headings: Sequence[str], rows: Sequence[Sequence[str]], left: int) -> str:
    """One `tabular`. If it is too wide, its words are wrapped and its columns closed up; and if still so, it is split.

    The first `left` columns are words, which every part repeats.
    """
    cells = _cells(headings, rows, left, is_tight=False)
    if sum(_widths(cells, _USUAL_GAP)) <= _PAGE:
        return _tabular(cells, range(len(headings)), left)
    cells = _cells(headings, rows, left, is_tight=True)
    parts = [_tabular(cells, columns, left) for columns in parts_that_fit(_widths(cells, _TIGHT_GAP), left, _PAGE)]
    closed_up, between = rf"\setlength{{\tabcolsep}}{{{_TIGHT_GAP / 2}pt}}", "\n\\par\\medskip\\noindent\n"
    return f"{{{closed_up}\\noindent\n{between.join(parts)}}}"


def _cells(headings: Sequence[str], rows: Sequence[Sequence[str]], left: int, is_tight: bool) -> list[list[_Set]]:
    head = [
        _stacked(heading_lines(text) if is_tight else [text], "l" if column < left else "r")
        for column, text in enumerate(headings)
    ]
    lines = [head]
    for row in rows:
        labels = [_stacked(wrapped(text, _LONGEST_LABEL) if is_tight else [text], "l") for text in row[:left]]
        lines.append([*labels, *map(_figure, row[left:])])
    return lines


def _widths(cells: Sequence[Sequence[_Set]], gap: float) -> list[float]:
    return [gap + max(cell.width for cell in column) for column in zip(*cells, strict=True)]


def _tabular(cells: Sequence[Sequence[_Set]], columns: Sequence[int], left: int) -> str:
    head, *body = (" & ".join(line[column].text for column in columns) + r" \\" for line in cells)
    begin = rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(columns) - left)}}}"
    return "\n".join([begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])


def _stacked(lines: Sequence[str], side: str) -> _Set:
    text = r" \\ ".join(map(latex_text, lines))
    return _Set(rf"\shortstack[{side}]{{{text}}}" if len(lines) > 1 else text, max(map(_width, lines)))


def _figure(text: str) -> _Set:
    mean, bracket, rest = text.partition(" [")
    if not bracket:
        return _stacked([text], "r")
    stack = rf"\shortstack[r]{{{latex_text(mean)} \\ \scriptsize {latex_text('[' + rest)}}}"
    return _Set(stack, max(_width(mean), _SCRIPT_SIZE * _width("[" + rest)))


def _width(text: str) -> float:
    return sum(_WIDTHS.get(character, _OTHER_WIDTH) for character in text)
