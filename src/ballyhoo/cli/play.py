"""`ballyhoo play`"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.envs.catalog import game_ids


def command(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help=" or ".join(game_ids()), show_default=False)
    ] = None,
    vs: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT,...", help="An agent for each other seat, or one for all; or human. [default: pretrained]"
        ),
    ] = None,
    people: Annotated[str | None, typer.Option(metavar="NAME,...", help="Who is sharing the keyboard.")] = None,
    seed: shared.TableSeed = None,
    save: shared.Save = None,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")] = None,
    review: Annotated[bool, typer.Option(help="Show the costliest mistakes afterwards.")] = True,
    judge: shared.Judge = None,
    plain: shared.Plain = False,
    pace: shared.Pace = None,
    **settings: Any,
) -> None:
    """Play against agents, or other people at this keyboard.

    Choose moves by number or name. Type hint, rules, table, help or quit at the prompt.
    """
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    settings |= {"review": review, "judge": judge, "plain": plain, "pace": pace}
    names = [] if people is None else people.split(",")
    ballyhoo.play(game, shared.names_from("--vs", vs), people=names, seed=seed, save=save, resume=resume, **settings)
