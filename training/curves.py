"""Pictures of learning curves: a run's, and those of its seeds together."""

import io
from pathlib import Path

from matplotlib.figure import Figure

from ballyhoo.envs.files import write_atomically
from ballyhoo.evaluation.reports.learning import Learning
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.training.run_folder import Run


def draw_learning_curve(run: Run, yardstick: str) -> None:
    """Write learning_curve.png from metrics.csv."""
    rules, metrics = run.rules, run.read_metrics()
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    column = "score" if rules.players > 1 else "mean_money"
    axes.plot([row["steps"] / 1e6 for row in metrics], [row[column] for row in metrics], marker="o", markersize=3)
    if rules.players > 1:
        axes.axhline(1 / rules.players, color="grey", linestyle="--", linewidth=1, label="an equal share")
        axes.legend(loc="lower right")
    label = f"Score against {yardstick}" if rules.players > 1 else f"Mean {rules.money_name}"
    axes.set_ylabel(label, parse_math=False)
    axes.set_xlabel("Training steps (millions)")
    axes.set_title(f"{rules.summary()}, seed {run.seed}", fontsize=10, parse_math=False, wrap=True)
    axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    write_atomically(run.folder / "learning_curve.png", picture.getvalue())


def draw_curves(learning: Learning, folder: Path) -> None:
    """Write learning_curve.png for a folder of seeds: their mean, its interval, and each seed faintly."""
    write_atomically(folder / "learning_curve.png", *pictures(learning.charts(), ["png"]))
