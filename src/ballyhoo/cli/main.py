"""The `ballyhoo` command. The library loads only when a command runs, so `--help` is quick."""

import os
import sys
import warnings
from typing import Annotated, NoReturn

import typer

from ballyhoo.cli import (
    balance,
    config,
    evaluate,
    exploit,
    play,
    replay,
    report,
    rules,
    solve,
    sweep,
    tournament,
    train,
    watch,
)
from ballyhoo.cli.arguments import with_settings
from ballyhoo.cli.output import progress_bar, remark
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
COMMANDS = train, evaluate, solve, exploit, tournament, balance, sweep, report, play, watch, replay, rules, config
for _module in COMMANDS:
    app.command("eval" if _module is evaluate else _module.__name__.rpartition(".")[2])(with_settings(_module.command))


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
    """Run a command. The exit status is 2 for a mistake in the input, and 1 if the system refused something."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings(), shown_by(progress_bar):
            warnings.showwarning = lambda message, *details, **more: remark(f"Warning: {message}")
            app(arguments, prog_name="ballyhoo")
    except InputError as error:
        _fail(f"Error: {error}", 2)
    except Interrupted as stop:
        _fail(str(stop), 128 + stop.signal_number)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _fail(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}", 1)
    except MemoryError:
        _fail("Error: out of memory. Try a smaller batch or network.", 1)
    except Exception as error:
        from ballyhoo.agents.faults import blame

        if not (origin := blame(error)):
            raise
        _fail(f"Error: {type(error).__name__}: {error}. {origin}", 2)
