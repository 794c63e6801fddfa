"""The PettingZoo parallel form of a turn-based game."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.order import ResetFirstError
from ballyhoo.envs.adapters.pettingzoo.aec import GameEnv


class ParallelGameEnv(ParallelEnv):
    """Every agent is observed at every step, and only the mover's action counts.

    `info["active_agent"]` is the mover's index in `possible_agents`. The others' masks are all zeros.

    Args:
        aec_env: The environment that plays the game, and whose form of observation this one has.
    """

    def __init__(self, aec_env: GameEnv) -> None:
        self.aec_env = aec_env
        self.rules, self.metadata, self.render_mode = aec_env.rules, aec_env.metadata, aec_env.render_mode
        self.action_names, self.observation_names = aec_env.action_names, aec_env.observation_names
        self.action_spaces, self.observation_spaces = aec_env.action_spaces, aec_env.observation_spaces
        self.possible_agents, self.state_space = aec_env.possible_agents, aec_env.state_space
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """An agent's space of observations, which is the same object at every call."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """An agent's space of actions, legal or not, which is the same object at every call."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Deal a new game.

        Args:
            seed: Fixes the deal and the dice. Without one, the environment goes on to its next game.
            options: `first`, `rolls` and `hands` script the game. Any other key is ignored.

        Returns:
            The observations and the infos, by agent.

        Raises:
            InputError: If the seed or the script is not valid.
        """
        self.aec_env.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        """Take the mover's action.

        Args:
            actions: By agent. Only the mover's is read, and only it must be there.

        Returns:
            The observations, rewards, terminations, truncations and infos, by agent. All are empty after the end.

        Raises:
            InputError: If it has not been reset, or the mover's action is missing or is refused as by `GameEnv.step`.
        """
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
        """The global state.

        Returns:
            (size,) float32: what `player_0` would observe if nothing were hidden.

        Raises:
            InputError: If it has not been reset.
        """
        return self.aec_env.state()

    def render(self) -> Any:
        """Show the table as the player to move sees it.

        Returns:
            Text for `ansi`, (height, width, 3) uint8 for `rgb_array`, and otherwise None. `human` prints it.

        Raises:
            InputError: If it has not been reset.
        """
        return self.aec_env.render()

    def close(self) -> None:
        """There is nothing to release."""
        self.aec_env.close()
