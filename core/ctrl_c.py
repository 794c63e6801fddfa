"""Make the `ballyhoo` command die of Ctrl-C, with no traceback, whenever it comes.

A shell ends a loop or a script only if its child dies of the signal. After an exit with status 130, it goes on.

The package imports this before anything else, so it imports only a little of the standard library.
"""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

_PROGRAMS = ("ballyhoo", "ballyhoo.exe", "-mballyhoo")
#: How long after its error was dropped a signal is sent again.
RETRY_SECONDS = 0.05
# The signal that stopped the command's work, if one did.
_stopped_by: int | None = None


def guard_the_command() -> None:
    """If this process is `ballyhoo` or `python -m ballyhoo`, let Ctrl-C end it at once until its work starts.

    Python imports the package, which takes most of a second, before any of the command's own code can run.
    """
    program_and_arguments = sys.orig_argv[-len(sys.argv) :]
    program = os.path.basename(program_and_arguments[0]) if program_and_arguments else ""  # noqa: PTH119
    if program not in _PROGRAMS:
        return
    # The first to be registered is the last to run, so every library tidies up before it.
    atexit.register(_die_if_stopped)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _die_of)


def exit_by(number: int) -> NoReturn:
    """Exit because of a signal. The command then dies of it, and a caller of `main` sees 128 plus its number."""
    global _stopped_by
    _stopped_by = number
    sys.exit(128 + number)


def _die_if_stopped() -> None:
    if _stopped_by is not None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError, ValueError, AttributeError):
                stream.flush()
        _die_of(_stopped_by)


def _die_of(number: int, frame: FrameType | None = None) -> NoReturn:
    if sys.platform != "win32":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    # Windows has no such death, and a container's first process is spared it.
    os._exit(128 + number)


@contextmanager
def stoppable() -> Iterator[None]:
    """Within this, Ctrl-C raises `KeyboardInterrupt`, so that work can tidy up, and then ends the command.

    That holds too where a library turns the interrupt into another error, as a half-imported extension does, and where
    Python drops it, as it does in a finaliser or in one of LLVM's callbacks.
    """
    old_handler, old_hook = signal.getsignal(signal.SIGINT), sys.unraisablehook
    if old_handler is not _die_of:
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
            threading.Timer(RETRY_SECONDS, signal.raise_signal, [signal.SIGINT]).start()
        elif not pressed:
            old_hook(dropped)

    try:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = interrupt_again
        yield
    except KeyboardInterrupt:
        exit_by(signal.SIGINT)
    except SystemExit as end:
        # Typer turns the interrupt into this. Status 0 is from a game in the terminal, where Ctrl-C is a way to quit.
        if end.code == 128 + signal.SIGINT or (pressed and end.code):
            exit_by(signal.SIGINT)
        raise
    except Exception:
        if pressed:
            exit_by(signal.SIGINT)
        raise
    finally:
        signal.signal(signal.SIGINT, old_handler)
        sys.unraisablehook = old_hook
