"""Runs that differ only in their seeds: training them, finding them, and their summary."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import Flags, sources_of
from ballyhoo.core.errors import InputError, UnknownOptionError
from ballyhoo.core.files import File, user_path, write_json
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.regret import regret_note, worth_solving
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import Figures, across_seeds, figures_json, figures_table
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.curves import draw_curve
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.many_runs import train_all
from ballyhoo.experiments.runs import RunPlan
from ballyhoo.experiments.sweeps.grids import Seeds, seed_list
from ballyhoo.training.run.folder import NAMES_OF_CODE, Run

SUMMARY_FORMAT = 1


@dataclass(frozen=True, repr=False)
class TrainedSeeds(Shown):
    """Finished runs of one recipe.

    Attributes:
        folder: It holds each run as `seed-N`.
        runs: Each one's `folder`, `rules`, `recipe` and `seed`.
    """

    folder: Path
    runs: Sequence[Run]

    @property
    def figures(self) -> Figures:
        """The regret and each result against the baselines: its mean across the seeds, with an interval across them."""
        return across_seeds([run.final_figures() for run in self.runs])

    def table(self) -> Table:
        """The figures.

        Returns:
            A row for each of `figures`.
        """
        note = regret_note(self.runs[0].rules, self.runs[0].read_evaluation()) if self.figures else ""
        shown = note and self.runs[0].kind.shows_regret
        return replace(figures_table(self.figures, "mean across seeds [95%]"), notes=[note] if shown else [])

    def blocks(self) -> list[str | Table]:
        """All of it for a reader.

        Returns:
            Paragraphs and tables, in order.
        """
        seeds, recipe = ", ".join(str(run.seed) for run in self.runs), self.runs[0].recipe
        folder = self.runs[0].labelled(self.folder)
        head = f"Trained seeds {seeds} for {recipe.total_steps:,} steps each. The runs are in {folder}."
        if not self.figures:
            return [head]
        table = self.table()
        return [head, f"Each played {recipe.eval_games:,} games a match.", replace(table, notes=()), *table.notes]

    def to_json(self) -> dict[str, Any]:
        """As `summary.json` holds it.

        Returns:
            Plain values.
        """
        return {
            "format": SUMMARY_FORMAT,
            **self.runs[0].rules.to_dict(changed_only=True),
            "folder": str(self.folder),
            **({"teacher": self.runs[0].teacher} if self.runs[0].teacher else {}),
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
        game, own = game_id(run.rules), Source("", run.rules.model_dump(), run.train_table)
        with suppress(UnknownOptionError):
            return run.kind.resolve(game, [own, *sources_of(game, preset, config)]) == (run.rules, run.recipe)
        return False

    if found := list(filter(matches, runs)):
        return found
    raise InputError("None of the runs has the settings that --preset, --config and --set give.")


def train_seeds(
    folder: Path, seeds: Seeds | None, resume: bool, plan_in: Callable[[Path], RunPlan], workers: Workers
) -> TrainedSeeds:
    """Train the seeds that are not finished, and write the summary. `plan_in` plans a run in any folder."""
    plans = _plan_each(folder, seeds, resume, plan_in)
    runs = [plan.run for plan in plans]
    if plans[0].device != "cpu" and not workers.scheduler:
        from ballyhoo.training.network.trainer import check_device

        check_device(plans[0].device)
    train_all(plans, workers, f"Training {len(runs):,} seeds", runs[0].how_to_go_on(folder))
    trained = TrainedSeeds(folder, runs)
    write_json(folder / "summary.json", trained.to_json())
    draw_curve(runs, folder)
    return trained


def _plan_each(folder: Path, seeds: Seeds | None, resume: bool, plan_in: Callable[[Path], RunPlan]) -> list[RunPlan]:
    """To resume, the seeds are by default those already in the folder."""
    begun = {run.seed: run for run in seed_runs(folder)}
    if resume and not begun:
        raise InputError(f"{folder} has no seed-N run folders to resume.")
    if not resume and begun:
        raise InputError(f"{folder} already holds runs. Add --resume to go on with them, or choose another --out.")
    named = {int(digits) for path in folder.glob("seed-*/") if (digits := path.name.removeprefix("seed-")).isdecimal()}
    chosen = sorted(named | begun.keys()) if resume and seeds is None else seed_list(0 if seeds is None else seeds)
    # If changing their total was cut short, the one that was changed last says how far all must go.
    model = plan_in(max(begun.values(), key=lambda run: len(run.totals)).folder if resume else folder)
    like, recipe = model.run, model.run.recipe
    flags = (*like.flags, "--steps", str(recipe.steps)) if like.totals else like.flags
    may_solve = recipe.eval_games > 0 and worth_solving([like.rules], len(chosen) * recipe.total_steps)
    plans = []
    for seed in chosen:
        if seed in begun:
            run = begun[seed].with_total(recipe.steps)
            if (run.rules, _settings(run)) != (like.rules, _settings(like)):
                raise InputError(f"{run.folder} has other settings than {like.folder}, so they cannot be summarised.")
        else:
            run = replace(like, folder=folder / f"seed-{seed}", seed=seed, flags=flags, totals=())
            run.check_unused()
        plans.append(replace(model, run=run, resume=True, may_solve=may_solve))
    return plans


def _settings(run: Run) -> tuple[str, dict[str, Any]]:
    return run.kind.kind, run.recipe.model_dump(mode="json", exclude=NAMES_OF_CODE)
