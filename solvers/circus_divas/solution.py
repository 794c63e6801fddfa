"""The exact solution of Circus Divas with one set of dice, by value iteration."""

import os
from functools import lru_cache
from math import log

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.tensors import Tensors
from ballyhoo.core.threads import cores, in_slices
from ballyhoo.envs.circus_divas.rules import CircusDivasRules
from ballyhoo.solvers.circus_divas.hiring import HiringTables
from ballyhoo.solvers.circus_divas.lookahead import action_values, extra_show_values
from ballyhoo.solvers.circus_divas.shows import Sweeper
from ballyhoo.solvers.circus_divas.troupes import OWNERSHIPS
from ballyhoo.solvers.table_cache import cached_tables, table_path

FORMAT = 2
# Sweeps stop when no value moves by more than this. The tables are float32, so little more is to be had.
TOLERANCE = 5e-7
_NO_PERFORMERS = 0


class Solution:
    """The opener's score under perfect play from every position, with no round limit. Endless play is a draw."""

    def __init__(self, target: int) -> None:
        tables = cached_tables(_key(target), lambda: _iterate(target))
        #: By ownership, the opener's dollars and the other's, at the start of a round.
        self.start = tables["start"]
        self.level = tables["level"]
        self.hiring = HiringTables(target)
        self.hiring.fill(self.start, self.level)

    def action_values(self, positions: np.ndarray, out: np.ndarray) -> None:
        """Write the mover's score after each action, for records of `lookahead.POSITION`."""
        tables = self.start, self.level, self.hiring.first, self.hiring.second

        def work(low: int, high: int) -> None:
            action_values(positions[low:high], *tables, out[low:high])

        in_slices(work, len(positions), cores(), least=100)


@lru_cache(maxsize=2)
def solution(target: int) -> Solution:
    """The solution for a target: from memory, from the cache folder, or solved now. `start_money` does not matter."""
    return Solution(target)


def is_solved(target: int) -> bool:
    """Whether the cache folder has the solution."""
    return os.path.isfile(table_path(_key(target)))  # noqa: PTH113 (Path's version raises in an unreadable folder)


def _key(target: int) -> str:
    return f"circus-divas-v{CircusDivasRules.version}-target{target}-format{FORMAT}"


def _iterate(target: int) -> Tensors:
    with progress.task("Solving Circus Divas", 1) as update:
        level, hiring, sweeper = extra_show_values(), HiringTables(target), Sweeper(target)
        # Two empty circuses that both pass are back where they were. Valuing that as the draw that it is if they keep
        # it up gives the same solution, and stops an early overestimate from living on in the loop.
        start, change = np.full((OWNERSHIPS, target, target), 0.5, np.float32), 1.0
        while change > TOLERANCE:
            before = start.copy()
            sweeper.sweep(hiring, start, level)
            before -= start
            change = float(max(before.max(), -before.min()))
            update(completed=min(log(max(change, TOLERANCE)) / log(TOLERANCE), 1))
        start[_NO_PERFORMERS] = sweeper.idle
    return {"start": start, "level": level}
