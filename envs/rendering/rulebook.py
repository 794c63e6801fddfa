"""A game's rules, laid out for reading."""

import re
import textwrap

from ballyhoo.envs.rules import Rules

_WIDTH = 78


def rules_text(rules: Rules) -> str:
    """The rules that these options make, with the designer's credit."""
    book = rules.part("rulebook")
    blocks = [textwrap.fill(rules.summary(), _WIDTH)]
    for heading, paragraphs in book.sections(rules).items():
        blocks.append("\n".join([heading.upper(), *map(_paragraph, paragraphs)]))
    credit = f"{book.CREDIT} Where the design leaves something open, the ruling is ours."
    return "\n\n".join([*blocks, textwrap.fill(credit, _WIDTH)])


def _paragraph(text: str) -> str:
    marker = re.match(r"(-|\d\.) ", text)
    hang = marker.end() if marker else 0
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent=" " * (2 + hang))
