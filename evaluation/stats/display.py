"""How every result shows itself at a prompt, in a notebook and to pandas."""

import html
from collections.abc import Sequence
from typing import Any

from ballyhoo.core.errors import printable
from ballyhoo.core.wording import NO_MATHS
from ballyhoo.evaluation.stats.tables import Table, one_line

_LONGEST = 240


class Shown:
    """A subclass defines `table` or `blocks`, and as a dataclass has `repr=False`."""

    def table(self) -> Table:
        """The result's main figures."""
        return next(block for block in self.blocks() if isinstance(block, Table))

    def blocks(self) -> Sequence[str | Table]:
        """The whole result for a reader, as paragraphs and tables."""
        return [self._gist(), self.table()]

    def rows(self) -> list[dict[str, Any]]:
        """The rows of `table` as plain values, which `pandas.DataFrame` takes."""
        return self.table().records()

    def _gist(self) -> str:
        return str(getattr(self, "finding", None) or self.blocks()[0])

    def __repr__(self) -> str:
        gist = one_line(self._gist())
        return f"<{type(self).__name__}: {gist if len(gist) <= _LONGEST else gist[: _LONGEST - 3] + '...'}>"

    def _repr_html_(self) -> str:
        paragraph = f'<p class="{NO_MATHS}" style="white-space:pre-line">{{}}</p>'
        return "\n".join(
            block._repr_html_() if isinstance(block, Table) else paragraph.format(html.escape(printable(block)))
            for block in self.blocks()
        )
