"""The PettingZoo and Gymnasium environments whose observations are prompts, and whose actions are replies."""

from typing import Any

import numpy as np

from ballyhoo.core.errors import ActionError, IllegalMoveError, brief
from ballyhoo.envs.adapters.gymnasium.single import SeatEnv
from ballyhoo.envs.adapters.opponents.seat import SEAT
from ballyhoo.envs.adapters.order import ResetFirstError
from ballyhoo.envs.adapters.pettingzoo.aec import GameEnv
from ballyhoo.envs.adapters.text.spaces import Prompts, Replies
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.questions import Question


class Prompt(str):
    """A string with the `dtype` of a `Text` space, which PettingZoo's `api_test` asks of every observation."""

    dtype = np.dtype(str)


class _Referee:
    """Hears the replies in a batch of one game."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.prompter = batch, Prompter(batch.rules)
        #: The decision whose first reply was refused, until its retry.
        self.pending: Question | None = None

    @property
    def fault(self) -> str:
        """Why the mover is being asked again, if they are."""
        return self.pending.fault if self.pending else ""

    def hear(self, reply: Any) -> int | None:
        """The action that a reply leads to, which may be `FORFEIT`; or None if the mover may try again."""
        if not isinstance(reply, str):
            raise ActionError(f'With observation="text", an action is a reply such as "[done]", not {brief(reply)}.')
        batch = self.batch
        question = self.pending or Question(self.prompter, batch.observations[0], batch.masks[0])
        question.hear(reply)
        if question.fault and batch.on_illegal == "raise":
            raise IllegalMoveError(f"The reply was refused: {question.fault}. Legal moves: {batch.legal_moves(0)}.")
        self.pending = question if question.is_open else None
        return None if question.is_open else question.action


class TextGameEnv(GameEnv):
    """Each observation is a prompt, and each action a reply.

    After a reply with no legal move, the same agent is asked again, and its `info["retry"]` is 1. Each `info` also has
    the `action_mask`, by which the action space can sample a legal reply.

    Args:
        rules: The rules of the game.
        *settings: The other arguments of `GameEnv`.

    Attributes:
        prompter: What writes the prompts.
    """

    def __init__(self, rules: Rules, *settings: Any) -> None:
        super().__init__(rules, *settings)
        self._referee, self._plain_actions = _Referee(self.batch), 0
        self.prompter = self._referee.prompter
        self.observation_spaces = {agent: Prompts(self.prompter) for agent in self.possible_agents}
        self.action_spaces = {agent: Replies(rules) for agent in self.possible_agents}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new game.

        Args:
            seed: Fixes the deal and the dice. Without one, the environment goes on to its next game.
            options: `first`, `rolls` and `hands` script the game. Any other key is ignored.

        Raises:
            InputError: If the seed or the script is not valid.
        """
        self.batch.reset(seed, options)
        self._referee.pending = None
        self.take_over()

    def observe(self, agent: str) -> Any:
        """The game from an agent's seat.

        Args:
            agent: One of `possible_agents`.

        Returns:
            Its prompt, which has legal moves only if the move is its own.

        Raises:
            InputError: If it has not been reset.
        """
        seen = super().observe(agent)
        fault = self._referee.fault if agent == self.agent_selection else ""
        return Prompt(self.prompter.prompt(seen["observation"], seen["action_mask"], fault))

    def _take(self, action: Any) -> bool:
        chosen = self._referee.hear(action)
        if chosen is None:
            self.batch.raw.rewards[0] = 0
            return False
        self.batch.raw.step(self._row, np.array([chosen]))
        return True

    def _publish(self) -> None:
        super()._publish()
        for agent, info in self.infos.items():
            is_mover = agent == self.agent_selection
            info["action_mask"] = self.batch.masks[0] * is_mover
            info["retry"] = int(is_mover and self._referee.pending is not None)


class TextSeatEnv(SeatEnv):
    """Each observation is a prompt, and each action a reply.

    After a reply with no legal move, the step pays nothing and asks again, with `info["retry"]` at 1.

    Args:
        rules: The rules of the game.
        *settings: The other arguments of `SeatEnv`.
    """

    def __init__(self, rules: Rules, *settings: Any) -> None:
        super().__init__(rules, *settings)
        self._referee = _Referee(self.seat.batch)
        self.observation_space, self.action_space = Prompts(self._referee.prompter), Replies(rules)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Deal a new game, and play on to this seat's first decision.

        Args:
            seed: Fixes the deal, the dice and the opponent's choices. Without one, it goes on to its next game.
            options: `first`, `rolls` and `hands` script the game. Any other key is ignored.

        Returns:
            The prompt, and the info of `SeatEnv` with `retry`.

        Raises:
            InputError: If the seed or the script is not valid.
        """
        self._referee.pending = None
        return self._in_words(*super().reset(seed=seed, options=options))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take a reply and, if it names a legal move, play on to this seat's next decision.

        Args:
            action: The reply.

        Returns:
            The next prompt, the reward, `terminated`, `truncated` and the info.

        Raises:
            InputError: If it has not been reset, or the reply is not a string or, with `on_illegal="raise"`, names no
                legal move. The game is left as it was.
        """
        if not self._dealt:
            raise ResetFirstError("step")
        batch, reward = self.seat.batch, 0.0
        if batch.done[0] or batch.players[0] != SEAT:
            # There is no decision. The seat delivers the result of a game that ended before its first move, or raises.
            reward = self.seat.play(0)
        elif (chosen := self._referee.hear(action)) is not None:
            reward = self.seat.play(chosen)
        observation, info = self._observe()
        prompt, info = self._in_words(observation, info, has_move=not batch.done[0])
        return prompt, reward, bool(batch.terminated[0]), bool(batch.truncated[0]), info

    def _in_words(self, observation: np.ndarray, info: dict[str, Any], has_move: bool = True) -> tuple[str, Any]:
        referee = self._referee
        prompt = referee.prompter.prompt(observation, info["action_mask"] * has_move, referee.fault)
        return prompt, info | {"retry": int(referee.pending is not None)}
