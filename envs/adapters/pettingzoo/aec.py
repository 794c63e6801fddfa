"""The PettingZoo AEC environment: a batch of one game."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from ballyhoo.core.errors import InputError, fold, whole_number
from ballyhoo.envs.adapters.order import ResetFirstError, SetByReset
from ballyhoo.envs.adapters.spaces import action_choice, action_index, observation_box
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.rendering.render import check_render_mode, player_names, render, render_metadata, table_html
from ballyhoo.envs.rules import Rules

_OVER = Status.OVER.value


class GameEnv(AECEnv):
    """One game, a decision at a time. A copy or a pickle continues the same game, independently.

    Args:
        rules: The rules of the game.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action forfeits the game, or raises and leaves it as it was.
        max_cycles: Truncate after this many decisions for each player, counted over all players.
        record_events: Keep what happened in each step, in `batch.events`.

    Attributes:
        action_names: The actions, by index.
        observation_names: The entries of an observation, by index.

    Raises:
        InputError: If an argument is not valid.
    """

    agent_selection: str = SetByReset()  # type: ignore[assignment]
    rewards: dict[str, float] = SetByReset()  # type: ignore[assignment]
    terminations: dict[str, bool] = SetByReset()  # type: ignore[assignment]
    truncations: dict[str, bool] = SetByReset()  # type: ignore[assignment]
    infos: dict[str, dict[str, Any]] = SetByReset()  # type: ignore[assignment]

    def __init__(
        self,
        rules: Rules,
        render_mode: str | None = None,
        on_illegal: OnIllegal = "forfeit",
        max_cycles: int | None = None,
        record_events: bool = False,
    ) -> None:
        super().__init__()
        self.rules = rules
        self.render_mode = check_render_mode(rules, render_mode)
        self.max_cycles = None if max_cycles is None else whole_number("max_cycles", max_cycles, 1)
        self.metadata = {
            "name": f"{fold(rules.game)}_v{rules.version}",
            **render_metadata(rules),
            "is_parallelizable": False,
        }
        self.action_names = rules.action_names
        self.observation_names = rules.observation_names
        self.possible_agents = player_names(rules)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: action_choice(rules) for agent in self.possible_agents
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=observation_box(rules), action_mask=spaces.Box(0, 1, (len(self.action_names),), np.int8)
            )
            for agent in self.possible_agents
        }
        self.state_space = observation_box(rules.revealed())
        #: The engine under this environment.
        self.batch = Batch(rules, 1, autoreset=False, on_illegal=on_illegal, record_events=record_events)
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._players, self._unpaid = list(enumerate(self.possible_agents)), dict.fromkeys(self.possible_agents, 0.0)
        self._row = np.zeros(1, np.int64)
        # The ints below this go straight to the engine.
        self._plain_actions = len(self.action_names)
        self._decisions, self._dealt = 0, False
        self._all_seeing: Batch | None = None

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """An agent's space of observations, which is the same object at every call."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """An agent's space of actions, legal or not, which is the same object at every call."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new game.

        Args:
            seed: Fixes the deal and the dice. Without one, the environment goes on to its next game.
            options: `first`, `rolls` and `hands` script the game. Any other key is ignored.

        Raises:
            InputError: If the seed or the script is not valid.
        """
        self.batch.reset(seed, options)
        self.take_over()

    def unclaimed(self) -> list[float]:
        """For Ballyhoo's own use: the rewards that `last()` has yet to report.

        Returns:
            One for each of `possible_agents`.
        """
        owed = self._cumulative_rewards if self.agents else {}
        return [owed.get(agent, 0.0) for agent in self.possible_agents]

    def take_over(self, unclaimed: Sequence[float] | None = None) -> None:
        """For Ballyhoo's own use: start an episode from whatever game `batch` now holds.

        Args:
            unclaimed: The reward that `last()` has yet to report to each player. By default there is none.
        """
        self.agents = list(self.possible_agents)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._cumulative_rewards = dict(zip(self.agents, unclaimed or [0.0] * len(self.agents), strict=True))
        self._skip_agent_selection = None
        self._decisions, self._dealt = 0, True
        self._publish()

    def step(self, action: Any) -> None:
        """Take the action of `agent_selection`.

        Args:
            action: An index into `action_names`, or None once the game is over.

        Raises:
            InputError: If no game is under way, or the action is outside the space or, with `on_illegal="raise"`,
                masked out. The game is left as it was.
        """
        if not self.agents:
            self._require_reset("step")
            raise InputError("step() called after all agents are terminated or truncated. Call reset() first.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if type(action) is int and 0 <= action < self._plain_actions:
            self.batch.lone.move(action)
            self._decisions += 1
        elif self._take(action):
            self._decisions += 1
        if self.max_cycles and self._decisions >= self.max_cycles * len(self.agents):
            self.batch.truncate(self._row)
        self._cumulative_rewards[agent] = 0.0
        self._publish()

    def _take(self, action: Any) -> bool:
        """Play an action that is not a plain int in the space. Returns whether it settled the decision."""
        self.batch.lone.move(action_index(action, len(self.action_names)))
        return True

    def _publish(self) -> None:
        """Copy the engine's position into PettingZoo's attributes."""
        game = self.batch.lone
        self.agent_selection, money, rewards = self.possible_agents[game.mover[0]], game.money, game.rewards
        self.rewards = paid = self._unpaid.copy()
        self.infos = infos = {}
        for seat, agent in self._players:
            infos[agent] = {"money": money[seat], "illegal_move": 0}
            if reward := rewards[seat]:
                paid[agent] = reward
                self._cumulative_rewards[agent] += reward
        if status := game.status[0]:
            self.terminations = dict.fromkeys(self.agents, status == _OVER)
            self.truncations = dict.fromkeys(self.agents, status != _OVER)
            if (offender := game.forfeited[0]) != NOBODY:
                infos[self.possible_agents[offender]]["illegal_move"] = 1
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Any:
        """The game from an agent's seat.

        Args:
            agent: One of `possible_agents`.

        Returns:
            `{"observation": (size,) float32, "action_mask": (actions,) int8}`, in new arrays. The mask is all zeros
            unless the move is that agent's.

        Raises:
            InputError: If it has not been reset.
        """
        if not self._dealt:
            raise ResetFirstError("observe")
        if (seat := self._seats[agent]) == (game := self.batch.lone).mover[0]:
            return {"observation": game.observation.copy(), "action_mask": game.mask.copy()}
        observation, mask = self.batch.view(0, seat)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> np.ndarray:
        """The global state.

        Returns:
            (size,) float32: what `player_0` would observe if nothing were hidden.

        Raises:
            InputError: If it has not been reset.
        """
        self._require_reset("state")
        if self._all_seeing is None:
            self._all_seeing = Batch(self.rules.revealed(), 1, seed=0)
        self._all_seeing.put(self._row, self.batch.records)
        return self._all_seeing.view(0, 0)[0]

    def render(self) -> Any:
        """Show the table as the player to move sees it.

        Returns:
            Text for `ansi`, (height, width, 3) uint8 for `rgb_array`, and otherwise None. `human` prints it.

        Raises:
            InputError: If it has not been reset.
        """
        self._require_reset("render")
        game = self.batch.records[0]
        return render(game, self.rules, int(game["player"]), self.render_mode)

    def _repr_html_(self) -> str | None:
        return table_html(self.batch.records[0], self.rules, int(self.batch.players[0])) if self._dealt else None

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """The agents in the order in which they must act.

        Args:
            max_iter: The most to give.

        Returns:
            An iterable of `agent_selection`, which ends when every agent has left the game.

        Raises:
            InputError: If it has not been reset.
        """
        self._require_reset("agent_iter")
        return _Movers(self, max_iter)

    def _require_reset(self, method: str) -> None:
        if not self._dealt:
            raise ResetFirstError(method)

    def close(self) -> None:
        """There is nothing to release."""


class _Movers(AECIterable):
    """PettingZoo's iterable of agents as a generator, which is quicker."""

    def __iter__(self) -> Iterator[str]:
        env, left = self.env, self.max_iter
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection


class VectorGameEnv(GameEnv):
    """Each observation is a flat vector, and its mask is in `info["action_mask"]`, as SuperSuit's wrappers need.

    Args:
        rules: The rules of the game.
        *settings: The other arguments of `GameEnv`.
    """

    def __init__(self, rules: Rules, *settings: Any) -> None:
        super().__init__(rules, *settings)
        self.observation_spaces = {agent: observation_box(rules) for agent in self.possible_agents}

    def _publish(self) -> None:
        super()._publish()
        mask = self.batch.masks[0]
        for agent, info in self.infos.items():
            info["action_mask"] = mask.copy() if agent == self.agent_selection else np.zeros_like(mask)

    def observe(self, agent: str) -> Any:
        """The game from an agent's seat.

        Args:
            agent: One of `possible_agents`.

        Returns:
            (size,) float32, in a new array.

        Raises:
            InputError: If it has not been reset.
        """
        return super().observe(agent)["observation"]
