"""The best response to an agent in Circus Divas: the solver, run with the agent fixed on each side in turn."""

from functools import partial
from typing import Any

import numpy as np

from ballyhoo.core.tensors import Tensors
from ballyhoo.core.threads import on_one_thread
from ballyhoo.envs.circus_divas.rules import CircusDivasRules
from ballyhoo.solvers.circus_divas.fixed_side import FixedSide
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER
from ballyhoo.solvers.circus_divas.solution import Solution, iterate, perfect_tables
from ballyhoo.solvers.circus_divas.solver import CircusDivasSolver
from ballyhoo.solvers.circus_divas.tabulation import tabulate
from ballyhoo.solvers.circus_divas.troupes import NO_PERFORMERS
from ballyhoo.solvers.responses import Opponent, SolvedResponse

# Sweeps stop when no value moves by more than this. In likely positions, values are then moving far less.
_EXACT_TOLERANCE, _ROUGH_TOLERANCE = 2e-6, 1e-3


class _Response(CircusDivasSolver):
    """Values a response's moves. `solutions[who]` is the one in which the response is `who`."""

    def __init__(self, rules: CircusDivasRules, solutions: dict[int, Solution]) -> None:
        super().__init__(rules)
        self._solutions = solutions

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the response with its tables, since another process could not build them again."""
        return _Response, (self.rules, self._solutions)

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        positions, values = self._positions(observations), np.full(np.shape(masks), np.nan)
        for who, solved in self._solutions.items():
            rows = positions["mover"] == who
            solved.action_values(positions[rows], found := values[rows])
            values[rows] = found
        return np.where(masks != 0, values.clip(0, 1), np.nan)


def solve_response(rules: CircusDivasRules, opponent: Opponent, exact: bool) -> SolvedResponse:
    """Solve for the best response to the opponent, as `Responses.solve` describes."""
    # Sweeps take much memory, and so does a solution. So all the sweeps come first.
    swept = {who: _sweep_against(rules, opponent, 1 - who, exact) for who in (OTHER, OPENER)}
    solutions = {who: Solution(*swept.pop(who)) for who in (OTHER, OPENER)}
    opening = OPENER, NO_PERFORMERS, rules.start_money, rules.start_money
    openers = {who: float(solved.hiring.first[opening].clip(0, 1)) for who, solved in solutions.items()}
    return SolvedResponse(_Response(rules, solutions), (openers[OPENER], 1 - openers[OTHER]))


def _sweep_against(rules: CircusDivasRules, opponent: Opponent, side: int, exact: bool) -> tuple[Tensors, FixedSide]:
    # Against a good opponent, the values of perfect play are nearly right.
    guess = perfect_tables(rules.target)["start"]
    ask = partial(tabulate, rules, opponent, side)
    # If threads share the questions, a network's own threads would only get in their way.
    fixed = on_one_thread(ask) if opponent.threads > 1 else ask()
    return iterate(rules.target, fixed, guess, _EXACT_TOLERANCE if exact else _ROUGH_TOLERANCE), fixed
