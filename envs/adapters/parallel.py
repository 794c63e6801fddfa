"""The PettingZoo parallel form of a turn-based game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.aec import GameEnv
from ballyhoo.envs.adapters.order import ResetFirstError


class ParallelGameEnv(ParallelEnv):
    """Every agent is observed at every step, and only the mover's action counts.

    `info["active_agent"]` is the mover's index in `possible_agents`. The others' masks are all zeros.
    """

    def __init__(self, aec_env: GameEnv) -> None:
        self.aec_env = aec_env
        self.rules, self.metadata, self.render_mode = aec_env.rules, aec_env.metadata, aec_env.render_mode
        self.action_names, self.observation_names = aec_env.action_names, aec_env.observation_names
        self.action_spaces, self.observation_spaces = aec_env.action_spaces, aec_env.observation_spaces
        self.possible_agents, self.state_space = aec_env.possible_agents, aec_env.state_space
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self.aec_env.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            if not self.aec_env.agents:
                raise ResetFirstError("step")
            return {}, {}, {}, {}, {}
        game = self.aec_env
        mover = game.agent_selection
        if mover not in actions:
            raise InputError(f"It is {mover}'s move, but the actions have none for {mover}.")
        game.step(actions[mover])
        observations, infos = self._observe()
        if game.terminations[mover] or game.truncations[mover]:
            self.agents = []
        return observations, dict(game.rewards), dict(game.terminations), dict(game.truncations), infos

    def _observe(self) -> tuple[dict[str, Any], dict[str, Any]]:
        game = self.aec_env
        active = self.possible_agents.index(game.agent_selection)
        observations = {agent: game.observe(agent) for agent in self.agents}
        return observations, {agent: {**game.infos[agent], "active_agent": active} for agent in self.agents}

    def state(self) -> np.ndarray:
        return self.aec_env.state()

    def render(self) -> Any:
        return self.aec_env.render()

    def close(self) -> None:
        self.aec_env.close()
