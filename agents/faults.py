"""Tell the author of an agent what is wrong with it."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ballyhoo.agents.agent import Agent
from ballyhoo.core.errors import InputError

_CALLS = {"__init__": ("rules", "seed"), "act": ("observation",), "act_batch": ("observations", "masks")}
_CALLS |= {"act_in_games": ("observations", "masks", "ids"), "end_games": ("ids",)}
_BLAME = "It came from the agent "


def check_methods(agent_class: type[Agent]) -> None:
    """Refuse a class whose methods cannot take the arguments that they will be given."""
    for name, arguments in _CALLS.items():
        if inspect.isfunction(method := inspect.getattr_static(agent_class, name)):
            try:
                inspect.signature(method).bind("self", *arguments)
            except TypeError as error:
                call = f"{name}(self, {', '.join(arguments)})"
                raise InputError(f"The agent {agent_class.__name__} must define {call}: {error}.") from None


def blame(error: BaseException) -> str | None:
    """If the error passed through a user's agent, a sentence that says which and where.

    The sentence is added to the error as a note, which survives the trip from a worker as a traceback does not.
    """
    for note in getattr(error, "__notes__", ()):
        if note.startswith(_BLAME):
            return str(note)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        agent = frame.f_locals.get("self")
        if isinstance(agent, Agent) and not frame.f_globals.get("__name__", "").startswith("ballyhoo."):
            error.add_note(note := f"{_BLAME}{type(agent).__name__}, at line {line} of {frame.f_code.co_filename}.")
            return note
    return None


@contextmanager
def exits_refused() -> Iterator[None]:
    """Within this, `sys.exit` in a user's agent is an error. It would otherwise end the work in silence."""
    try:
        yield
    except SystemExit as ended:
        if origin := blame(ended):
            raise InputError(f"The program was told to exit. {origin}") from None
        raise
