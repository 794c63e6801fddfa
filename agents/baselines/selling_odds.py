"""The rough odds behind the heuristic's choice to roll again."""

from functools import cache
from math import comb

import numpy as np

from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH

# The table treats more shills, or more sixes to spare, as this many.
MOST_SHILLS = 6
MOST_SPARE = 5
# By the Noun's faces, the Descriptor's faces, refund faces, shills, sixes to spare before jail, and customers.
SHAPE = (3, 3, FACES + 1, MOST_SHILLS + 1, MOST_SPARE + 1, DICE + 1)


def _binomial(chance: float, most: int) -> np.ndarray:
    """[dice, hits] the chance of that many hits."""
    counts = range(most + 1)
    return np.array([[comb(n, k) * chance**k * (1 - chance) ** max(n - k, 0) for k in counts] for n in counts])


def _sale(payouts: tuple[int, ...], faces: int, refund_faces: int, shills: int) -> np.ndarray:
    """[spare, customers] a Sale's mean takings, if each shill turns one miss into a match."""
    dice, hits = np.ogrid[: DICE + 1, : DICE + 1]
    pay = np.array([0, *payouts])[np.minimum(np.minimum(hits + shills, dice), len(payouts))]
    takings = (_binomial(faces / FACES, DICE) * pay).sum(axis=1) - dice[:, 0] * refund_faces / FACES
    by_sixes = _binomial(1 / 6, DICE) * takings[np.maximum(dice - hits, 0)]
    return by_sixes.cumsum(axis=1)[:, : MOST_SPARE + 1].T


def _after_a_roll(sale: np.ndarray, faces: int) -> np.ndarray:
    """[spare, customers] the mean takings of rolling once more and then stopping."""
    after = np.zeros_like(sale)
    for sixes, chance in enumerate(_binomial(1 / 6, DICE_A_PITCH)[-1]):
        for gained, share in enumerate(_binomial(faces / FACES, DICE_A_PITCH)[DICE_A_PITCH - sixes]):
            after[sixes:, : DICE + 1 - gained] += chance * share * sale[: MOST_SPARE + 1 - sixes, gained:]
    return after


@cache
def worth_rolling(payouts: tuple[int, ...]) -> np.ndarray:
    """A table of SHAPE: whether stopping would lose on average, or one more roll would raise the mean takings."""
    table = np.zeros(SHAPE, bool)
    for descriptor, refund_faces, shills in np.ndindex(SHAPE[1:4]):
        sale = _sale(payouts, descriptor, refund_faces, shills)
        for noun in (1, 2):
            table[noun, descriptor, refund_faces, shills] = (sale < 0) | (_after_a_roll(sale, noun) > sale)
    return table
