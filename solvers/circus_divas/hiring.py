"""The value of hiring in Circus Divas, from the values at the start of the next round."""

from collections.abc import Iterator

import numpy as np

from ballyhoo.core.threads import in_steps
from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.solvers.circus_divas.fixed_side import SLOT, FixedSide, either
from ballyhoo.solvers.circus_divas.troupes import DIGITS, KINDS, NIGHT, OWNERSHIPS, PRICE, TROUPES

OPENER, OTHER = 0, 1
# A signal waits for the end of a compiled call, so each fills only this many of the opener's amounts of dollars.
_ROWS_A_CALL = 16


class HiringTables:
    """`first[who]` and `second[who]` by (ownership, opener's dollars, other's dollars): `who` is about to hire."""

    def __init__(self, target: int, fixed: FixedSide | None = None) -> None:
        size = target + NIGHT
        self.first, self.second = np.empty((2, 2, OWNERSHIPS, size, size), np.float32)
        # Left to another thread, compiling could not be interrupted.
        _fill_ends(np.empty((0, 0, 0), np.float32), np.empty(0), self.second[OPENER], 0, 0)
        _add_hires(self.second[OPENER], OPENER, None, 0, 0)
        if fixed:
            _add_hires(self.second[OPENER], OPENER, fixed.hires_first, 0, 0)

    @staticmethod
    def bytes_for(target: int) -> int:
        """The memory that the four tables of float32 take."""
        return 4 * OWNERSHIPS * (target + NIGHT) ** 2 * 4

    def fill(
        self, start: np.ndarray, level: np.ndarray, fixed: FixedSide | None = None, dollars: int | None = None
    ) -> None:
        """Work them out from `start[ownership, opener's, other's]` and the extra show's `level[ownership]`.

        With `dollars`, only the rows in which the opener has that many are filled.
        """
        poorest, stop = (0, self.first.shape[2]) if dollars is None else (dollars, dollars + 1)

        def hires_last(who: int) -> Iterator[None]:
            second_chances = fixed.hires_second if fixed and fixed.who == who else None
            first_chances = fixed.hires_first if fixed and fixed.who == 1 - who else None
            # A hire leads to a row with fewer dollars, so those come first.
            for low in range(poorest, stop, _ROWS_A_CALL):
                high = min(low + _ROWS_A_CALL, stop)
                _fill_ends(start, level, self.second[who], low, high)
                _add_hires(self.second[who], who, second_chances, low, high)
                self.first[1 - who, :, low:high] = self.second[who, :, low:high]
                _add_hires(self.first[1 - who], 1 - who, first_chances, low, high)
                yield

        in_steps([hires_last(OPENER), hires_last(OTHER)])


@jit_inline
def round_end(start: np.ndarray, level: np.ndarray, ownership: int, openers: int, others: int) -> float:
    """The value once both have hired."""
    if max(openers, others) < start.shape[1]:
        return start[ownership, openers, others]
    return level[ownership] if openers == others else 1.0 * (openers > others)


@jit_cached()
def _fill_ends(start: np.ndarray, level: np.ndarray, table: np.ndarray, low: int, high: int) -> None:
    for ownership in range(OWNERSHIPS):
        for openers in range(low, high):
            for others in range(table.shape[2]):
                table[ownership, openers, others] = round_end(start, level, ownership, openers, others)


@jit_cached(fastmath=True)
def _add_hires(table: np.ndarray, who: int, chances: np.ndarray | None, low: int, high: int) -> None:
    """Turn the values of saying `done` into those of hiring: by a fixed side's `chances`, or else as well as possible.

    Fuller troupes come first.
    """
    size = table.shape[1]
    for opener in range(TROUPES - 1, -1, -1):
        for other in range(TROUPES - 1, -1, -1):
            if opener & other:
                continue
            ownership = DIGITS[opener] + 2 * DIGITS[other]
            for die in range(KINDS):
                if (opener | other) >> die & 1:
                    continue
                price, after = PRICE[die], table[ownership + (1 + who) * DIGITS[1 << die]]
                for openers in range(max(price * (who == OPENER), low), high):
                    if chances is not None:
                        paid = price * (who == OTHER)
                        now, hired = table[ownership, openers, paid:], after[openers - price + paid]
                        chance = chances[SLOT[ownership, die], openers, paid:]
                        for others in range(size - paid):
                            now[others] = either(chance[others], hired[others], now[others])
                    elif who == OPENER:
                        now, hired = table[ownership, openers], after[openers - price]
                        for others in range(size):
                            now[others] = max(now[others], hired[others])
                    else:
                        now, hired = table[ownership, openers, price:], after[openers]
                        for others in range(size - price):
                            now[others] = min(now[others], hired[others])
