"""What `eval` and `tournament` share for text agents."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli.arguments import count_from
from ballyhoo.cli.output import remark

Replies = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep a TextAgent's replies here, and use any that it holds.")
]


def _only_if_given(context: typer.Context, value: str) -> str | None:
    source = context.get_parameter_source("games")
    return None if source and source.name == "DEFAULT" else value


Games = Annotated[
    str | None,
    typer.Option(
        metavar="N",
        help="Games in each match, such as 5000 or 100k. [default: 20000, or 100 with a TextAgent]",
        callback=_only_if_given,
        show_default=False,
    ),
]


def games_keyword(games: str | None) -> dict[str, int]:
    """`--games` as a keyword. It is left out if it was not given, since its default depends on the agents."""
    return {} if games is None else {"games": count_from(games)}


@contextmanager
def saying_how_far() -> Iterator[None]:
    """If matches with a text agent stop within this, print their results so far and the way to go on."""
    from ballyhoo.evaluation.text_matches import STOPPED

    try:
        yield
    except BaseException as error:
        for note in getattr(error, "__notes__", ()):
            if note.startswith(STOPPED):
                remark(note)
        raise
