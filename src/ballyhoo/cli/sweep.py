"""`ballyhoo sweep`"""

from pathlib import Path
from typing import Annotated

import typer

from ballyhoo.cli import arguments as shared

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
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    output: shared.Format = None,
    as_json: shared.Json = False,
) -> None:
    """Train, evaluate or balance over a grid of settings and seeds.

    Finished cells are kept, so a rerun does only what is missing. If a cell fails, the rest go on and the status is 1.
    """
    from ballyhoo.api.training import sweep_job
    from ballyhoo.cli.output import only_json, print_json, progress_bar
    from ballyhoo.cli.results import Reporter, print_blocks, remark
    from ballyhoo.evaluation.match import MAX_GAMES
    from ballyhoo.experiments.execution.workers import Workers
    from ballyhoo.experiments.sweeps.grids import axes_from
    from ballyhoo.experiments.sweeps.sweep import REPORT, TABLE, run_sweep

    kind, reporter = shared.format_from(output, as_json), Reporter(report, charts)
    opponents = None if vs is None else shared.names_from("--vs", vs)
    count = None if games is None else shared.count_from("--games", games, 1, MAX_GAMES)
    job = sweep_job(game, task, agent, opponents, count, deals)
    layers, axes = shared.layers_from(job.game, preset, config, assignments), axes_from(grid or ())
    with only_json(kind != "table"), progress_bar("Sweeping", 1) as update:

        def progress(done: int, cells: int) -> None:
            update(completed=done / cells, status=f"{done:,} of {cells:,} cells")

        swept = run_sweep(job, layers, axes, seeds, out, Workers(jobs, scheduler), progress)
    if kind == "json":
        print_json(swept.to_json())
    else:
        print_blocks([f"{swept.rules.summary()}: {swept.sample}.", swept.table(), swept.finding], kind)
    for cell in swept.failures[:_FAILURES_SHOWN]:
        remark(f"Failed: {cell.name}: {cell.error}")
    if len(swept.failures) > _FAILURES_SHOWN:
        remark("The report and --json list the other failures.")
    page = f" and {REPORT}" if (swept.folder / REPORT).exists() else "; a report needs the 'plots' extra"
    kept = sum(cell.kept for cell in swept.cells)
    remark(f"{kept:,} of {len(swept.cells):,} cells were kept from before. {swept.folder} has {TABLE}{page}.")
    reporter.write(swept)
    if swept.failures:
        raise typer.Exit(1)
