"""The base class of an agent that reads prompts and replies in words, such as a language model."""

import inspect
from collections.abc import Sequence
from numbers import Real

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.core.errors import IllegalMoveError, InputError, brief, whole_number
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.asking import awaited, settle
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.questions import Question


class TextAgent(Agent):
    """Chooses moves by replying to prompts. Define either `reply` or `reply_batch`, and get the other.

    Either may be `async`. A reply ends with its move in square brackets, as in `[roll]`. One whose final answer is not
    a legal move gets one retry, whose prompt says why, and a second such reply forfeits the game.

    Each prompt stands alone, and one agent has many games going at once, so keep no conversation between calls. A match
    builds an agent for each seat, so load a model once, outside `__init__`.

    Args:
        rules: The rules that it will play.
        seed: The seed of `rng`.

    Raises:
        InputError: If the class defines neither method, or one that cannot take a prompt.
    """

    #: The most prompts that it has at once: in a call of `reply_batch`, or in flight to an `async` `reply`.
    max_prompts = 64
    #: The seconds to wait before each new try of a call that raised an error, or gave None or an empty reply.
    pauses: Sequence[float] = (0.2, 1, 3, 8)

    def __init__(self, rules: Rules, seed: int | None = None) -> None:
        super().__init__(rules, seed)
        name = type(self).__name__
        if type(self).reply is TextAgent.reply and not self.replies_in_batches:
            raise InputError(f"The agent {name} must define reply or reply_batch.")
        for call, method in ("reply(self, prompt)", self.reply), ("reply_batch(self, prompts)", self.reply_batch):
            try:
                inspect.signature(method).bind("")
            except TypeError as error:
                raise InputError(f"The agent {name} must define {call}: {error}.") from None
        whole_number(f"{name}.max_prompts", self.max_prompts, 1)
        pauses = self.pauses
        if not isinstance(pauses, Sequence) or not all(isinstance(it, Real) and 0 <= it <= 86_400 for it in pauses):
            raise InputError(f"{name}.pauses must be a list of seconds, each from 0 to 86,400, not {brief(pauses)}.")

    def reply(self, prompt: str) -> str:
        """Answer one prompt.

        Args:
            prompt: The rules, the position, and last the legal moves.

        Returns:
            Any text of up to 100,000 characters. Its final answer is played, as `read_move` finds it.
        """
        return awaited(self.reply_batch([prompt]))[0]

    def reply_batch(self, prompts: list[str]) -> Sequence[str]:
        """Answer the prompts of many games.

        Args:
            prompts: One for each game.

        Returns:
            A list with a reply to each. Where it has None or an exception, only that prompt is tried again.
        """
        return [awaited(self.reply(prompt)) for prompt in prompts]

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Choose a move in each of many games, by way of their prompts.

        Args:
            observations: (N, size) float32, each from its mover's point of view.
            masks: (N, actions), nonzero for each legal action. A finished game has none, and gets no prompt.

        Returns:
            (N,) actions. Where the retry too named no legal move, it is a masked-out one, which forfeits that game.

        Raises:
            InputError: If the arrays do not fit the rules, a reply is not a string, or a game that should be forfeited
                has no masked-out action.
        """
        check_shapes(self.rules, observations, masks)
        observations, masks, prompter = np.asarray(observations), np.asarray(masks) != 0, Prompter(self.rules)
        questions = {
            row: Question(prompter, observations[row], masks[row]) for row in np.flatnonzero(masks.any(axis=1))
        }
        settle(self, list(questions.values()))
        actions = masks.argmin(axis=1)
        for row, question in questions.items():
            if question.action != FORFEIT:
                actions[row] = question.action
            elif masks[row].all():
                raise IllegalMoveError(f"The retry of the agent {type(self).__name__} was refused: {question.fault}.")
        return actions

    @property
    def replies_in_batches(self) -> bool:
        """Whether it defines `reply_batch`."""
        return type(self).reply_batch is not TextAgent.reply_batch

    @property
    def plays_by_replies(self) -> bool:
        """For Ballyhoo's own use: whether its moves are still those of its replies, so that these can be kept."""
        return self.plays_as(TextAgent)
