"""The expert's one-turn search: the networks give each result of a turn its worth, and the dice are exact.

It reads nothing of a record that the mover cannot see.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import GOON, LAWYER, SHILL, place_of
from ballyhoo.envs.step_right_up.rules import DICE, StepRightUpRules
from ballyhoo.solvers.step_right_up.expert.worths import HASH, Estimator, mixed, outlook, write_worths
from ballyhoo.solvers.step_right_up.pitches import pitch_rolls
from ballyhoo.solvers.step_right_up.plan import MOST_STAFF, make_plan
from ballyhoo.solvers.step_right_up.sales import Handfuls, fill_odds, handfuls, sale_of
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, new_turn, state

# Solved turns are kept until this many values are, and then all are forgotten. So are the odds of Sales.
_SLOTS, _VALUES, _ODDS = 2**19, 2**24, 2**24
# The worths of a turn's results are kept in one of this many places, until another outlook needs it.
_OUTLOOKS = 2**17
# A signal waits for the end of a compiled call, so none solves more turns than this.
TURNS_A_CALL = 4096
_SLOT_SHIFT = np.uint64(65 - _SLOTS.bit_length())


class Search(NamedTuple):
    """Tables and working arrays for solving turns, and what has been solved."""

    plans: np.ndarray
    rolls: np.ndarray
    dice: Handfuls
    turn: Turn
    scratch: np.ndarray
    odds: np.ndarray  # rows by shills, for each Sale that has come up
    odds_at: np.ndarray  # by Sale: its first row, and how many it has
    keys: np.ndarray  # by slot, a turn's hash
    starts: np.ndarray  # by slot, where its values start
    values: np.ndarray
    used: np.ndarray  # of `odds`, and of `values`
    outlooks: np.ndarray  # by place, an `outlook`
    worths: np.ndarray  # by place, the worth of each result with that outlook


def new_search(rules: StepRightUpRules) -> Search:
    plans, dice = make_plan(rules)[0], handfuls()
    row = DICE + 1, int(plans[0]["net_count"])
    odds = np.empty((_ODDS // prod(row), *row), np.float32), np.zeros((1 << FACES, 1 << FACES, DICE + 1, 2), np.int64)
    # The turns of one call must fit, however large their staffs. Memory that is not written to costs nothing.
    turn = new_turn(1)
    room = max(_VALUES, TURNS_A_CALL * (1 + row[1] + 2 * len(turn.stop)))
    solved = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int32), np.empty(room, np.float32)
    scratch = np.empty((2, len(dice.counts)), np.int32)
    worths = np.zeros(_OUTLOOKS, np.uint64), np.empty((_OUTLOOKS, row[1]))
    return Search(plans, pitch_rolls(), dice, turn, scratch, *odds, *solved, np.zeros(2, np.int64), *worths)


@jit_inline
def staff_of(game: Record) -> tuple[int, int]:
    """The mover's goons and shills. Only a training curriculum gives more shills than the tables have room for."""
    return int(np.int64(game.staff[game.player, GOON])), min(int(np.int64(game.staff[game.player, SHILL])), MOST_STAFF)


@jit_outline
def odds_row(search: Search, game: Record) -> int:
    """The first of the rows of `search.odds` that hold the odds of the mover's Sale."""
    sale, rows = sale_of(game), staff_of(game)[1] + 1
    if search.odds_at[sale][1] < rows:
        if search.used[0] + rows > len(search.odds):
            search.used[0] = 0
            for index in range(search.odds_at.size):
                search.odds_at.flat[index] = 0
        start = search.used[0]
        fill_odds(
            search.plans[0], search.dice, sale, search.scratch, search.turn.reach, search.odds[start : start + rows]
        )
        search.odds_at[sale][0], search.odds_at[sale][1], search.used[0] = start, rows, start + rows
    return search.odds_at[sale][0]


@jit_outline
def load_turn(estimator: Estimator, search: Search, game: Record, turn: Turn, lane: int) -> None:
    """Load a lane with the turn whose cards the mover has played. `turn.ahead` is left with each result's worth."""
    plan, key = search.plans[0], outlook(estimator, game)
    place = (key >> np.uint64(1)) % np.uint64(_OUTLOOKS)
    if search.outlooks[place] != key:
        write_worths(estimator, plan, game, search.worths[place], turn.reach)
        search.outlooks[place] = key
    for index in range(plan.net_count):
        turn.ahead[index] = search.worths[place, index]
    load_lane(search.odds[odds_row(search, game) :], staff_of(game)[1], turn.ahead[plan.net_place[DICE]], turn, lane)


@jit_inline
def size_of(search: Search, game: Record) -> int:
    """How many values the mover's turn has: its first roll's, each result's worth, then `stop` and `roll`."""
    goons, shills = staff_of(game)
    return 1 + search.plans[0].net_count + 2 * state(goons, shills, DICE + 1, 0, 0)


@jit_inline
def make_room(search: Search, size: int) -> None:
    """Forget all that is kept, if that many more values would be too many."""
    if search.used[1] + size > _VALUES:
        search.used[1] = 0
        for index in range(len(search.keys)):
            search.keys[index] = 0


@jit_inline
def find(search: Search, key: np.uint64) -> int:
    """Where that turn's values start in `search.values`, or -1 if they are not kept."""
    return search.starts[key >> _SLOT_SHIFT] if search.keys[key >> _SLOT_SHIFT] == key else -1


@jit_inline
def keep(search: Search, game: Record, key: np.uint64, worths: np.ndarray, turn: Turn, lane: int) -> int:
    """Copy a solved lane to `search.values`, which must have room. Returns where it starts."""
    nets, (goons, shills), start = search.plans[0].net_count, staff_of(game), search.used[1]
    out, states = search.values[start:], state(goons, shills, DICE + 1, 0, 0)
    out[0] = turn.roll[state(goons, shills, 0, 0, shills), lane]
    for index in range(nets):
        out[1 + index] = worths[index]
    for index in range(states):
        out[1 + nets + index], out[1 + nets + states + index] = turn.stop[index, lane], turn.roll[index, lane]
    search.keys[key >> _SLOT_SHIFT], search.starts[key >> _SLOT_SHIFT] = key, start
    search.used[1] += size_of(search, game)
    return start


@jit_inline
def key_of(game: Record, rules: Record) -> np.uint64:
    """A hash of all that the mover knows of the turn, but for its dice."""
    key = mixed(
        HASH, game.round << 24 | place_of(game, rules, game.player) << 16 | game.product[0] << 8 | game.product[1]
    )
    for seat in range(rules.players):
        player = (game.player + seat) % rules.players
        staff = game.staff[player, GOON] << 24 | game.staff[player, LAWYER] << 16 | game.staff[player, SHILL] << 8
        key = mixed(key, np.int64(game.money[player]) << 32 | staff | game.refund_faces[player])
        for deck in range(2):
            cards = 0
            for slot in range(rules.rounds):
                held = game.hand[player, deck, slot] * (seat == 0 or rules.open_hands)
                cards = cards << 2 * FACES | game.played[player, deck, slot] << FACES | held
            key = mixed(key, cards)
    return key | np.uint64(1)
