"""`ballyhoo sweep`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output

_FAILURES_SHOWN = 20


def command(
    game: shared.Game,
    task: Annotated[str, typer.Argument(metavar="TASK", help="train, eval or balance", show_default=False)],
    grid: Annotated[
        list[str] | None,
        typer.Option(metavar="OPTION=A,B", help="Vary a rule, train.KEY or preset; also LOW..HIGH:STEP. Repeatable."),
    ] = None,
    seeds: Annotated[str, typer.Option(metavar="0-4", help="Run every point of the grid with each of these.")] = "0",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where cells are kept. [default: runs/sweep-GAME-TASK]")
    ] = None,
    agent: Annotated[str | None, typer.Option("--agent", metavar="AGENT", help="For eval and balance.")] = None,
    vs: Annotated[str | None, typer.Option(metavar="A,B,...", help="For eval. [default: the baselines]")] = None,
    games: Annotated[str | None, typer.Option(metavar="N", help="For eval and balance. [default: 20000]")] = None,
    deals: shared.Deals = None,
    learner: shared.Learner = None,
    network: shared.Network = None,
    init: shared.Init = None,
    imitate: shared.Imitate = None,
    resume: shared.Resume = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    kind: shared.Format = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Train, evaluate or balance over a grid of settings and seeds.

    Finished cells are kept, so a rerun does only what is missing. If a cell fails, the rest go on and the status is 1.
    """
    from ballyhoo.experiments.sweeps.cells import REPORT, TABLE
    from ballyhoo.experiments.sweeps.grids import axes_from

    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    settings |= {"resume": resume, "jobs": jobs, "scheduler": scheduler}
    settings |= {"learner": learner, "network": network, "init": init, "imitate": imitate}
    settings |= {"agent": agent, "vs": shared.names_from("--vs", vs), "games": shared.count_from(games), "deals": deals}
    with output.only_json(kind != "table"):
        swept = ballyhoo.sweep(game, task, axes_from(grid or ()), out, seeds=seeds, **settings)
    output.print_result(swept, swept.blocks(), kind)
    for cell in swept.failures[:_FAILURES_SHOWN]:
        output.remark(f"Failed: {cell.name}: {cell.error}")
    if len(swept.failures) > _FAILURES_SHOWN:
        output.remark("The report and --json list the other failures.")
    page = f" and {REPORT}" if (swept.folder / REPORT).exists() else "; a report needs the 'plots' extra"
    output.remark_kept(sum(cell.kept for cell in swept.cells), len(swept.cells), "cell")
    output.remark(f"{swept.folder} has {TABLE}{page}.")
    reporter.write(swept)
    if swept.failures:
        raise typer.Exit(1)
