"""`ballyhoo benchmark`"""

from pathlib import Path
from typing import Annotated

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output


def command(
    learner: shared.Entrant,
    tasks: shared.Tasks = None,
    seeds: Annotated[str | None, typer.Option(metavar="0-4", help="Other seeds, or more of them.")] = None,
    steps: shared.Budget = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the runs and results. [default: runs/benchmark-LEARNER]")
    ] = None,
    tuned: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use the best setting that `tune` found, and record its search.")
    ] = None,
    assignments: shared.OwnSettings = None,
    network: shared.Network = None,
    name: shared.Name = None,
    resume: shared.Resume = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    kind: shared.Format = None,
    as_json: shared.Json = False,
) -> None:
    """Run a learner on the benchmark, and write its report.

    After a stop, the same command with --resume goes on. Other tasks, seeds or steps make it unofficial.
    """
    from ballyhoo.experiments.benchmark.running import REPORT

    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    with output.only_json(kind != "table"):
        found = ballyhoo.benchmark(
            learner,
            out,
            tasks,
            seeds,
            shared.count_from(steps),
            jobs,
            resume=resume,
            name=name,
            tuned=tuned,
            scheduler=scheduler,
            recipe=shared.recipe_from(assignments),
            network=network,
        )
    output.print_result(found, found.blocks(), kind, output.PAGE_WIDTH)
    page = f"and {REPORT}" if (found.folder / REPORT).exists() else "but a report needs the 'plots' extra"
    output.remark_kept(found.kept, len(found.runs), "run")
    output.remark(f"{found.folder} has the runs, the curves, the tables, {page}.")
    reporter.write(found)
