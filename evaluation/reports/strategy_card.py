"""A strategy card: each agent's choice over two features, beside the best play and what their differences cost."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from ballyhoo.evaluation.reports.charts import COLOURS, Chart, label
from ballyhoo.evaluation.situations.search import covered
from ballyhoo.evaluation.situations.situation import BEST_PLAY, Situation, move_of, where
from ballyhoo.evaluation.stats.tables import Cell, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

_MOST_COLUMNS, _MOST_ROWS = 8, 6
# A cell with fewer decisions than this is left blank.
ENOUGH = 5


@dataclass(frozen=True)
class Scale:
    """One side of a card: a feature in bands, of which those from `first` to `last` are in the situation."""

    name: str
    labels: Sequence[str]
    first: int
    last: int


@dataclass(frozen=True)
class StrategyCard(Chart):
    """`axis` is the kind of move that it shows.

    Attributes:
        otherwise: Words for any other move.
        shares: For each agent, (rows, columns) the share of its choices that are of that kind, or NaN if too few.
        costs: What the differences in each cell cost the `worse` agent, in thousandths a game; or None if unknown.
    """

    otherwise: str
    across: Scale
    up: Scale
    shares: Mapping[str, np.ndarray]
    worse: str
    costs: np.ndarray | None

    @classmethod
    def of(cls, situation: Situation) -> StrategyCard:
        """Over the two features that matter most to it, among the decisions that fit the rest of its rule."""
        seen, habit = situation.differences, situation.habit
        rule, has_the_choice = habit.rule, seen.is_open[habit.move]
        search, names = seen.search(habit.move, habit.is_players, has_the_choice), list(rule)[:2]
        while len(names) < 2 and (name := search.most_telling(rule, but=names) or search.most_telling({}, but=names)):
            names.append(name)
        rest = {name: ends for name, ends in rule.items() if name not in names}
        rows = np.flatnonzero(has_the_choice & covered(rest, seen.features))
        columns = [seen.features[name][rows] for name in names] + [np.zeros(len(rows), int)] * (2 - len(names))
        # The feature with more values goes across.
        sides = sorted(zip([*names, "", ""], columns, strict=False), key=lambda side: -len(np.unique(side[1])))
        (across, x), (up, y) = (
            _banded(name, values, rule.get(name, (None, None)), most)
            for (name, values), most in zip(sides, (_MOST_COLUMNS, _MOST_ROWS), strict=True)
        )

        def by_cell(values: np.ndarray) -> np.ndarray:
            totals = np.zeros((len(up.labels), len(across.labels)))
            np.add.at(totals, (y, x), values[rows])
            return totals

        counts = by_cell(has_the_choice)
        counts[counts < ENOUGH] = np.nan
        choices = {situation.worse: seen.player, situation.better: seen.other}
        if seen.has_values and not np.array_equal(seen.best[habit.move], seen.other[habit.move]):
            choices[BEST_PLAY] = seen.best
        shares = {name: by_cell(made[habit.move]) / counts for name, made in choices.items()}
        flows = seen.flows(habit.move, habit.is_players)
        costs = 1000 * by_cell(seen.gains * (flows != 0)) / len(seen.decisions.played) + 0 * counts
        otherwise = move_of(seen, np.flatnonzero(flows > 0), not habit.is_players) or "does not"
        title = f"Who {habit.move}"
        if rest:
            title += f", {where(seen, rest)}"
        return cls(
            title, habit.move, otherwise, across, up, shares, situation.worse, costs if seen.has_values else None
        )

    @property
    def _panels(self) -> int:
        return len(self.shares) + (self.costs is not None)

    def _columns(self, narrow: bool) -> int:
        return 1 if narrow else 3 if self._panels == 3 and len(self.across.labels) <= 6 else 2

    def height_if(self, narrow: bool) -> float:
        return 0.6 + (0.75 + 0.24 * len(self.up.labels)) * -(-self._panels // self._columns(narrow))

    def draw(self, axes: Axes) -> dict[str, object]:
        return self._draw_choices(axes, *next(iter(self.shares.items())))

    def draw_in(self, figure: SubFigure, narrow: bool) -> dict[str, object]:
        columns = self._columns(narrow)
        panels = list(figure.subplots(-(-self._panels // columns), columns, squeeze=False).flat)
        for spare in panels[self._panels :]:
            spare.remove()
        legend: dict[str, object] = {}
        for axes, (name, shares) in zip(panels, self.shares.items(), strict=False):
            legend = self._draw_choices(axes, name, shares)
        if self.costs is not None:
            most = max(float(np.nanmax(abs(self.costs), initial=0)), 1e-9)
            form = ".0f" if most >= 10 else ".1f" if most >= 1 else ".2f"
            title = f"Cost to {label(self.worse, 18)}, in thousandths a game"
            shades = self.costs / most / 2.4 + 0.5
            self._draw_cells(panels[len(self.shares)], title, self.costs, shades, "PuOr_r", form)
        return legend

    def _draw_choices(self, axes: Axes, name: str, shares: np.ndarray) -> dict[str, object]:
        from matplotlib.colors import LinearSegmentedColormap
        from matplotlib.patches import Patch

        no, yes = COLOURS[4], COLOURS[5]
        colours = LinearSegmentedColormap.from_list("", [no, "white", yes])
        self._draw_cells(axes, label(name, 30), 100 * shares, shares, colours, ".0f")
        outline = Patch(fill=False, edgecolor="black", linewidth=1.6)
        return {
            f"100%: {self.axis}": Patch(color=yes),
            f"0%: {self.otherwise}": Patch(color=no),
            "this situation": outline,
        }

    def _draw_cells(
        self, axes: Axes, title: str, figures: np.ndarray, shades: np.ndarray, colours: object, form: str
    ) -> None:
        """A figure in each cell, shaded from 0 to 1, with the situation outlined."""
        from matplotlib.patches import Rectangle

        across, up = self.across, self.up
        axes.pcolormesh(shades, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=0.6)  # type: ignore[arg-type]
        for (row, column), figure in np.ndenumerate(figures):
            if not np.isnan(figure):
                text = format(figure, f"z{form}")
                ink = "white" if isinstance(colours, str) and abs(shades[row, column] - 0.5) > 0.33 else "black"
                axes.text(
                    column + 0.5,
                    row + 0.5,
                    text if float(text) else "0",
                    ha="center",
                    va="center",
                    fontsize=7.5,
                    color=ink,
                    in_layout=False,
                )
        size = across.last - across.first + 1, up.last - up.first + 1
        axes.add_patch(Rectangle((across.first, up.first), *size, fill=False, linewidth=1.6, clip_on=False))
        axes.set_xticks(np.arange(len(across.labels)) + 0.5, across.labels)
        if sum(map(len, across.labels)) > 26:
            for tick in axes.get_xticklabels():
                tick.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
        axes.set_yticks(np.arange(len(up.labels)) + 0.5, up.labels if up.name else [""])
        axes.tick_params(labelsize=7.5, length=0)
        axes.spines[:].set_visible(False)
        axes.set_title(textwrap.fill(title, 28 if self._columns(narrow=False) == 3 else 48), fontsize=9)
        axes.set_xlabel(label(across.name, 40), fontsize=8.5)
        axes.set_ylabel(textwrap.fill(label(up.name, 40), 8 + 3 * len(up.labels)), fontsize=8.5)

    def table(self) -> Table:
        costs = {} if self.costs is None else {"cost, in thousandths a game": self.costs}
        grids = {f"{name} {self.axis}": shares for name, shares in self.shares.items()} | costs
        rows: list[list[Cell]] = []
        for (row, up), (column, across) in product(enumerate(self.up.labels), enumerate(self.across.labels)):
            figures = [float(grid[row, column]) for grid in grids.values()]
            if not np.isnan(figures[0]):
                rows.append([up, across, *figures])
        return Table([self.up.name, self.across.name, *grids], rows, left=2, digits=2)


def _banded(name: str, values: np.ndarray, ends: tuple[int | None, int | None], most: int) -> tuple[Scale, np.ndarray]:
    """A feature in about `most` bands, none of which straddles an end of the range; and each value's band."""
    low, high = ends
    least, greatest = np.quantile(values, [0.005, 0.995], method="nearest").tolist()
    starts = np.unique(values.clip(least, greatest))
    width = -(-(greatest - least + 1) // most)
    if len(starts) > most:
        # Even bands, in step with the range.
        anchor = low if low is not None else high + 1 if high is not None else least
        starts = np.arange(least + (anchor - least) % width, greatest + 1, width)
    cuts = [cut for cut in (low, None if high is None else high + 1) if cut is not None]
    bands = np.searchsorted(np.union1d(starts, cuts), values, side="right")
    _, bands = np.unique(bands, return_inverse=True)
    spans = [(int(values[bands == band].min()), int(values[bands == band].max())) for band in range(bands.max() + 1)]
    labels = [
        str(first) if first == last else f"{first}\u2013{last}" if first >= 0 else f"{first} to {last}"
        for first, last in spans
    ]
    if spans[-1][0] < spans[-1][1]:
        labels[-1] = f"\u2265{spans[-1][0]}"
    if spans[0][0] < spans[0][1] and len(spans) > 1:
        labels[0] = f"\u2264{spans[0][1]}"
    inside = [
        band
        for band, (first, last) in enumerate(spans)
        if (low is None or last >= low) and (high is None or first <= high)
    ]
    return Scale(name, labels, inside[0], inside[-1]), bands
