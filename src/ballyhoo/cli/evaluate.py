"""`ballyhoo eval`"""

from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.cli.replies import Games, Replies, games_keyword, saying_how_far


def command(
    game: shared.Game,
    agent: shared.Agent,
    vs: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,...", help="A match against each, who takes all the other seats. [default: the baselines]"
        ),
    ] = None,
    regret: Annotated[bool, typer.Option("--regret", help="Price every move, in wins and in coins.")] = False,
    objective: Annotated[str | None, typer.Option(metavar="win|coins", help="Give only this regret.")] = None,
    luck_adjusted: shared.LuckAdjusted = False,
    judge: shared.Judge = None,
    deals: shared.Deals = None,
    games: Games = "20000",
    seed: shared.Seed = 0,
    jobs: Annotated[int, typer.Option(metavar="N", help="Local processes, for a long match.")] = 1,
    replies: Replies = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    no_solver: shared.NoSolver = False,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Score an agent against others, with seats rotated.

    Seat 1 moves first. A run folder or a policy file brings its own rules.
    """
    reporter = output.Reporter(report, charts, not no_solver)
    settings |= {"regret": regret, "objective": objective, "luck_adjusted": luck_adjusted, "judge": judge}
    sample: dict[str, Any] = games_keyword(games) | {"seed": seed, "deals": deals, "replies": replies}
    settings |= {"jobs": jobs}
    with output.only_json(as_json), saying_how_far():
        played = ballyhoo.evaluate(game, agent, shared.names_from("--vs", vs), **sample, **settings)
    output.print_result(played, played.blocks(), "json" if as_json else "table")
    reporter.write(played)
