"""`ballyhoo report`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.core.errors import InputError

_USUAL = Path("report.html")


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Run folders, or folders of runs.", show_default=False),
    ],
    out: Annotated[Path, typer.Option("--out", "--report", metavar="FILE.html", help="The page.")] = _USUAL,
    charts: shared.Charts = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Chart learning curves across seeds, or a benchmark's or a search's results, on one page.

    Runs that differ only in their seeds share a curve. --preset, --config and --set keep only the runs that match.
    """
    from ballyhoo.api.reports import stored_result
    from ballyhoo.evaluation.reports.page import is_a_report
    from ballyhoo.experiments.runs.curves import learning
    from ballyhoo.experiments.runs.table import matching, runs_in

    if out == _USUAL and out.is_file() and not is_a_report(out):
        raise InputError(f"{out} exists, and is not a report of Ballyhoo's. Name another page with --out.")
    reporter, flags = output.Reporter(out, charts), settings["config"]
    is_filtered = settings["preset"] or flags.file or flags.assignments
    found = learning(matching(runs_in(runs), **settings)) if is_filtered else stored_result(runs)
    reporter.write(found)
    output.print_result(found, [found.table(), found.finding], "json" if as_json else "table")
