"""Let a compiled opponent move in a large batch, with no Python between its moves.

It plays one group of games at a time on to the user's next decision, so they stay in the processor's cache.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.identity import machine_code_identity
from ballyhoo.envs.engine.raw_games import RawGames
from ballyhoo.envs.engine.record import Status

SEAT = 0
# With far fewer, the last long turns of each group cost more in calls than the cache saves.
_GAMES_AT_A_TIME = 1024


@jit_cached()
def waiting(games: np.ndarray, rewards: np.ndarray, rows: np.ndarray, owed: np.ndarray, paid: bool) -> int:
    """Bring to the front of `rows` the games in which an opponent is to move, and return their number.

    If `paid`, the last step's rewards for `SEAT` are added to `owed`.
    """
    count = 0
    for place in range(len(rows)):
        rows[count] = row = rows[place]
        if paid:
            owed[row] += rewards[row, SEAT]
        count += (games[row].player != SEAT) & (games[row].status == Status.LIVE)
    return count


def play_on(raw: RawGames, actor: Any, rows: np.ndarray, owed: np.ndarray, paid: bool) -> None:
    """Make the moves of an actor that declares `FastPath.KERNEL`, until `SEAT` is to move. It changes `rows`."""
    choose, settings = actor.compiled_choice()
    actions = np.empty(_GAMES_AT_A_TIME, np.int64)
    _loop(raw.loops.step, choose, raw.rules.title)(*raw.plain_arrays, rows, actions, owed, paid, *settings)


@cache
def _loop(step: Any, choose: Any, title: str) -> Callable[..., None]:
    def play(
        games: np.ndarray,
        rules: np.ndarray,
        setups: np.ndarray,
        offsets: np.ndarray,
        rolls: np.ndarray,
        events: np.ndarray,
        observations: np.ndarray,
        masks: np.ndarray,
        rewards: np.ndarray,
        ends: np.ndarray,
        money: np.ndarray,
        rows: np.ndarray,
        actions: np.ndarray,
        owed: np.ndarray,
        paid: bool,
        *settings: Any,
    ) -> None:
        inputs, outputs = (games, rules, setups, offsets, rolls, events), (observations, masks, rewards, ends, money)
        for low in range(0, len(rows), _GAMES_AT_A_TIME):
            some = rows[low : low + _GAMES_AT_A_TIME]
            count = waiting(games, rewards, some, owed, paid)
            while count:
                moves = some[:count], actions[:count]
                choose(*((observations, masks) + moves + settings))  # noqa: RUF005
                step(*(inputs + outputs + moves))
                count = waiting(games, rewards, some[:count], owed, True)

    # Numba must tell machine code apart by name alone.
    play.__qualname__ = f"play_{machine_code_identity(play)}"
    return jit_cached(slow=title)(play)
