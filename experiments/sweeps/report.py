"""The report of a sweep."""

from ballyhoo.configs.config_file import settings_text, value_text
from ballyhoo.evaluation.reports.charts import Chart, Dots, Lines
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.sweeps.results import Sweep

_MOST_CHARTS, _MOST_LINES, _MOST_ROWS = 16, 14, 60


def sweep_page(swept: Sweep) -> Page:
    """A chart for each figure, the table, and any cells that failed."""
    charts = [chart for name in swept.figure_names[:_MOST_CHARTS] if (chart := _chart(swept, name))]
    sections = [Section("Across the grid", charts=charts)] if charts else []
    too_many = "" if charts or not swept.figure_names else "The grid has too many points to chart."
    sections.append(Section("All figures", too_many, table=swept.table()))
    if swept.failures:
        sections.append(Section("Failed cells", points=[f"{cell.name}: {cell.error}" for cell in swept.failures]))
    title = f"Sweep of {swept.task}: {swept.rules.summary()}"
    return Page(title, swept.finding, sections, [swept.rules], swept.sample, [swept.command])


def _chart(swept: Sweep, name: str) -> Chart | None:
    """Lines along the longest axis of numbers, if one has three values or more; or else a row for each point."""
    points, title = [point for point in swept.points if name in point.figures], name[0].upper() + name[1:]
    values = {axis: [point.settings[axis] for point in points] for axis in swept.axes}
    lengths = {axis: len(set(found)) for axis, found in values.items() if {*map(type, found)} <= {int, float}}
    if lengths and lengths[along := max(lengths, key=lengths.__getitem__)] >= 3:
        series: dict[str, dict[float, Estimate]] = {}
        for point in points:
            others = settings_text({axis: value for axis, value in point.settings.items() if axis != along})
            series.setdefault(others, {})[point.settings[along]] = point.figures[name]
        if len(series) <= _MOST_LINES:
            return Lines(title, name, along, series)
    if len(points) > _MOST_ROWS:
        return None
    rows = {", ".join(map(value_text, point.settings.values())): point.figures[name] for point in points}
    return Dots(f"{title}, by {', '.join(swept.axes)}" if swept.axes else title, name, rows)
