"""How the solver numbers a position with one set of dice.

A troupe is a set of bits, one for each die. An *ownership* numbers a pair of troupes, the opener's and the other's,
from 0 to 728. Every value in the solver is the opener's score, which the opener raises and the other lowers.
"""

import numpy as np

from ballyhoo.envs.circus_divas.rules import SIDES

KINDS = len(SIDES)
TROUPES = 1 << KINDS
OWNERSHIPS = 3**KINDS
NO_PERFORMERS = 0
PRICE = np.array(SIDES)
# The most that a show can earn.
NIGHT = sum(SIDES) + KINDS

_HAS = np.arange(TROUPES)[:, None] >> np.arange(KINDS) & 1
# By troupe: its gate, the sum of its sides, and its digits in base 3.
# An ownership is DIGITS[opener] + 2 x DIGITS[other].
GATE = _HAS.sum(axis=1)
TOTAL = _HAS @ PRICE
DIGITS = _HAS @ 3 ** np.arange(KINDS)
