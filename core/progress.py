"""How long work tells whoever is waiting. A bar is drawn only if someone, such as the command line, listens."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from ballyhoo.core.errors import printable

# Given a label and a total, it opens a display and yields `update(advance=0, completed=None, status=None)`.
Display = Callable[[str, float], AbstractContextManager[Callable[..., None]]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Within this, work reports to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def bar(label: str, total: float) -> AbstractContextManager[Callable[..., None]]:
    """Open the listener's display, if there is one."""
    display = _display.get()
    return display(label, total) if display else nullcontext(lambda *advance, **progress: None)


def say(text: str) -> None:
    """Say on stderr what a person must know while the work goes on, whether or not anyone listens."""
    print(printable(text), file=sys.stderr, flush=True)
