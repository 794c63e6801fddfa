"""The last turn of a hand, with any staff and coins. It is most of the work of a hand, and many hands share it.

An *ending* is a last Noun, a last Descriptor, and the refund faces that the other Descriptors leave.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from ballyhoo.core.threads import in_steps
from ballyhoo.envs.engine.compiling import jit_cached, typed_for
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import StepRightUpRules
from ballyhoo.solvers.step_right_up.plan import LANES, STAFF_NUMBER, STAFFS, START, ending_schedule
from ballyhoo.solvers.step_right_up.rounds import UNSOLVED, Tables
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, new_turn, solve_turn, state

Ending = tuple[int, int, int]


class Endings:
    """The endings that have been solved under one set of rules. There are at most 2,160."""

    def __init__(self, rules: StepRightUpRules, tables: Tables) -> None:
        self._shelf, self._calls = tables.shelves[-1, START], ending_schedule(rules)
        self._shape = int(self._shelf["staffs"]), int(self._shelf["high"] - self._shelf["low"]) + 1
        self._solved: dict[Ending, np.ndarray] = {}
        nothing = np.empty(0, np.int64)
        self._kernel = typed_for(_solve, tables, 0, nothing, nothing, new_turn(1), np.empty((0, 0, 0), np.float32))

    def missing_from(self, hands: Iterable[np.ndarray]) -> list[Ending]:
        """The endings that these hands need, and that are not yet solved."""
        return sorted({ending for hand in hands for ending in _endings_of(hand)} - self._solved.keys())

    def solve(self, tables: Tables, endings: Sequence[Ending], advance: Callable[[float], object]) -> None:
        """Solve the endings from `missing_from`, several of a Noun at once. `advance` hears how many more are done."""

        def job(group: Sequence[Ending]) -> Iterator[None]:
            sales = np.array([tables.sales[descriptor, refund_faces] for _, descriptor, refund_faces in group])
            profits, turn = np.empty((len(group), *self._shape), np.float32), new_turn(LANES)
            for staffs in self._calls:
                self._kernel(tables, group[0][0], sales, staffs, turn, profits)
                advance(len(group) / len(self._calls))
                yield
            self._solved |= dict(zip(group, profits, strict=True))

        size, by_noun = LANES // self._shape[1], (list(group) for _, group in groupby(endings, lambda it: it[0]))
        in_steps([job(group[low : low + size]) for group in by_noun for low in range(0, len(group), size)])

    def copy_into(self, values: np.ndarray, hand: np.ndarray, banned: Sequence[bool]) -> None:
        """Fill the last shelf of a hand's values. A staff with a kind of employee that is `banned` stays unsolved."""
        profits = np.array([self._solved[ending] for ending in _endings_of(hand)])
        profits[:, STAFFS[: self._shape[0], np.array(banned, bool)].any(axis=1)] = UNSOLVED
        values[self._shelf["at"] :][: profits.size] = profits.ravel()


def _endings_of(hand: np.ndarray) -> list[Ending]:
    """A hand's endings, by the last Noun's slot and then the last Descriptor's."""
    nouns, descriptors = hand.tolist()
    others = (descriptors[:slot] + descriptors[slot + 1 :] for slot in range(len(descriptors)))
    sales = [(last, int(np.bitwise_or.reduce([0, *rest]))) for last, rest in zip(descriptors, others, strict=True)]
    # A Noun pitches just as its mirror image does, in which 1 and 5 change places, and 2 and 4.
    return [(min(noun, int(f"{noun:0{FACES}b}"[::-1], 2)), *sale) for noun in nouns for sale in sales]


@jit_cached(slow="the coin solver")
def _solve(tables: Tables, noun: int, sales: np.ndarray, staffs: np.ndarray, turn: Turn, profits: np.ndarray) -> None:
    """Fill `profits[sale, staff, coins]` for these staffs, and for each of them with fewer shills."""
    plan, purses, least_coins = tables.plans[0], profits.shape[2], tables.shelves[-1, START].low
    for staff in staffs:
        goons, lawyers, shills = STAFFS[staff, 0], STAFFS[staff, 1], STAFFS[staff, 2]
        for purse in range(purses):
            for index in range(plan.net_count):
                net = plan.nets[index]
                turn.ahead[index] = net if plan.allow_debt else max(net, -least_coins - purse)
            for place in range(len(sales)):
                load_lane(tables.odds[sales[place], lawyers], shills, 0.0, turn, place * purses + purse)
        solve_turn(tables.rolls[noun], goons, shills, turn, len(sales) * purses, (0, 0))
        for hired in range(shills + 1):
            opening, number = turn.roll[state(goons, shills, 0, 0, hired)], STAFF_NUMBER[goons, lawyers, hired]
            for lane in range(len(sales) * purses):
                profits[lane // purses, number, lane % purses] = opening[lane]
