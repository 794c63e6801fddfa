"""Count a learner's decisions, in whichever batch, copy or thread it makes them, and note any help that it has.

Another process cannot add to the count. So a game that is stepped in one refuses, and tells the learner's process.
"""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from math import inf
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError

# It tells a child process of the meter that was running when it started.
_VARIABLE = "BALLYHOO_METER"
_REFUSED = "refused"
IN_ANOTHER_PROCESS = (
    "stepped a game in another process, where its decisions cannot be counted. Play in the learner's own process: "
    "`task.batch`, `ballyhoo.vector_env` and `ballyhoo.sb3_env` step many games at once, and threads are counted"
)


class BudgetSpent(SystemExit):
    """A step would pass a meter's limit. A learner's own `except` lets it through, and a thread ends on it quietly."""


class Help(Enum):
    """What a learner may have beside its own play. Each value completes a sentence that starts with its name."""

    SOLVER = "used a solver or an expert"
    BASELINE = "used a scripted baseline"
    PRETRAINED = "used a policy that another run had trained"
    EDITED_GAMES = "played games that were edited, scripted or under other rules"


class Meter:
    """A count of decisions.

    Attributes:
        decisions: The decisions made in real games.
        imagined: The decisions made in games from `Agent.imagine`.
        limit: The most real decisions that it allows.
        rules: The rules that the learner was given. With none, its games are not watched for edits.
        help: The help that the learner has had.
    """

    def __init__(self, limit: float = inf, rules: object = None) -> None:
        self.decisions, self.imagined, self.limit, self.rules = 0, 0, limit, rules
        self.help: set[Help] = set()
        self._lock, self._process = threading.Lock(), os.getpid()
        # A folder that exists while it runs, and whether its process can be woken by a signal.
        self._folder, self._hears_signals = "", False

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a game counts on the original's meter."""
        return _meter_at, (self._address,)

    @property
    def was_evaded(self) -> bool:
        """Whether another process has tried to step a game while it runs."""
        return Path(self._folder, _REFUSED).exists()

    def count(self, decisions: int, imagined: bool) -> None:
        """These decisions are about to be made."""
        if os.getpid() != self._process:
            self._refuse()
            return
        with self._lock:
            if imagined:
                self.imagined += decisions
            elif self.decisions + decisions > self.limit:
                raise BudgetSpent
            else:
                self.decisions += decisions

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, every game that this thread plays counts here, as does any in a background thread."""
        with tempfile.TemporaryDirectory(prefix="ballyhoo-meter-") as self._folder, counted_by(self):
            self._hears_signals = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
            RUNNING.append(self)
            os.environ[_VARIABLE] = self._address
            try:
                yield
            finally:
                os.environ.pop(_VARIABLE, None)
                RUNNING.remove(self)

    @property
    def _address(self) -> str:
        return f"{self._process} {self._hears_signals} {self._folder}"

    def _refuse(self) -> None:
        """In another process. Once the meter has stopped, its games are anyone's to play."""
        if not self._folder or not Path(self._folder).is_dir():
            return
        with suppress(OSError):
            Path(self._folder, _REFUSED).touch(exist_ok=False)
            # The learner may be waiting for this process, which is about to fail.
            if self._hears_signals:
                os.kill(self._process, signal.SIGTERM)
        if self._hears_signals:
            # The learner's process gives the cause, so this one ends with no traceback.
            sys.exit(1)
        raise InputError(f"A learner {IN_ANOTHER_PROCESS}.")


def _meter_at(address: str) -> Meter:
    """The running meter with that address, or a stand-in for one that is elsewhere or has stopped."""
    for meter in RUNNING:
        if meter._address == address:
            return meter
    process, hears_signals, folder = address.split(" ", 2)
    meter = Meter()
    meter._process, meter._hears_signals, meter._folder = int(process), hears_signals == "True", folder
    return meter


# The meters that are running. It is nearly always empty, which is quick to check.
RUNNING: list[Meter] = []
if _VARIABLE in os.environ:
    RUNNING.append(_meter_at(os.environ[_VARIABLE]))
_own_meter: ContextVar[Meter | None] = ContextVar("meter")


@contextmanager
def counted_by(meter: Meter | None) -> Iterator[None]:
    """Within this, this thread's games count on that meter, or on none."""
    token = _own_meter.set(meter)
    try:
        yield
    finally:
        _own_meter.reset(token)


def note_help(kind: Help) -> None:
    """Whatever can help a learner calls this when it is used."""
    if RUNNING and (meter := running_meter()):
        meter.help.add(kind)


def running_meter() -> Meter | None:
    """The meter on which this thread's games count."""
    if not RUNNING:
        return None
    with suppress(LookupError):
        return _own_meter.get()
    if inherited := [meter for meter in RUNNING if meter._process != os.getpid()]:
        return inherited[-1]
    # A learner that is not in the main thread did not start it.
    if threading.current_thread() is threading.main_thread():
        return None
    if len(RUNNING) > 1:
        raise InputError(
            "Two learners are training in this process, so a game in another thread could be either's. Take it from "
            "`task.batch`, or give each learner a process."
        )
    return RUNNING[0]
