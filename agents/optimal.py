"""The agent that follows a solver."""

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.solver import Solver


class OptimalAgent(Agent):
    """Takes the action that its solver values most."""

    def __init__(self, solver: Solver, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.solver = solver
        self.note = solver.note
        self.solves_deals = rules.has_deal

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        actions, live = np.zeros(len(masks), np.int64), np.flatnonzero(np.any(masks, axis=1))
        observations, masks = np.asarray(observations)[live], np.asarray(masks)[live]
        actions[live] = self.solver.best_actions(observations, self.solver.batch_values(observations, masks))
        return actions
