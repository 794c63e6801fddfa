"""The exact odds of a Sale. More coins never hurt, so shills simply maximise the takings, whatever comes later."""

from functools import cache
from itertools import combinations_with_replacement
from math import factorial
from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, LAWYER, showing
from ballyhoo.envs.step_right_up.rules import DICE, SHILL_MOVES, Move

MOVES = len(SHILL_MOVES)
# A handful's code has a digit in this base for each face's count.
BASE = DICE + 1
# The Descriptor's faces, the refund faces and the lawyers.
Sale = tuple[int, int, int]
# The moves of a live Sale.
SALE_MOVES = (*range(Move.RAISE, Move.RAISE + MOVES), Move.DONE.value)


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
def takings(plan: Record, counts: np.ndarray, sale: Sale) -> int:
    """Earnings less refunds, as the dice show."""
    (descriptor, refund_faces, lawyers), matches, refunds = sale, 0, 0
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


@jit_outline
def fill_odds(
    plan: Record, dice: Handfuls, sale: Sale, scratch: np.ndarray, sums: np.ndarray, odds: np.ndarray
) -> None:
    """Fill `odds[shills, dice that are not sixes, place in plan.nets]`."""
    total, best = len(dice.counts), scratch[0]
    for handful in range(total):
        best[handful] = takings(plan, dice.counts[handful], sale)
    for shills in range(len(odds)):
        if shills:
            add_a_shill(dice.shilled, 0, total, best, scratch[1])
        for size in range(DICE + 1):
            for index in range(plan.net_count):
                sums[index] = 0
            for handful in range(dice.first[size], dice.first[size + 1]):
                sums[plan.net_place[best[handful] + DICE]] += dice.chance[handful]
            for index in range(plan.net_count):
                odds[shills, size, index] = sums[index]


@jit_cached(allocates=True, slow="the coin solver")
def sale_odds(plans: np.ndarray, dice: Handfuls, descriptor: int, refund_faces: int, odds: np.ndarray) -> None:
    """`fill_odds` for each number of lawyers, and any staff that can be hired."""
    scratch, sums = np.empty((2, len(dice.counts)), np.int32), np.empty(plans[0].net_count)
    for lawyers in range(len(odds)):
        sale = descriptor, refund_faces, lawyers
        fill_odds(plans[0], dice, sale, scratch, sums, odds[lawyers, : len(odds) - lawyers])


@jit_inline
def sale_of(game: Record) -> Sale:
    lawyers = min(game.staff[game.player, LAWYER], DICE)
    return np.int64(game.product[DESCRIPTOR]), np.int64(game.refund_faces[game.player]), np.int64(lawyers)  # type: ignore[return-value]


@jit_inline
def handful_of(game: Record, dice: Handfuls) -> int:
    """The number of the dice just rolled."""
    code = 0
    for face in range(FACES):
        code += game.dice[face] * BASE**face
    return dice.number[code]


@jit_outline
def sale_nets(game: Record, plan: Record, dice: Handfuls, scratch: np.ndarray, moves: np.ndarray) -> None:
    """In a live Sale, write the most that it can come to after `done` and after each shill move."""
    handful, size, best = handful_of(game, dice), showing(game, (1 << FACES) - 1), scratch[0]
    low, high = dice.first[size], dice.first[size + 1]
    for other in range(low, high):
        best[other] = takings(plan, dice.counts[other], sale_of(game))
    moves[Move.DONE.value] = best[handful]
    for _ in range(game.shills_left - 1):
        add_a_shill(dice.shilled, low, high, best, scratch[1])
    for move in range(MOVES):
        moves[Move.RAISE.value + move] = best[dice.shilled[handful, move]]
