"""`ballyhoo balance`"""

from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output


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
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Find whether a game is fair, and which choices matter.

    It measures the worth of a performer, an employee or a card by taking it from one player and playing again.
    """
    reporter = output.Reporter(report, charts)
    with output.only_json(as_json):
        study = ballyhoo.balance(game, agent, games=shared.count_from(games), seed=seed, deals=deals, **settings)
    output.print_result(study, study.blocks(), "json" if as_json else "table")
    reporter.write(study)
