"""Scripted hands: the `hands` option of `reset`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ballyhoo.envs.errors import InputError, as_list, brief
from ballyhoo.envs.step_right_up.cards import Card, face_bits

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
