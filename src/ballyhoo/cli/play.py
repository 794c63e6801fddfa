"""`ballyhoo play`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.cli import table_options as table
from ballyhoo.envs.catalog import GAMES, game_name
from ballyhoo.envs.errors import InputError


def command(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help=" or ".join(GAMES), show_default=False)] = None,
    vs: Annotated[
        str | None,
        typer.Option(
            metavar="AGENT,...", help="An agent for each other seat, or one for all; or human. [default: pretrained]"
        ),
    ] = None,
    people: Annotated[str | None, typer.Option(metavar="NAME,...", help="Who is sharing the keyboard.")] = None,
    seed: table.Seed = None,
    save: table.Save = None,
    resume: Annotated[Path | None, typer.Option(metavar="FILE", help="Go on with a saved game.")] = None,
    review: Annotated[bool, typer.Option(help="Show the costliest mistakes afterwards.")] = True,
    plain: table.Plain = False,
    pace: table.Pace = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Play against agents, or other people at this keyboard.

    Choose moves by number or name. Type hint, rules, table, help or quit at the prompt.
    """
    from ballyhoo.tabletop.api import GameRecord, play
    from ballyhoo.tabletop.seating import brought_rules

    agents = [] if vs is None else shared.names_from("--vs", vs)
    if resume is not None:
        base = GameRecord.load(resume).rules
    elif game is not None:
        base = brought_rules(game, agents)
    else:
        raise InputError(f"Name a game ({' or '.join(GAMES)}), or give --resume FILE.")
    same_game = game is None or game_name(game) == base.game
    rules = shared.rules_from(game or base.game, preset, config, assignments, base if same_game else None)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    names = [] if people is None else people.split(",")
    play(rules, agents, people=names, seed=seed, save=save, resume=resume, review=review, plain=plain, pace=pace)
