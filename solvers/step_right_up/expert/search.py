"""The expert's one-turn search: the networks give each result of a turn or a hiring its worth, and the dice are exact.

It reads nothing of a record that the mover, or the viewer, cannot see.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.chance import EVENT, Tape, mix
from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.engine.intrinsics import aligned
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import (
    DESCRIPTOR,
    GOON,
    LAWYER,
    NOUN,
    RECORD,
    SHILL,
    end_turn,
    finish_hiring,
    hire,
    place_of,
    play_card,
)
from ballyhoo.envs.step_right_up.rules import DICE, Move, Phase, StepRightUpRules
from ballyhoo.solvers.expert import Weights, add_rows, estimate
from ballyhoo.solvers.step_right_up.expert.features import (
    coin_steps,
    own_count,
    phase_of,
    staff_kept,
    write_own,
    write_rest,
)
from ballyhoo.solvers.step_right_up.pitches import pitch_rolls
from ballyhoo.solvers.step_right_up.plan import MOST_STAFF, STAFFS, make_plan
from ballyhoo.solvers.step_right_up.rounds import Staff
from ballyhoo.solvers.step_right_up.sales import Handfuls, fill_odds, handfuls, sale_of
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, new_turn, solve_turn, state

# Solved turns are kept until this many values are, and then all are forgotten. So are the odds of Sales.
_SLOTS, _VALUES, _ODDS = 2**19, 2**24, 2**24
# A signal waits for the end of a compiled call, so none solves more turns than this.
TURNS_A_CALL = 4096
_SLOT_SHIFT = np.uint64(65 - _SLOTS.bit_length())
_HASH = np.uint64(0x9E3779B97F4A7C15)


class Judge(NamedTuple):
    """All that it takes to value a position between turns."""

    rules: np.ndarray
    steps: np.ndarray
    weights: Weights
    inputs: np.ndarray
    purses: np.ndarray
    hidden: np.ndarray
    active: np.ndarray
    tape: Tape
    trial: np.ndarray  # one record, on which results are tried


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


def new_judge(rules: StepRightUpRules, weights: Weights) -> Judge:
    inputs, width = weights.first.shape[1] - 1, weights.first.shape[2]
    buffers = np.zeros(inputs, np.float32), np.zeros(rules.players, np.int64), aligned(np.zeros((3, width), np.float32))
    tape = Tape(np.zeros(0, np.int64), np.zeros(0, EVENT))
    return Judge(
        rules.pack(),
        coin_steps(rules),
        weights,
        *buffers,
        np.zeros(inputs + width + 1, np.uint16),
        tape,
        np.zeros(1, RECORD),
    )


def new_search(rules: StepRightUpRules) -> Search:
    plans, dice = make_plan(rules)[0], handfuls()
    row = DICE + 1, int(plans[0]["net_count"])
    odds = np.empty((_ODDS // prod(row), *row), np.float32), np.zeros((1 << FACES, 1 << FACES, DICE + 1, 2), np.int64)
    solved = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int32), np.empty(_VALUES, np.float32)
    scratch = np.empty((2, len(dice.counts)), np.int32)
    return Search(plans, pitch_rolls(), dice, new_turn(1), scratch, *odds, *solved, np.zeros(2, np.int64))


@jit_outline
def value_to(judge: Judge, game: Record, viewer: int) -> float:
    """The viewer's share of the win: exact if the game is over, and else the estimate for its next turn or hiring."""
    rules = judge.rules[0]
    if game.status == Status.LIVE:
        _look(judge, game, viewer)
        return _value_with(judge, phase_of(game), np.int64(game.money[viewer]), staff_kept(game, rules, viewer))
    winners = 0
    for player in range(rules.players):
        winners += game.winners >> player & 1
    return (game.winners >> viewer & 1) / winners


@jit_outline
def _look(judge: Judge, game: Record, viewer: int) -> None:
    """Take in all of a position but the viewer's own coins and staff."""
    first = judge.weights.first[phase_of(game)]
    write_rest(game, judge.rules[0], judge.steps, viewer, judge.purses, judge.inputs)
    add_rows(first, judge.inputs, judge.active, first[-1], judge.hidden[0])


@jit_inline
def _value_with(judge: Judge, phase: int, coins: int, staff: Staff) -> float:
    """The value of the position that was last looked at, if the viewer had these."""
    own = judge.inputs[: own_count(judge.rules[0], judge.steps)]
    write_own(coins, staff, judge.purses, judge.rules[0], judge.steps, own)
    return estimate(judge.weights, phase, own, judge.hidden, judge.active)


@jit_outline
def bank(game: Record, rules: Record, tape: Tape, net: int) -> None:
    """End the mover's turn with this result."""
    game.money[game.player] += net if rules.allow_debt else max(net, -game.money[game.player])
    end_turn(game, rules, tape)


@jit_outline
def after_result(judge: Judge, game: Record, net: int, viewer: int) -> float:
    judge.trial[0] = game
    bank(judge.trial[0], judge.rules[0], judge.tape, net)
    return value_to(judge, judge.trial[0], viewer)


@jit_outline
def take_on(game: Record, rules: Record, tape: Tape, staff: int) -> None:
    """End the mover's hiring with the employees that have this number in STAFFS."""
    for kind in range(3):
        for _ in range(STAFFS[staff, kind]):
            hire(game, rules, tape, kind)
    finish_hiring(game, rules, tape)


@jit_outline
def hiring_values(judge: Judge, plan: Record, game: Record, moves: np.ndarray) -> int:
    """Write the value of each move in a hiring, and return the number of the best staff to add."""
    mover, trial, best, most = np.int64(game.player), judge.trial[0], 0, -1.0
    judge.trial[0] = game
    finish_hiring(trial, judge.rules[0], judge.tape)
    _look(judge, trial, mover)
    moves[Move.HIRE.value] = moves[Move.HIRE.value + 1] = moves[Move.HIRE.value + 2] = -1
    for number in range(len(STAFFS)):
        more = STAFFS[number]
        hired = game.hired + more[GOON] + more[LAWYER] + more[SHILL]
        price = plan.total_price[min(hired, plan.hire_limit)] - plan.total_price[game.hired]
        if number and (hired > plan.hire_limit or price > game.money[mover]):
            break  # Staffs come smallest first.
        goons, lawyers, shills = staff_kept(trial, judge.rules[0], mover)
        staff = goons + more[GOON], lawyers + more[LAWYER], shills + more[SHILL]
        value = _value_with(judge, phase_of(trial), game.money[mover] - price, staff)
        best, most = (number, value) if value > most else (best, most)
        moves[Move.DONE.value] = moves[Move.DONE.value] if number else value
        for kind in range(3):
            if more[kind]:
                moves[Move.HIRE.value + kind] = max(moves[Move.HIRE.value + kind], value)
    return best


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
def load_turn(judge: Judge, search: Search, game: Record, turn: Turn, lane: int) -> None:
    """Load a lane with the turn whose cards the mover has played. `turn.ahead` is left with each result's worth."""
    plan = search.plans[0]
    _write_worths(judge, plan, game, turn.ahead, turn.reach)
    load_lane(search.odds[odds_row(search, game) :], staff_of(game)[1], turn.ahead[plan.net_place[DICE]], turn, lane)


@jit_outline
def solve(judge: Judge, search: Search, game: Record) -> float:
    """Solve that turn alone, in `search.turn`. Returns the value of its first roll."""
    turn, (goons, shills) = search.turn, staff_of(game)
    load_turn(judge, search, game, turn, np.int64(0))
    # A literal 1 has the lanes' loops compiled away.
    solve_turn(search.rolls[game.product[NOUN]], goons, shills, turn, 1, (0, 0))
    return turn.roll[state(goons, shills, 0, 0, shills), 0]


@jit_inline
def _write_worths(judge: Judge, plan: Record, game: Record, worths: np.ndarray, rising: np.ndarray) -> None:
    """The Sale's odds assume that more coins never hurt, so the estimates are smoothed until they never fall."""
    mover, trial = np.int64(game.player), judge.trial[0]
    judge.trial[0] = game
    bank(trial, judge.rules[0], judge.tape, np.int64(0))
    live, staff = trial.status == Status.LIVE, staff_kept(trial, judge.rules[0], mover)
    if live:
        _look(judge, trial, mover)
    floor = -DICE if plan.allow_debt else -game.money[mover]
    paid, least = 0, plan.nets[0] if game.refund_faces[game.player] else 0
    for index in range(plan.net_count):
        net = plan.nets[index]
        while plan.payout[paid] < net:
            paid += 1
        # Results that cannot be told apart from the one before, or cannot happen, share its worth.
        if index and (net <= max(floor, least) or (least == 0 and plan.payout[paid] != net)):
            worths[index] = worths[index - 1]
        elif live:
            worths[index] = _value_with(judge, phase_of(trial), game.money[mover] + max(net, least, floor), staff)
        else:
            worths[index] = after_result(judge, game, max(net, least), mover)
        rising[index] = max(worths[index], rising[index - 1]) if index else worths[0]
    lowest = 1.0
    for index in range(plan.net_count - 1, -1, -1):
        lowest = min(lowest, worths[index])
        worths[index] = (lowest + rising[index]) / 2


@jit_outline
def solved(judge: Judge, search: Search, game: Record) -> int:
    """Where `search.values` has that turn: its first roll's value, each result's worth, then `stop` and `roll`."""
    key = key_of(game, judge.rules[0])
    if not is_kept(search, key):
        make_room(search, game, 1)
        solve(judge, search, game)
        keep(search, game, key, search.turn.ahead, search.turn, np.int64(0))
    return search.starts[key >> _SLOT_SHIFT]


@jit_inline
def is_kept(search: Search, key: np.uint64) -> bool:
    return search.keys[key >> _SLOT_SHIFT] == key


@jit_inline
def make_room(search: Search, game: Record, turns: int) -> None:
    """Forget all that is kept, if that many turns with this mover's staff would not fit beside it."""
    goons, shills = staff_of(game)
    size = 1 + search.plans[0].net_count + 2 * state(goons, shills, DICE + 1, 0, 0)
    if search.used[1] + turns * size > len(search.values):
        search.used[1] = 0
        for index in range(len(search.keys)):
            search.keys[index] = 0


@jit_outline
def keep(search: Search, game: Record, key: np.uint64, worths: np.ndarray, turn: Turn, lane: int) -> None:
    """Copy a solved lane to `search.values`, which must have room."""
    nets, (goons, shills), out = search.plans[0].net_count, staff_of(game), search.values[search.used[1] :]
    states = state(goons, shills, DICE + 1, 0, 0)
    out[0] = turn.roll[state(goons, shills, 0, 0, shills), lane]
    for index in range(nets):
        out[1 + index] = worths[index]
    for index in range(states):
        out[1 + nets + index], out[1 + nets + states + index] = turn.stop[index, lane], turn.roll[index, lane]
    search.keys[key >> _SLOT_SHIFT], search.starts[key >> _SLOT_SHIFT] = key, search.used[1]
    search.used[1] += 1 + nets + 2 * states


@jit_inline
def key_of(game: Record, rules: Record) -> np.uint64:
    """A hash of all that the mover knows of the turn, but for its dice."""
    key = _mixed(
        _HASH, game.round << 24 | place_of(game, rules, game.player) << 16 | game.product[0] << 8 | game.product[1]
    )
    for seat in range(rules.players):
        player = (game.player + seat) % rules.players
        staff = game.staff[player, GOON] << 24 | game.staff[player, LAWYER] << 16 | game.staff[player, SHILL] << 8
        key = _mixed(key, np.int64(game.money[player]) << 32 | staff | game.refund_faces[player])
        for deck in range(2):
            cards = 0
            for slot in range(rules.rounds):
                held = game.hand[player, deck, slot] * (seat == 0 or rules.open_hands)
                cards = cards << 2 * FACES | game.played[player, deck, slot] << FACES | held
            key = _mixed(key, cards)
    return key | np.uint64(1)


@jit_inline
def _mixed(key: np.uint64, bits: int) -> np.uint64:
    return mix(key + _HASH ^ np.uint64(bits))


@jit_outline
def card_values(judge: Judge, search: Search, game: Record, trial: np.ndarray, out: np.ndarray) -> tuple[int, int]:
    """Write the value of each card that the mover can play now, and return the best slots of both decks."""
    rounds, hand, choosing_noun = judge.rules[0].rounds, game.hand[game.player], game.phase == Phase.NOUN
    best, most = (0, 0), -1.0
    for noun in range(rounds if choosing_noun else 1):
        out[noun] = -1
        for descriptor in range(rounds):
            if hand[DESCRIPTOR, descriptor] and (hand[NOUN, noun] or not choosing_noun):
                trial[0] = game
                if choosing_noun:
                    play_card(trial[0], judge.tape, NOUN, noun)
                play_card(trial[0], judge.tape, DESCRIPTOR, descriptor)
                value = np.float64(search.values[solved(judge, search, trial[0])])
                out[rounds + descriptor], out[noun] = value, max(out[noun], value)
                best, most = ((noun, descriptor), value) if value > most else (best, most)
    return best
