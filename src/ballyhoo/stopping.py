"""Stop work that can be taken up again, and say how."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ballyhoo.training.interruption import Interrupted


@contextmanager
def resumable(message: str) -> Iterator[None]:
    """Within this, Ctrl-C and SIGTERM raise `Interrupted` with the message, once workers and runs have saved."""

    def stop(number: int, frame: object) -> None:
        raise Interrupted(message, number)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    except Interrupted as stopped:
        raise Interrupted(message, stopped.signal_number) from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
