"""What `eval` and `tournament` share for text agents."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli.output import remark

Replies = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep a TextAgent's replies here, and use any that it holds.")
]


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
