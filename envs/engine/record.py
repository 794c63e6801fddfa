"""The fields that every game's record has."""

from enum import IntEnum
from typing import Any

import numpy as np


class Status(IntEnum):
    """A record's `status`: still being played, over with a result, or cut short by a limit."""

    LIVE = 0
    OVER = 1
    TRUNCATED = 2


NOBODY = -1
#: In place of an action in `RawGames.step`, it gives the game up. It is outside every action space.
FORFEIT = -1


def game_record(seats: int, fields: list[tuple[Any, ...]]) -> np.dtype:
    """The type of a game's record.

    Args:
        seats: The most players that the game can have.
        fields: The game's own fields, as NumPy takes them.

    Returns:
        The fields that all games share, and then those.
    """
    shared: list[tuple[Any, ...]] = [
        ("dice_stream", "u8"),
        ("deal_stream", "u8"),
        ("stream", "i8"),  # with the seed and the episode, this starts both streams
        ("episode", "i8"),
        ("scripted", "i4"),  # scripted rolls still to come
        ("misroll", "i4"),  # `scripted` when a die could not show its scripted roll, or else 0
        ("events", "i4"),  # how many events the last step had
        ("round", "i4"),
        ("money", "i4", (seats,)),
        ("misrolled_sides", "i1"),
        ("status", "i1"),
        ("first", "i1"),
        ("player", "u1"),  # to move
        ("winners", "i1"),  # a bit for each player; a truncated game is shared by all
        ("forfeited", "i1"),  # who gave up or made an illegal move, or NOBODY
    ]
    return np.dtype(shared + fields, align=True)
