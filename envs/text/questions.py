"""The exchange that leads to one move: a prompt and a reply, one retry if need be, and then a forfeit."""

from functools import cached_property

import numpy as np

from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.replies import MAX_REPLY, read_move

TRIES = 2


class Question:
    """One decision, and the replies that it has had.

    Attributes:
        replies: In order. One that was too long is cut to its end, just over the limit.
        action: The legal action that the last reply named, or else `FORFEIT`.
        fault: Why the last reply was refused, if it was.
    """

    def __init__(self, prompter: Prompter, observation: np.ndarray, mask: np.ndarray) -> None:
        self._prompter, self._observation, self._mask = prompter, observation.copy(), mask.copy()
        self.replies: list[str] = []
        self.action = FORFEIT
        self.fault = ""

    @cached_property
    def prompt(self) -> str:
        """What to ask now."""
        return self._prompter.prompt(self._observation, self._mask, self.fault)

    @property
    def seed(self) -> int | None:
        """The seed from which its speaker's generator starts afresh for this prompt, if it does."""
        return None

    @property
    def is_open(self) -> bool:
        """Whether it awaits a reply."""
        return self.action == FORFEIT and len(self.replies) < TRIES

    def hear(self, reply: str) -> None:
        """Take the reply to `prompt`."""
        vars(self).pop("prompt", None)
        names = self._prompter.rules.action_names
        move = read_move(reply, names)
        self.replies.append(storable(reply))
        # A fault repeats none of the reply's own text.
        if move and self._mask[names.index(move)]:
            self.action, self.fault = names.index(move), ""
        elif move:
            self.fault = f"{move} is not legal now"
        elif len(reply) > MAX_REPLY:
            self.fault = f"it was longer than {MAX_REPLY:,} characters"
        else:
            self.fault = self._prompter.no_move


def storable(reply: str) -> str:
    """The reply's end, up to just over the limit, without any half of a surrogate pair that a stream of tokens left."""
    return reply[-MAX_REPLY - 1 :].encode(errors="replace").decode()


def speaks(actor: object) -> bool:
    """Whether it declares that its moves are those of its replies."""
    return getattr(actor, "plays_by_replies", False)
