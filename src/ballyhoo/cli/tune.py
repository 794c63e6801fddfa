"""`ballyhoo tune`"""

from pathlib import Path
from typing import Annotated

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.core.wording import command_line


def command(
    learner: shared.Entrant,
    space: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=LOW..HIGH", help="A setting to search; also KEY=A,B for choices. Repeatable."),
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="How many settings to try.")] = 24,
    tasks: shared.Tasks = None,
    steps: shared.Budget = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the runs and results. [default: runs/tune-LEARNER]")
    ] = None,
    assignments: shared.OwnSettings = None,
    network: shared.Network = None,
    resume: shared.Resume = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    report: shared.Report = None,
    charts: shared.Charts = None,
    kind: shared.Format = None,
    as_json: shared.Json = False,
) -> None:
    """Search for a learner's best settings on the benchmark's tasks.

    After a stop, the same command with --resume goes on. `benchmark --tuned DIR` then takes the best.
    """
    from ballyhoo.configs.config_file import option_words
    from ballyhoo.experiments.benchmark.running import REPORT
    from ballyhoo.experiments.tuning.space import read_space

    kind, reporter = shared.format_from(kind, as_json), output.Reporter(report, charts)
    with output.only_json(kind != "table"):
        found = ballyhoo.tune(
            learner,
            read_space(space or ()),
            out,
            trials,
            tasks,
            shared.count_from(steps),
            jobs,
            resume=resume,
            scheduler=scheduler,
            recipe=shared.recipe_from(assignments),
            network=network,
        )
    output.print_result(found, found.blocks(), kind)
    page = f"and {REPORT}" if (found.folder / REPORT).exists() else "but a report needs the 'plots' extra"
    output.remark_kept(found.kept, found.runs, "run")
    output.remark(f"{found.folder} has the runs, the table, {page}.")
    words = ["ballyhoo", "benchmark", learner, "--tuned", str(found.folder)]
    words += option_words(tasks=tasks, steps=steps, network=network)
    output.remark(f"To measure the best: {command_line(words)}")
    reporter.write(found)
