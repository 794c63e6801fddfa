"""`ballyhoo contrast`"""

from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.cli.replies import Replies, saying_how_far


def command(
    game: shared.Game,
    first: Annotated[str, typer.Argument(metavar="FIRST", help="Any agent, or a folder of seeds.", show_default=False)],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="Another.", show_default=False)],
    games: Annotated[
        str | None, typer.Option(metavar="N", help="Games that each plays. [default: 6000 for two players]")
    ] = None,
    seed: shared.Seed = 0,
    deals: shared.Deals = None,
    judge: shared.Judge = None,
    replies: Replies = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    kind: shared.Format = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Show what one agent knows that another does not.

    It finds the few situations in which their choices differ most, and says what each is worth.
    """
    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    settings |= {"deals": deals, "judge": judge, "replies": replies}
    with output.only_json(kind != "table"), saying_how_far():
        found = ballyhoo.contrast(game, first, second, shared.count_from(games), seed, **settings)
    output.print_result(found, [found.finding, found.table()] if kind == "markdown" else found.blocks(), kind)
    reporter.write(found)
