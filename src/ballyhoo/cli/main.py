"""The `ballyhoo` command. Each command imports its library inside its function, so `--help` is quick."""

import os
import sys
import warnings
from typing import Annotated, Any, NoReturn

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
from ballyhoo.core.errors import InputError, printable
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
for _module in (
    train,
    evaluate,
    solve,
    exploit,
    tournament,
    balance,
    sweep,
    report,
    play,
    watch,
    replay,
    rules,
    config,
):
    app.command("eval" if _module is evaluate else _module.__name__.rpartition(".")[2])(_module.command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ballyhoo {VERSION}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Train, evaluate and play two dice games: circus-divas and step-right-up."""


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    print(printable(f"Warning: {message}"), file=sys.stderr)


def _progress_bar(label: str, total: float) -> Any:
    from ballyhoo.cli.output import progress_bar

    return progress_bar(label, total)


def _fail(message: str, status: int) -> NoReturn:
    print(printable(message), file=sys.stderr)
    sys.exit(status)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. The exit status is 2 for a mistake in the input, and 1 if the system refused something."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        with warnings.catch_warnings(), shown_by(_progress_bar):
            warnings.showwarning = _show_warning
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
