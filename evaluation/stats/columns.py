"""Fitting a table's columns to a width, in a terminal or on paper."""

import textwrap
from collections.abc import Sequence

_NARROW_HEADING = 9


def wrapped(text: str, longest: int) -> list[str]:
    """The lines of some text, which is broken at spaces and hyphens where it can be."""
    return textwrap.wrap(text, longest) or [text]


def heading_lines(heading: str) -> list[str]:
    """The lines of a heading in a table that is short of room. It is broken within a word only if that is long."""
    longest_word = max(map(len, heading.replace("-", "- ").split()), default=0)
    return wrapped(heading, min(max(longest_word, len(heading) // 3, _NARROW_HEADING), 2 * _NARROW_HEADING))


def parts_that_fit(widths: Sequence[float], left: int, room: float) -> list[list[int]]:
    """The columns of each part of a table that is split to fit. Every part starts with the first `left` columns."""
    labels = list(range(left))
    parts = [labels.copy()]
    for column in range(left, len(widths)):
        if parts[-1] != labels and sum(widths[each] for each in [*parts[-1], column]) > room:
            parts.append(labels.copy())
        parts[-1].append(column)
    return parts
