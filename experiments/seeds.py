"""Runs that differ only in their seeds: their specs, and their summary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import write_json
from ballyhoo.core.interruption import resumable
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import deal_notes
from ballyhoo.evaluation.regret import has_fitted_yardstick, regret_note, worth_solving
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import Figures, across_seeds, figures_json, figures_table
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.curves import draw_curve
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.planning import new_plan, resumed_plan
from ballyhoo.experiments.runs.store import Layout, open_store, stored_runs
from ballyhoo.experiments.runs.table import cost_json, play_notes, taught
from ballyhoo.experiments.sweeps.grids import Seeds, seed_list
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.origin import how_to_go_on

SUMMARY, SUMMARY_FORMAT = "summary.json", 1
LAYOUT = Layout("seed set", "seed-*", (SUMMARY,), lambda folder: any(map(Run.exists, folder.glob("seed-*"))))


@dataclass(frozen=True, repr=False)
class TrainedSeeds(Shown):
    """Finished runs of one recipe.

    Attributes:
        folder: It holds each run as `seed-N`.
        runs: Each one's `folder`, `rules`, `recipe` and `seed`.
        kept: How many of them had finished before.
    """

    folder: Path
    runs: Sequence[Run]
    kept: int = 0

    @property
    def figures(self) -> Figures:
        """The regret and each result against the baselines: its mean across the seeds, with an interval across them."""
        return across_seeds([run.final_figures() for run in self.runs], has_fitted_yardstick(self.runs[0].rules))

    def table(self) -> Table:
        """A row for each of `figures`."""
        first = self.runs[0]
        shown = self.runs if self.figures and first.spec.kind.shows_regret else []
        notes = dict.fromkeys(regret_note(run.rules, run.read_evaluation()) for run in shown)
        return replace(figures_table(self.figures, "mean across seeds [95%]"), notes=[it for it in notes if it])

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order."""
        first, seeds = self.runs[0], ", ".join(str(run.seed) for run in self.runs)
        of_whom = f" of {first.origin.name}" if first.origin.name else ""
        head = f"Trained seeds {seeds}{of_whom} for {cost_json(self.runs)['decisions']:,} steps each."
        head = " ".join([head, f"The runs are in {taught(self.folder, first)}.", *play_notes(self.runs)])
        head = " ".join([head, *deal_notes(run.read_evaluation() for run in self.runs)])
        if not self.figures:
            return [head]
        table = self.table()
        games = f"Each played {first.recipe.eval_games:,} games a match."
        return [head, games, replace(table, notes=()), *table.notes]

    def to_json(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return {
            "format": SUMMARY_FORMAT,
            **self.runs[0].rules.to_dict(changed_only=True),
            "folder": str(self.folder),
            **({"teacher": self.runs[0].teacher} if self.runs[0].teacher else {}),
            "steps": self.runs[0].recipe.total_steps,
            **cost_json(self.runs),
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
    return stored_runs(folder, LAYOUT)


def train_seeds(
    game: str | Rules,
    sources: Sequence[Source],
    folder: Path,
    seeds: Seeds | None,
    resume: bool,
    name: str,
    workers: Workers,
) -> TrainedSeeds:
    """Train the seeds that are not finished, and write the summary."""
    if resume:
        plans = _resumed_plans(game, sources, folder, seeds, name)
    else:
        chosen = seed_list(0 if seeds is None else seeds)
        model = new_plan(game_id(game), sources, folder, name=name)
        plans = [model.at(folder / f"seed-{seed}", seed=seed) for seed in chosen]
    runs = [plan.run for plan in plans]
    recipe = runs[0].recipe
    if recipe.eval_games and worth_solving([runs[0].rules], len(runs) * recipe.total_steps):
        plans = [replace(plan, may_solve=True) for plan in plans]
    if not workers.scheduler:
        plans[0].learner.check_can_start()

    go_on = how_to_go_on(runs[0].spec, folder)
    stopped = f"Stopped. Finished runs and checkpoints are kept. {go_on}"
    with resumable(stopped), workers, open_store(folder, LAYOUT) as store:
        if store.runs and not resume:
            raise InputError(f"{folder} already holds runs. Add --resume to go on with them, or choose another --out.")
        store.take(plans, resume)
        store.train_all(workers, f"Training {len(runs):,} seeds", go_on)
        trained = TrainedSeeds(folder, runs, len(store.kept))
        write_json(folder / SUMMARY, trained.to_json())
        draw_curve(runs, folder)
    return trained


def _resumed_plans(
    game: str | Rules, sources: Sequence[Source], folder: Path, seeds: Seeds | None, name: str
) -> list[RunPlan]:
    """The seeds are by default those already in the folder. New ones get the settings of the others."""
    begun = {run.seed: run for run in seed_runs(folder)}
    if not begun:
        raise InputError(f"{folder} has no seed-N run folders to resume.")
    named = {int(digits) for path in folder.glob("seed-*/") if (digits := path.name.removeprefix("seed-")).isdecimal()}
    chosen = sorted(named | begun.keys()) if seeds is None else seed_list(seeds)
    # If changing their total was cut short, the one that was changed last says how far all must go.
    latest = max(begun.values(), key=lambda run: (len(run.origin.totals), run.has_learned))
    model = resumed_plan(game, sources, latest.folder, name=name)
    origin, steps = model.run.origin, model.run.recipe.steps
    if origin.totals:
        origin = replace(origin, flags=(*origin.flags, "--steps", str(steps)), totals=())
    plans = []
    for seed in chosen:
        place, own_origin = folder / f"seed-{seed}", origin
        if seed in begun:
            place, own_origin = begun[seed].folder, replace(begun[seed].with_total(steps).origin, name=origin.name)
        plans.append(replace(model, run=Run(place, replace(model.run.spec, seed=seed), own_origin)))
    return plans
