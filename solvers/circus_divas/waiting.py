"""The value of a round in which nobody has a performer, when one side is fixed.

If both circuses pass, they are back where they were. Value iteration would go round that loop for as long as the fixed
side is slow to hire, and would never correct an overestimate if it does not hire at all. So the loop is solved
outright. The response may hire or pass when it is first, and likewise when it is second: the best of four plans counts.
"""

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.solvers.circus_divas.fixed_side import SLOT, FixedSide, either
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER
from ballyhoo.solvers.circus_divas.troupes import DIGITS, KINDS, NO_PERFORMERS, PRICE

# If a round ends the wait less often than this, the round limit may well come first. The shortfall counts as a draw.
_RARE = 0.01


@jit_cached()
def solve_waiting(first: np.ndarray, second: np.ndarray, fixed: FixedSide, out: np.ndarray) -> None:
    """Write `out[opener's dollars, other's]`, from the hiring tables. A gain is the response's score, less a half."""
    responder = 1 - fixed.who
    for openers in range(len(out)):
        for others in range(len(out)):
            money = openers, others
            opens, opens_gain = _fixed_hire(first, fixed.who, fixed.hires_first, money)
            follows, follows_gain = _fixed_hire(second, fixed.who, fixed.hires_second, money)
            first_gain, second_gain = _best_hire(first, responder, money), _best_hire(second, responder, money)
            # For each side of the coin and each plan: the chance that somebody hires, and the expected gain.
            response_first = (follows, follows_gain), (1.0, first_gain)
            response_second = (opens, opens_gain), (1.0, opens_gain + (1 - opens) * second_gain)
            best = -0.5
            for heads, heads_gain in response_first:
                for tails, tails_gain in response_second:
                    best = max(best, (heads_gain + tails_gain) / max(heads + tails, 2 * _RARE))
            out[openers, others] = 0.5 + best if responder == OPENER else 0.5 - best


@jit_inline
def _fixed_hire(table: np.ndarray, who: int, chances: np.ndarray, money: tuple[int, int]) -> tuple[float, float]:
    """The chance that the fixed side hires, and the response's expected gain from that."""
    hires = gain = 0.0
    for die in range(KINDS):
        if PRICE[die] <= money[who]:
            chance = chances[SLOT[NO_PERFORMERS, die], money[OPENER], money[OTHER]]
            hires, gain = either(chance, 1.0, hires), either(chance, -_hirers_gain(table, who, die, money), gain)
    return hires, gain


@jit_inline
def _best_hire(table: np.ndarray, who: int, money: tuple[int, int]) -> float:
    """The response's gain from its best hire. If it can afford none, hiring counts as a loss."""
    best = -0.5
    for die in range(KINDS):
        if PRICE[die] <= money[who]:
            best = max(best, _hirers_gain(table, who, die, money))
    return best


@jit_inline
def _hirers_gain(table: np.ndarray, who: int, die: int, money: tuple[int, int]) -> float:
    if who == OPENER:
        return table[who, DIGITS[1 << die], money[OPENER] - PRICE[die], money[OTHER]] - 0.5
    return 0.5 - table[who, 2 * DIGITS[1 << die], money[OPENER], money[OTHER] - PRICE[die]]
