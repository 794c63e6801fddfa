"""The exact odds of a Sale. More coins never hurt, so shills simply maximise the takings, whatever comes later."""

from functools import cache
from itertools import combinations_with_replacement
from math import factorial
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import DICE, SHILL_MOVES

MOVES = len(SHILL_MOVES)
# A handful's code has a digit in this base for each face's count.
BASE = DICE + 1


class Handfuls(NamedTuple):
    """Every multiset of up to 13 dice that show 1 to 5, smallest first."""

    counts: np.ndarray  # by handful and face
    chance: np.ndarray  # among the handfuls of its size
    shilled: np.ndarray  # by handful and shill move, the handful that it makes; itself if the move is not open
    first: np.ndarray  # by size, the first such handful
    number: np.ndarray  # by code


@cache
def handfuls() -> Handfuls:
    """The table of all handfuls."""
    rolls = [roll for size in range(DICE + 1) for roll in combinations_with_replacement(range(FACES), size)]
    counts = np.array([[roll.count(face) for face in range(FACES)] for roll in rolls])
    sizes, digits = counts.sum(axis=1), BASE ** np.arange(FACES)
    codes, number = counts @ digits, np.zeros(BASE**FACES, np.int16)
    number[codes] = np.arange(len(rolls))
    moves = [(face, face + 1) for face in range(FACES - 1)] + [(face, face - 1) for face in range(1, FACES)]
    shilled = [number[codes + (digits[after] - digits[before]) * (counts[:, before] > 0)] for before, after in moves]
    orders = np.array([float(factorial(size)) for size in range(DICE + 1)])
    chance = orders[sizes] / orders[counts].prod(axis=1) / float(FACES) ** sizes
    return Handfuls(counts, chance, np.stack(shilled, axis=1), np.searchsorted(sizes, np.arange(DICE + 2)), number)


@jit_inline
def takings(plan: Record, counts: np.ndarray, descriptor: int, refund_faces: int, lawyers: int) -> int:
    """Earnings less refunds, as the dice show."""
    matches = refunds = 0
    for face in range(FACES):
        matches += counts[face] * (descriptor >> face & 1)
        refunds += counts[face] * (refund_faces >> face & 1)
    return plan.payout[matches] - max(refunds - lawyers, 0)


@jit_inline
def add_a_shill(shilled: np.ndarray, low: int, high: int, best: np.ndarray, spare: np.ndarray) -> None:
    """Update the best takings of the handfuls from `low` to `high`, given one more shill."""
    for handful in range(low, high):
        most = best[handful]
        for move in range(MOVES):
            most = max(most, best[np.uint16(shilled[handful, move])])
        spare[handful] = most
    for handful in range(low, high):
        best[handful] = spare[handful]


@jit_cached(allocates=True)
def sale_odds(plans: np.ndarray, dice: Handfuls, descriptor: int, refund_faces: int, odds: np.ndarray) -> None:
    """Fill `odds[lawyers, shills, dice that are not sixes, place in plan.nets]`, for any staff that can be hired."""
    plan, total = plans[0], len(dice.counts)
    best, spare = np.empty((2, total), np.int32)
    place = np.zeros(plan.payout[DICE] + DICE + 1, np.int64)
    for index in range(plan.net_count):
        place[plan.nets[index] + DICE] = index
    sums = np.empty(plan.net_count)
    for lawyers in range(len(odds)):
        for handful in range(total):
            best[handful] = takings(plan, dice.counts[handful], descriptor, refund_faces, lawyers)
        for shills in range(len(odds) - lawyers):
            if shills:
                add_a_shill(dice.shilled, 0, total, best, spare)
            for size in range(DICE + 1):
                sums[:] = 0
                for handful in range(dice.first[size], dice.first[size + 1]):
                    sums[place[best[handful] + DICE]] += dice.chance[handful]
                for index in range(plan.net_count):
                    odds[lawyers, shills, size, index] = sums[index]
