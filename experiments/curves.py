"""The learning curves of runs, from their metrics."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import write_atomically
from ballyhoo.core.options import settings_text
from ballyhoo.core.versions import software
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.reports.learning import Curves, Learning, shared_steps
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.training.run.folder import INCIDENTAL, Run, seeds_command

_PICTURE = "learning_curve.png"


def draw_curve(runs: Sequence[Run], folder: Path) -> None:
    """Draw the curve of one run or of its seeds: their mean, its interval, and each seed faintly.

    Metrics that were lost with the checkpoints cannot be had again, so then any picture is left as it is.
    """
    if not find_spec("matplotlib") or any(_has_lost_metrics(run) for run in runs):
        return
    from ballyhoo.evaluation.reports.pictures import WIDE, pictures

    seeds = f"seed {runs[0].seed}" if len(runs) == 1 else f"{len(runs)} seeds"
    charts = [replace(it, title=f"{runs[0].rules.summary()}, {seeds}") for it in Learning([_curves("", runs)]).charts()]
    write_atomically(folder / _PICTURE, *pictures(charts, ["png"], WIDE + 3 * (len(charts) - 1)))


def _has_lost_metrics(run: Run) -> bool:
    kept = run.kept()
    return kept is not None and kept.final and run.last_step() < kept.steps


def lacks_curve(folder: Path) -> bool:
    """Whether a picture could be drawn, and is not there to the end of its last chunk."""
    is_whole = (folder / _PICTURE).is_file() and (folder / _PICTURE).read_bytes()[-8:-4] == b"IEND"
    return not is_whole and find_spec("matplotlib") is not None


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
    recipe = {key: value for key, value in run.train_table.items() if key not in INCIDENTAL}
    return {"game": game_id(run.rules), **run.rules.to_dict()["rules"], "learner": run.learner, **recipe}


def _curves(name: str, runs: Sequence[Run]) -> Curves:
    rules, eval_opponent = runs[0].rules, runs[0].eval_opponent
    if twice := [seed for seed, count in Counter(run.seed for run in runs).items() if count > 1]:
        copies = " and ".join(str(run.folder) for run in runs if run.seed == twice[0])
        raise InputError(f"{copies} have the same settings and seed, so they are one result. Name only one of them.")
    column = "score" if rules.players > 1 else "mean_money"
    if not (curves := _column(runs, column)):
        raise InputError(f"The runs in {runs[0].folder.parent} share no point of a learning curve yet.")
    found = Curves(
        runs[0].labelled(name).strip(),
        rules,
        f"score against {eval_opponent}" if rules.players > 1 else f"mean of final {rules.money_name}",
        curves,
        [run.final_figures() for run in runs if run.finished],
        seeds_command(runs),
        [software(run.read_versions()) for run in runs],
    )
    # Earlier releases logged a regret of a few games, with no interval. It was mostly noise, so it is left out.
    if regrets := _column(runs, "regret", needs="regret_low"):
        lost = rules.money_name if rules.pays_money else "share of a win"
        return replace(found, regret=replace(found, measure=f"regret: {lost} given away", curves=regrets))
    return found


def _column(runs: Sequence[Run], name: str, needs: str = "steps") -> dict[int, dict[int, Estimate]]:
    """By seed and step, from the rows that also have the column `needs`; or nothing, if any seed has no such row."""
    curves = {
        run.seed: {
            round(row["steps"]): Estimate(row[name], row.get(f"{name}_low", -inf), row.get(f"{name}_high", inf))
            for row in run.read_metrics()
            if {"steps", name, needs} <= row.keys()
        }
        for run in runs
    }
    return curves if all(curves.values()) and shared_steps(curves.values()) else {}
