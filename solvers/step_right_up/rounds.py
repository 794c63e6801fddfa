"""Solve a whole hand, from its last round back to its first. `hand[deck, slot]` is a card's faces."""

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, GOON, LAWYER, NOUN, SHILL
from ballyhoo.solvers.step_right_up.plan import AFTER, SLOTS, STAFF_NUMBER, STAFFS, START, cell
from ballyhoo.solvers.step_right_up.turn import Turn, load_lane, solve_turn, state

LANES = 96


@jit_inline
def refund_faces(hand: np.ndarray, descriptors: int) -> int:
    """The faces of the Descriptors that are not in the slots left."""
    faces = 0
    for slot in range(hand.shape[1]):
        faces |= hand[DESCRIPTOR, slot] * (~descriptors >> slot & 1)
    return faces


@jit_outline
def best_hiring(
    plan: Record,
    start: Record,
    values: np.ndarray,
    slots: tuple[int, int],
    staff: tuple[int, int, int],
    hired: int,
    coins: int,
) -> float:
    """The profit of finishing a hiring as well as possible, having taken on `hired` so far."""
    best = -1e30
    for goons, lawyers, shills in STAFFS:
        more = goons + lawyers + shills
        if hired + more > plan.hire_limit:
            break
        price = plan.total_price[hired + more] - plan.total_price[hired]
        if more and price > coins:
            break
        number = STAFF_NUMBER[staff[0] + goons, staff[1] + lawyers, staff[2] + shills]
        best = max(best, np.float64(values[cell(start, slots[0], slots[1], number, coins - price)]) - price)
    return best


@jit_cached(allocates=True)
def solve_hand(
    plans: np.ndarray,
    shelves: np.ndarray,
    reachable: np.ndarray,
    rolls: np.ndarray,
    odds: np.ndarray,
    hand: np.ndarray,
    banned: np.ndarray,
    turn: Turn,
    values: np.ndarray,
) -> float:
    """Fill `values` as the plan lays them out, and return the profit at the start of the game.

    A staff with a kind of employee that is `banned` stays unsolved, and so is never the best to hire.
    """
    plan, cases = plans[0], np.empty((LANES, 3), np.int64)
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
                coins, shelf = reachable[number, size], shelves[number]
                for noun in range(plan.rounds):
                    _turns(plan, shelf, coins, rolls, odds, hand, held, noun, staff, turn, cases, values)
        if number:
            _hirings(plan, shelves[number - 1, AFTER], start, held, values)
    every_slot = (1 << plan.rounds) - 1
    return values[cell(shelves[0, START], every_slot, every_slot, 0, plan.start_coins)]


@jit_inline
def _turns(
    plan: Record,
    shelves: np.ndarray,
    reachable: np.ndarray,
    rolls: np.ndarray,
    odds: np.ndarray,
    hand: np.ndarray,
    held: int,
    noun: int,
    staff: tuple[int, int, int],
    turn: Turn,
    cases: np.ndarray,
    values: np.ndarray,
) -> None:
    """Every turn that plays this Noun slot with this staff, from `held` cards of each kind."""
    start, kinds, lanes = shelves[START], rolls[hand[NOUN, noun]], 0
    for nouns in range(1 << plan.rounds):
        if SLOTS[nouns] != held or not nouns >> noun & 1:
            continue
        for descriptors in range(1 << plan.rounds):
            for slot in range(plan.rounds):
                if SLOTS[descriptors] != held or not descriptors >> slot & 1:
                    continue
                sale = odds[hand[DESCRIPTOR, slot], refund_faces(hand, descriptors)]
                left = nouns ^ 1 << noun, descriptors ^ 1 << slot
                for coins in range(start.low, start.high + 1):
                    if reachable[coins - start.low]:
                        if lanes == LANES:
                            _settle(kinds, start, staff, held == 1, turn, cases, lanes, values)
                            lanes = 0
                        load_lane(plan, shelves[AFTER], values, sale, left, staff, coins, turn, lanes)
                        cases[lanes, 0], cases[lanes, 1], cases[lanes, 2] = nouns, descriptors, coins
                        lanes += 1
    if lanes:
        _settle(kinds, start, staff, held == 1, turn, cases, lanes, values)


@jit_inline
def _settle(
    rolls: np.ndarray,
    start: Record,
    staff: tuple[int, int, int],
    last: bool,
    turn: Turn,
    cases: np.ndarray,
    lanes: int,
    values: np.ndarray,
) -> None:
    """Solve the loaded lanes, and keep each one's value if no other choice of cards has done better."""
    goons, lawyers, shills = staff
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
                        profit = best_hiring(plan, start, values, (nouns, descriptors), staff, 0, coins)
                        values[cell(after, nouns, descriptors, number, coins)] = profit
