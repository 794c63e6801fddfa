"""`ballyhoo play`"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.core.errors import InputError
from ballyhoo.envs.catalog import game_ids, is_of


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
    plain: shared.Plain = False,
    pace: shared.Pace = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Play against agents, or other people at this keyboard.

    Choose moves by number or name. Type hint, rules, table, help or quit at the prompt.
    """
    from ballyhoo.api.tabletop import brought_rules, play
    from ballyhoo.tabletop.record import GameRecord

    agents: list[Any] = [] if vs is None else shared.names_from("--vs", vs)
    if resume is not None:
        base = GameRecord.load(resume).rules
    elif game is not None:
        base, agents = brought_rules(game, agents)
    else:
        raise InputError(f"Name a game ({' or '.join(game_ids())}), or give --resume FILE.")
    rules = shared.rules_from(base if game is None or is_of(base, game) else game, preset, config, assignments)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    names = [] if people is None else people.split(",")
    play(rules, agents, people=names, seed=seed, save=save, resume=resume, review=review, plain=plain, pace=pace)
