"""`ballyhoo report`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Run folders, or folders of seeds or of a sweep.", show_default=False),
    ],
    out: Annotated[Path, typer.Option("--out", "--report", metavar="FILE.html", help="The page.")] = Path(
        "report.html"
    ),
    charts: shared.Charts = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Chart learning curves across seeds, on a self-contained page.

    Runs that differ only in their seeds share a curve. --preset, --config and --set keep only the runs that match.
    """
    from ballyhoo.experiments.curves import learning
    from ballyhoo.experiments.seeds import matching, runs_in

    reporter = output.Reporter(out, charts)
    curves = learning(matching(runs_in(runs), **settings))
    reporter.write(curves)
    output.print_result(curves, [curves.table(), curves.finding], "json" if as_json else "table")
