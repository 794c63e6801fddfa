"""`ballyhoo benchmark`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.core.errors import InputError


def command(
    learner: Annotated[str, typer.Argument(metavar="LEARNER", help=shared.LEARNER_HELP, show_default=False)],
    tasks: Annotated[str | None, typer.Option(metavar="A,B,...", help="Only these tasks. [default: all six]")] = None,
    seeds: Annotated[str | None, typer.Option(metavar="0-4", help="Other seeds, as for tuning.")] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Decisions in each run. [default: 4M]")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the runs and results. [default: runs/benchmark-LEARNER]")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="train.KEY=VALUE", help="A setting of the learner's own. Repeatable."),
    ] = None,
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
    from ballyhoo.configs.config_file import assignment_source
    from ballyhoo.experiments.benchmark.running import REPORT

    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    recipe: dict[str, Any] = {}
    for source in map(assignment_source, assignments or ()):
        if source.rules:
            raise InputError("The benchmark's tasks fix their rules. A learner's own setting is --set train.KEY=VALUE.")
        recipe |= source.train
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
            scheduler=scheduler,
            recipe=recipe,
            network=network,
        )
    output.print_result(found, found.blocks(), kind, output.PAGE_WIDTH)
    page = f"and {REPORT}" if (found.folder / REPORT).exists() else "but a report needs the 'plots' extra"
    output.remark_kept(found.kept, len(found.runs), "run")
    output.remark(f"{found.folder} has the runs, the curves, the tables, {page}.")
    reporter.write(found)
