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
    from ballyhoo.cli.output import only_json, print_json
    from ballyhoo.cli.results import Reporter, print_blocks
    from ballyhoo.comparisons import balance
    from ballyhoo.evaluation.balance import MAX_GAMES, MIN_GAMES
    from ballyhoo.settings import own_rules

    reporter = Reporter(report, charts)
    rules = shared.rules_from(game, preset, config, assignments, own_rules(game, agent))
    with only_json(as_json):
        study = balance(
            rules, agent, games=shared.count_from("--games", games, MIN_GAMES, MAX_GAMES), seed=seed, deals=deals
        )
    if as_json:
        print_json(study.to_json())
    else:
        print_blocks(study.blocks(), "table")
    reporter.write(study)
