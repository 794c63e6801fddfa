"""The exact solution of Circus Divas with one set of dice, by value iteration."""

import hashlib
import os
from math import log
from pathlib import Path

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.tensors import Tensors
from ballyhoo.core.threads import in_slices, usable_threads
from ballyhoo.envs.circus_divas.rules import SIDES, CircusDivasRules
from ballyhoo.solvers.circus_divas.hiring import HiringTables
from ballyhoo.solvers.circus_divas.lookahead import POSITION, action_values, extra_show_values
from ballyhoo.solvers.circus_divas.shows import Sweeper
from ballyhoo.solvers.circus_divas.troupes import OWNERSHIPS
from ballyhoo.solvers.table_cache import cached_tables, table_path

# Sweeps stop when no value moves by more than this. The tables are float32, so little more is to be had.
TOLERANCE = 5e-7
_NO_PERFORMERS = 0
# Solutions stay in memory while their hiring tables take no more bytes than this, as two at the usual target do.
_MEMORY = 700 * 2**20
# All that a solution is made from, besides its target: the dice, and the code that solves.
_SOURCES = [Path(__file__).with_name(f"{name}.py") for name in ("solution", "shows", "hiring", "lookahead", "troupes")]
_MADE_FROM = hashlib.sha256(repr(SIDES).encode() + b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]


class Solution:
    """The opener's score under perfect play from every position, with no round limit. Endless play is a draw."""

    def __init__(self, target: int) -> None:
        tables = cached_tables(_key(target), lambda: _iterate(target))
        #: By ownership, the opener's dollars and the other's, at the start of a round.
        self.start = tables["start"]
        self.level = tables["level"]
        self.hiring = HiringTables(target)
        self.hiring.fill(self.start, self.level)
        # Left to another thread, compiling could not be interrupted.
        self.action_values(np.empty(0, POSITION), np.empty((0, 0)))

    def action_values(self, positions: np.ndarray, out: np.ndarray) -> None:
        """Write the mover's score after each action, for records of `lookahead.POSITION`."""
        tables = self.start, self.level, self.hiring.first, self.hiring.second

        def work(low: int, high: int) -> None:
            action_values(positions[low:high], *tables, out[low:high])

        in_slices(work, len(positions), usable_threads(), least=100, most=5000)


# By target, oldest first.
_kept: dict[int, Solution] = {}


def solution(target: int) -> Solution:
    """The solution for a target: from memory, from the cache folder, or solved now. `start_money` does not matter."""
    found = _kept.get(target)
    if found is None:
        # Others go before this one is made, since solving takes twice the memory of the solution.
        for oldest in list(_kept):
            if sum(map(HiringTables.bytes_for, [target, *_kept])) > _MEMORY:
                _kept.pop(oldest, None)
        found = _kept[target] = Solution(target)
    return found


def solve_seconds(target: int) -> float:
    """Roughly how long solving takes on one core, if the solution is not cached."""
    return 80 * ((target + 20) / 120) ** 2.5


def is_solved(target: int) -> bool:
    """Whether the cache folder has the solution."""
    return os.path.isfile(table_path(_key(target)))  # noqa: PTH113 (Path's version raises in an unreadable folder)


def _key(target: int) -> str:
    return f"circus-divas-v{CircusDivasRules.version}-target{target}-{_MADE_FROM}"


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
