"""Which of the moves in a plain text is its answer. Each rule errs towards none, since that costs only a retry."""

import re
from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import NamedTuple

_MARKED = re.compile(r"\[([^\[\]]*)\]")
# A clause that concludes or objects counts as a sentence.
_CONJUNCTION = r"(?:so|(?<!anything )but|therefore|thus|hence)\b"
_SENTENCE_END = re.compile(rf"(?<=[.!?;])\s+|\n| (?={_CONJUNCTION})", re.I)
_LABEL = re.compile(
    r"(?:^\W*|\b(?:my|the|final|best|chosen) |\")(?:answer|move|action|choice|decision)(?:[*\" ]*:| is\b:?)", re.I
)
_CHOOSING = re.compile(
    r"(?<!\bif )\b(?:I(?:'ll| will|(?:'m| am) going)?|let's)"
    r"(?: (?:choose|pick|play|select|take|say|prefer|go with|go for))?(?: to)?\b",
    re.I,
)
_RULING_OUT = re.compile(
    r"(?:\b(?:not|never|than|over|avoid|instead of|anything but)|n't)(?: to)?[ *`]*\[([^\[\]]*)\]", re.I
)
# What leads up to a move that is for another time, or only a possibility.
_HEDGE = re.compile(
    rf"^\W*(?:{_CONJUNCTION}\W*)?(?:if|then|later|afterwards|after that|next (?:turn|round|time)|option \d)\b"
    r"|(?:\b(?:if|then|could|might|maybe|perhaps|tempted|other|alternative|not|never)|n't)\b[^,:]*$",
    re.I,
)
# What follows a move that a sentence is in favour of.
_APPROVAL = re.compile(
    r"\W*(?:(?:now|here|again|please|it is|I think)\W*$|(?:because|since)\b"
    r"|(?:is|seems|looks) (?:the )?(?:best|better|right|optimal|my)\b)",
    re.I,
)
_SECOND_THOUGHT = re.compile(
    r"\W*(?:but |oh,? )?(?:(?:wait|actually|hm+|correction|on second thoughts?|on reflection)\b|no(?:[,.:!]| wait))",
    re.I,
)
# Quotes, emphasis and full stops, which models put around a name.
_TRIMMINGS = "\"'`*.!$#>:{}\u201c\u201d"
# How many characters next to a move can bear on it.
_REACH = 200


class _Force(IntEnum):
    """How plainly a sentence chooses a move, from not at all."""

    NONE = 0
    #: It speaks well of the move, or lists it.
    PASSING = 1
    #: It ends with the move.
    CLOSING = 2
    #: It is only the move.
    ALONE = 3
    #: The move follows a label, or a word of choice.
    STATED = 4


class _Choice(NamedTuple):
    move: str = ""
    force: _Force = _Force.NONE


def spelling(name: str) -> str:
    """What is left of a move's name without case, spacing and trimmings."""
    return re.sub(r" the |[\s_~]", "", name).strip(_TRIMMINGS).casefold()


def final_answer(text: str, names: Collection[str]) -> str:
    """The spelling of the move that is chosen by the last sentence to mark one, or an empty string."""
    if text.rfind("[") > text.rfind("]"):
        return ""
    text = _MARKED.sub(lambda marked: f"[{spelling(marked[1])}]", text)
    whole = [_with_bare_answer_marked(it, names) for it in _SENTENCE_END.split(text) if re.search(r"\w", it)]
    sentences = [_RULING_OUT.sub("none", it) for it in whole]
    place = max((place for place, it in enumerate(sentences) if _MARKED.search(it)), default=None)
    if place is None:
        return ""
    (move, force), later = _choice(sentences[place]), sentences[place + 1 :]
    is_cut_off = bool(re.search(r"[\w,:;(-]$", text.rstrip("* \n")[-1:]))
    is_withdrawn = move in _RULING_OUT.findall(" ".join(whole[place:])) or any(map(_SECOND_THOUGHT.match, later))
    if force is _Force.PASSING:
        is_final = not later and not is_cut_off and set(_MARKED.findall(" ".join(sentences))) == {move}
    else:
        # A reply that ends as it was asked to can be contradicted only by the sentence before.
        first = max(place - 1, 0) if force is _Force.ALONE and not later else 0
        is_contradicted = force is not _Force.STATED and _standing(sentences[first : place + 1]) - {move}
        is_final = not (later and is_cut_off) and not is_contradicted
    return move if is_final and not is_withdrawn else ""


def _standing(sentences: Sequence[str]) -> set[str]:
    """The moves that were plainly chosen since the last second thought."""
    moves: set[str] = set()
    for sentence in sentences:
        if _SECOND_THOUGHT.match(sentence):
            moves.clear()
        if (choice := _choice(sentence)).force >= _Force.ALONE:
            moves.add(choice.move)
    return moves


def _choice(sentence: str) -> _Choice:
    """The one move that a sentence chooses."""
    *_, last = [None, *_MARKED.finditer(sentence)]
    if last is None or sentence.endswith("?") or _SECOND_THOUGHT.match(after := sentence[last.end() :][:_REACH]):
        return _Choice()
    part = sentence[: last.start()][-_REACH:] + last[0]
    marks, cues = list(_MARKED.finditer(part)), [it.end() for cue in (_LABEL, _CHOOSING) for it in cue.finditer(part)]
    cued = [
        it for it in marks if any(re.fullmatch(r"\W*", part[end : it.start()]) for end in cues if end <= it.start())
    ]
    if len({it[1] for it in cued or marks}) > 1 or _HEDGE.search(part[: (mark := (cued or marks)[-1]).start()]):
        return _Choice()
    if cued:
        # One of a list, or the first of a plan, is not stated by itself.
        is_in_a_row = re.match(r"\W*(?:(?:or|and|then)\W*)*\[", part[mark.end() :])
        return _Choice() if is_in_a_row else _Choice(mark[1], _Force.STATED)
    if re.search(r"\w", after):
        return _Choice(last[1], _Force.PASSING) if _APPROVAL.match(after) else _Choice()
    if re.search(r"\w", before := sentence[: last.start()]):
        return _Choice(last[1], _Force.CLOSING)
    return _Choice(last[1], _Force.PASSING if re.match(r"\s*[-*\u2022] ", before) else _Force.ALONE)


def _with_bare_answer_marked(sentence: str, names: Collection[str]) -> str:
    """The sentence, with brackets round what follows a label, or round a move's name that stands apart at its end."""
    if "[" in sentence:
        return sentence
    if label := _LABEL.search(sentence):
        answer = spelling(re.split(r"[,(]| because | since ", sentence[label.end() :])[0])
        return f"Answer: [{answer}]" if answer else sentence
    starts = [0, *(it.end() for it in _CHOOSING.finditer(sentence))][-2:]
    starts += [it.start() for it in re.finditer(r"(?:\*\*|`)[^*`]+[*`.! ]+$", sentence[:500])]
    for start in starts:
        if _is_like_a_move(name := spelling(sentence[start:]), names):
            return f"{sentence[:start]}[{name}]"
    return sentence


def _is_like_a_move(name: str, names: Collection[str]) -> bool:
    """Whether it is one of `names` but for its numbers, as an illegal move may be."""
    return re.sub(r"\d", "", name) in {re.sub(r"\d", "", known) for known in names} - {""} or name in names
