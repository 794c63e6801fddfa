"""`ballyhoo positions`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output


def command(
    game: shared.Game,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="Where to write them.", show_default=False)],
    count: Annotated[str, typer.Option(metavar="N", help="How many, up to 100k.")] = "1000",
    seed: shared.Seed = 0,
    judge: shared.Judge = None,
    **settings: Any,
) -> None:
    """Write positions with the value of every move.

    Each line is JSON, with the prompt for a language model, the observation, and the values.
    """
    rows = ballyhoo.positions(game, shared.count_from(count), seed, out=out, judge=judge, **settings)
    exact = sum(row["exact"] for row in rows)
    output.remark(f"The positions are in {out}. Of {len(rows):,}, the values are exact in {exact:,}.")
