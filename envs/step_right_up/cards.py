"""The cards of Step Right Up. Compiled code holds a set of faces as bits: bit 0 for a 1, up to bit 4 for a 5."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from ballyhoo.core.errors import InputError, as_list, brief, fold
from ballyhoo.core.options import Listed, Options, Whole

FACES = 5


def face_bits(faces: Iterable[int]) -> int:
    """Faces as bits."""
    return sum(1 << (face - 1) for face in set(faces))


def faces_of(bits: int) -> tuple[int, ...]:
    """Bits as faces, lowest first."""
    return tuple(face for face in range(1, FACES + 1) if int(bits) >> (face - 1) & 1)


def faces_text(bits: int) -> str:
    """Bits as text, such as `{1,2}`."""
    return "{" + ",".join(map(str, faces_of(bits))) + "}"


def _distinct(faces: tuple[int, ...]) -> tuple[int, ...]:
    if len(set(faces)) != len(faces):
        raise ValueError(f"a card's two faces must differ, not both be {faces[0]}")
    return tuple(sorted(faces))


def _one_line(word: str) -> str:
    # Some systems save an accent apart from its letter.
    word = unicodedata.normalize("NFC", word).strip()
    if not word or not word.isprintable():
        raise ValueError(f"should be printable text on one line, not {brief(word)}")
    return word


class Card(Options):
    """A word, and the one or two die faces that match it."""

    word: Annotated[str, Field(max_length=60), AfterValidator(_one_line)]
    faces: Annotated[
        tuple[Annotated[Whole, Field(ge=1, le=FACES)], ...],
        Field(min_length=1, max_length=2),
        Listed,
        AfterValidator(_distinct),
    ]

    @model_validator(mode="before")
    @classmethod
    def _any_form(cls, card: Any) -> Any:
        """A card is `{word = "Owl", faces = [1, 2]}` or the pair `["Owl", [1, 2]]`."""
        if isinstance(card, Mapping):
            return cls.spell({fold(str(key)): value for key, value in card.items()})
        if isinstance(card, list | tuple) and len(card) == 2 and isinstance(card[0], str):
            return {"word": card[0], "faces": card[1]}
        if isinstance(card, Card):
            return card
        raise ValueError(f'a card looks like {{word = "Owl", faces = [1, 2]}}, not {brief(card)}')


def _deck(words: str) -> tuple[Card, ...]:
    """Every single face twice, then every pair of different faces."""
    faces = range(1, FACES + 1)
    patterns = [*((face,) for face in faces for _ in range(2)), *combinations(faces, 2)]
    return tuple(Card(word=word, faces=shown) for word, shown in zip(words.split(), patterns, strict=True))


NOUNS = _deck(
    "Owl Cactus Banjo Anvil Bonnet Gravy Spittoon Ferret Tumbleweed Elbow "
    "Chair Underpants Moustache Saddle Biscuit Boot Mule Kettle Whisker Wagon"
)
DESCRIPTORS = _deck(
    "Sharpener Untangler Inflator Muffler Pickler Magnetiser Repellent Whitener Detector Varnish "
    "Reliever Strengthener Polisher Softener Tonic Warmer Restorer Lengthener Soother Elixir"
)


# The card number of a scripted card that its deck does not have.
STRANGER = 255


def script_hands(games: np.ndarray, hands: Any, decks: Sequence[Sequence[Card]], players: int, rounds: int) -> None:
    """Give every game these hands. A card is its faces, or `{"word", "faces"}` to pick among a deck's twins."""
    hands = as_list("hands (one for each player)", hands, players)
    for deck, key in enumerate(("nouns", "descriptors")):
        unused = dict(enumerate(decks[deck]))
        for player, hand in enumerate(hands):
            if not isinstance(hand, Mapping) or key not in hand:
                raise InputError(
                    f'hands[{player}] must be {{"nouns": [...], "descriptors": [...]}}, not {brief(hand)}.'
                )
            for slot, given in enumerate(as_list(f"hands[{player}][{key!r}]", hand[key], rounds)):
                named = isinstance(given, Mapping)
                try:
                    card = Card.parse(given if named else {"word": "?", "faces": given})
                except InputError as error:
                    raise InputError(f"hands[{player}][{key!r}][{slot}]: {error}") from None
                twins = (n for n, twin in unused.items() if (twin == card if named else twin.faces == card.faces))
                number = next(twins, STRANGER)
                unused.pop(number, None)
                games["card"][:, player, deck, slot] = number
                games["hand"][:, player, deck, slot] = face_bits(card.faces)
