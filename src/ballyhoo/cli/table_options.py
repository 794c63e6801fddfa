"""The options that `play`, `watch` and `replay` share."""

from pathlib import Path
from typing import Annotated

import typer

Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same deal and dice.")]
Save = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the game's record, as JSON.")]
Gif = Annotated[Path | None, typer.Option(metavar="FILE", help="Save an animation. Needs the plots extra.")]
Reveal = Annotated[bool, typer.Option("--reveal", help="Show every hand.")]
Plain = Annotated[bool, typer.Option("--plain", help="Only the facts: no stage names, heckling or patter.")]
Pace = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="The wait after each line; 0 for none, as in a pipe.")
]
