"""The compiled loops over a batch of games. Finished games, forfeits and rewards are handled here, for every game."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import NumbaError

from ballyhoo.core.errors import InputError
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.engine.chance import Tape, open_streams
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline
from ballyhoo.envs.engine.identity import identity_of_users_code, machine_code_identity
from ballyhoo.envs.engine.intrinsics import bit_table, front, paste, prefetch
from ballyhoo.envs.engine.record import FORFEIT, NOBODY, Status
from ballyhoo.envs.game import Game, check_rules
from ballyhoo.envs.rules import Rules

_EIGHT_BITS = bit_table(8, np.int8)
_FLOAT_BYTES = 4
# A field that a record lacks gives a KeyError.
NOT_COMPILED = (NumbaError, KeyError)
# A large batch does not fit in the cache, so the step asks for the memory of a game this many rows ahead.
_AHEAD = np.uintp(4)

# A game's settings, apart from the rules. Only `key` can differ within a batch.
SETUP = np.dtype([("key", "i8"), ("deals", "i8"), ("pays_money", "?"), ("autoreset", "?")], align=True)


@jit_inline
def _forfeit(game: Record, players: int, pays_money: bool) -> None:
    game.status = Status.OVER
    game.forfeited = game.player
    game.winners = ((1 << players) - 1) ^ (1 << game.player)
    if pays_money:
        game.money[game.player] = min(game.money[game.player], 0)


@jit_inline
def _pay_result(game: Record, rewards: np.ndarray) -> None:
    """(n x share - 1) / (n - 1) for each of n players. It sums to zero, except that a forfeit costs a whole 1."""
    players, winners = len(rewards), 0
    for player in range(players):
        winners += game.winners >> player & 1
    for player in range(players):
        won = game.winners >> player & 1
        if game.forfeited == NOBODY:
            rewards[player] = (players * won - winners) / (winners * (players - 1))
        else:
            rewards[player] = 1 / winners if won else -1


@jit_inline
def _write_mask(legal: int, mask: np.ndarray, by_eights: bool) -> None:
    """Write a mask from its bits, eight at a time if it has 8 to 24. The last eight may overlap those before."""
    if not by_eights:
        for action in range(len(mask)):
            mask[action] = legal >> action & 1
        return
    for start in (0, min(8, len(mask) - 8), len(mask) - 8):
        paste(mask, start, _EIGHT_BITS[np.uint8(legal >> start)])


@jit_cached()
def find_faults(rows: np.ndarray, actions: np.ndarray, masks: np.ndarray, games: np.ndarray) -> tuple[int, int, int]:
    """The first place in `rows` with a bad row, an action outside the space, and an illegal move; each -1 if none."""
    illegal = previous = -1
    for place in range(len(rows)):
        row, action = rows[place], actions[place]
        if not previous < row < len(masks):
            return place, -1, -1
        if not 0 <= action < masks.shape[1]:
            return -1, place, -1
        if not masks[row, action] and illegal < 0 and games[row].status == Status.LIVE:
            illegal = place
        previous = row
    return -1, -1, illegal


class Loops:
    """One game's loops. Each works on the games that `rows` lists, and none allocates.

    With `fixed` rules, they are compiled for those alone and without a tape, so that every option is a constant.
    """

    def __init__(self, definition: Game, fixed: Rules | None, by_eights: bool) -> None:
        known, kernel, is_fixed = fixed or definition.rules(), definition.kernel, fixed is not None
        self._arguments, self.record = (known, is_fixed, by_eights), kernel.record
        deal, legal, act, observe = kernel.start, kernel.legal, kernel.act, kernel.observe
        record_size, fixed_rules, fixed_offsets = self.record.itemsize, known.pack(), known.layout.offsets()
        fixed_facts = known.players, known.layout.size, len(known.action_names), known.pays_money

        def loop(function: Callable[..., Any]) -> Callable[..., Any]:
            # Numba must tell machine code apart by name alone.
            function.__qualname__ = f"{function.__name__}_{machine_code_identity(function)}"
            return jit_cached(slow=known.title)(function)

        @loop
        def start(games: np.ndarray, rules: np.ndarray, setups: np.ndarray, rows: np.ndarray) -> None:
            """Deal each game's next episode."""
            for row in rows:
                games[row].events = 0
                _next_episode(games[row], setups[row])
                deal(games[row], fixed_rules[0] if is_fixed else rules[0])

        @loop
        def look(
            games: np.ndarray,
            rules: np.ndarray,
            offsets: np.ndarray,
            rows: np.ndarray,
            viewer: int,
            observations: np.ndarray,
            masks: np.ndarray,
        ) -> None:
            """Write what `viewer` sees of each game and may do; NOBODY stands for the player to move."""
            options, at = (fixed_rules[0], fixed_offsets[0]) if is_fixed else (rules[0], offsets[0])
            for row in rows:
                game = games[row]
                seat = game.player if viewer == NOBODY else viewer
                observe(game, options, at, seat, _cleared(observations[row]))
                moves = game.status == Status.LIVE and seat == game.player
                _write_mask(legal(game, options) if moves else 0, masks[row], by_eights)

        @loop
        def step(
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
            final_money: np.ndarray,
            rows: np.ndarray,
            actions: np.ndarray,
        ) -> None:
            """Take an action in each game, play on to its next decision, and write what its mover sees."""
            setup = setups[0]
            if is_fixed:
                options, at, tape = fixed_rules[0], fixed_offsets[0], Tape(front(rolls, 0), front(events, 0))
                players, size, moves, pays_money = fixed_facts
            else:
                options, at, tape = rules[0], offsets[0], Tape(rolls, events)
                players, size, moves = rewards.shape[1], observations.shape[1], masks.shape[1]
                pays_money = setup.pays_money
            for place in range(len(rows)):
                row = np.uintp(rows[place])
                game, reward, mask = games[row], front(rewards[row], players), front(masks[row], moves)
                prefetch(games, row + _AHEAD, record_size)
                prefetch(observations, row + _AHEAD, size * _FLOAT_BYTES)
                game.events = 0
                if game.status != Status.LIVE:
                    _cleared(reward)
                    continue
                seen = _cleared(front(observations[row], size))
                for player in range(players):
                    reward[player] = -game.money[player] * pays_money
                if actions[place] != FORFEIT and mask[np.uintp(actions[place])]:
                    act(game, options, tape, actions[place])
                else:
                    _forfeit(game, players, pays_money)
                if pays_money:
                    for player in range(players):
                        reward[player] += game.money[player]
                ends[row] = game.status
                if game.status != Status.LIVE:
                    for player in range(players):
                        final_money[row, player] = game.money[player]
                    if not pays_money:
                        _pay_result(game, reward)
                    if setup.autoreset and not game.misroll:
                        _next_episode(game, setups[row])
                        deal(game, options)
                observe(game, options, at, np.int64(game.player), seen)
                _write_mask(legal(game, options) if game.status == Status.LIVE else 0, mask, by_eights)

        self.start, self.look, self.step = start, look, step

    def __reduce__(self) -> tuple[Any, ...]:
        return _loops_of, self._arguments


@jit_inline
def _next_episode(game: Record, setup: Record) -> None:
    game.episode += 1
    open_streams(game, setup.key, setup.deals)
    game.status = Status.LIVE
    game.forfeited = NOBODY
    game.winners = game.scripted = game.misroll = game.round = 0


@jit_inline
def _cleared(vector: np.ndarray) -> np.ndarray:
    for index in range(len(vector)):
        vector[index] = 0
    return vector


_loops = cache(Loops)


def loops_for(rules: Rules, specialise: bool = False) -> Loops:
    """The loops of a game, compiled or loaded from the cache when first called."""
    check_rules(load_game(rules), rules)
    return _loops_of(rules, specialise, 8 <= len(rules.action_names) <= 24)


def _loops_of(rules: Rules, specialise: bool, by_eights: bool) -> Loops:
    return _loops(load_game(rules), rules if specialise else None, by_eights)


def kernel_identity(rules: Rules) -> dict[str, str]:
    """What a stored result must note of a plug-in's code. A built-in game's version stands for its code."""
    if type(rules).__module__.startswith("ballyhoo."):
        return {}
    kernel = load_game(rules).kernel
    return {"kernel": identity_of_users_code([kernel.start, kernel.legal, kernel.act, kernel.observe])}


def not_compiled(rules: Rules, error: Exception) -> InputError:
    """What to tell the author of a kernel that numba refuses."""
    return InputError(f"The kernel of {game_id(rules)} does not compile. {type(error).__name__}: {error}")
