"""Ctrl-C and SIGTERM, for work that can be taken up again."""

import os
import signal
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from ballyhoo.core.ctrl_c import RETRY_SECONDS

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# The signals that have come so far, while they are deferred.
_deferred: ContextVar[list[int] | None] = ContextVar("deferred", default=None)


class Interrupted(BaseException):
    """Work was stopped by a signal, after saving. The message says how to go on."""

    def __init__(self, message: str, signal_number: int = signal.SIGINT) -> None:
        super().__init__(message, signal_number)
        self.message, self.signal_number = message, signal_number

    def __str__(self) -> str:
        return self.message


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Within this, the signals are added to a list and do nothing else."""
    received: list[int] = []
    token = _deferred.set(received)
    try:
        with _handled_by(received.append):
            yield received
    finally:
        _deferred.reset(token)


@contextmanager
def interruptible(message: str) -> Iterator[None]:
    """For work that is too long to wait for: within this, signals that are being deferred raise `Interrupted`."""
    received = _deferred.get()
    if received is None:
        yield
        return
    with resumable(message):
        if received:
            raise Interrupted(message, received[0])
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes within this takes effect at its end."""
    with deferred_signals() as received:
        yield
    if received:
        signal.raise_signal(received[0])


@contextmanager
def resumable(message: str) -> Iterator[None]:
    """Within this, the signals raise `Interrupted` with the message, once workers and runs have saved."""
    try:
        with _raising(message, _SIGNALS):
            yield
    except Interrupted as stopped:
        raise Interrupted(message, stopped.signal_number) from None


@contextmanager
def sigterm_raises() -> Iterator[None]:
    """Within this, a SIGTERM that would end the process at once raises `Interrupted`, so that work can tidy up."""
    would_kill = signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    with _raising("Stopped by SIGTERM.", [signal.SIGTERM] if would_kill else []):
        yield


@contextmanager
def _raising(message: str, signals: Sequence[int]) -> Iterator[None]:
    """An error is dropped if it is raised in a finaliser, or as NumPy looks at an enum. Its signal then comes again."""
    watches: list[weakref.finalize] = []

    def watched(error: Interrupted) -> Interrupted:
        again = threading.Timer(RETRY_SECONDS, signal.raise_signal, [error.signal_number])
        watches.append(weakref.finalize(error, again.start))
        return error

    def stop(number: int) -> None:
        raise watched(Interrupted(message, number))

    try:
        with _handled_by(stop, signals):
            yield
    finally:
        for watch in watches:
            watch.detach()


@contextmanager
def _handled_by(handle: Callable[[int], None], signals: Sequence[int] = _SIGNALS) -> Iterator[None]:
    # Only the main thread gets signals.
    numbers = signals if threading.current_thread() is threading.main_thread() else ()
    process = os.getpid()

    def in_this_process(number: int, frame: object) -> None:
        """A forked child inherits the handler, but has none of the work to save."""
        if os.getpid() == process:
            handle(number)
        else:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    handlers = {number: signal.signal(number, in_this_process) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
