"""`ballyhoo watch`"""

from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.cli import table_options as table

_AGENTS_HELP = f"One for each seat, or one for all. {shared.AGENT_HELP} [default: pretrained]"


def command(
    game: shared.Game,
    agents: Annotated[list[str] | None, typer.Argument(metavar="AGENT...", help=_AGENTS_HELP)] = None,
    seed: table.Seed = None,
    save: table.Save = None,
    gif: table.Gif = None,
    reveal: table.Reveal = False,
    plain: table.Plain = False,
    pace: table.Pace = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Watch a narrated game between agents.

    A learned agent shows the probability that it gave each move.
    """
    from ballyhoo.tabletop.api import watch
    from ballyhoo.tabletop.seating import brought_rules

    names = [name for given in agents or () for name in shared.names_from("watch GAME", given)]
    rules = shared.rules_from(game, preset, config, assignments, brought_rules(game, names))
    watch(rules, names, seed=seed, save=save, gif=gif, reveal=reveal, plain=plain, pace=pace)
