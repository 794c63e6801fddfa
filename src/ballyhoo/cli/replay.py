"""`ballyhoo replay`"""

from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli import table_options as table


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A record that --save wrote.", show_default=False)],
    gif: table.Gif = None,
    reveal: table.Reveal = False,
    plain: table.Plain = False,
    pace: table.Pace = None,
) -> None:
    """Show a saved game again."""
    from ballyhoo.tabletop.api import replay

    replay(file, gif=gif, reveal=reveal, plain=plain, pace=pace)
