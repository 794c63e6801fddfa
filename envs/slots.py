"""A game's interchangeable slots, such as the places of the cards in a hand."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules


@dataclass(frozen=True)
class Slots(Part):
    """`rows(rules)` gives sets of slots whose order changes nothing. A slot is the names of its entries and actions."""

    what = "interchangeable slots"
    rows: Callable[[Any], Iterable[Sequence[Sequence[str]]]]

    def swaps(self, rules: Rules) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each two neighbouring slots, the permutations of an observation and of the actions that swap them."""
        pairs = (pair for row in self.rows(rules) for pair in pairwise(row))
        partners = [dict(zip([*one, *other], [*other, *one], strict=True)) for one, other in pairs]
        return [(_permutation(rules.observation_names, it), _permutation(rules.action_names, it)) for it in partners]

    def hidden_swaps(self, rules: Rules, share: float, width: int) -> list[np.ndarray]:
        """Each swap's permutation of a hidden layer, whose first units are copies of the actions that swaps move."""
        swaps = np.array([on_actions for _, on_actions in self.swaps(rules)])
        moved = np.flatnonzero((swaps != np.arange(swaps.shape[1])).any(axis=0))
        if width < len(moved):
            raise InputError(
                f"train.slot_units needs layers of {len(moved)} units or more. Widen them, or set it to 0."
            )
        starts = np.arange(max(int(share * width) // len(moved), 1))[:, None] * len(moved)
        firsts = ((starts + np.searchsorted(moved, swap[moved])).ravel() for swap in swaps)
        return [np.append(first, np.arange(len(first), width)) for first in firsts]


def _permutation(names: Sequence[str], partners: Mapping[str, str]) -> np.ndarray:
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[partners.get(name, name)] for name in names])
