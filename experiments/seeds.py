"""Training once for each of several seeds: what `ballyhoo train --seeds` does, for Python."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Layer
from ballyhoo.envs.errors import InputError
from ballyhoo.envs.files import write_atomically
from ballyhoo.evaluation.workers import Workers
from ballyhoo.grids import Seeds, seed_list
from ballyhoo.naming import AgentSpec
from ballyhoo.remote_runs import bring_home
from ballyhoo.run_sets import TrainedSeeds, seed_runs
from ballyhoo.runs import Plan, keyword_layers, plan_run, run_folder
from ballyhoo.training.curves import draw_curve
from ballyhoo.training.interruption import resumable
from ballyhoo.training.run_folder import Run, how_to_resume


@dataclass(frozen=True)
class SeedsPlan:
    """Runs that differ only in their seeds, and whose input has all been checked."""

    folder: Path
    plans: Sequence[Plan]

    def carry_out(self, workers: Workers, progress: Callable[[int], object] = lambda steps: None) -> TrainedSeeds:
        """Train the seeds that are not finished, and write the summary. `progress` hears the steps of all so far."""
        if (device := self.plans[0].device) != "cpu" and not workers.scheduler:
            from ballyhoo.training.session import check_device

            check_device(device)
        runs = [plan.run for plan in self.plans]
        plans = [plan for plan in self.plans if not plan.run.finished]
        heard = 0.0

        def waiting() -> None:
            nonlocal heard
            if time.monotonic() - heard > 1:
                progress(sum(map(_steps_done, runs)))
                heard = time.monotonic()

        go_on = how_to_resume(runs[0].rules.game, self.folder)
        with resumable(f"Stopped, and saved in {self.folder}. {go_on}"), workers:
            # Every folder is described first, so that --resume needs to be told nothing more.
            for plan in plans:
                with plan.run.claim(resume=True):
                    pass
            for number, files in workers.as_done((plan.task(workers, waiting) for plan in plans), waiting):
                if isinstance(files, Exception):
                    raise files
                bring_home(plans[number].run, files)
        trained = TrainedSeeds(self.folder, runs)
        write_atomically(self.folder / "summary.json", json.dumps(trained.to_json(), indent=1) + "\n")
        draw_curve(runs, self.folder)
        return trained


def _steps_done(run: Run) -> int:
    with suppress(InputError, IndexError, KeyError):
        return round(run.read_metrics()[-1]["steps"])
    return 0


def plan_seeds(
    game: str,
    layers: Sequence[Layer],
    out: str | Path | None,
    seeds: Seeds | None,
    opponent: AgentSpec | None = None,
    resume: bool = False,
    device: str = "cpu",
) -> SeedsPlan:
    """Check everything about a run for each seed. To resume, the seeds are by default those already in the folder."""
    folder = run_folder(game, out, resume)
    begun = {run.seed: run for run in seed_runs(folder)}
    if resume and not begun:
        raise InputError(f"{folder} has no seed-N run folders to resume.")
    if not resume and begun:
        raise InputError(f"{folder} already holds runs. Add --resume to go on with them, or choose another --out.")
    chosen = list(begun) if resume and seeds is None else seed_list(0 if seeds is None else seeds)
    first = plan_run(
        game, layers, next(iter(begun.values())).folder if resume else folder, None, opponent, resume, device
    )
    stem, plans = first.run.command.rpartition(" --seed ")[0], []
    for seed in chosen:
        run = begun.get(seed) or replace(
            first.run, folder=folder / f"seed-{seed}", seed=seed, command=f"{stem} --seed {seed}"
        )
        if seed not in begun:
            run.check_unused()
        elif (run.rules, run.recipe) != (first.run.rules, first.run.recipe):
            raise InputError(f"{run.folder} has other settings than {first.run.folder}, so they cannot be summarised.")
        plans.append(replace(first, run=run, resume=True))
    return SeedsPlan(folder, plans)


def train_seeds(
    game: str,
    seeds: Seeds | None = None,
    out: str | Path | None = None,
    *,
    steps: int | str | None = None,
    opponent: AgentSpec | None = None,
    resume: bool = False,
    device: str = "cpu",
    jobs: int | None = 1,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> TrainedSeeds:
    """As `train`, once for each of `seeds` such as `"0-4"` or `range(5)`, in `out/seed-N`.

    `jobs` is the number of local processes, or None for one a core; `scheduler` is the address of a Dask cluster.
    """
    layers = keyword_layers(game, preset, config, options, recipe, steps)
    return plan_seeds(game, layers, out, seeds, opponent, resume, device).carry_out(Workers(jobs, scheduler))
