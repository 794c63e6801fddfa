"""The `ballyhoo` command. The library loads only when a command runs, so `--help` is quick."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from ballyhoo.cli import (
    balance,
    benchmark,
    compare,
    config,
    contrast,
    evaluate,
    exploit,
    play,
    positions,
    replay,
    report,
    rules,
    solve,
    sweep,
    tournament,
    train,
    tune,
    watch,
)
from ballyhoo.cli.arguments import with_settings
from ballyhoo.cli.output import progress_bar, remark
from ballyhoo.core.ctrl_c import exit_by, stoppable
from ballyhoo.core.errors import InputError
from ballyhoo.core.interruption import Interrupted
from ballyhoo.core.progress import shown_by
from ballyhoo.core.versions import VERSION

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "train": train.command,
    "eval": evaluate.command,
    "contrast": contrast.command,
    "tune": tune.command,
    "benchmark": benchmark.command,
    "compare": compare.command,
    "solve": solve.command,
    "positions": positions.command,
    "exploit": exploit.command,
    "tournament": tournament.command,
    "balance": balance.command,
    "sweep": sweep.command,
    "report": report.command,
    "play": play.command,
    "watch": watch.command,
    "replay": replay.command,
    "rules": rules.command,
    "config": config.command,
}
for _name, _command in COMMANDS.items():
    app.command(_name)(with_settings(_command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ballyhoo {VERSION}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Train, evaluate and play two dice games: circus-divas and step-right-up."""


def _fail(message: str, status: int) -> NoReturn:
    remark(message)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and exit.

    The status is 2 for a mistake in the input, and 1 if the system refused something. After a signal it is 128 plus
    the signal's number, and the `ballyhoo` program goes on to die of that signal.
    """
    # Imports make millions of objects and no garbage. Searching them, as they come and at exit, would take seconds.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Otherwise numba starts colorama as it compiles, which writes a colour code at exit, even with NO_COLOR set.
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        with stoppable(), warnings.catch_warnings(), shown_by(progress_bar):
            warnings.showwarning = lambda message, *details, **more: remark(f"Warning: {message}")
            app(arguments, prog_name="ballyhoo")
    except SystemExit as ended:
        # Typer ends every command so. But from a user's agent, it would end the command in silence.
        faults = sys.modules.get("ballyhoo.agents.faults")
        if faults and (origin := faults.blame(ended)):
            _fail(f"Error: The program was told to exit. {origin}", 2)
        raise
    except InputError as error:
        _fail(f"Error: {error}", 2)
    except Interrupted as stop:
        # Ctrl-C also ends the reader of a pipe, such as `tee`.
        with suppress(BrokenPipeError):
            remark(str(stop))
        exit_by(stop.signal_number)
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would fail again when it flushes stdout at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MemoryError:
        _fail("Error: out of memory. Try a smaller batch or network.", 1)
    except Exception as error:
        from ballyhoo.agents.faults import blame

        if origin := blame(error):
            cause = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
            _fail(f"Error: {cause}. {origin}", 2)
        if not isinstance(error, OSError):
            raise
        reason = error.strerror or error
        _fail(f"Error: {error.filename}: {reason}" if error.filename else f"Error: {reason}", 1)
