"""Where a solved hand keeps each of its values. The plan depends on the rules alone.

A value is *profit*: the best expected final coins, less the coins held now. Beyond some wealth profit no longer
changes, so coins are clamped. Each round has a shelf for the start of the turn and one for after its Sale, indexed by
the slots left in each deck, the staff and the coins.
"""

from itertools import pairwise
from math import comb

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.step_right_up.rules import DICE, MAX_HIRES, MAX_ROUNDS, StepRightUpRules

START, AFTER = 0, 1
MOST_STAFF = MAX_HIRES * (MAX_ROUNDS - 1)

# Every (goons, lawyers, shills), smallest staff first, and each one's number.
STAFFS = np.array([(g, n - g - s, s) for n in range(MOST_STAFF + 1) for g in range(n + 1) for s in range(n - g + 1)])
STAFF_NUMBER = np.zeros((MOST_STAFF + 1,) * 3, np.int16)
STAFF_NUMBER[tuple(STAFFS.T)] = np.arange(len(STAFFS))

# For a set of slots: its size, and its place among the sets of that size.
SLOTS = np.array([slots.bit_count() for slots in range(1 << MAX_ROUNDS)])
_RANK = np.array([(SLOTS[:slots] == SLOTS[slots]).sum() for slots in range(1 << MAX_ROUNDS)])

_MOST_PAYOUT = 1000
SHELF = np.dtype([(name, "i8") for name in ("at", "slot_sets", "most_staff", "staffs", "low", "high")])
PLAN = np.dtype(
    [
        *((name, "i8") for name in ("rounds", "size", "hire_limit", "net_count", "keep_employees", "allow_debt")),
        ("start_coins", "i8"),
        ("payout", "i8", (DICE + 1,)),  # by matches
        ("total_price", "i8", (MAX_HIRES + 1,)),
        ("nets", "i8", (7 * (DICE + 1),)),  # every amount that a Sale can come to
        ("net_place", "u1", (_MOST_PAYOUT + DICE + 1,)),  # by an amount + DICE, its place among those
    ]
)


@jit_inline
def cell(shelf: Record, nouns: int, descriptors: int, staff: int, coins: int) -> int:
    """The place of a value in a solved hand. A shelf on which staff do not matter has one entry for them all."""
    cards = _RANK[nouns] * shelf.slot_sets + _RANK[descriptors]
    row = cards * shelf.staffs + min(staff, shelf.staffs - 1)
    return shelf.at + row * (shelf.high - shelf.low + 1) + min(max(coins, shelf.low), shelf.high) - shelf.low


def make_plan(rules: StepRightUpRules) -> tuple[np.ndarray, np.ndarray]:
    """The plan, as an array of one record, and its shelves by round and START or AFTER."""
    rounds, limit = rules.rounds, len(rules.hire_prices)
    plans, shelves = np.zeros(1, PLAN), np.zeros((rounds, 2), SHELF)
    nets = sorted({payout - refunds for payout in (0, *rules.payouts) for refunds in range(DICE + 1)})
    plan = plans[0]
    plan["rounds"], plan["hire_limit"], plan["net_count"] = rounds, limit, len(nets)
    plan["keep_employees"], plan["allow_debt"] = rules.keep_employees, rules.allow_debt
    plan["payout"], plan["nets"][: len(nets)] = rules.pack()["payout"][0], nets
    plan["net_place"][np.array(nets) + DICE] = range(len(nets))
    plan["start_coins"] = rules.start_coins
    plan["total_price"][1 : limit + 1] = rules.hire_prices
    dearest = max(rules.hire_prices, default=0)
    for number in range(rounds):
        staff, to_come = limit * (number if rules.keep_employees else min(number, 1)), rounds - 1 - number
        # With this much, a player can meet every refund and make every hire that is still to come.
        plenty = (DICE + dearest) * to_come
        for stage, turns, rich in ((START, number, plenty + DICE), (AFTER, number + 1, plenty)):
            low, high = -DICE * turns * rules.allow_debt, min(rules.start_coins + turns * rules.payouts[-1], rich)
            if not to_come and (stage == AFTER or rules.allow_debt):
                low = high = 0
            most = 0 if stage == AFTER and not (to_come and rules.keep_employees) else staff
            slot_sets, staffs = comb(rounds, turns), comb(most + 3, 3)
            shelves[number, stage] = (plan["size"], slot_sets, most, staffs, low, high)
            plan["size"] += slot_sets**2 * staffs * (high - low + 1)
    return plans, shelves


def reachable(rules: StepRightUpRules, plans: np.ndarray, shelves: np.ndarray) -> np.ndarray:
    """By round, size of staff and coins above the shelf's `low`: whether any hand can start a turn so."""
    starts, nets = shelves[:, START], plans[0]["nets"][: plans[0]["net_count"]]
    found = np.zeros((rules.rounds, MOST_STAFF + 1, (starts["high"] - starts["low"]).max() + 1), bool)
    found[0, 0, min(rules.start_coins, starts[0]["high"]) - starts[0]["low"]] = True
    for number, (now, following) in enumerate(pairwise(starts)):
        # The first round has no refunds.
        changes = nets if number else np.array([0, *rules.payouts])
        for staff in range(now["most_staff"] + 1):
            coins = np.unique(np.add.outer(np.flatnonzero(found[number, staff]) + now["low"], changes))
            coins = coins if rules.allow_debt else np.maximum(coins, 0)
            for hired, price in enumerate([0, *rules.hire_prices]):
                left = (coins[coins >= price] - price if hired else coins).clip(following["low"], following["high"])
                found[number + 1, staff * rules.keep_employees + hired, left - following["low"]] = True
    # The last round is solved for all staffs together, which is quicker than picking some out.
    found[-1] = True
    return found
