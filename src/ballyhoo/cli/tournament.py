"""`ballyhoo tournament`"""

from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.cli.replies import Games, Replies, games_keyword, saying_how_far


def command(
    game: shared.Game,
    agents: Annotated[
        list[str], typer.Argument(metavar="AGENT...", help=f"Two or more. {shared.AGENT_HELP}", show_default=False)
    ],
    games: Games = "20000",
    deals: shared.Deals = None,
    seed: shared.Seed = 0,
    luck_adjusted: shared.LuckAdjusted = False,
    judge: shared.Judge = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    replies: Replies = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    no_solver: shared.NoSolver = False,
    kind: shared.Format = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Play every pairing of agents, and rate them on the Elo scale.

    Every pairing gets the same deals and dice, with seats rotated. The first stored policy brings its own rules.
    """
    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts, not no_solver)
    settings |= games_keyword(games) | {"deals": deals, "luck_adjusted": luck_adjusted, "judge": judge}
    workers: dict[str, Any] = {"jobs": jobs, "scheduler": scheduler}
    with output.only_json(kind != "table"), saying_how_far():
        played = ballyhoo.tournament(game, agents, seed=seed, replies=replies, **workers, **settings)
    output.print_result(played, played.blocks(), kind)
    reporter.write(played)
