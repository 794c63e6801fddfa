"""A circus whose choices are given in tables. With one, the solver finds the best response to it.

Wherever the solver takes a fixed side or one of its tables, None stands for a circus that plays as well as possible.
Numba compiles that case apart, so perfect play pays nothing for the other.
"""

from typing import NamedTuple

import numpy as np

from ballyhoo.envs.engine.compiling import jit_inline
from ballyhoo.solvers.circus_divas.troupes import KINDS, NIGHT, OWNERSHIPS

# A chance is kept as a uint16 out of this. Every whole number up to 10 divides it, so an even choice is kept exactly.
CERTAIN = 65_520

# A choice is about one die, whose owner the kind of choice implies. `SLOT[ownership, die]` numbers the die together
# with the owners of the other five.
_SLOTS_A_DIE = OWNERSHIPS // 3
_OWNERSHIP, _PLACE = np.arange(OWNERSHIPS)[:, None], 3 ** np.arange(KINDS)
SLOT = np.arange(KINDS) * _SLOTS_A_DIE + _OWNERSHIP // (3 * _PLACE) * _PLACE + _OWNERSHIP % _PLACE


class FixedSide(NamedTuple):
    """How one circus plays. Each table holds chances, by (slot, opener's dollars, other's dollars).

    Attributes:
        who: `OPENER` or `OTHER`.
        hires_first: When it hires first, the chance that it hires the slot's die, given that it picks no bigger one.
        hires_second: The same, when it hires second.
        consoles: The chance that it consoles the slot's die.
        consoles_in_extra_show: The same, by the dollars that each has earned in that show.
    """

    who: int
    hires_first: np.ndarray
    hires_second: np.ndarray
    consoles: np.ndarray
    consoles_in_extra_show: np.ndarray

    @classmethod
    def blank(cls, who: int, target: int) -> "FixedSide":
        """A circus that never hires and never consoles."""
        sizes = target + NIGHT, target + NIGHT, target + NIGHT, 1 + NIGHT
        return cls(who, *(np.zeros((KINDS * _SLOTS_A_DIE, size, size), np.uint16) for size in sizes))

    def without_hires(self) -> "FixedSide":
        """A copy with only what is needed to look ahead from a tantrum, which takes far less memory."""
        no_table = np.zeros((0, 0, 0), np.uint16)
        return self._replace(hires_first=no_table, hires_second=no_table)


@jit_inline
def either(chance: int, if_so: float, if_not: float) -> float:
    """The value of a choice that is made with that chance, out of `CERTAIN`."""
    return if_not + np.float64(chance) * (1 / CERTAIN) * (np.float64(if_so) - if_not)
