"""`ballyhoo balance`"""

from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared


def command(
    game: shared.Game,
    agent: Annotated[
        str | None,
        typer.Option("--agent", metavar="AGENT", help="Who plays. [default: the strongest that fits the rules]"),
    ] = None,
    games: shared.Games = "20000",
    deals: shared.Deals = None,
    seed: shared.Seed = 0,
    report: shared.Report = None,
    charts: shared.Charts = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    as_json: shared.Json = False,
) -> None:
    """Find whether a game is fair, and which choices matter.

    It measures the worth of a performer, an employee or a card by taking it from one player and playing again.
    """
    from ballyhoo.api.evaluation import balance
    from ballyhoo.api.specs import own_rules
    from ballyhoo.cli.output import only_json, print_json
    from ballyhoo.cli.results import Reporter, print_blocks
    from ballyhoo.evaluation.balance.study import MAX_GAMES, MIN_GAMES

    reporter = Reporter(report, charts)
    base, (player,) = own_rules(game, agent)
    rules = shared.rules_from(base, preset, config, assignments)
    with only_json(as_json):
        study = balance(
            rules, player, games=shared.count_from("--games", games, MIN_GAMES, MAX_GAMES), seed=seed, deals=deals
        )
    if as_json:
        print_json(study.to_json())
    else:
        print_blocks(study.blocks(), "table")
    reporter.write(study)
