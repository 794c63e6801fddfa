"""The exchange that leads to one move: a prompt and a reply, one retry if need be, and then a forfeit."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.replies import MAX_REPLY, read_move, why_refused

TRIES = 2


class Question:
    """One decision, and the replies that it has had.

    Attributes:
        replies: In order. One that was too long is cut to its end, just over the limit.
        action: The legal action that the last reply named, if it did.
        fault: Why the last reply was refused, if it was.
    """

    def __init__(self, prompter: Prompter, observation: np.ndarray, mask: np.ndarray) -> None:
        self._prompter, self._observation, self._mask = prompter, observation.copy(), mask.copy()
        self.replies: list[str] = []
        self.action: int | None = None
        self.fault = ""

    @property
    def prompt(self) -> str:
        """What to ask now."""
        return self._prompter.prompt(self._observation, self._mask, self.fault)

    @property
    def is_open(self) -> bool:
        """Whether it awaits a reply. If it does not, and has no `action`, the player forfeits."""
        return self.action is None and len(self.replies) < TRIES

    def hear(self, reply: str) -> None:
        """Take the reply to `prompt`."""
        names = self._prompter.rules.action_names
        move = read_move(reply, self._prompter.legal_moves(self._mask))
        # Half of a surrogate pair, as a stream of tokens can leave, could not be stored.
        self.replies.append(reply[-MAX_REPLY - 1 :].encode(errors="replace").decode())
        self.action, self.fault = (names.index(move), "") if move else (None, why_refused(reply, names))


class Speaker(Protocol):
    """Whatever replies to prompts."""

    @property
    def replies_in_batches(self) -> bool:
        """Whether it is best given many prompts at once."""

    def reply_batch(self, prompts: list[str]) -> Sequence[str]:
        """A reply to each prompt."""


def speaks(actor: object) -> bool:
    """Whether it declares that its moves are those of its replies, as a `Speaker`."""
    return getattr(actor, "plays_by_replies", False)


def open_groups(speaker: Speaker, questions: Sequence[Question]) -> Iterator[list[Question]]:
    """The questions to put next, in the groups that the speaker takes at once, until none is open."""
    while waiting := [question for question in questions if question.is_open]:
        if speaker.replies_in_batches:
            yield waiting
        else:
            yield from ([question] for question in waiting)


def ask(speaker: Speaker, questions: Sequence[Question]) -> None:
    """Get one reply to each question."""
    replies, name = speaker.reply_batch([question.prompt for question in questions]), type(speaker).__name__
    if not isinstance(replies, list | tuple | np.ndarray) or len(replies) != len(questions):
        raise InputError(
            f"The agent {name} must return a list with a reply for each of {len(questions)} prompts, "
            f"but returned {brief(replies)}."
        )
    if strays := [reply for reply in replies if not isinstance(reply, str)]:
        raise InputError(f"The agent {name} must reply with a string, but gave {brief(strays[0])}.")
    for question, reply in zip(questions, replies, strict=True):
        question.hear(reply)


def forfeiting_action(batch: Batch, row: int) -> int:
    """An action with which that game's mover forfeits at the next step: the engine forfeits any that is masked out.

    A game may allow all its actions at once, as Pig does. The first is then masked out.
    """
    mask = batch.raw.masks[row]
    action = int(mask.argmin())
    mask[action] = 0
    return action
