"""`ballyhoo watch`"""

from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared

_AGENTS_HELP = f"One for each seat, or one for all. {shared.AGENT_HELP} [default: pretrained]"


def command(
    game: shared.Game,
    agents: Annotated[list[str] | None, typer.Argument(metavar="AGENT...", help=_AGENTS_HELP)] = None,
    seed: shared.TableSeed = None,
    save: shared.Save = None,
    gif: shared.Gif = None,
    reveal: shared.Reveal = False,
    plain: shared.Plain = False,
    pace: shared.Pace = None,
    **settings: Any,
) -> None:
    """Watch a narrated game between agents.

    A learned agent shows the probability that it gave each move.
    """
    names = [name for given in agents or () for name in shared.names_from("watch GAME", given) or ()]
    ballyhoo.watch(game, names, seed=seed, save=save, gif=gif, reveal=reveal, plain=plain, pace=pace, **settings)
