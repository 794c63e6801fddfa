"""The exact value of one turn, for many *lanes* at once: cases with the same Noun and staff, and so the same choices.

A turn's states are (customers, sixes, shills left). For each, `stop` is the value of going to the Sale, `roll` that of
rolling again, and `best` the better of those that are legal. They follow from the worth of each result, be that
coins or a share of the win.
"""

from math import comb
from typing import Any, NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.kernel import GOON, NOUN, SIX
from ballyhoo.envs.step_right_up.kernel import customers as customers_of
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, POLICE_FOR_JAIL, Move
from ballyhoo.solvers.step_right_up.pitches import MOST_ROLLS, USEFUL_SHILLS, match_costs
from ballyhoo.solvers.step_right_up.plan import MOST_STAFF
from ballyhoo.solvers.step_right_up.sales import MOVES, Handfuls, handful_of

_STATES = (DICE + 1) * (DICE + 1) * (MOST_STAFF + 1)
# By dice and sixes.
_SIXES = np.array([[comb(n, k) * 5.0 ** (n - k) / 6**n for k in range(DICE + 1)] for n in range(DICE + 1)])


class Turn(NamedTuple):
    """Working arrays. The last index is the lane, except in the last three."""

    stop: np.ndarray
    roll: np.ndarray
    best: np.ndarray
    sale: np.ndarray  # by shills and dice that are not sixes
    jail: np.ndarray
    choices: np.ndarray  # by kind of idle roll
    sums: np.ndarray
    ahead: np.ndarray  # the worth of each amount that a Sale can come to
    reach: np.ndarray  # by state
    idle: np.ndarray  # the chance of each kind of idle roll


def new_turn(lanes: int) -> Turn:
    """Room for that many lanes."""
    stop, roll, best = np.empty((3, _STATES, lanes))
    sale, choices = np.empty((MOST_STAFF + 1, DICE + 1, lanes)), np.empty((MOST_ROLLS + 1, lanes))
    plain = np.empty(7 * (DICE + 1)), np.empty(_STATES), np.empty(MOST_ROLLS + 1)
    return Turn(stop, roll, best, sale, np.empty(lanes), choices, np.empty((3, lanes)), *plain)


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
                else:
                    _fill(-1e30, roll, lanes)


@jit_outline
def pitch_values(game: Record, dice: Handfuls, shills: int, stop: Any, roll: Any, cost: Any, moves: Any) -> None:
    """Write the value of each move in a live Pitch, from one lane of a turn that was solved for that many shills."""
    goons, left, sixes = game.staff[game.player, GOON], game.shills_left, game.dice[SIX]
    here = state(goons, shills, customers_of(game), sixes, left)
    moves[Move.STOP.value], moves[Move.ROLL.value] = stop[here], roll[here]
    for move in range(MOVES if left else 0):
        match_costs(dice.counts[dice.shilled[handful_of(game, dice), move]], game.product[NOUN], cost)
        most = -1e30
        for gained in range(len(cost)):
            if cost[gained] < left:
                there = state(goons, shills, game.customers + gained, sixes, left - 1 - cost[gained])
                most = max(most, stop[there], roll[there])
        moves[Move.RAISE.value + move] = most


@jit_outline
def result_chances(rolls: np.ndarray, odds: np.ndarray, goons: int, shills: int, turn: Turn, out: np.ndarray) -> float:
    """Write the chance of each Sale under the best play of lane 0, once it is solved, and return that of jail."""
    jail_at, reach, sold = goons + POLICE_FOR_JAIL, turn.reach, 0.0
    _fill(0.0, reach, state(goons, shills, DICE + 1, 0, 0))
    _fill(0.0, out, len(out))
    _spread_roll(rolls, goons, shills, (0, 0, shills), 1.0, turn)
    for customers in range(DICE + 1):
        for sixes in range(min(jail_at, DICE + 1 - customers)):
            for left in range(shills, -1, -1):
                here = state(goons, shills, customers, sixes, left)
                chance = reach[here]
                if chance and turn.roll[here, 0] > turn.stop[here, 0] + 1e-9:
                    # What comes back to this state rolls again, and so is a geometric series.
                    reach[here] = 0
                    _spread_roll(rolls, goons, shills, (customers, sixes, left), chance, turn)
                    again = reach[here] / (1 - reach[here] / chance)
                    _spread_roll(rolls, goons, shills, (customers, sixes, left), again, turn)
                elif chance:
                    for more in range(min(jail_at - sixes, customers + 1)):
                        sold += chance * _SIXES[customers, more]
                        _add(chance * _SIXES[customers, more], odds[left, customers - more], out, len(out))
    return max(1 - sold, 0)


@jit_outline
def _spread_roll(
    rolls: np.ndarray, goons: int, shills: int, at: tuple[int, int, int], chance: float, turn: Turn
) -> None:
    """Add to the chance of reaching each state that the best use of a roll leads to."""
    _, sixes, left = at
    for roll in rolls[min(left, USEFUL_SHILLS)]:
        if roll.chance and sixes + roll.sixes < goons + POLICE_FOR_JAIL:
            chosen = _reached(roll, 0, goons, shills, at)
            for way in range(1, DICE_A_PITCH + 1):
                reached = _reached(roll, way, goons, shills, at)
                chosen = reached if turn.best[reached, 0] > turn.best[chosen, 0] else chosen
            turn.reach[chosen] += chance * roll.chance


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
    sixes, moved = at[1], turn.sums[0]
    _fill(0.0, moved, lanes)
    idle, best = 0, turn.best
    for roll in rolls:
        if not roll.chance:
            break
        if sixes + roll.sixes >= goons + POLICE_FOR_JAIL:
            _add(roll.chance, turn.jail, moved, lanes)
            continue
        # This state's own `best` holds only `stop` so far.
        a, b = _reached(roll, 0, goons, shills, at), _reached(roll, 1, goons, shills, at)
        c, d = _reached(roll, 2, goons, shills, at), _reached(roll, 3, goons, shills, at)
        choice, chance = turn.choices[np.uintp(idle)], roll.chance * (not roll.idle)
        for lane in range(lanes):
            choice[lane] = max(best[a, lane], best[b, lane], best[c, lane], best[d, lane])
            moved[lane] += chance * choice[lane]
        turn.idle[np.uintp(idle)] = roll.chance
        idle += roll.idle
    # Policy iteration: after an idle roll, roll again wherever that beats the best of the other choices.
    _fill(-1e30, out, lanes)
    total, leaves, rising = turn.sums[1], turn.sums[2], True
    while rising:
        _copy(moved, total, lanes)
        _fill(1.0, leaves, lanes)
        for kind in range(idle):
            chance, choice = turn.idle[kind], turn.choices[kind]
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
def _reached(roll: Record, way: int, goons: int, shills: int, at: tuple[int, int, int]) -> np.uintp:
    return np.uintp(state(goons, shills, at[0] + roll.gain[way], at[1] + roll.sixes, at[2] - roll.cost[way]))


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
