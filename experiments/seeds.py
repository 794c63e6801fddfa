"""Runs that differ only in their seeds: training them, finding them, and their summary."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import Flags, resolve, resolve_expert, sources_of
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import File, make_folder, user_path, write_json
from ballyhoo.core.interruption import resumable, uninterrupted
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import Figures, across_seeds, figures_json
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.experiments.curves import draw_curve, has_curve
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs import RunPlan, fetch
from ballyhoo.experiments.sweeps.grids import Seeds, seed_list
from ballyhoo.training.run_folder import Run, how_to_resume

SUMMARY_FORMAT = 1


@dataclass(frozen=True, repr=False)
class TrainedSeeds(Shown):
    """Finished runs of one recipe, each in `folder/seed-N`."""

    folder: Path
    runs: Sequence[Run]

    @property
    def figures(self) -> Figures:
        """Each result against the baselines: its mean across the seeds, with an interval across them."""
        return across_seeds([run.final_figures() for run in self.runs])

    def table(self) -> Table:
        rows: list[list[Cell]] = [[name, figure] for name, figure in self.figures.items()]
        return Table(["figure", "mean across seeds [95%]"], rows, digits=4)

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        seeds, recipe = ", ".join(str(run.seed) for run in self.runs), self.runs[0].recipe
        head = f"Trained seeds {seeds} for {recipe.total_steps:,} steps each. The runs are in {self.folder}."
        blocks: list[str | Table] = [head, f"Each played {recipe.eval_games:,} games a match.", self.table()]
        if all(regrets := [run.read_evaluation().get("win_regret", {}) for run in self.runs]):
            lost, rival = across([it["per_game"] for it in regrets]), "perfect" if regrets[0]["exact"] else "expert"
            blocks.append(f"Their moves give away {lost.text(4)} of a win a game against {rival} play.")
        return blocks if self.figures else [head]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": SUMMARY_FORMAT,
            **self.runs[0].rules.to_dict(changed_only=True),
            "folder": str(self.folder),
            "steps": self.runs[0].recipe.total_steps,
            "games": self.runs[0].recipe.eval_games,
            "seeds": [run.seed for run in self.runs],
            "figures": figures_json(self.figures),
            "runs": [
                {"seed": run.seed, "folder": str(run.folder), "figures": figures_json(run.final_figures())}
                for run in self.runs
            ],
        }


def seed_runs(folder: Path) -> list[Run]:
    """The runs in a folder's `seed-N` folders, by seed."""
    return sorted(map(Run.load, filter(Run.exists, folder.glob("seed-*"))), key=lambda run: run.seed)


def runs_in(folders: Iterable[File]) -> list[Run]:
    """The runs in these run folders, folders of seeds or folders of training sweeps. Each counts once."""
    runs: dict[Path, Run] = {}
    for folder in map(user_path, folders):
        paths = [path for pattern in ("run.json", "*/run.json", "runs/*/run.json") for path in folder.glob(pattern)]
        if not paths:
            raise InputError(f"There is no run in {folder}. Name a folder that `ballyhoo train` or `sweep` wrote.")
        runs |= {path.parent.resolve(): Run.load(path.parent) for path in sorted(paths)}
    if not runs:
        raise InputError("Name at least one run folder.")
    return list(runs.values())


def matching(runs: Sequence[Run], preset: str | None, config: Flags) -> list[Run]:
    """The runs that already have all these settings."""

    def matches(run: Run) -> bool:
        game, own = game_id(run.rules), Source("", run.rules.model_dump(), run.recipe.model_dump())
        return (resolve_expert if run.fits_expert else resolve)(game, [own, *sources_of(game, preset, config)]) == (
            run.rules,
            run.recipe,
        )

    if found := list(filter(matches, runs)):
        return found
    raise InputError("None of the runs has the settings that --preset, --config and --set give.")


@dataclass(frozen=True)
class SeedsPlan:
    """Runs that differ only in their seeds, and whose input has all been checked."""

    folder: Path
    plans: Sequence[RunPlan]

    def execute(self, workers: Workers) -> TrainedSeeds:
        """Train the seeds that are not finished, and write the summary."""
        if (device := self.plans[0].device) != "cpu" and not workers.scheduler:
            from ballyhoo.training.session import check_device

            check_device(device)
        runs = [plan.run for plan in self.plans]
        plans = [plan for plan in self.plans if not (plan.run.finished and has_curve(plan.run.folder))]
        bar = progress.task(f"Training {len(runs):,} seeds", len(runs) * runs[0].recipe.total_steps)
        go_on = how_to_resume(game_id(runs[0].rules), self.folder)
        with resumable(f"Stopped, and saved in {self.folder}. {go_on}"), workers, bar as update:
            # The folders' names say which seeds were asked for, and any one run says how, so --resume needs no more.
            with uninterrupted():
                for run in runs:
                    make_folder(run.folder)
                _describe(runs[0])
            for run in runs[1:]:
                _describe(run)
            tasks = (plan.task(workers) for plan in plans)
            for number, files in workers.as_done(tasks, lambda: update(completed=sum(map(Run.last_step, runs)))):
                if isinstance(files, Exception):
                    raise files
                fetch(plans[number].run, files)
        trained = TrainedSeeds(self.folder, runs)
        write_json(self.folder / "summary.json", trained.to_json())
        draw_curve(runs, self.folder)
        return trained


def _describe(run: Run) -> None:
    with run.claim(resume=True):
        pass


def plan_seeds(folder: Path, seeds: Seeds | None, resume: bool, plan_in: Callable[[Path], RunPlan]) -> SeedsPlan:
    """Check everything about a run for each seed. To resume, the seeds are by default those already in the folder."""
    begun = {run.seed: run for run in seed_runs(folder)}
    if resume and not begun:
        raise InputError(f"{folder} has no seed-N run folders to resume.")
    if not resume and begun:
        raise InputError(f"{folder} already holds runs. Add --resume to go on with them, or choose another --out.")
    named = {int(digits) for path in folder.glob("seed-*/") if (digits := path.name.removeprefix("seed-")).isdecimal()}
    chosen = sorted(named | begun.keys()) if resume and seeds is None else seed_list(0 if seeds is None else seeds)
    # If making them longer was cut short, the longest says how far all must go.
    first = plan_in(max(begun.values(), key=lambda run: run.recipe.steps).folder if resume else folder)
    (stem, _, rest), steps, plans = first.run.command.rpartition(" --seed "), first.run.recipe.steps, []
    stem += f" --steps {steps}" * ("--resume" in rest)
    for seed in chosen:
        new = replace(
            first.run, folder=folder / f"seed-{seed}", seed=seed, command=f"{stem} --seed {seed}", finished_at=0
        )
        run = begun[seed].extended(steps) if seed in begun else new
        if seed not in begun:
            run.check_unused()
        elif (run.rules, run.recipe) != (first.run.rules, first.run.recipe):
            raise InputError(f"{run.folder} has other settings than {first.run.folder}, so they cannot be summarised.")
        plans.append(replace(first, run=run, resume=True))
    return SeedsPlan(folder, plans)
