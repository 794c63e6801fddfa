"""One sweep of value iteration: the value of every start of a round, from the hiring tables.

Both shows are solved backwards, a die at a time. The inner loops run over the other circus's dollars, and the sum over
a die's faces slides along, so a d20 costs no more than a d4. `consoled` is always 0 or 1. `consoles` is a fixed side's
table of chances, and is None for a circus that chooses as well as possible.
"""

from typing import Any

import numpy as np

from ballyhoo.core.threads import in_threads, usable_threads
from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.solvers.circus_divas.fixed_side import SLOT, FixedSide, either
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER, HiringTables
from ballyhoo.solvers.circus_divas.troupes import DIGITS, GATE, KINDS, NIGHT, OWNERSHIPS, PRICE, TOTAL, TROUPES

# Where a tantrum is in `consoles`: the slot, and the opener's dollars.
Row = tuple[int, int]
# The sweep goes down through the opener's dollars, and needs results from at most a night's earnings above.
_RING = NIGHT + 1
_OPENER_EMPTY = 2 * DIGITS
# Under this many dollars, a sweep carries values back through this many rounds of an opener who has no performers.
_POOR, _IDLE_ROUNDS = 10, 6


class Sweeper:
    """Holds the working arrays of a sweep."""

    def __init__(self, target: int, fixed: FixedSide | None) -> None:
        self._target, self._fixed = target, fixed
        self._consoles = [fixed.consoles if fixed and fixed.who == who else None for who in (OPENER, OTHER)]
        #: The value of a round in which nobody has a performer. A sweep leaves that part of `start` as it is.
        self.idle = np.empty((target, target), np.float32)
        # Between the shows, an ownership has a row for each amount that the opener may have earned.
        rows = np.zeros(OWNERSHIPS, np.int64)
        for opener, other in np.ndindex(TROUPES, TROUPES):
            if not opener & other:
                rows[DIGITS[opener] + 2 * DIGITS[other]] = TOTAL[opener] + KINDS - GATE[other] + 1
        self._rows = np.concatenate([[0], rows.cumsum()])
        self._between = np.zeros((_RING, self._rows[-1], target), np.float32)
        # Troupes in order of size are dealt round, so that threads get like shares.
        threads, dealt = min(usable_threads(), 16), np.argsort(np.argsort(GATE, kind="stable"))
        self._turns = dealt % threads == np.arange(threads)[:, None]
        self._scratch = np.zeros((threads, TROUPES + 1, 2, NIGHT + 3, target + NIGHT + 1))
        # Left to another thread, compiling could not be interrupted.
        no_work = self._between, self._rows, np.zeros(TROUPES, bool), self._scratch[0]
        _others_show(0, np.empty((0, 0, 0, 0), np.float32), self._consoles[OTHER], *no_work)
        _openers_show(0, np.empty((0, 0, 0), np.float32), self._consoles[OPENER], *no_work)

    def sweep(self, hiring: HiringTables, start: np.ndarray, level: np.ndarray) -> None:
        """Update `start` and the hiring tables, from the richest opener down. Each row is used as soon as it is known.

        A round only adds dollars, so a sweep carries values back through any number of rounds, up to a hire. The
        hiring tables must have been filled from `start`.
        """
        fixed = self._fixed
        opener, other = ((consoles, self._between, self._rows) for consoles in self._consoles)
        for dollars in range(self._target + NIGHT - 1, self._target - 1, -1):
            self._share(_others_show, dollars, hiring.first, *other)
        for dollars in range(self._target - 1, -1, -1):
            self._share(_openers_show, dollars, start, *opener)
            hiring.fill(start, level, fixed, dollars)
            self._share(_others_show, dollars, hiring.first, *other)
            # An opener with no performers earns nothing, and stays in this row for as long as it cannot hire.
            for again in range(_IDLE_ROUNDS if dollars < _POOR else 1):
                if again:
                    hiring.fill(start, level, fixed, dollars)
                    _others_show(dollars, hiring.first, *other, GATE == 0, self._scratch[0])
                unpaid = self._between[dollars % _RING, self._rows[_OPENER_EMPTY]]
                self.idle[dollars], start[_OPENER_EMPTY[1:], dollars] = unpaid[0], unpaid[1:]

    def _share(self, show: Any, *arguments: Any) -> None:
        in_threads(lambda own: show(*arguments, *own), zip(self._turns, self._scratch, strict=True))


@jit_cached(fastmath=True, slow="the solver")
def _others_show(
    dollars: int,
    first: np.ndarray,
    consoles: np.ndarray | None,
    between: np.ndarray,
    rows: np.ndarray,
    turns: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """The value after the opener's show has left them with `dollars`, for each amount that they earned in it.

    `scratch[troupe, consoled, lead + 1, others]` is the value when the opener has earned `lead` more so far. Row 0
    stands for every negative lead, and the last row in use for every lead that the dice to come cannot catch.
    """
    target = between.shape[2]
    for opener in range(TROUPES):
        most_earned = min(TOTAL[opener] + KINDS, dollars)
        if not turns[opener] or dollars - most_earned >= target:
            continue
        for other in range(TROUPES):
            if not opener & other:
                _after_both_shows(first, DIGITS[opener] + 2 * DIGITS[other], dollars, other, target, scratch[other])
        # A troupe with a die is updated from itself and from the troupe without it, which that die leaves unchanged.
        for die in range(KINDS - 1, -1, -1):
            for other in range(TROUPES):
                if other >> die & 1 and not opener & other:
                    slot = SLOT[DIGITS[opener] + 2 * DIGITS[other], die]
                    _other_rolls(die, other, most_earned, target, consoles, (slot, dollars), scratch)
        for other in range(TROUPES):
            if opener & other:
                continue
            ownership, gate = DIGITS[opener] + 2 * DIGITS[other], GATE[other]
            for earned in range(max(dollars - target + 1, 0), min(rows[ownership + 1] - rows[ownership], dollars + 1)):
                out = between[(dollars - earned) % _RING, rows[ownership] + earned]
                values = scratch[other, 0, _lead_row(earned - gate, TOTAL[other]), gate:]
                for others in range(target):
                    out[others] = values[others]


@jit_inline
def _lead_row(lead: int, to_come: int) -> int:
    return min(max(lead, -1), to_come + 1) + 1


@jit_inline
def _after_both_shows(
    first: np.ndarray, ownership: int, dollars: int, other: int, target: int, out: np.ndarray
) -> None:
    behind, ahead = first[OPENER, ownership, dollars], first[OTHER, ownership, dollars]
    for consoled in range(2):
        for others in range(target + KINDS + TOTAL[other]):
            out[consoled, 0, others] = behind[others]
            out[consoled, 1, others] = 0.5 * (np.float64(behind[others]) + ahead[others])
            out[consoled, 2, others] = ahead[others]


@jit_inline
def _other_rolls(
    die: int, other: int, most_lead: int, target: int, consoles: np.ndarray | None, at: Row, scratch: np.ndarray
) -> None:
    """Step the other circus's values back over one die."""
    sides, later = PRICE[die], TOTAL[other >> die + 1 << die + 1]
    last_row = _lead_row(most_lead, later + sides)
    width = target + KINDS + TOTAL[other] - later - sides
    kept, sums = scratch[other], scratch[TROUPES]
    # sums[consoled, lead + 1, others] adds the values after each face from 2 up. It is needed before `kept` changes.
    for consoled in range(2):
        after = kept[consoled]
        total = sums[consoled, 0]
        for others in range(width):
            total[others] = 0
        for face in range(2, sides + 1):
            values = after[0, face:]
            for others in range(width):
                total[others] += values[others]
        for row in range(1, last_row + 1):
            lead, total = row - 1, sums[consoled, row]
            # A dollar less and a lead of one more has the same outcomes, but for one face at each end.
            before = sums[consoled, row - 1]
            enters = after[_lead_row(lead - 2, later), 2:]
            leaves = after[_lead_row(lead - sides - 1, later), sides + 1 :]
            shifted = before[1:]
            for others in range(width - 1):
                total[others] = shifted[others] + enters[others] - leaves[others]
            total[width - 1] = 0
            for face in range(2, sides + 1):
                total[width - 1] += after[_lead_row(lead - face, later), width - 1 + face]
    for row in range(last_row, -1, -1):
        _fold(scratch, other, die, row, _lead_row(row - 1, later), -1.0, consoles, at, width)


@jit_inline
def _fold(
    scratch: np.ndarray,
    troupe: int,
    die: int,
    row: int,
    same: int,
    side: float,
    consoles: np.ndarray | None,
    at: Row,
    width: int,
) -> None:
    """Add the face of 1, after which the values are those of the row `same`, to the other faces' sums.

    `side` is 1 if the opener chooses at the tantrum, and else -1.
    """
    chance, sums, consoled_sums = 1 / PRICE[die], scratch[TROUPES, 0, row], scratch[TROUPES, 1, row]
    consoled, out, consoled_out = scratch[troupe, 1, same], scratch[troupe, 0, row], scratch[troupe, 1, row]
    released, walked_out = scratch[troupe ^ 1 << die, 0, same], scratch[troupe ^ 1 << die, 1, same]
    if consoles is not None:
        chances = consoles[at]
        for others in range(width):
            out[others] = chance * (sums[others] + either(chances[others], consoled[others], released[others]))
    else:
        for others in range(width):
            out[others] = chance * (sums[others] + side * max(side * consoled[others], side * released[others]))
    for others in range(width):
        consoled_out[others] = chance * (consoled_sums[others] + walked_out[others])


@jit_cached(fastmath=True)
def _openers_show(
    dollars: int,
    start: np.ndarray,
    consoles: np.ndarray | None,
    between: np.ndarray,
    rows: np.ndarray,
    turns: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """The value of each round that the opener starts with `dollars`. `scratch[troupe, consoled, earned, others]`."""
    target, results = between.shape[2], between[dollars % _RING]
    for other in range(TROUPES):
        if not turns[other]:
            continue
        most_gate = KINDS - GATE[other]
        for opener in range(TROUPES):
            if not opener & other:
                first_row = rows[DIGITS[opener] + 2 * DIGITS[other]]
                for earned in range(TOTAL[opener] + most_gate + 1):
                    values = results[first_row + earned]
                    fresh, spent = scratch[opener, 0, earned], scratch[opener, 1, earned]
                    for others in range(target):
                        fresh[others] = spent[others] = values[others]
        for die in range(KINDS - 1, -1, -1):
            for opener in range(TROUPES):
                if opener >> die & 1 and not opener & other:
                    slot = SLOT[DIGITS[opener] + 2 * DIGITS[other], die]
                    most_earned = most_gate + TOTAL[opener & (1 << die) - 1]
                    _opener_rolls(die, opener, most_earned, target, consoles, (slot, dollars), scratch)
        for opener in range(1, TROUPES):
            if not opener & other:
                for others in range(target):
                    start[DIGITS[opener] + 2 * DIGITS[other], dollars, others] = scratch[
                        opener, 0, GATE[opener], others
                    ]


@jit_inline
def _opener_rolls(
    die: int, opener: int, most_earned: int, target: int, consoles: np.ndarray | None, at: Row, scratch: np.ndarray
) -> None:
    """Step the opener's values back over one die. `at` has their dollars before the show."""
    sides = PRICE[die]
    kept, sums = scratch[opener], scratch[TROUPES]
    for consoled in range(2):
        after, total = kept[consoled], sums[consoled, 0]
        for others in range(target):
            total[others] = 0
        for face in range(2, sides + 1):
            values = after[face]
            for others in range(target):
                total[others] += values[others]
        for earned in range(1, most_earned + 1):
            total, before = sums[consoled, earned], sums[consoled, earned - 1]
            enters, leaves = after[earned + sides], after[earned + 1]
            for others in range(target):
                total[others] = before[others] + enters[others] - leaves[others]
    slot, dollars = at
    for row in range(most_earned + 1):
        _fold(scratch, opener, die, row, row, 1.0, consoles, (slot, dollars + row), target)
