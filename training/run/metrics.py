"""A run's `metrics.csv`: a row for each point of its curve."""

import csv
import io
from pathlib import Path

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import read_text, write_atomically
from ballyhoo.envs.engine.meter import Help

Metrics = list[dict[str, float]]

METRICS = "metrics.csv"
# A function's row has a 1 in each of these columns once it has had that help.
HELP_COLUMNS = {kind: f"help_{kind.name.lower()}" for kind in Help}
# The columns that Ballyhoo fills. Any other is a figure that the learner logged.
MEASURED = frozenset(
    {"steps", "seconds", "cpu_seconds", "decisions", "imagined", *HELP_COLUMNS.values()}
    | {name + end for name in ("score", "mean_money", "regret", "sum_of_gaps") for end in ("", "_low", "_high")}
)
_MAX_BYTES = 16 * 2**20


def write_metrics(folder: Path, metrics: Metrics) -> None:
    """Replace the file."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in metrics for key in row)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in metrics)
    write_atomically(folder / METRICS, text.getvalue())


def read_metrics(folder: Path) -> Metrics:
    """The rows, without their empty cells."""
    path = folder / METRICS
    lines = read_text(path, "metrics file", _MAX_BYTES).splitlines()
    try:
        return [{key: float(cell) for key, cell in row.items() if cell} for row in csv.DictReader(lines)]
    except (ValueError, TypeError, csv.Error) as error:
        raise InputError(f"The metrics file {path} should hold only numbers under its header: {error}.") from None


def ends_with_a_whole_row(folder: Path) -> bool:
    """Whether the file was not cut short within a row."""
    return read_text(folder / METRICS, "metrics file", _MAX_BYTES).endswith("\n")


def with_gaps_named(metrics: Metrics) -> Metrics:
    """The rows of a run whose yardstick is fitted, with every sum of gaps under that name.

    A row with a true `regret` also has its `sum_of_gaps`. In any other, which is from 0.2.0,
    `regret` is that sum.
    """
    names = {f"regret{end}": f"sum_of_gaps{end}" for end in ("", "_low", "_high")}
    return [row if "sum_of_gaps" in row else {names.get(key, key): it for key, it in row.items()} for row in metrics]


def decisions_in(row: dict[str, float]) -> float:
    """The decisions that had really been made. A function's `steps` stop at its budget, which it may pass or miss."""
    return row.get("decisions", row["steps"])
