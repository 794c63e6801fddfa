"""The agent that takes a yardstick's best moves: `optimal`, `expert`, or an expert that the user fitted."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks


class YardstickAgent(Agent):
    """Takes the action that its yardstick values most."""

    def __init__(self, yardstick: Yardstick, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        self.yardstick = yardstick
        self.note = yardstick.note
        self.solves_deals = yardstick.solves_deals

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        check_shapes(self.rules, observations, masks)
        actions = np.zeros(len(masks), np.int64)
        live = np.flatnonzero(np.any(masks, axis=1))
        observations, masks = np.asarray(observations)[live], np.asarray(masks)[live]
        actions[live] = self.yardstick.best_actions(observations, self.yardstick.batch_values(observations, masks))
        return actions


@dataclass(frozen=True)
class PlaysBy:
    """Builds a `YardstickAgent`. It does not hold the yardstick, whose solved positions can be large."""

    kind: type[Yardstick]
    arguments: tuple[Hashable, ...]

    def __call__(self, rules: Rules, seed: int) -> Agent:
        return YardstickAgent(self.kind.shared(rules, *self.arguments), rules, seed)


def player_of(yardsticks: Yardsticks, yardstick: Yardstick) -> AgentFactory:
    """The agent that plays by one of these yardsticks."""
    judge = yardsticks.judge if yardstick.objective == "win" else None
    make = PlaysBy(type(yardstick), yardstick.arguments)
    return AgentFactory(judge.name if judge else yardstick.agent_name, make, judge, memoryless=True)


def plays_by(agent: AgentFactory, yardstick: Yardstick) -> bool:
    """Whether the agent takes just that yardstick's best moves."""
    return agent.make == PlaysBy(type(yardstick), yardstick.arguments)
