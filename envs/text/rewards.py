"""The reward for a reply to one of the rows that `positions` gives."""

from collections.abc import Mapping
from typing import Any

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.text.replies import read_move


def move_reward(reply: str | None, row: Mapping[str, Any]) -> float:
    """The value of a reply's move, less that of the best move. It needs only the row, and no game or solver.

    Args:
        reply: What a model said to the row's `prompt`, or None if it said nothing.
        row: A row from `positions`, or that row as `datasets`, pandas or Parquet gives it back.

    Returns:
        0 for the best move, and less for any other. A reply with no legal move gives away all that the position was
        worth, and never gets more than the worst move does.

    Raises:
        InputError: If the reply is not a string, or the row has no `values`.
    """
    try:
        # Arrow gives every row the keys of all the others, and fills them with None.
        values = {move: float(value) for move, value in row["values"].items() if value is not None}
        best = max(values.values())
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"A row must have the `values` of its moves, as from `positions`, not {brief(row)}.") from None
    move = read_move("" if reply is None else reply, row.get("action_names", values))
    return (values[move] if move in values else min(0.0, *values.values())) - best
