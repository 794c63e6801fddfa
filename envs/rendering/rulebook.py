"""A game's rules, laid out for reading."""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules

_WIDTH = 78


@dataclass(frozen=True)
class Rulebook(Part):
    """The rules in words: paragraphs by heading, as a set of options makes them. By default, the class's docstring."""

    sections: Callable[[Any], dict[str, list[str]]] = lambda rules: {"Rules": str(inspect.getdoc(rules)).split("\n\n")}
    credit: str = ""


def rules_text(rules: Rules) -> str:
    """The rules that these options make, with the designer's credit."""
    book = load_game(rules).part(Rulebook)
    blocks = [textwrap.fill(rules.summary(), _WIDTH)]
    for heading, paragraphs in book.sections(rules).items():
        blocks.append("\n".join([heading.upper(), *map(_paragraph, paragraphs)]))
    credit = book.credit and f"{book.credit} Where the design leaves something open, the ruling is ours."
    return "\n\n".join([*blocks, textwrap.fill(credit, _WIDTH)]).rstrip()


def _paragraph(text: str) -> str:
    marker = re.match(r"(-|\d\.) ", text)
    hang = marker.end() if marker else 0
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent=" " * (2 + hang))
