"""Find the move in a reply: its final answer, and never a move that it only mentioned. In doubt, there is none."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.text.answers import final_answer, spelling

#: The most characters in a reply. A longer one names no move.
MAX_REPLY = 100_000

_THINKING = r"(?:\w+:)?(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_THINKING_STARTS = re.compile(
    rf"[<\[◁]{_THINKING}[>\]▷]|<\|channel\|?>{_THINKING}|<\|(?:begin_of|start)_{_THINKING}\|>", re.I
)
_THINKING_ENDS = re.compile(
    rf"[<\[◁]/{_THINKING}[>\]▷]|<\|channel\|>final|<channel\|>|<\|end(?:_of)?_{_THINKING}\|>", re.I
)
# Where a model has run past its turn, and goes on to invent the user's.
_NEXT_TURN = re.compile(r"(?:^|\n)(?:User|Human):|<\|(?:im_start|start_header_id)\|>user|<start_of_turn>user")
_LISTED = re.compile(r" \[([^\[\]]*)\]")
# Each kind of markup, and the plain text or square brackets that it stands for.
_MARKUP = {
    r"(?s)```python.*?```": "\n",
    r"<(?:final_)?(?:answer|move|action)>\s*": "\nAnswer: ",
    r"<[|/\w]{1,30}>|\[/?INST\]": "\n",
    r"\\(?:text|math)[a-z]*\{([^{}]*)\}": r"\1",
    r"\\(?:boxed|fbox)\{([^{}]*)\}": r"my answer: [\1]",
    r"\\(?:boxed|fbox)\{|【": "[",
    r"】": "]",
    "\u2019": "'",
    r"(?m)^ {0,8}\d{1,2}[.)] ": "- ",
    r"\\[ ,;]": " ",
    r"\\(?:left|right)?": "",
}
_FIELDS = ("final_answer", "answer", "move", "best_move", "action", "choice", "decision", "arguments", "parameters")


def read_move(reply: str, moves: Iterable[str]) -> str | None:
    """The move that is a reply's final answer, which follows any thinking and any echo of the prompt.

    Case and spacing do not matter, and nor do quotes, asterisks or a full stop around the name.

    Args:
        reply: What a model said. One of more than 100,000 characters names no move.
        moves: The names of the legal moves, or the `values` of a row from `positions`, where None marks an illegal one.

    Returns:
        The move as `moves` spells it, or None if the final answer is not among them, or is missing or cut off.

    Raises:
        InputError: If the reply is not a string.
    """
    if not isinstance(reply, str):
        raise InputError(f"A reply must be a string, not {brief(reply)}.")
    if len(reply) > MAX_REPLY:
        return None
    by_spelling = {spelling(move): move for move in moves}
    move = by_spelling.get(final_answer(_plain(_own_words(reply)), by_spelling.keys()))
    return None if move and isinstance(moves, Mapping) and moves[move] is None else move


def _own_words(reply: str) -> str:
    """What follows the thinking and an echo of the prompt, to the end of the turn. Unended thinking leaves nothing."""
    reply = _THINKING_ENDS.split(reply)[-1]
    if _THINKING_STARTS.search(reply):
        return ""
    _, echo, reply = reply.rpartition("Legal moves:")
    listed, end = set(), 0
    # A prompt lists no move twice, so a second mention is the model's own.
    while echo and (item := _LISTED.match(reply, end)) and item[1] not in listed:
        listed.add(item[1])
        end = item.end()
    return _NEXT_TURN.split(reply[end:])[0]


def _plain(text: str) -> str:
    """The text with labels and square brackets in place of its markup."""
    if (start := re.search(r'\{\s*"', text)) and (end := text.rfind("}") + 1):
        with suppress(ValueError, RecursionError):
            answer = json.loads(text[start.start() : end], object_hook=_answer_field)
            text = f"{text[: start.start()].removesuffix('[')}\nAnswer: {answer}\n{text[end:].removeprefix(']')}"
    for markup, plain in _MARKUP.items():
        text = re.sub(markup, plain, text)
    return text


def _answer_field(fields: dict[str, object]) -> str:
    """What a JSON object gives as its move, or as the arguments of a call."""
    fields = {key.casefold(): value for key, value in fields.items()}
    return next((value for key in _FIELDS if isinstance(value := fields.get(key), str)), "nothing")
