"""`ballyhoo train`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ballyhoo.cli import arguments as shared

if TYPE_CHECKING:
    from ballyhoo.experiments.execution.workers import Workers
    from ballyhoo.experiments.seeds import SeedsPlan


def command(
    game: shared.Game,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. [default: a new one in runs/]")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="The same seed gives the same policy. [default: 0]")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="0-4", help="Train each of these in DIR/seed-N, and summarise across them.")
    ] = None,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Decisions to learn from, such as 2M or 2e6.")] = None,
    opponent: Annotated[str | None, typer.Option(metavar="AGENT", help="Train against this, not by self-play.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the run folder's last checkpoint.")] = False,
    device: shared.Device = "cpu",
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
    as_json: shared.Json = False,
) -> None:
    """Train an agent with masked PPO, then play it against the baselines."""
    from ballyhoo.api.training import plan_run
    from ballyhoo.cli.evaluation_table import print_evaluation
    from ballyhoo.cli.output import only_json, print_json, progress_bar, say
    from ballyhoo.core.errors import InputError
    from ballyhoo.experiments.execution.workers import Workers
    from ballyhoo.experiments.runs import run_folder
    from ballyhoo.experiments.seeds import plan_seeds, seed_runs

    layers = shared.layers_from(game, preset, config, assignments, steps)
    folder = run_folder(game, out, resume)
    plan_in = partial(plan_run, game, layers, seed=seed, opponent=opponent, resume=resume, device=device)
    if seeds is not None or (resume and seed_runs(folder)):
        if seed is not None:
            raise InputError("--seed is for a single run. For a folder of seeds, give only --seeds, as in --seeds 0-4.")
        _train_seeds(plan_seeds(folder, seeds, resume, plan_in), Workers(jobs, scheduler), as_json)
        return
    if jobs is not None or scheduler is not None:
        raise InputError("--jobs and --scheduler share out seeds, so they need --seeds, as in --seeds 0-4.")
    with only_json(as_json):
        plan = plan_in(folder)
        rules, rival = plan.run.rules, plan.run.eval_opponent

        def status(row: dict[str, float]) -> str:
            return (
                f"score {row['score']:.3f} against {rival}"
                if "score" in row
                else f"{row['mean_money']:.2f} {rules.money_name}"
            )

        with progress_bar(f"Training {rules.title}", plan.run.recipe.total_steps) as update:
            trained = plan.execute(lambda done, row: update(completed=done, status=status(row)))
    if as_json:
        print_json(trained.to_json())
        return
    say(f"Trained for {plan.run.recipe.total_steps:,} steps. The run is in {plan.run.folder}.")
    if trained.evaluation:
        print_evaluation(trained.evaluation, by_seat=False)


def _train_seeds(plan: "SeedsPlan", workers: "Workers", as_json: bool) -> None:
    from ballyhoo.cli.output import only_json, print_json, progress_bar, say
    from ballyhoo.cli.results import print_figures

    run, count = plan.plans[0].run, len(plan.plans)
    with only_json(as_json), progress_bar(f"Training {run.rules.title}", count * run.recipe.total_steps) as update:
        trained = plan.execute(workers, lambda steps: update(completed=steps))
    if as_json:
        print_json(trained.to_json())
        return
    seeds = ", ".join(str(each.seed) for each in trained.runs)
    say(f"Trained seeds {seeds} for {run.recipe.total_steps:,} steps each. The runs are in {plan.folder}.")
    if trained.figures:
        say(f"Each played {run.recipe.eval_games:,} games a match.\n")
        print_figures(trained.table())
