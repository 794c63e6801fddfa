"""`ballyhoo compare`"""

from typing import Annotated

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output

_HELP = "A benchmark's folder, a folder of one learner's runs, or a reference learner's name."


def command(
    first: Annotated[str, typer.Argument(metavar="FIRST", help=_HELP, show_default=False)],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="Another, of the same kind.", show_default=False)],
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[MORE]...", help="Any others to rank.", show_default=False)
    ] = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    no_solver: Annotated[bool, typer.Option("--no-solver", help="Do not play the agents for the report.")] = False,
    kind: Annotated[
        str | None,
        typer.Option("--format", metavar="KIND", help="table, json, csv, markdown or latex. [default: table]"),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Say whether one learner is better than another, or rank several.

    If their seeds cannot tell, it says about how many would.
    """
    kind, reporter = shared.format_from(kind, as_json, "latex"), output.Reporter(report, charts, not no_solver)
    found = ballyhoo.compare(first, second, *(more or ()))
    output.print_result(found, found.blocks(), kind, output.PAGE_WIDTH)
    reporter.write(found)
