"""The exact value of one turn, for many *lanes* at once: cases with the same Noun and staff, and so the same choices.

A turn's states are (customers, sixes, shills left). For each, `stop` is the value of going to the Sale, `roll` that of
rolling again, and `best` the better of those that are legal. They follow from the worth of each result, be that
coins or a share of the win.
"""

from math import comb
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, POLICE_FOR_JAIL
from ballyhoo.solvers.step_right_up.pitches import IMPOSSIBLE, MOST_ROLLS, USEFUL_SHILLS
from ballyhoo.solvers.step_right_up.plan import MOST_STAFF

_STATES = (DICE + 1) * (DICE + 1) * (MOST_STAFF + 1)
# By dice and sixes.
_SIXES = np.array([[comb(n, k) * 5.0 ** (n - k) / 6**n for k in range(DICE + 1)] for n in range(DICE + 1)])


class Turn(NamedTuple):
    """Working arrays. The last index is the lane, except in `ahead`."""

    stop: np.ndarray
    roll: np.ndarray
    best: np.ndarray
    sale: np.ndarray  # by shills and dice that are not sixes
    jail: np.ndarray
    choices: np.ndarray  # by kind of roll
    sums: np.ndarray
    ahead: np.ndarray  # the worth of each amount that a Sale can come to


def new_turn(lanes: int) -> Turn:
    """Room for that many lanes."""
    stop, roll, best = np.empty((3, _STATES, lanes))
    sale, choices = np.empty((MOST_STAFF + 1, DICE + 1, lanes)), np.empty((MOST_ROLLS + 1, lanes))
    return Turn(stop, roll, best, sale, np.empty(lanes), choices, np.empty((3, lanes)), np.empty(7 * (DICE + 1)))


@jit_inline
def state(goons: int, shills: int, customers: int, sixes: int, shills_left: int) -> int:
    return (customers * min(goons + POLICE_FOR_JAIL, DICE + 1) + sixes) * (shills + 1) + shills_left


@jit_outline
def load_lane(odds: np.ndarray, shills: int, jail: float, turn: Turn, lane: int) -> None:
    """Set a lane's Sale from `turn.ahead`. `odds` are for its Descriptor, refund faces and lawyers."""
    turn.jail[lane] = jail
    for left in range(shills + 1):
        for dice in range(DICE + 1):
            chances, total = odds[left, dice], 0.0
            for index in range(len(chances)):
                total += chances[index] * turn.ahead[index]
            turn.sale[left, dice, lane] = total


@jit_outline
def solve_turn(rolls: np.ndarray, goons: int, shills: int, turn: Turn, lanes: int, least: tuple[int, int]) -> None:
    """Value every state with at `least` these customers and sixes. `rolls` is the Noun's kinds, by shills left."""
    jail_at = goons + POLICE_FOR_JAIL
    for customers in range(DICE, least[0] - 1, -1):
        for sixes in range(min(jail_at - 1, DICE - customers), least[1] - 1, -1):
            for left in range(shills + 1):
                here = state(goons, shills, customers, sixes, left)
                stop, best, roll = turn.stop[here], turn.best[here], turn.roll[here]
                _stop(turn, customers, jail_at - sixes, left, stop, lanes)
                _copy(stop, best, lanes)
                if customers + sixes <= DICE - DICE_A_PITCH:
                    _roll(rolls[min(left, USEFUL_SHILLS)], goons, shills, (customers, sixes, left), turn, roll, lanes)
                    _raise_to(roll, best, lanes)


@jit_inline
def _stop(turn: Turn, customers: int, to_jail: int, left: int, out: np.ndarray, lanes: int) -> None:
    free = 0.0
    _fill(0.0, out, lanes)
    for sixes in range(min(to_jail, customers + 1)):
        free += _SIXES[customers, sixes]
        _add(_SIXES[customers, sixes], turn.sale[left, customers - sixes], out, lanes)
    _add(1 - free, turn.jail, out, lanes)


@jit_inline
def _roll(
    rolls: np.ndarray, goons: int, shills: int, at: tuple[int, int, int], turn: Turn, out: np.ndarray, lanes: int
) -> None:
    """A roll with no match and no six can leave everything as it was, so the value of rolling is a fixed point."""
    (customers, sixes, left), moved = at, turn.sums[0]
    _fill(0.0, moved, lanes)
    kinds = 0
    while rolls[kinds].chance:
        roll, choice = rolls[kinds], turn.choices[kinds]
        kinds += 1
        if sixes + roll.sixes >= goons + POLICE_FOR_JAIL:
            _add(roll.chance, turn.jail, moved, lanes)
            continue
        # This state's own `best` holds only `stop` so far.
        _fill(-1e30, choice, lanes)
        for gained in range(DICE_A_PITCH + 1):
            if roll.cost[gained] < IMPOSSIBLE:
                reached = state(goons, shills, customers + gained, sixes + roll.sixes, left - roll.cost[gained])
                _raise_to(turn.best[reached], choice, lanes)
        if not _is_idle(roll):
            _add(roll.chance, choice, moved, lanes)

    # Policy iteration: after an idle roll, roll again wherever that beats the best of the other choices.
    _fill(-1e30, out, lanes)
    total, leaves, rising = turn.sums[1], turn.sums[2], True
    while rising:
        _copy(moved, total, lanes)
        _fill(1.0, leaves, lanes)
        for kind in range(kinds):
            if _is_idle(rolls[kind]):
                chance, choice = rolls[kind].chance, turn.choices[kind]
                for lane in range(lanes):
                    again = choice[lane] < out[lane]
                    total[lane] += 0.0 if again else chance * choice[lane]
                    leaves[lane] -= chance if again else 0.0
        rising = False
        for lane in range(lanes):
            value = total[lane] / leaves[lane]
            rising |= value > out[lane] + 1e-9
            out[lane] = value


@jit_inline
def _is_idle(roll: Record) -> bool:
    return roll.sixes == 0 and roll.cost[0] == 0


@jit_inline
def _fill(value: float, out: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        out[lane] = value


@jit_inline
def _copy(values: np.ndarray, out: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        out[lane] = values[lane]


@jit_inline
def _add(weight: float, values: np.ndarray, out: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        out[lane] += weight * values[lane]


@jit_inline
def _raise_to(values: np.ndarray, out: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        out[lane] = values[lane] if values[lane] > out[lane] else out[lane]
