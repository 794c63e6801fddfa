"""`ballyhoo train`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.core.errors import InputError


def command(
    game: shared.Game,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. [default: a new one in runs/]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="On the CPU, the same seed gives the same policy. [default: 0]")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="0-4", help="Train each of these in DIR/seed-N, and summarise across them.")
    ] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Decisions to learn from, such as 2M or 2e6.")] = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="A,B=2,...", help="Train against this agent or pool, which can have self and past."),
    ] = None,
    learner: shared.Learner = None,
    network: shared.Network = None,
    init: shared.Init = None,
    imitate: shared.Imitate = None,
    expert: Annotated[bool, typer.Option("--expert", help="Fit an expert for these rules, not a policy.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the run folder's last checkpoint, to any new total of --steps.")
    ] = False,
    name: shared.Name = None,
    device: shared.Device = "cpu",
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Train an agent, with masked PPO or any learner, and then play it against the baselines."""
    from ballyhoo.experiments.runs.planning import run_folder
    from ballyhoo.experiments.seeds import TrainedSeeds, seed_runs

    settings |= {"out": out, "opponent": opponent, "resume": resume, "device": device, "expert": expert}
    settings |= {"learner": learner, "network": network, "init": init, "imitate": imitate, "name": name}
    several = seeds is not None or (resume and seed_runs(run_folder(game, out, resume)))
    if several and seed is not None:
        raise InputError("--seed is for a single run. For a folder of seeds, give only --seeds, as in --seeds 0-4.")
    if not several and (jobs is not None or scheduler is not None):
        raise InputError("--jobs and --scheduler share out seeds, so they need --seeds, as in --seeds 0-4.")
    with output.only_json(as_json):
        trained = (
            ballyhoo.train_seeds(game, seeds, jobs=jobs, scheduler=scheduler, **settings)
            if several
            else ballyhoo.train(game, seed=seed, **settings)
        )
    output.print_result(trained, trained.blocks(), "json" if as_json else "table")
    if resume or several:
        output.remark_kept(trained.kept, len(trained.runs) if isinstance(trained, TrainedSeeds) else 1, "run")
