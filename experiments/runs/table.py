"""The table of results: the runs in some folders, in sets that differ only in their seeds.

`report`, `compare`, the benchmark and a summary of seeds all read it.
"""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import Flags, sources_of
from ballyhoo.core.errors import InputError, UnknownOptionError
from ballyhoo.core.files import File, user_path
from ballyhoo.core.options import settings_text
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.engine.meter import Help
from ballyhoo.training.catalog import resolve, train_table
from ballyhoo.training.run.description import RUN_FILE
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.metrics import HELP_COLUMNS

# Where runs lie: in a run's own folder, and in those of seeds, a sweep and a benchmark.
_PLACES = (".", "*", "runs/*", "runs/*/*")


@dataclass(frozen=True)
class Seeds:
    """Runs that differ only in their seeds, and what tells them from the other sets in their table."""

    label: str
    runs: Sequence[Run]

    @property
    def commands(self) -> list[str]:
        """One command for all the runs, if there is one; or else each run's own."""
        first = self.runs[0]
        if len(self.runs) == 1 or any(run.origin != first.origin for run in self.runs):
            return [run.command for run in self.runs]
        return [first.origin.command(first.spec, [run.seed for run in self.runs])]


def runs_in(folders: Iterable[File]) -> list[Run]:
    """The runs in these folders, each of which is a run's or holds runs. Each run counts once."""
    runs: dict[Path, Run] = {}
    for folder in map(user_path, folders):
        if not (found := run_folders_in(folder)):
            raise InputError(
                f"There is no run in {folder}. Name a folder that `ballyhoo train`, `sweep` or `benchmark` wrote."
            )
        runs |= {path.resolve(): Run.load(path) for path in found}
    if not runs:
        raise InputError("Name at least one run folder.")
    return list(runs.values())


def run_folders_in(folder: Path) -> list[Path]:
    """The folder itself if it is a run's, and any run folders in it."""
    return sorted({path.parent for place in _PLACES for path in folder.glob(f"{place}/{RUN_FILE}")})


def matching(runs: Sequence[Run], preset: str | None, config: Flags) -> list[Run]:
    """The runs that already have all these settings."""

    def matches(run: Run) -> bool:
        game, own = game_id(run.rules), Source("", run.rules.model_dump(), train_table(run.recipe))
        with suppress(UnknownOptionError):
            return resolve(game, [own, *sources_of(game, preset, config)]) == (run.rules, run.recipe)
        return False

    if found := list(filter(matches, runs)):
        return found
    raise InputError("None of the runs has the settings that --preset, --config and --set give.")


def by_settings(runs: Sequence[Run]) -> list[Seeds]:
    """The runs in their sets, each with a label of its own."""
    sets: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.seed):
        same = next((group for group in sets if _differ_only_in_seed(group[0], run)), None)
        if same is None:
            sets.append([run])
        elif same[-1].seed == run.seed:
            raise InputError(
                f"{same[-1].folder} and {run.folder} have the same settings and seed, so they are one result. "
                "Name only one of them."
            )
        else:
            same.append(run)
    return [Seeds(taught(label, group[0]), group) for label, group in zip(_labels(sets), sets, strict=True)]


def taught(label: object, run: Run) -> str:
    """A label for the run or its seeds, with any teacher."""
    return f"{label} (taught by {run.teacher})".strip() if run.teacher else str(label)


def cost_json(runs: Sequence[Run]) -> dict[str, Any]:
    """For the runs of one learner: any name, the mean decisions really made and imagined, and how its agent plays."""
    imagined = [run.read_metrics()[-1].get("imagined", 0) if run.last_step() else 0 for run in runs]
    return {
        "name": runs[0].origin.name or None,
        "decisions": round(mean(run.decisions() for run in runs)),
        "imagined_decisions": round(mean(imagined)),
        "draws_moves": any(run.description().draws_moves for run in runs),
    }


def help_in(runs: Sequence[Run]) -> list[Help]:
    """The help that a function had in any of its runs."""
    columns = {column for run in runs if run.last_step() for column in run.read_metrics()[-1]}
    return [kind for kind, column in HELP_COLUMNS.items() if column in columns]


def play_notes(runs: Sequence[Run]) -> list[str]:
    """Sentences on what the steps of one learner's runs do not show."""
    costs, notes = cost_json(runs), [f"It {kind.value}." for kind in help_in(runs)]
    if costs["imagined_decisions"]:
        notes.append(f"It also made {costs['imagined_decisions']:,} decisions a run in imagined games.")
    if costs["draws_moves"]:
        notes.append(f"Its agent draws its moves, and plays so as {runs[0].folder}+sample.")
    return notes


def _differ_only_in_seed(one: Run, other: Run) -> bool:
    # Only within one folder has anything vouched that unknown code was the same.
    is_vouched_for = one.folder.parent == other.folder.parent or not (one.spec.unknown or other.spec.unknown)
    change = one.spec.change_from(other.spec, but=("seed", *one.recipe.incidental))
    return is_vouched_for and not change and one.origin.name == other.origin.name


def _labels(sets: Sequence[Sequence[Run]]) -> list[str]:
    """The first of these that tells every set apart: their names, their folders, their settings, or all three."""
    firsts = [group[0] for group in sets]
    names = [run.origin.name for run in firsts]
    folders = [_own_folder(group) for group in sets]
    every = [_shown_settings(run) for run in firsts]
    varied = {key for each in every for key in each if any(other.get(key) != each[key] for other in every)}
    settings = [settings_text({key: value for key, value in each.items() if key in varied}) for each in every]
    choices = [
        [name or folder for name, folder in zip(names, folders, strict=True)],
        [_joined(name, text) or "the runs" for name, text in zip(names, settings, strict=True)],
    ]
    for labels in choices:
        if all(labels) and max(Counter(labels).values()) == 1:
            return labels
    return [_joined(name, text, f"in {run.folder}") for name, text, run in zip(names, settings, firsts, strict=True)]


def _own_folder(group: Sequence[Run]) -> str:
    """The folder that names a set, if one does. A sweep's are named by keys, which tell a reader nothing."""
    parents = {run.folder.parent for run in group}
    if len(parents) > 1 or (group[0].folder.parent.parent / "cells").is_dir():
        return ""
    folder = os.path.commonpath([run.folder for run in group])
    return "" if folder == "." else folder


def _shown_settings(run: Run) -> dict[str, Any]:
    """Its rules and recipe, and the arguments of its code."""
    settings = {"game": game_id(run.rules), **run.rules.to_dict()["rules"], "learner": run.spec.learner}
    for known in run.spec.inputs.values():
        settings |= known.arguments or {}
    return settings | {key: it for key, it in train_table(run.recipe).items() if key not in run.recipe.incidental}


def _joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
