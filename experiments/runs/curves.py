"""The learning curves of runs, from their metrics."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from math import inf, isfinite
from pathlib import Path

from ballyhoo.agents.naming.builtin import usual_opponent
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import write_atomically
from ballyhoo.core.versions import software
from ballyhoo.evaluation.conditions import deal_notes
from ballyhoo.evaluation.regret import has_fitted_yardstick
from ballyhoo.evaluation.reports.learning import Curves, Learning, SeedCurves, shared_steps
from ballyhoo.evaluation.stats.seeds import SUM_OF_GAPS
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.runs.table import Seeds, by_settings, play_notes, taught
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.metrics import MEASURED, Metrics, with_gaps_named

_PICTURE = "learning_curve.png"


def draw_curve(runs: Sequence[Run], folder: Path) -> None:
    """Draw the curve of one run or of its seeds: their mean, its interval, and each seed faintly.

    Metrics that were lost with the checkpoints cannot be had again, so then any picture is left as it is.
    """
    if not find_spec("matplotlib") or any(_has_lost_metrics(run) for run in runs):
        return
    from ballyhoo.evaluation.reports.pictures import WIDE, pictures

    first = runs[0]
    seeds = f"seed {first.seed}" if len(runs) == 1 else f"{len(runs)} seeds"
    curves = Learning([curves_of(Seeds(taught(first.origin.name, first), runs))])
    charts = [replace(chart, title=f"{first.rules.summary()}, {seeds}") for chart in curves.charts()]
    write_atomically(folder / _PICTURE, *pictures(charts, ["png"], WIDE + 3 * (len(charts) - 1)))


def _has_lost_metrics(run: Run) -> bool:
    kept = run.kept()
    return kept is not None and kept.final and run.last_step() < kept.steps


def lacks_curve(folder: Path) -> bool:
    """Whether a picture could be drawn, and is not there to the end of its last chunk."""
    is_whole = (folder / _PICTURE).is_file() and (folder / _PICTURE).read_bytes()[-8:-4] == b"IEND"
    return not is_whole and find_spec("matplotlib") is not None


def learning(runs: Sequence[Run]) -> Learning:
    """The curves of the runs that have any, with the seeds of one spec together."""
    if not (measured := [run for run in runs if run.has_learned]):
        raise InputError(f"{runs[0].folder} stopped before it was first measured, so there is no curve yet.")
    return Learning([curves_of(seeds) for seeds in by_settings(measured)])


def curves_of(seeds: Seeds) -> Curves:
    """Their score, with their regret and the figures that their learner logged."""
    runs, rules = seeds.runs, seeds.runs[0].rules
    metrics = {run.seed: run.read_metrics() for run in runs}
    if has_fitted_yardstick(rules):
        metrics = {seed: with_gaps_named(rows) for seed, rows in metrics.items()}
    if not (curves := _column(metrics, "score" if rules.players > 1 else "mean_money")):
        raise InputError(f"The runs in {runs[0].folder.parent} share no point of a learning curve yet.")
    opponent = runs[0].recipe.frozen_opponent or usual_opponent(rules)
    names = dict.fromkeys(name for rows in metrics.values() for row in rows for name in row if name not in MEASURED)
    found = Curves(
        seeds.label,
        rules,
        f"score against {opponent}" if rules.players > 1 else f"mean of final {rules.money_name}",
        curves,
        [run.final_figures() for run in runs if run.finished],
        seeds.commands,
        [software(run.description().versions) for run in runs],
        logged={name: logged for name in names if (logged := _column(metrics, name))},
        notes=deal_notes(run.read_evaluation() for run in runs if run.finished) + play_notes(runs),
    )
    # Earlier releases logged a regret of a few games, with no interval. It was mostly noise, so it is left out.
    if regrets := _column(metrics, "regret", needs="regret_low"):
        lost = rules.money_name if rules.pays_money else "share of a win"
        return replace(found, regret=replace(found, measure=f"regret: {lost} given away", curves=regrets))
    if gaps := _column(metrics, "sum_of_gaps", needs="sum_of_gaps_low"):
        return replace(found, regret=replace(found, measure=f"{SUM_OF_GAPS}, by the expert's estimate", curves=gaps))
    return found


def _column(metrics: dict[int, Metrics], name: str, needs: str = "steps") -> SeedCurves:
    """By seed and step, from the rows that also have the column `needs`; or nothing, if any seed has no such row."""
    curves = {
        seed: {
            round(row["steps"]): Estimate(row[name], row.get(f"{name}_low", -inf), row.get(f"{name}_high", inf))
            for row in rows
            if {"steps", name, needs} <= row.keys() and isfinite(row[name])
        }
        for seed, rows in metrics.items()
    }
    return curves if all(curves.values()) and shared_steps(curves.values()) else {}
