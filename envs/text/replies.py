"""Find the move in a reply. A reply is only ever searched for the names of moves."""

import re
from collections.abc import Iterable

from ballyhoo.core.errors import InputError, brief

#: The most characters in a reply. A longer one names no move.
MAX_REPLY = 100_000

_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
# Quotes, emphasis and full stops, which models put around a name.
_TRIMMINGS = "\"'`*.!"


def read_move(reply: str, moves: Iterable[str]) -> str | None:
    """The move that a reply names: the last of `moves` that it has in square brackets, or else the whole reply.

    Case and spacing do not matter, and nor do quotes, asterisks or a full stop around the name.

    Args:
        reply: What a model said. One of more than 100,000 characters names no move.
        moves: The names of the legal moves, such as the `values` of a row from `positions`.

    Returns:
        The move as `moves` spells it, or None if the reply names none of them.

    Raises:
        InputError: If the reply is not a string.
    """
    if not isinstance(reply, str):
        raise InputError(f"A reply must be a string, not {brief(reply)}.")
    if len(reply) > MAX_REPLY:
        return None
    by_spelling = {_spelling(move): move for move in moves}
    for candidate in [*reversed(_BRACKETED.findall(reply)), reply]:
        if move := by_spelling.get(_spelling(candidate)):
            return move
    return None


def why_refused(reply: str, all_moves: Iterable[str]) -> str:
    """What is wrong with a reply that names no legal move. It repeats none of the reply's own text."""
    if len(reply) > MAX_REPLY:
        return f"it was longer than {MAX_REPLY:,} characters"
    if move := read_move(reply, all_moves):
        return f"{move} is not legal now"
    return "it had no legal move in square brackets"


def _spelling(name: str) -> str:
    return "".join(name.split()).strip(_TRIMMINGS).casefold()
