"""Make Ctrl-C end the `ballyhoo` command with status 130 and no traceback, whenever it comes.

The package imports this before anything else, so it imports only a little of the standard library.
"""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

STATUS = 128 + signal.SIGINT
_RETRY_SECONDS = 0.05


def guard_the_command() -> None:
    """If this process is `ballyhoo` or `python -m ballyhoo`, let Ctrl-C end it at once until its work starts.

    Python imports the package, which takes most of a second, before any of the command's own code can run.
    """
    program_and_arguments = sys.orig_argv[-len(sys.argv) :]
    program = os.path.basename(program_and_arguments[0]) if program_and_arguments else ""  # noqa: PTH119
    if program in ("ballyhoo", "ballyhoo.exe") and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _exit_at_once)


def _exit_at_once(number: int, frame: FrameType | None) -> NoReturn:
    os._exit(STATUS)


@contextmanager
def stoppable() -> Iterator[None]:
    """Within this, Ctrl-C raises `KeyboardInterrupt`, so that work can tidy up, and then exits with `STATUS`.

    That holds too where a library turns the interrupt into another error, as a half-imported extension does, and where
    Python drops it, as it does in a finaliser or in one of LLVM's callbacks.
    """
    old_handler, old_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if old_handler is not _exit_at_once:
        # The signal belongs to whichever program called us, or is ignored, as in a background job.
        yield
        return
    pressed = False

    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    def interrupt_again(dropped: "sys.UnraisableHookArgs") -> None:
        if issubclass(dropped.exc_type, KeyboardInterrupt):
            # Raised at once, it would be dropped again in this hook.
            threading.Timer(_RETRY_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
        elif not pressed:
            old_hook(dropped)

    try:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = interrupt_again
        yield
    except KeyboardInterrupt:
        sys.exit(STATUS)
    except Exception:
        if pressed:
            sys.exit(STATUS)
        raise
    finally:
        signal.signal(signal.SIGINT, old_handler)
        sys.unraisablehook = old_hook
