"""`ballyhoo positions`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output


def command(
    game: shared.Game,
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="Where to write them.", show_default=False)],
    count: Annotated[str, typer.Option(metavar="N", help="How many, up to 100k.")] = "1000",
    seed: shared.Seed = 0,
    split: Annotated[
        str | None, typer.Option(metavar="train|test", help="Only this split. No position is in both.")
    ] = None,
    judge: shared.Judge = None,
    **settings: Any,
) -> None:
    """Write positions with the value of every move.

    Each line is JSON, with the prompt for a language model, the observation, and the values.
    """
    from ballyhoo.api.positions import stream_positions

    exact: list[bool] = []
    sample = shared.count_from(count), seed, split
    stream_positions(lambda row: exact.append(row["exact"]), game, *sample, out, judge, **settings)
    output.remark(f"The positions are in {out}. Of {len(exact):,}, the values are exact in {sum(exact):,}.")
