"""Sets of runs that differ only in their seeds: their summary, and their learning curves."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Layer
from ballyhoo.envs.errors import InputError, fold
from ballyhoo.envs.files import File, user_path
from ballyhoo.evaluation.reports.learning import Curves, Learning
from ballyhoo.evaluation.reports.page import software
from ballyhoo.evaluation.seeds import Figures, across_seeds, evaluation_figures
from ballyhoo.evaluation.sweep_results import figures_json, settings_text
from ballyhoo.evaluation.tables import Cell, Table
from ballyhoo.settings import layers_of, resolve
from ballyhoo.training.recipe import SELF_PLAY
from ballyhoo.training.run_folder import EVALUATION, Run

SUMMARY_FORMAT = 1
# They change how a run is saved or judged, and not what it learns.
_INCIDENTAL = {"checkpoint_seconds", "eval_games"}


@dataclass(frozen=True)
class TrainedSeeds:
    """Finished runs of one recipe, each in `folder/seed-N`."""

    folder: Path
    runs: Sequence[Run]

    @property
    def figures(self) -> Figures:
        """Each result against the baselines: its mean across the seeds, with an interval across them."""
        return across_seeds([final_figures(run) for run in self.runs])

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
                {"seed": run.seed, "folder": str(run.folder), "figures": figures_json(final_figures(run))}
                for run in self.runs
            ],
        }


def final_figures(run: Run) -> Figures:
    """A finished run's results against the baselines."""
    return evaluation_figures(run.read_evaluation(), f"The evaluation {run.folder / EVALUATION}")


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


def learning(runs: Sequence[Run]) -> Learning:
    """The runs' curves, with those of one recipe and one set of rules together."""
    sets: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.seed):
        sets.setdefault(repr(_settings(run)), []).append(run)
    firsts = [_settings(group[0]) for group in sets.values()]
    varied = {key for settings in firsts for key, value in settings.items() if value != firsts[0].get(key)}
    names = [os.path.commonpath([run.folder for run in group]) if _alike(group) else "" for group in sets.values()]
    # A folder names a set only if the set has it to itself. A sweep's folders are named by digests.
    if len({*names, "", "."}) < len(names) + 2 or any((run.folder.parent.parent / "cells").is_dir() for run in runs):
        names = [settings_text({key: each[key] for key in each if key in varied}) or "the runs" for each in firsts]
    return Learning([_curves(name, group) for name, group in zip(names, sets.values(), strict=True)])


def _alike(runs: Sequence[Run]) -> bool:
    return len({run.folder.parent for run in runs}) == 1


def _settings(run: Run) -> dict[str, Any]:
    recipe = run.recipe.model_dump(mode="json", exclude=_INCIDENTAL)
    return {"game": run.rules.game, **run.rules.stored()["rules"], **recipe}


def _commands(runs: Sequence[Run]) -> list[str]:
    """One command for all the seeds, if they came from the same one."""
    stems = {run.command.removesuffix(f" --seed {run.seed}") for run in runs}
    if len(stems) > 1 or len(runs) == 1:
        return [run.command for run in runs]
    return [f"{stems.pop()} --seeds {','.join(str(run.seed) for run in runs)}"]


def _curves(name: str, runs: Sequence[Run]) -> Curves:
    rules, opponent = runs[0].rules, runs[0].recipe.opponent
    if twice := [seed for seed, count in Counter(run.seed for run in runs).items() if count > 1]:
        copies = " and ".join(str(run.folder) for run in runs if run.seed == twice[0])
        raise InputError(f"{copies} have the same settings and seed, so they are one result. Name only one of them.")
    column = "score" if rules.players > 1 else "mean_money"
    curves = {
        run.seed: {round(row["steps"]): row[column] for row in run.read_metrics() if {"steps", column} <= row.keys()}
        for run in runs
    }
    if not set.intersection(*map(set, curves.values())):
        raise InputError(f"The runs in {runs[0].folder.parent} share no point of a learning curve yet.")
    yardstick = "heuristic" if fold(opponent) == SELF_PLAY else opponent
    return Curves(
        name,
        rules,
        f"score against {yardstick}" if rules.players > 1 else f"mean of final {rules.money_name}",
        curves,
        [final_figures(run) for run in runs if run.finished],
        _commands(runs),
        [software(run.read_versions()) for run in runs],
    )
