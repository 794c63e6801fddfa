"""How a player adapts to a ban: it tries several plans, and keeps the best that the ban allows.

A player that is only forbidden a move still prepares for it. So it can lose more than one that is forbidden more.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentFactory, AgentMaker
from ballyhoo.core.wording import listed
from ballyhoo.envs.adapters.opponents.actors import remembers
from ballyhoo.envs.adapters.spaces import best_legal
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.stats.tally import Tally


@dataclass(frozen=True, eq=False)
class Plan:
    """An agent that does without some `choices`, which are made by these `actions`."""

    agent: AgentFactory
    choices: tuple[str, ...] = ()
    actions: frozenset[str] = frozenset()

    @property
    def entrant(self) -> AgentFactory:
        if not self.actions:
            return self.agent
        return replace(self.agent, make=partial(Forbidden, self.agent.make, self.actions))

    @property
    def text(self) -> str:
        return f"{self.agent.name} without {listed(self.choices)}" if self.choices else self.agent.name


def plans_of(rules: Rules, player: AgentFactory, stand_ins: list[AgentFactory]) -> list[Plan]:
    """The player with no choice given up, with each one, and with each two; and then each stand-in without each one."""
    choices = choices_of(rules)
    actions = {name: frozenset(names) for name, names in choices.actions(rules).items()}
    own: dict[frozenset[str], Plan] = {}
    for count in range(3):
        for names in combinations(actions, count):
            leaves_no_move = choices.either_or and set(names) == choices.either_or
            if not leaves_no_move:
                given_up = frozenset[str]().union(*(actions[name] for name in names))
                own.setdefault(given_up, Plan(player, names, given_up))
    return [*own.values(), *(Plan(agent, (name,), actions[name]) for agent in stand_ins for name in actions)]


def best_plan(results: Mapping[Plan, Tally], banned: frozenset[str]) -> Plan:
    """Of the plans that obey the ban, the best in these trials, if it clearly beats the one that changes least."""
    allowed = [plan for plan in results if banned <= plan.actions]
    plainest = next(plan for plan in allowed if plan.actions == banned)
    best = max(allowed, key=lambda plan: results[plan].mean)
    return best if results[best].minus(results[plainest]).estimate().low > 0 else plainest


class Forbidden(Agent):
    """Another agent with some actions masked out. If it picks one regardless, it says `done`, or does what it can."""

    def __init__(self, make: AgentMaker, actions: frozenset[str], rules: Rules, seed: int) -> None:
        super().__init__(rules, seed)
        self._agent = make(rules, seed)
        self._allowed = ~np.isin(rules.action_names, list(actions))
        self._fallback = np.isin(rules.action_names, ["done"])

    @property
    def has_memory(self) -> bool:
        return remembers(self._agent)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._obeying(self._agent.act_batch(observations, masks * self._allowed), masks)

    def act_in_games(self, observations: np.ndarray, masks: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self._obeying(self._agent.act_in_games(observations, masks * self._allowed, ids), masks)

    def end_games(self, ids: np.ndarray) -> None:
        self._agent.end_games(ids)

    def _obeying(self, actions: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(self._allowed[actions], actions, best_legal(self._fallback, masks * self._allowed))
