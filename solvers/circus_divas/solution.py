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
from ballyhoo.solvers.circus_divas.fixed_side import FixedSide
from ballyhoo.solvers.circus_divas.hiring import HiringTables
from ballyhoo.solvers.circus_divas.lookahead import POSITION, action_values, extra_show_values
from ballyhoo.solvers.circus_divas.shows import Sweeper
from ballyhoo.solvers.circus_divas.troupes import NO_PERFORMERS, OWNERSHIPS
from ballyhoo.solvers.circus_divas.waiting import solve_waiting
from ballyhoo.solvers.table_cache import cached_tables, table_path

# Sweeps stop when no value moves by more than this. The tables are float32, so little more is to be had.
TOLERANCE = 5e-7
# Each sweep looks at least a round further ahead, so only a fixed side that drags games out for ever needs more.
_MOST_SWEEPS = 200
# Solutions stay in memory while their hiring tables take no more bytes than this, as two at the usual target do.
_MEMORY = 700 * 2**20
# All that a solution is made from, besides its target: the dice, and the code that solves.
_SOURCES = [Path(__file__).with_name(f"{name}.py") for name in ("solution", "shows", "hiring", "lookahead", "troupes")]
_MADE_FROM = hashlib.sha256(repr(SIDES).encode() + b"".join(map(Path.read_bytes, _SOURCES))).hexdigest()[:12]


class Solution:
    """The opener's score from every position, with no round limit. Endless play is a draw.

    Args:
        tables: What `iterate` gave.
        fixed: The side that it was given. Any other circus plays as well as possible.
    """

    def __init__(self, tables: Tensors, fixed: FixedSide | None = None) -> None:
        #: By ownership, the opener's dollars and the other's, at the start of a round.
        self.start = tables["start"]
        self.level = tables["level"]
        self.hiring = HiringTables(self.start.shape[1], fixed)
        self.hiring.fill(self.start, self.level, fixed)
        self._fixed = fixed.without_hires() if fixed else None
        # Left to another thread, compiling could not be interrupted.
        self.action_values(np.empty(0, POSITION), np.empty((0, 0)))

    def action_values(self, positions: np.ndarray, out: np.ndarray) -> None:
        """Write the mover's score after each action, for records of `lookahead.POSITION`."""
        tables = self.start, self.level, self.hiring.first, self.hiring.second, self._fixed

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
        found = _kept[target] = Solution(perfect_tables(target))
    return found


def perfect_tables(target: int) -> Tensors:
    """A new copy of what `iterate` gives for perfect play, from the cache folder or solved now."""
    return cached_tables(_key(target), lambda: iterate(target))


def solve_seconds(target: int) -> float:
    """Roughly how long solving takes on one core, if the solution is not cached."""
    return 80 * ((target + 20) / 120) ** 2.5


def is_solved(target: int) -> bool:
    """Whether the cache folder has the solution."""
    return os.path.isfile(table_path(_key(target)))  # noqa: PTH113 (Path's version raises in an unreadable folder)


def _key(target: int) -> str:
    return f"circus-divas-v{CircusDivasRules.version}-target{target}-{_MADE_FROM}"


def iterate(
    target: int, fixed: FixedSide | None = None, guess: np.ndarray | None = None, tolerance: float = TOLERANCE
) -> Tensors:
    """Value iteration, for perfect play or for the best response to a fixed side.

    Args:
        target: The dollars that end the game.
        fixed: The circus whose choices are given, if there is one.
        guess: Values of `start` to begin from. They are overwritten.
        tolerance: Sweeps stop when no value moves by more than this.

    Returns:
        The tables `start` and `level`, for a `Solution`.
    """
    label = "Solving Circus Divas" if fixed is None else "Solving the response"
    with progress.bar(label, 1) as update:
        level, hiring, sweeper = extra_show_values(fixed), HiringTables(target, fixed), Sweeper(target, fixed)
        # Two empty circuses that both pass are back where they were. For perfect play, valuing that as the draw that it
        # is if they keep it up gives the same solution, and stops an early overestimate from living on in the loop.
        start = np.full((OWNERSHIPS, target, target), 0.5, np.float32) if guess is None else guess
        for _ in range(_MOST_SWEEPS):
            before = start.copy()
            _prepare(hiring, start, level, fixed)
            sweeper.sweep(hiring, start, level)
            before -= start
            change = float(max(before.max(), -before.min()))
            update(completed=min(log(max(change, tolerance)) / log(tolerance), 1))
            if change <= tolerance:
                break
        if fixed is None:
            start[NO_PERFORMERS] = sweeper.idle
        else:
            # A response would wait for ever on a value of waiting that is a little above that of the hire it waits for.
            _prepare(hiring, start, level, fixed)
    return {"start": start, "level": level}


def _prepare(hiring: HiringTables, start: np.ndarray, level: np.ndarray, fixed: FixedSide | None) -> None:
    """Bring the hiring tables up to date with `start`, and with them a response's value of waiting."""
    hiring.fill(start, level, fixed)
    if fixed:
        solve_waiting(hiring.first, hiring.second, fixed, start[NO_PERFORMERS])
