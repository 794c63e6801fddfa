"""What the expert's networks make of a position between turns, and so of each result of a turn or a hiring.

It reads nothing of a record that the mover, or the viewer, cannot see.
"""

from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.chance import EVENT, Tape, mix
from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.engine.intrinsics import aligned
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.step_right_up.kernel import GOON, LAWYER, RECORD, SHILL, end_turn, finish_hiring, hire, place_of
from ballyhoo.envs.step_right_up.rules import DICE, Move, StepRightUpRules
from ballyhoo.solvers.expert import Weights, add_rows, estimate
from ballyhoo.solvers.step_right_up.expert.features import (
    coin_steps,
    own_count,
    phase_of,
    staff_kept,
    write_own,
    write_rest,
)
from ballyhoo.solvers.step_right_up.plan import STAFFS
from ballyhoo.solvers.step_right_up.rounds import Staff

HASH = np.uint64(0x9E3779B97F4A7C15)


class Estimator(NamedTuple):
    """The networks and the working arrays that value a position between turns."""

    rules: np.ndarray
    steps: np.ndarray
    weights: Weights
    inputs: np.ndarray
    purses: np.ndarray
    hidden: np.ndarray
    active: np.ndarray
    tape: Tape
    trial: np.ndarray  # one record, on which results are tried


def new_estimator(rules: StepRightUpRules, weights: Weights) -> Estimator:
    inputs, width = weights.first.shape[1] - 1, weights.first.shape[2]
    buffers = np.zeros(inputs, np.float32), np.zeros(rules.players, np.int64), aligned(np.zeros((3, width), np.float32))
    tape = Tape(np.zeros(0, np.int64), np.zeros(0, EVENT))
    return Estimator(
        rules.pack(),
        coin_steps(rules),
        weights,
        *buffers,
        np.zeros(inputs + width + 1, np.uint16),
        tape,
        np.zeros(1, RECORD),
    )


@jit_outline
def value_to(estimator: Estimator, game: Record, viewer: int) -> float:
    """The viewer's share of the win: exact if the game is over, and else the estimate for its next turn or hiring."""
    rules = estimator.rules[0]
    if game.status == Status.LIVE:
        _look(estimator, game, viewer)
        return _value_with(estimator, phase_of(game), np.int64(game.money[viewer]), staff_kept(game, rules, viewer))
    winners = 0
    for player in range(rules.players):
        winners += game.winners >> player & 1
    return (game.winners >> viewer & 1) / winners


@jit_outline
def _look(estimator: Estimator, game: Record, viewer: int) -> None:
    """Take in all of a position but the viewer's own coins and staff."""
    first = estimator.weights.first[phase_of(game)]
    write_rest(game, estimator.rules[0], estimator.steps, viewer, estimator.purses, estimator.inputs)
    add_rows(first, estimator.inputs, estimator.active, first[-1], estimator.hidden[0])


@jit_inline
def _value_with(estimator: Estimator, phase: int, coins: int, staff: Staff) -> float:
    """The value of the position that was last looked at, if the viewer had these."""
    own = estimator.inputs[: own_count(estimator.rules[0], estimator.steps)]
    write_own(coins, staff, estimator.purses, estimator.rules[0], estimator.steps, own)
    return estimate(estimator.weights, phase, own, estimator.hidden, estimator.active)


@jit_outline
def bank(game: Record, rules: Record, tape: Tape, net: int) -> None:
    """End the mover's turn with this result."""
    game.money[game.player] += net if rules.allow_debt else max(net, -game.money[game.player])
    end_turn(game, rules, tape)


@jit_outline
def after_result(estimator: Estimator, game: Record, net: int, viewer: int) -> float:
    estimator.trial[0] = game
    bank(estimator.trial[0], estimator.rules[0], estimator.tape, net)
    return value_to(estimator, estimator.trial[0], viewer)


@jit_outline
def take_on(game: Record, rules: Record, tape: Tape, staff: int) -> None:
    """End the mover's hiring with the employees that have this number in STAFFS."""
    for kind in range(3):
        for _ in range(STAFFS[staff, kind]):
            hire(game, rules, tape, kind)
    finish_hiring(game, rules, tape)


@jit_outline
def hiring_values(estimator: Estimator, plan: Record, game: Record, moves: np.ndarray) -> int:
    """Write the value of each move in a hiring, and return the number of the best staff to add."""
    mover, trial, best, most = np.int64(game.player), estimator.trial[0], 0, -1.0
    estimator.trial[0] = game
    finish_hiring(trial, estimator.rules[0], estimator.tape)
    _look(estimator, trial, mover)
    moves[Move.HIRE.value] = moves[Move.HIRE.value + 1] = moves[Move.HIRE.value + 2] = -1
    for number in range(len(STAFFS)):
        more = STAFFS[number]
        hired = game.hired + more[GOON] + more[LAWYER] + more[SHILL]
        price = plan.total_price[min(hired, plan.hire_limit)] - plan.total_price[game.hired]
        if number and (hired > plan.hire_limit or price > game.money[mover]):
            break  # Staffs come smallest first.
        goons, lawyers, shills = staff_kept(trial, estimator.rules[0], mover)
        staff = goons + more[GOON], lawyers + more[LAWYER], shills + more[SHILL]
        value = _value_with(estimator, phase_of(trial), game.money[mover] - price, staff)
        best, most = (number, value) if value > most else (best, most)
        moves[Move.DONE.value] = moves[Move.DONE.value] if number else value
        for kind in range(3):
            if more[kind]:
                moves[Move.HIRE.value + kind] = max(moves[Move.HIRE.value + kind], value)
    return best


@jit_inline
def write_worths(estimator: Estimator, plan: Record, game: Record, worths: np.ndarray, rising: np.ndarray) -> None:
    """Write the worth of each result of the mover's turn.

    The Sale's odds assume that more coins never hurt, so the estimates are smoothed until they never fall.
    """
    mover, trial = np.int64(game.player), estimator.trial[0]
    estimator.trial[0] = game
    bank(trial, estimator.rules[0], estimator.tape, np.int64(0))
    live, staff = trial.status == Status.LIVE, staff_kept(trial, estimator.rules[0], mover)
    if live:
        _look(estimator, trial, mover)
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
            worths[index] = _value_with(estimator, phase_of(trial), game.money[mover] + max(net, least, floor), staff)
        else:
            worths[index] = after_result(estimator, game, max(net, least), mover)
        rising[index] = max(worths[index], rising[index - 1]) if index else worths[0]
    lowest = 1.0
    for index in range(plan.net_count - 1, -1, -1):
        lowest = min(lowest, worths[index])
        worths[index] = (lowest + rising[index]) / 2


@jit_inline
def outlook(estimator: Estimator, game: Record) -> np.uint64:
    """A hash of all that `write_worths` depends on. Many turns differ only in what the networks are not told."""
    mover, trial, rules = np.int64(game.player), estimator.trial[0], estimator.rules[0]
    estimator.trial[0] = game
    bank(trial, rules, estimator.tape, np.int64(0))
    write_rest(trial, rules, estimator.steps, mover, estimator.purses, estimator.inputs)
    goons, lawyers, shills = staff_kept(trial, rules, mover)
    key = mixed(HASH, game.round << 16 | place_of(game, rules, mover) << 8 | (game.refund_faces[mover] != 0))
    key = mixed(key, np.int64(game.money[mover]) << 32 | goons << 16 | lawyers << 8 | shills)
    for rival in range(rules.players - 1):
        key = mixed(key, estimator.purses[rival])
    # A sum, so that no term waits for the one before.
    for index in range(own_count(rules, estimator.steps), len(estimator.inputs)):
        key += mix(np.uint64(index << 32 | np.float32(estimator.inputs[index]).view(np.uint32)))
    return key | np.uint64(1)


@jit_inline
def mixed(key: np.uint64, bits: int) -> np.uint64:
    """A hash, with these bits taken in."""
    return mix(key + HASH ^ np.uint64(bits))
