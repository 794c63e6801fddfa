"""The processor time that goes to numba, which compiles a kernel or loads it from the cache on its first call."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from numba.core import event

_LONG_SECONDS = 1


class WorkClock(event.Listener):
    """The process's processor time, which stands still while numba holds its compiler's lock."""

    def __init__(self) -> None:
        self._compiling, self._thread = 0.0, threading.local()

    def seconds(self) -> float:
        return time.process_time() - self._compiling

    @contextmanager
    def listening(self) -> Iterator[None]:
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, _: Any) -> None:
        # The lock is taken again for each callee, so only a thread's outermost hold counts.
        self._holds().append(time.thread_time())

    def on_end(self, _: Any) -> None:
        if holds := self._holds():
            began = holds.pop()
            if not holds:
                self._compiling += time.thread_time() - began

    def _holds(self) -> list[float]:
        return vars(self._thread).setdefault("holds", [])


class _Notice(event.Listener):
    def __init__(self, text: str) -> None:
        self._text, self._began = text, time.monotonic()

    def on_start(self, _: Any) -> None:
        if self._text and time.monotonic() - self._began > _LONG_SECONDS:
            logging.getLogger("ballyhoo").warning(self._text)
            self._text = ""

    def on_end(self, _: Any) -> None:
        pass


def noticing_a_long_compile(text: str) -> AbstractContextManager[Any]:
    """Within this, the text goes once to stderr if numba is still compiling after a moment."""
    return event.install_listener("numba:compile", _Notice(text))
