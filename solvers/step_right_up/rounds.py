"""Solve a whole hand, from its endings back to its first round. `hand[deck, slot]` is a card's faces."""

from typing import Any, NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, NOUN
from ballyhoo.solvers.step_right_up.plan import AFTER, LANES, SLOTS, STAFF_NUMBER, STAFFS, START, cell
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, solve_turn, state

# The value of what has not been solved, which is never the best.
UNSOLVED = -1e30
Staff = tuple[int, int, int]
# The slots left in each deck, the staff and the coins.
Case = tuple[int, int, Staff, int]


class Tables(NamedTuple):
    """What all hands share under one set of rules."""

    plans: np.ndarray
    shelves: np.ndarray
    reachable: np.ndarray
    rolls: np.ndarray
    odds: np.ndarray  # by Sale, lawyers, shills, dice that are not sixes, and place in `plan.nets`
    sales: np.ndarray  # by Descriptor and refund faces, the Sale's place in `odds`


@jit_inline
def profit_after(
    plan: Record, after: Record, values: np.ndarray, place: tuple[int, int, int], coins: int, net: int
) -> float:
    """The profit of a Sale that comes to `net`. `place` is the slots then left in each deck, and the staff's number."""
    banked = coins + net if plan.allow_debt else max(coins + net, 0)
    return banked - coins + np.float64(values[cell(after, place[0], place[1], place[2], banked)])


@jit_outline
def load_hand(
    tables: Tables, number: int, values: np.ndarray, odds: np.ndarray, case: Case, turn: Turn, lane: int
) -> None:
    """Load a lane for that round. `odds` are for its Descriptor and refund faces; the slots are those left after it."""
    (nouns, descriptors, (goons, lawyers, shills), coins), plan = case, tables.plans[0]
    after, place = tables.shelves[number, AFTER], (nouns, descriptors, np.int64(STAFF_NUMBER[goons, lawyers, shills]))
    for index in range(plan.net_count):
        turn.ahead[index] = profit_after(plan, after, values, place, coins, plan.nets[index])
    load_lane(odds[lawyers], shills, profit_after(plan, after, values, place, coins, 0), turn, lane)


@jit_inline
def refund_faces(hand: np.ndarray, descriptors: int) -> int:
    """The faces of the Descriptors that are not in the slots left."""
    faces = 0
    for slot in range(hand.shape[1]):
        if not descriptors >> slot & 1:
            faces |= hand[DESCRIPTOR, slot]
    return faces


@jit_outline
def best_hiring(plan: Record, start: Record, values: np.ndarray, case: Case, hired: int) -> float:
    """The profit of finishing a hiring as well as possible, having taken on `hired` so far."""
    nouns, descriptors, staff, coins = case
    best = UNSOLVED
    for goons, lawyers, shills in STAFFS:
        more = goons + lawyers + shills
        if hired + more > plan.hire_limit:
            break
        price = plan.total_price[hired + more] - plan.total_price[hired]
        if more and price > coins:
            break
        number = STAFF_NUMBER[staff[0] + goons, staff[1] + lawyers, staff[2] + shills]
        best = max(best, np.float64(values[cell(start, nouns, descriptors, number, coins - price)]) - price)
    return best


def unsolve(shelves: np.ndarray, values: np.ndarray) -> None:
    """Make `values` ready for a hand's first step: all that is known is that nothing follows the last Sale."""
    values[:] = UNSOLVED
    values[shelves[-1, AFTER]["at"]] = 0


def opening_profit(shelves: np.ndarray, values: np.ndarray) -> float:
    """A solved hand's profit at the start of the game. The first shelf is one row, that ends at the starting coins."""
    first = shelves[0, START]
    return float(values[first["at"] + first["high"] - first["low"]])


@jit_cached(allocates=True, slow="the coin solver")
def solve_steps(tables: Tables, hand: np.ndarray, steps: np.ndarray, turn: Turn, values: np.ndarray) -> None:
    """Take these steps of the plan's schedule, and fill their parts of `values`."""
    cases = np.empty((LANES, 3), np.int64)
    for step in steps:
        if step.stage == START:
            _turns(tables, hand, step, turn, cases, values)
        else:
            _hirings(tables, step, values)


@jit_inline
def _staff_of(step: Record) -> Staff:
    return STAFFS[step.staff, 0], STAFFS[step.staff, 1], STAFFS[step.staff, 2]


@jit_inline
def _turns(tables: Tables, hand: np.ndarray, step: Record, turn: Turn, cases: Any, values: np.ndarray) -> None:
    """Solve the step's share of the turns that play its Noun slot with its staff."""
    plan, number, noun, staff = tables.plans[0], step.round, step.noun, _staff_of(step)
    kinds, held = tables.rolls[hand[NOUN, noun]], plan.rounds - number
    start, reachable = tables.shelves[number, START], tables.reachable[number, staff[0] + staff[1] + staff[2]]
    lanes = counted = 0
    for nouns in range(1 << plan.rounds):
        if SLOTS[nouns] != held or not nouns >> noun & 1:
            continue
        for descriptors in range(1 << plan.rounds):
            for slot in range(plan.rounds):
                if SLOTS[descriptors] != held or not descriptors >> slot & 1:
                    continue
                sale = tables.odds[tables.sales[hand[DESCRIPTOR, slot], refund_faces(hand, descriptors)]]
                for coins in range(start.low, start.high + 1):
                    if not reachable[coins - start.low]:
                        continue
                    if step.first <= counted < step.stop:
                        case = nouns ^ 1 << noun, descriptors ^ 1 << slot, staff, coins
                        load_hand(tables, number, values, sale, case, turn, lanes)
                        cases[lanes, 0], cases[lanes, 1], cases[lanes, 2] = nouns, descriptors, coins
                        lanes += 1
                        if lanes == LANES or counted == step.stop - 1:
                            _settle(kinds, start, staff, turn, cases[:lanes], values)
                            lanes = 0
                    counted += 1


@jit_inline
def _settle(rolls: np.ndarray, start: Record, staff: Staff, turn: Turn, cases: np.ndarray, values: np.ndarray) -> None:
    """Solve the loaded lanes, and keep each one's value if no other choice of cards has done better."""
    (goons, lawyers, shills), lanes = staff, len(cases)
    solve_turn(rolls, goons, shills, turn, lanes, (0, 0))
    opening = turn.roll[state(goons, shills, 0, 0, shills)]
    for lane in range(lanes):
        nouns, descriptors, coins = cases[lane]
        place = cell(start, nouns, descriptors, STAFF_NUMBER[goons, lawyers, shills], coins)
        values[place] = max(values[place], opening[lane])


@jit_inline
def _hirings(tables: Tables, step: Record, values: np.ndarray) -> None:
    """Solve every hiring that the step's staff can begin, after the Sale of its round."""
    plan, after, start = tables.plans[0], tables.shelves[step.round, AFTER], tables.shelves[step.round + 1, START]
    held, staff = plan.rounds - 1 - step.round, _staff_of(step)
    for nouns in range(1 << plan.rounds):
        for descriptors in range(1 << plan.rounds):
            if SLOTS[nouns] == held and SLOTS[descriptors] == held:
                for coins in range(after.low, after.high + 1):
                    profit = best_hiring(plan, start, values, (nouns, descriptors, staff, coins), 0)
                    values[cell(after, nouns, descriptors, step.staff, coins)] = profit
