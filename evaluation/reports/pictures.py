"""Charts as SVG and PNG."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from ballyhoo.evaluation.reports.charts import Chart, label
from ballyhoo.evaluation.stats.tables import one_line

# In inches. A phone gets a narrow drawing, since a wide one shrunk to fit could not be read.
WIDE, NARROW = 7.0, 3.7
_STYLE = {
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "ballyhoo",
    # Journals refuse the default, Type 3.
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def pictures(charts: Sequence[Chart], kinds: Sequence[str], width: float = WIDE) -> list[bytes]:
    """The charts side by side, as a file of each kind: `svg`, `png` or `pdf`."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # A name may be in any script. In an SVG the reader's own fonts will draw it.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(layout="constrained")
        columns, legend_rows = 2 if width < WIDE else 6, 0
        for chart, panel in zip(charts, figure.subfigures(1, len(charts), squeeze=False)[0], strict=True):
            legend: dict[str, Any] = chart.draw_in(panel, width < WIDE)
            panel.suptitle(one_line(chart.title), fontsize=10.5, fontweight="bold", wrap=True)
            if legend:
                names = [label(name, 20 if width < WIDE else 40) for name in legend]
                across = min(len(names), columns if max(map(len, names)) < 14 else 2)
                panel.legend(list(legend.values()), names, loc="outside lower center", ncols=across, frameon=False)
                legend_rows = max(legend_rows, -(-len(names) // across))
        figure.set_size_inches(width, max(chart.height_if(width < WIDE) for chart in charts) + 0.22 * legend_rows)
        # Laid out once: saving would otherwise draw everything twice for each file.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        files = [io.BytesIO() for _ in kinds]
        for file, kind in zip(files, kinds, strict=True):
            figure.savefig(file, format=kind, dpi=160, metadata=_UNDATED.get(kind))
    return [file.getvalue() for file in files]
