"""Where a solved hand keeps each of its values, and in what steps they are found. It depends on the rules alone.

A value is *profit*: the best expected final coins, less the coins held now. Beyond some wealth profit no longer
changes, so coins are clamped. Each round has a shelf for the start of the turn and one for after its Sale, indexed by
the slots left in each deck, the staff and the coins.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import comb

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.step_right_up.rules import DICE, MAX_HIRES, MAX_ROUNDS, POLICE_FOR_JAIL, Staff, StepRightUpRules

START, AFTER = 0, 1
# How many turns are solved together.
LANES = 96
NO_BAN = (False,) * len(Staff)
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
# A step of solving fills part of a shelf, for one staff. At a START it takes one Noun slot, and the cases (cards left,
# Descriptor and coins) numbered from `first` up to `stop`.
STEP = np.dtype([(name, "i8") for name in ("round", "stage", "staff", "noun", "first", "stop")])

# Rough seconds on one core: to try one staff in a hiring, to value one state of a turn with no shills and with some,
# and for one compiled call, which is the longest that a signal has to wait.
_HIRE_SECONDS, _STATE_SECONDS, _SHILL_STATE_SECONDS, _CALL_SECONDS = 4e-9, 2e-8, 2e-8, 0.05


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
    most_loss = DICE if rules.allow_debt else 0
    for number in range(rounds):
        staff = limit * (number if rules.keep_employees else min(number, 1))
        to_come = rounds - 1 - number
        # With this much, a player can meet every refund and make every hire that is still to come.
        plenty = (DICE + dearest) * to_come
        for stage, turns, rich in ((START, number, plenty + DICE), (AFTER, number + 1, plenty)):
            low, high = -most_loss * turns, min(rules.start_coins + turns * rules.payouts[-1], rich)
            if not to_come and (stage == AFTER or rules.allow_debt):
                low = high = 0
            staff_matter = stage == START or (to_come > 0 and rules.keep_employees)
            most = staff if staff_matter else 0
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
            kept = staff if rules.keep_employees else 0
            for hired, price in enumerate([0, *rules.hire_prices]):
                left = coins[coins >= price] - price if hired else coins
                purses = left.clip(following["low"], following["high"]) - following["low"]
                found[number + 1, kept + hired, purses] = True
    # The last round is solved for all staffs together, which is quicker than picking some out.
    found[-1, :, : starts[-1]["high"] - starts[-1]["low"] + 1] = True
    return found


def hand_seconds(rules: StepRightUpRules) -> float:
    """Roughly how long one hand takes if it shares no ending, on one core. This takes only milliseconds."""
    return sum(seconds for _, _, _, _, seconds in _work(rules, NO_BAN))


def schedule(rules: StepRightUpRules, banned: Sequence[bool]) -> list[np.ndarray]:
    """The steps that solve a hand from its endings, in order, as an array of STEP for each short compiled call.

    A staff with a kind of employee that is `banned` has no steps. It stays unsolved, and so is never the best to hire.
    """
    calls: list[list[tuple[int, ...]]] = [[]]
    filled = 0.0
    for number, stage, staff, cases, seconds in _work(rules, banned):
        if (number, stage) == (rules.rounds - 1, START):
            continue
        nouns = rules.rounds if stage == START else 1
        case_seconds = seconds / (nouns * cases)
        # Lanes are filled alike however the work is cut, so the cuts change no digit.
        size = LANES * max(int(_CALL_SECONDS / case_seconds) // LANES, 1) if stage == START else cases
        for noun in range(nouns):
            for first in range(0, cases, size):
                if filled >= _CALL_SECONDS:
                    calls.append([])
                    filled = 0.0
                stop = min(first + size, cases)
                calls[-1].append((number, stage, staff, noun, first, stop))
                filled += (stop - first) * case_seconds
    return [np.array(steps, STEP) for steps in calls]


def ending_schedule(rules: StepRightUpRules) -> list[np.ndarray]:
    """The staffs for which the last turn must be solved, as an array for each short compiled call of `LANES` lanes."""
    last_turns = [it for it in _work(rules, NO_BAN) if it[:2] == (rules.rounds - 1, START)]
    staffs = np.array([staff for _, _, staff, _, _ in last_turns])
    seconds = np.cumsum([LANES * _turn_seconds(*STAFFS[staff, [Staff.GOON, Staff.SHILL]]) for staff in staffs])
    return np.split(staffs, np.flatnonzero(np.diff(seconds // _CALL_SECONDS)) + 1)


def _work(rules: StepRightUpRules, banned: Sequence[bool]) -> Iterator[tuple[int, int, int, int, float]]:
    """From the last round back: a round, a stage, a staff's number, its cases, and the seconds that it takes."""
    plans, shelves = make_plan(rules)
    purses = reachable(rules, plans, shelves).sum(axis=2).tolist()
    has_banned = np.asarray(STAFFS[:, np.array(banned, bool)].any(axis=1))
    for number in reversed(range(rules.rounds)):
        start, held = shelves[number, START], rules.rounds - number
        # For one Noun slot: the other Nouns held, the Descriptors held, and the Descriptor played.
        cards = comb(rules.rounds - 1, held - 1) * comb(rules.rounds, held) * held
        # After the last turn staff are worth nothing, so its values with fewer shills left serve for fewer hired.
        least_staff = int(start["most_staff"]) if held == 1 else 0
        for staff, (goons, lawyers, shills) in enumerate(STAFFS[: start["staffs"]].tolist()):
            size = goons + lawyers + shills
            cases = cards * purses[number][size]
            if cases and size >= least_staff and not has_banned[staff]:
                yield number, START, staff, cases, rules.rounds * cases * _turn_seconds(goons, shills)
        if number:
            after = shelves[number - 1, AFTER]
            cases = int(after["slot_sets"] ** 2 * (after["high"] - after["low"] + 1))
            hires = comb(len(rules.hire_prices) + 3, 3)
            for staff in range(after["staffs"]):
                yield number - 1, AFTER, staff, cases, cases * hires * _HIRE_SECONDS


def _turn_seconds(goons: int, shills: int) -> float:
    sixes = min(goons + POLICE_FOR_JAIL, DICE + 1)
    # Each count of sixes leaves room for one customer fewer.
    dice_states = sixes * (DICE + 1) - comb(sixes, 2)
    return dice_states * (_STATE_SECONDS + shills * _SHILL_STATE_SECONDS)
