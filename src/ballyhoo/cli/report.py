"""`ballyhoo report`"""

from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Run folders, or folders of seeds or of a sweep.", show_default=False),
    ],
    out: Annotated[Path, typer.Option("--out", "--report", metavar="FILE.html", help="The page.")] = Path(
        "report.html"
    ),
    charts: shared.Charts = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    as_json: shared.Json = False,
) -> None:
    """Chart learning curves across seeds, on a self-contained page.

    Runs that differ only in their seeds share a curve. --preset, --config and --set keep only the runs that match.
    """
    from ballyhoo.cli.output import print_json
    from ballyhoo.cli.results import Reporter, print_blocks
    from ballyhoo.experiments.curves import learning
    from ballyhoo.experiments.seeds import matching, runs_in

    reporter = Reporter(out, charts)
    curves = learning(matching(runs_in(runs), preset, config, assignments or ()))
    reporter.write(curves)
    if as_json:
        print_json(curves.to_json())
    else:
        print_blocks([curves.table(), curves.finding], "table")
