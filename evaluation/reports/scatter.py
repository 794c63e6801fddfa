"""A chart of results against the setting that gave each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ballyhoo.evaluation.reports.charts import COLOURS, Chart, label
from ballyhoo.evaluation.stats.tables import Cell, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis


@dataclass(frozen=True)
class Scatter(Chart):
    """Points, of which the first series stands out. A dashed line marks the `median`.

    Attributes:
        series: By name, pairs of a setting and its result, which is above 0.
        span: A tuple of the least and the greatest setting; or, if the settings are words, a list of them in order.
        is_log: Whether the settings are on a log scale. The results always are.
    """

    series: Mapping[str, Sequence[tuple[Any, float]]]
    span: tuple[float, float] | list[str]
    is_log: bool
    median: float | None
    scale: str = ""

    def draw(self, axes: Axes) -> dict[str, object]:
        from matplotlib.ticker import MaxNLocator

        axes.set(xscale="log" if self.is_log else "linear", yscale="log", xlabel=self.scale, ylabel=self.axis)
        legend: dict[str, object] = {}
        for place, (name, points) in enumerate(self.series.items()):
            settings = [self.span.index(it) if isinstance(self.span, list) else it for it, _ in points]
            marker, colour, size = ("*", COLOURS[1], 11) if place == 0 else ("o", COLOURS[0], 4)
            results = [result for _, result in points]
            (legend[name],) = axes.plot(settings, results, marker, color=colour, markersize=size, zorder=9 - place)
        if self.median is not None:
            legend["the median"] = axes.axhline(self.median, color="black", linestyle="--", linewidth=0.9)
        if isinstance(self.span, list):
            axes.set_xticks(range(len(self.span)), [label(word, 40 // len(self.span) + 2) for word in self.span])
            axes.set_xlim(-0.5, len(self.span) - 0.5)
        else:
            # The whole range is shown, so that a best at its edge is seen to be there.
            axes.update_datalim([(end, 1) for end in self.span], updatey=False)
            if not self.is_log:
                axes.xaxis.set_major_locator(MaxNLocator(4, integer=isinstance(self.span[0], int)))
        axes.margins(y=0.1)
        axes.autoscale_view()
        if self.is_log:
            _label_log_axis(axes.xaxis, most=5)
        _label_log_axis(axes.yaxis, most=6)
        axes.grid(alpha=0.25)
        return legend

    def table(self) -> Table:
        rows: list[list[Cell]] = [[str(it), result] for points in self.series.values() for it, result in points]
        return Table(["value", self.axis], rows)


def _label_log_axis(axis: Axis, most: int) -> None:
    """Plain numbers on a log axis, whether it spans a few per cent or many powers of ten."""
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

    low, high = axis.get_view_interval()
    if high < 5 * low:
        axis.set_major_locator(MaxNLocator(most - 1))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 3) if high < 150 * low else (1,), numticks=most))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())
