"""`ballyhoo replay`"""

from pathlib import Path
from typing import Annotated

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A record that --save wrote.", show_default=False)],
    report: shared.Report = None,
    judge: shared.Judge = None,
    gif: shared.Gif = None,
    reveal: shared.Reveal = False,
    plain: shared.Plain = False,
    pace: shared.Pace = None,
) -> None:
    """Show a saved game again.

    Its report has each player's chance over the game, the luckiest rolls, and each mistake.
    """
    ballyhoo.replay(file, report=report, judge=judge, gif=gif, reveal=reveal, plain=plain, pace=pace)
