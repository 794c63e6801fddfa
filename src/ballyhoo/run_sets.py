"""Sets of runs that differ only in their seeds: finding them, and their summary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Layer
from ballyhoo.envs.errors import InputError
from ballyhoo.envs.files import File, user_path
from ballyhoo.evaluation.seeds import Figures, across_seeds, figures_json
from ballyhoo.evaluation.tables import Cell, Table
from ballyhoo.settings import layers_of, resolve
from ballyhoo.training.run_folder import Run

SUMMARY_FORMAT = 1


@dataclass(frozen=True)
class TrainedSeeds:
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

    def to_json(self) -> dict[str, Any]:
        return {
            "format": SUMMARY_FORMAT,
            **self.runs[0].rules.stated(),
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
    return sorted((Run.load(path.parent) for path in folder.glob("seed-*/run.json")), key=lambda run: run.seed)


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


def matching(runs: Sequence[Run], preset: str | None, config: Path | None, assignments: Sequence[str]) -> list[Run]:
    """The runs that already have all these settings."""

    def matches(run: Run) -> bool:
        game, own = run.rules.game, Layer("", run.rules.model_dump(), run.recipe.model_dump())
        return resolve(game, [own, *layers_of(game, preset, config, assignments)]) == (run.rules, run.recipe)

    if found := list(filter(matches, runs)):
        return found
    raise InputError("None of the runs has the settings that --preset, --config and --set give.")
