"""The learning curves of runs, from their metrics."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import write_atomically
from ballyhoo.core.options import settings_text
from ballyhoo.core.versions import software
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.reports.learning import REGRET, Curves, Learning
from ballyhoo.training.run_folder import INCIDENTAL, Run

_PICTURE = "learning_curve.png"


def draw_curve(runs: Sequence[Run], folder: Path) -> None:
    """Draw the curve of one run or of its seeds: their mean, its interval, and each seed faintly.

    Metrics that were lost with the checkpoints cannot be had again, so then any picture is left as it is.
    """
    if any(run.last_step() < run.kept_policy()[1] == run.recipe.total_steps for run in runs):
        return
    from ballyhoo.evaluation.reports.pictures import WIDE, pictures

    seeds = f"seed {runs[0].seed}" if len(runs) == 1 else f"{len(runs)} seeds"
    charts = [replace(it, title=f"{runs[0].rules.summary()}, {seeds}") for it in Learning([_curves("", runs)]).charts()]
    write_atomically(folder / _PICTURE, *pictures(charts, ["png"], WIDE + 3 * (len(charts) - 1)))


def has_curve(folder: Path) -> bool:
    """Whether the picture is there, to the end of its last chunk."""
    return (folder / _PICTURE).is_file() and (folder / _PICTURE).read_bytes()[-8:-4] == b"IEND"


def learning(runs: Sequence[Run]) -> Learning:
    """The runs' curves, with those of one recipe and one set of rules together."""
    sets: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.seed):
        sets.setdefault(repr(_settings(run)), []).append(run)
    firsts = [_settings(group[0]) for group in sets.values()]
    varied = {key for settings in firsts for key, value in settings.items() if value != firsts[0].get(key)}
    folders = [[run.folder for run in group] for group in sets.values()]
    names = [os.path.commonpath(group) if len({it.parent for it in group}) == 1 else "" for group in folders]
    # A folder names a set only if the set has it to itself. A sweep's folders are named by digests.
    if len({*names, "", "."}) < len(names) + 2 or any((run.folder.parent.parent / "cells").is_dir() for run in runs):
        names = [settings_text({key: each[key] for key in each if key in varied}) or "the runs" for each in firsts]
    return Learning([_curves(name, group) for name, group in zip(names, sets.values(), strict=True)])


def _settings(run: Run) -> dict[str, Any]:
    recipe = run.recipe.model_dump(mode="json", exclude=INCIDENTAL)
    return {"game": game_id(run.rules), **run.rules.to_dict()["rules"], **recipe}


def _commands(runs: Sequence[Run]) -> list[str]:
    """One command for all the seeds, if they came from the same one."""
    stems = {run.command.removesuffix(f" --seed {run.seed}") for run in runs}
    if len(stems) > 1 or len(runs) == 1:
        return [run.command for run in runs]
    return [f"{stems.pop()} --seeds {','.join(str(run.seed) for run in runs)}"]


def _curves(name: str, runs: Sequence[Run]) -> Curves:
    rules, eval_opponent = runs[0].rules, runs[0].eval_opponent
    if twice := [seed for seed, count in Counter(run.seed for run in runs).items() if count > 1]:
        copies = " and ".join(str(run.folder) for run in runs if run.seed == twice[0])
        raise InputError(f"{copies} have the same settings and seed, so they are one result. Name only one of them.")
    column = "score" if rules.players > 1 else "mean_money"
    if not (curves := _column(runs, column)):
        raise InputError(f"The runs in {runs[0].folder.parent} share no point of a learning curve yet.")
    found = Curves(
        name,
        rules,
        f"score against {eval_opponent}" if rules.players > 1 else f"mean of final {rules.money_name}",
        curves,
        [run.final_figures() for run in runs if run.finished],
        _commands(runs),
        [software(run.read_versions()) for run in runs],
    )
    regrets = _column(runs, "regret")
    return replace(found, regret=replace(found, measure=REGRET, curves=regrets)) if regrets else found


def _column(runs: Sequence[Run], name: str) -> dict[int, dict[int, float]]:
    """By seed and step; or nothing, if the seeds share no point."""
    curves = {
        run.seed: {round(row["steps"]): row[name] for row in run.read_metrics() if {"steps", name} <= row.keys()}
        for run in runs
    }
    return curves if set.intersection(*map(set, curves.values())) else {}
