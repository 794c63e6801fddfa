"""Find the move in a reply: its final answer, and never a move that it only mentioned. In doubt, there is none."""

import re
from collections.abc import Collection, Iterable, Mapping

from ballyhoo.core.errors import InputError, brief

#: The most characters in a reply. A longer one names no move.
MAX_REPLY = 100_000

_THINKING = "think|thinking|thought|reasoning|analysis|scratchpad"
_THINKING_STARTS = re.compile(rf"[<\[◁](?:{_THINKING})[>\]▷]|<\|channel\|>analysis|<\|begin_of_thought\|>", re.I)
_THINKING_ENDS = re.compile(rf"[<\[◁]/(?:{_THINKING})[>\]▷]|<\|channel\|>final|<\|end_of_thought\|>", re.I)
_LISTED = re.compile(r" \[([^\[\]]*)\]")
# Each kind of markup, and the plain text or square brackets that it stands for.
_MARKUP = {
    r"<(?:final_)?(?:answer|move|action)>\s*": "\nAnswer: ",
    r"<[|/\w]{1,30}>|\[/?INST\]": "\n",
    r"\\(?:text|math)[a-z]*\{([^{}]*)\}": r"\1",
    r"\\(?:boxed|fbox)\{([^{}]*)\}": r"[\1]",
    r"\\(?:boxed|fbox)\{|【": "[",
    r"】": "]",
    r"\\[ ,;]": " ",
    r"\\(?:left|right)?": "",
}
_MARKED = re.compile(r"\[([^\[\]]*)\]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_LABEL = re.compile(
    r"(?:^\W*|\b(?:my|the|final|best|chosen) |\")(?:answer|move|action|choice|decision)(?:[*\" ]*:| is\b:?)", re.I
)
_CHOOSING = re.compile(r"\bI(?:['\u2019]ll| will)?(?: choose| pick| play| select| go with)?(?: to)?\b", re.I)
_RULING_OUT = re.compile(
    r"(?:\b(?:not|never|than|over|avoid|instead of)|n['\u2019]t)(?: to)?[ *`]*\[([^\[\]]*)\]", re.I
)
# Quotes, emphasis and full stops, which models put around a name.
_TRIMMINGS = "\"'`*.!$#>:{}\u201c\u201d"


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
    by_spelling = {_spelling(move): move for move in moves}
    move = by_spelling.get(_final_answer(_after_preamble(reply), by_spelling.keys()))
    return None if move and isinstance(moves, Mapping) and moves[move] is None else move


def _after_preamble(reply: str) -> str:
    """What follows the thinking and an echo of the prompt. It is empty if the thinking never ends."""
    reply = _THINKING_ENDS.split(reply)[-1]
    if _THINKING_STARTS.search(reply):
        return ""
    _, echo, reply = reply.rpartition("Legal moves:")
    listed, end = set(), 0
    # A prompt lists no move twice, so a second mention is the model's own.
    while echo and (item := _LISTED.match(reply, end)) and item[1] not in listed:
        listed.add(item[1])
        end = item.end()
    return reply[end:]


def _final_answer(text: str, names: Collection[str]) -> str:
    """The spelling of the answer in the last sentence that marks one, or an empty string."""
    for markup, plain in _MARKUP.items():
        text = re.sub(markup, plain, text)
    if text.rfind("[") > text.rfind("]"):
        return ""
    text = _MARKED.sub(lambda marked: f"[{_spelling(marked[1])}]", text)
    sentences = [_with_bare_answer_marked(it, names) for it in _SENTENCE_END.split(text) if re.search(r"\w", it)]
    is_cut_off = bool(re.search(r"[\w,:;(-]$", text.rstrip("* \n")[-1:]))
    ruled_out: set[str] = set()
    for place in reversed(range(len(sentences))):
        ruled_out.update(_RULING_OUT.findall(sentences[place]))
        sentence, is_last = _RULING_OUT.sub("not that", sentences[place]), place == len(sentences) - 1
        if not (marked := _MARKED.findall(sentence)):
            continue
        if answer := _stated_in(sentence):
            is_final = is_last or not is_cut_off
        else:
            # A move in passing counts only if the reply ends there, and has no other.
            answer, earlier = marked[0], _MARKED.findall(_RULING_OUT.sub("", " ".join(sentences[:place])))
            is_final = is_last and not is_cut_off and {*marked, *earlier} == {answer}
        return answer if is_final and answer not in ruled_out and not sentence.endswith("?") else ""
    return ""


def _with_bare_answer_marked(sentence: str, names: Collection[str]) -> str:
    """The sentence, with brackets round what follows a label, or round a move's name that stands apart at its end."""
    if "[" in sentence:
        return sentence
    if label := _LABEL.search(sentence):
        answer = _spelling(re.split(r"[,(]| because | since ", sentence[label.end() :])[0])
        return f"Answer: [{answer}]" if answer else sentence
    starts = [0, *(it.end() for it in _CHOOSING.finditer(sentence))][-2:]
    starts += [it.start() for it in re.finditer(r"(?:\*\*|`)[^*`]+[*`.! ]+$", sentence[:500])]
    for start in starts:
        if _is_like_a_move(name := _spelling(sentence[start:]), names):
            return f"{sentence[:start]}[{name}]"
    return sentence


def _is_like_a_move(name: str, names: Collection[str]) -> bool:
    """Whether it is one of `names` but for its numbers, as an illegal move may be."""
    return re.sub(r"\d", "", name) in {re.sub(r"\d", "", known) for known in names} - {""} or name in names


def _stated_in(sentence: str) -> str:
    """The marked move that ends the sentence, or else one that directly follows a label or a word of choice."""
    *_, before, last, after = _MARKED.split(sentence)
    if not re.search(r"\w", after):
        return "" if re.search(r"\bor\W*$", before[-20:]) else last
    cues = sorted(it.end() for pattern in (_LABEL, _CHOOSING) for it in pattern.finditer(sentence))
    cued = [found[1] for end in cues if (found := re.match(r"[^\w\[]*\[+([^\[\]]*)\]", sentence[end : end + 200]))]
    return cued[0] if len(set(cued)) == 1 else ""


def _spelling(name: str) -> str:
    return re.sub(r"[\s_~]", "", name).strip(_TRIMMINGS).casefold()
