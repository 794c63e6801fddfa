"""Solve a whole hand, from its last round back to its first. `hand[deck, slot]` is a card's faces."""

from typing import Any, NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, GOON, LAWYER, NOUN, SHILL
from ballyhoo.solvers.step_right_up.plan import AFTER, SLOTS, STAFF_NUMBER, STAFFS, START, cell
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, solve_turn, state

LANES = 96
Staff = tuple[int, int, int]
# The slots left in each deck, the staff and the coins.
Case = tuple[int, int, Staff, int]


class Tables(NamedTuple):
    """What all hands share under one set of rules."""

    plans: np.ndarray
    shelves: np.ndarray
    reachable: np.ndarray
    rolls: np.ndarray
    odds: np.ndarray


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
        faces |= hand[DESCRIPTOR, slot] * (~descriptors >> slot & 1)
    return faces


@jit_outline
def best_hiring(plan: Record, start: Record, values: np.ndarray, case: Case, hired: int) -> float:
    """The profit of finishing a hiring as well as possible, having taken on `hired` so far."""
    (nouns, descriptors, staff, coins), best = case, -1e30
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


@jit_cached(allocates=True)
def solve_hand(tables: Tables, hand: np.ndarray, banned: np.ndarray, turn: Turn, values: np.ndarray) -> float:
    """Fill `values` as the plan lays them out, and return the profit at the start of the game.

    A staff with a kind of employee that is `banned` stays unsolved, and so is never the best to hire.
    """
    plan, shelves, cases = tables.plans[0], tables.shelves, np.empty((LANES, 3), np.int64)
    values[:] = -1e30
    values[shelves[-1, AFTER].at] = 0
    for held in range(1, plan.rounds + 1):
        number = plan.rounds - held
        start = shelves[number, START]
        for goons, lawyers, shills in STAFFS[: start.staffs]:
            size, staff = goons + lawyers + shills, (goons, lawyers, shills)
            allowed = not (goons * banned[GOON] + lawyers * banned[LAWYER] + shills * banned[SHILL])
            # After the last turn staff are worth nothing, so its values with fewer shills left serve for fewer hired.
            if allowed and (held > 1 or banned[SHILL] or size == start.most_staff):
                for noun in range(plan.rounds):
                    _turns(tables, hand, held, noun, staff, turn, cases, values)
        if number:
            _hirings(plan, shelves[number - 1, AFTER], start, held, values)
    every_slot = (1 << plan.rounds) - 1
    return values[cell(shelves[0, START], every_slot, every_slot, 0, plan.start_coins)]


@jit_inline
def _turns(
    tables: Tables, hand: np.ndarray, held: int, noun: int, staff: Staff, turn: Turn, cases: Any, values: np.ndarray
) -> None:
    """Every turn that plays this Noun slot with this staff, from `held` cards of each kind."""
    plan, kinds, lanes = tables.plans[0], tables.rolls[hand[NOUN, noun]], 0
    number = plan.rounds - held
    start, reachable = tables.shelves[number, START], tables.reachable[number, staff[0] + staff[1] + staff[2]]
    for nouns in range(1 << plan.rounds):
        if SLOTS[nouns] != held or not nouns >> noun & 1:
            continue
        for descriptors in range(1 << plan.rounds):
            for slot in range(plan.rounds):
                if SLOTS[descriptors] != held or not descriptors >> slot & 1:
                    continue
                sale = tables.odds[hand[DESCRIPTOR, slot], refund_faces(hand, descriptors)]
                for coins in range(start.low, start.high + 1):
                    if reachable[coins - start.low]:
                        if lanes == LANES:
                            _settle(kinds, start, staff, held == 1, turn, cases[:lanes], values)
                            lanes = 0
                        case = nouns ^ 1 << noun, descriptors ^ 1 << slot, staff, coins
                        load_hand(tables, number, values, sale, case, turn, lanes)
                        cases[lanes, 0], cases[lanes, 1], cases[lanes, 2] = nouns, descriptors, coins
                        lanes += 1
    if lanes:
        _settle(kinds, start, staff, held == 1, turn, cases[:lanes], values)


@jit_inline
def _settle(
    rolls: np.ndarray, start: Record, staff: Staff, last: bool, turn: Turn, cases: np.ndarray, values: np.ndarray
) -> None:
    """Solve the loaded lanes, and keep each one's value if no other choice of cards has done better."""
    (goons, lawyers, shills), lanes = staff, len(cases)
    solve_turn(rolls, goons, shills, turn, lanes, (0, 0))
    for hired in range(0 if last else shills, shills + 1):
        opening = turn.roll[state(goons, shills, 0, 0, hired)]
        for lane in range(lanes):
            nouns, descriptors, coins = cases[lane]
            place = cell(start, nouns, descriptors, STAFF_NUMBER[goons, lawyers, hired], coins)
            values[place] = max(values[place], opening[lane])


@jit_inline
def _hirings(plan: Record, after: Record, start: Record, held: int, values: np.ndarray) -> None:
    for nouns in range(1 << plan.rounds):
        for descriptors in range(1 << plan.rounds):
            if SLOTS[nouns] == held and SLOTS[descriptors] == held:
                for number in range(after.staffs):
                    staff = STAFFS[number, 0], STAFFS[number, 1], STAFFS[number, 2]
                    for coins in range(after.low, after.high + 1):
                        profit = best_hiring(plan, start, values, (nouns, descriptors, staff, coins), 0)
                        values[cell(after, nouns, descriptors, number, coins)] = profit
