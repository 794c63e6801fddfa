"""The Gymnasium spaces of prompts and of replies, and how prompts travel through an `AsyncVectorEnv`."""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from gymnasium import spaces
from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory

from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.replies import MAX_REPLY

# Room for the position and the legal moves, after the rules.
_MAX_SITUATION = 50_000
_MOST_BYTES_A_CHARACTER = 4


class Prompts(spaces.Text):
    """The space of the prompts that a prompter writes."""

    def __init__(self, prompter: Prompter) -> None:
        rules = prompter.rules
        meanings = [feature.meaning for feature in rules.features()]
        characters = _characters(prompter.introduction, *rules.action_names, *rules.observation_names, *meanings)
        super().__init__(len(prompter.introduction) + _MAX_SITUATION, charset=characters)


class Replies(spaces.Text):
    """The space of replies: any string within the limit, in any script. A sample is a move in brackets.

    Args:
        rules: The rules whose moves it samples.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(MAX_REPLY, min_length=0, charset=_characters(*rules.action_names))
        self._moves = rules.action_names

    def contains(self, x: Any) -> bool:
        """Whether something is a reply.

        Args:
            x: Anything.

        Returns:
            True for a string within the limit.
        """
        return isinstance(x, str) and len(x) <= MAX_REPLY

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        """Draw a move.

        Args:
            mask: (actions,) int8, with 1 for each move that may be drawn.
            probability: (actions,) float64, the chance of each.

        Returns:
            Its name in square brackets.
        """
        actions = spaces.Discrete(len(self._moves), seed=self.np_random)
        return f"[{self._moves[actions.sample(mask, probability)]}]"


def _characters(*texts: str) -> str:
    return "".join(sorted(set(string.printable).union(*texts)))


class _SharedPrompts(Sequence[str]):
    """The prompts that are in shared memory now. A deep copy, which is what a step returns, is a tuple of them.

    `AsyncVectorEnv` reads its memory only once, and expects a view. For a plain `Text` it gets strings, which go stale.
    """

    def __init__(self, buffers: Sequence[Any]) -> None:
        self._buffers = buffers

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index].value.decode()

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[str, ...]:
        return tuple(self)


@create_shared_memory.register(Prompts)
def _create_buffers(space: Prompts, n: int = 1, ctx: Any = multiprocessing) -> list[Any]:
    return [ctx.RawArray("c", space.max_length * _MOST_BYTES_A_CHARACTER) for _ in range(n)]


@read_from_shared_memory.register(Prompts)
def _view_buffers(space: Prompts, buffers: list[Any], n: int = 1) -> Any:
    return _SharedPrompts(buffers)


@write_to_shared_memory.register(Prompts)
def _write_prompt(space: Prompts, index: int, prompt: str, buffers: list[Any]) -> None:
    buffers[index].value = prompt.encode()
