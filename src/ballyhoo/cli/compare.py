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
    report: shared.Report = None,
    charts: shared.Charts = None,
    kind: shared.Format = None,
    as_json: shared.Json = False,
) -> None:
    """Say whether one learner is better than another.

    If their seeds cannot tell, it says about how many would.
    """
    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    found = ballyhoo.compare(first, second)
    output.print_result(found, found.blocks(), kind)
    reporter.write(found)
