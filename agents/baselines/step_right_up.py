"""Scripted baselines for Step Right Up.

They all save their shills for the Sale. They differ in the order of their cards, when they roll again and whom they
hire.
"""

from collections.abc import Callable
from functools import cache
from math import comb
from typing import Any

import numpy as np

from ballyhoo.agents.baselines.scripted import Scripted
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline
from ballyhoo.envs.imagination import whole
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import (
    DICE,
    DICE_A_PITCH,
    EMPLOYEES,
    MAX_HIRES,
    POLICE_FOR_JAIL,
    SHILL_MOVES,
    Move,
    Phase,
    StepRightUpRules,
)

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


_SPARE, _CUSTOMERS = np.indices(SHAPE)[-2:]
_KINDS, _SHILL_MOVES = len(EMPLOYEES), len(SHILL_MOVES)


class Seller(Scripted):
    """Follows a table of when to roll, and hires towards a `mix` of goons, lawyers and shills."""

    rules: StepRightUpRules
    mix: tuple[float, float, float] = (1, 1, 1)
    #: Whether it plays the cards with the most faces first, before refunds build up, or keeps them for last.
    best_first = True

    def __init__(self, rules: StepRightUpRules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self._offsets, self._rolls = rules.layout.offsets(), self.rolls_again()
        self._units = np.array([tuple(it.unit for it in rules.layout.features.values())], self._offsets.dtype)
        self._mix = np.array(self.mix, float)
        self._hires = np.zeros(MAX_HIRES + 1, bool)
        self._hires[: len(rules.hire_prices)] = self.will_pay(np.array(rules.hire_steps))

    def rolls_again(self) -> np.ndarray:
        """A table of `odds.SHAPE`."""
        raise NotImplementedError

    def will_pay(self, prices: np.ndarray) -> np.ndarray | bool:
        """Whether it hires one more at each of these prices."""
        return False

    def _kernel_and_settings(self) -> tuple[Callable[..., None], tuple[Any, ...]]:
        habits = self.best_first, self._rolls, self._hires, self._mix
        return _choose, (self._offsets, self._units, self.rules.rounds, *habits)


class Greedy(Seller):
    """Rolls until one more six would mean jail, and spends every coin on whichever employee it has fewest of."""

    def rolls_again(self) -> np.ndarray:
        return _SPARE > 0

    def will_pay(self, prices: np.ndarray) -> bool:
        return True


class Cautious(Seller):
    """Stops at the first police or the second customer, and never hires."""

    def rolls_again(self) -> np.ndarray:
        return (_SPARE >= POLICE_FOR_JAIL - 1) & (_CUSTOMERS < 2)


class Heuristic(Seller):
    """Rolls again if that raises the Sale's mean takings, or if the Sale would lose: jail is free, and cancels refunds.

    It hires only at a `bargain`, up to that share of the payout for four matches, and then mostly shills. Where there
    are bargains it keeps its best cards for its full staff; elsewhere it plays them first.
    """

    bargain = 0.2
    mix = (2, 0, 3)

    def __init__(self, rules: StepRightUpRules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.best_first = not self._hires[0]

    def rolls_again(self) -> np.ndarray:
        return worth_rolling(self.rules.payouts)

    def will_pay(self, prices: np.ndarray) -> np.ndarray:
        return prices <= self.bargain * self.rules.payouts[3]


@jit_cached()
def _choose(
    observations: np.ndarray,
    masks: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    offsets: np.ndarray,
    units: np.ndarray,
    rounds: int,
    best_first: bool,
    rolls: np.ndarray,
    hires: np.ndarray,
    mix: np.ndarray,
) -> None:
    at, unit, slots = offsets[0], units[0], 2 * rounds
    for place in range(len(rows)):
        seen, mask = observations[rows[place]], masks[rows[place]]
        if seen[at.phase + Phase.NOUN.value] or seen[at.phase + Phase.DESCRIPTOR.value]:
            action = _best_card(seen, at, mask, rounds, best_first)
        elif seen[at.phase + Phase.PITCH.value]:
            again = mask[slots + Move.ROLL.value] and _rolls_again(seen, at, unit, rolls)
            action = slots + (Move.ROLL.value if again else Move.STOP.value)
        elif seen[at.phase + Phase.SALE.value]:
            action = slots + _best_shill(seen, at, unit)
        elif seen[at.phase + Phase.HIRING.value] and hires[_within(seen[at.hired] * unit.hired, MAX_HIRES)]:
            action = slots + Move.HIRE.value + _most_needed(seen, at, unit, mix)
        else:
            action = slots + Move.DONE.value
        actions[place] = action


@jit_inline
def _faces(seen: np.ndarray, start: int) -> int:
    count = 0
    for face in range(FACES):
        count += seen[start + face] != 0
    return count


@jit_inline
def _best_card(seen: np.ndarray, at: Record, mask: np.ndarray, rounds: int, best_first: bool) -> int:
    """The card to play, by its faces. Among Descriptors, faces that others share are better: they add no refunds."""
    best, chosen = -100, 0
    for action in range(2 * rounds):
        if mask[action]:
            appeal = (10 if best_first else -10) * _faces(seen, at.hand + action * FACES)
            if action >= rounds:
                appeal += whole(seen[at.overlap + action - rounds] + seen[at.clash + action - rounds])
            if appeal > best:
                best, chosen = appeal, action
    return chosen


@jit_inline
def _rolls_again(seen: np.ndarray, at: Record, unit: Record, rolls: np.ndarray) -> bool:
    noun, descriptor = min(_faces(seen, at.product), 2), min(_faces(seen, at.product + FACES), 2)
    spare = POLICE_FOR_JAIL - 1 - seen[at.police] + seen[at.goons_left] * unit.goons_left
    shills = _within(seen[at.shills_left] * unit.shills_left, MOST_SHILLS)
    customers = _within(seen[at.customers] * unit.customers, DICE)
    return rolls[noun, descriptor, _faces(seen, at.refund_faces), shills, _within(spare, MOST_SPARE), customers]


@jit_inline
def _within(index: float, last: int) -> int:
    return min(max(whole(index), 0), last)


@jit_inline
def _best_shill(seen: np.ndarray, at: Record, unit: Record) -> int:
    """The move that is nearest to a match, or else that removes a refund."""
    best, chosen = 0, Move.DONE.value
    for move in range(_SHILL_MOVES):
        appeal = whole(seen[at.shill_match + move] * unit.shill_match - seen[at.shill_refund + move])
        if appeal > best:
            best, chosen = appeal, Move.RAISE.value + move
    return chosen


@jit_inline
def _most_needed(seen: np.ndarray, at: Record, unit: Record, mix: np.ndarray) -> int:
    best, chosen = 0.0, 0
    for employee in range(_KINDS):
        need = mix[employee] / (whole(seen[at.staff + employee] * unit.staff) + 1)
        if need > best:
            best, chosen = need, employee
    return chosen
