"""The best response to an agent in Circus Divas: the solver, run with the agent fixed on each side in turn."""

from typing import Any

import numpy as np

from ballyhoo.envs.circus_divas.rules import CircusDivasRules
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER
from ballyhoo.solvers.circus_divas.solution import TOLERANCE, Solution, iterate, perfect_tables
from ballyhoo.solvers.circus_divas.solver import CircusDivasSolver
from ballyhoo.solvers.circus_divas.tabulation import tabulate
from ballyhoo.solvers.circus_divas.troupes import NO_PERFORMERS
from ballyhoo.solvers.responses import Opponent, SolvedResponse

# Where the tables only resemble the agent, further sweeps would not change the response's measured score.
_ROUGH_TOLERANCE = 1e-4


class _Response(CircusDivasSolver):
    """Values a response's moves. `solutions[who]` is the one in which the response is `who`."""

    def __init__(self, rules: CircusDivasRules, solutions: dict[int, Solution]) -> None:
        super().__init__(rules)
        self._solutions = solutions

    def __reduce__(self) -> tuple[Any, ...]:
        """Its tables go with it, since another process could not build them again."""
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
    solutions = {}
    for who in (OTHER, OPENER):
        # Against a good opponent, the values of perfect play are nearly right.
        guess = perfect_tables(rules.target)["start"]
        fixed = tabulate(rules, opponent, 1 - who)
        solutions[who] = Solution(iterate(rules.target, fixed, guess, TOLERANCE if exact else _ROUGH_TOLERANCE), fixed)
        del fixed
    opening = OPENER, NO_PERFORMERS, rules.start_money, rules.start_money
    openers = {who: float(solved.hiring.first[opening].clip(0, 1)) for who, solved in solutions.items()}
    return SolvedResponse(_Response(rules, solutions), (openers[OPENER], 1 - openers[OTHER]))
