"""The terms in which a game's players think: features of a position, and kinds of move."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules

# Given the least and the greatest value of a feature, of which either may be None, it gives words for such positions.
Phrase = Callable[[int | None, int | None], str]


def _observed(rules: Rules, observations: np.ndarray) -> dict[str, np.ndarray]:
    """Each entry of the observation, in the game's own units."""
    blocks = [rules.layout.read(observations, name).reshape(len(observations), -1) for name in rules.layout.features]
    return dict(zip(rules.layout.names, np.hstack(blocks).T, strict=True))


def _each_action(rules: Rules, observations: np.ndarray, masks: np.ndarray) -> dict[str, np.ndarray]:
    actions = np.arange(len(rules.action_names))
    return {f"chooses {name}": actions == action for action, name in enumerate(rules.action_names)}


@dataclass(frozen=True)
class Vocabulary(Part):
    """The words for `contrast` and for an agent's mistakes. By default they are the observation's and the actions'.

    Attributes:
        features: Given the rules and (N, size) observations, (N,) whole numbers under each name, such as `customers`.
            Of two that say the same, the earlier is used.
        moves: Given the masks too, the actions that are of each kind, as bools shaped (actions,) or (N, actions). A
            kind's name follows an agent's, as `rolls on` does. Kinds may overlap.
        phrases: For any feature, words for a range of it. It is given the range's ends, and None for an open end.
    """

    features: Callable[[Any, np.ndarray], Mapping[str, np.ndarray]] = _observed
    moves: Callable[[Any, np.ndarray, np.ndarray], Mapping[str, np.ndarray]] = _each_action
    phrases: Mapping[str, Phrase] = field(default_factory=dict)

    def features_of(self, rules: Rules, observations: np.ndarray) -> dict[str, np.ndarray]:
        """The `features`, checked."""
        found = {str(name): np.asarray(values) for name, values in self.features(rules, observations).items()}
        for name, values in found.items():
            if values.shape != (len(observations),) or values.dtype.kind not in "biu":
                raise InputError(
                    f"The feature {brief(name)} of {rules.title} must be a whole number for each observation, but for "
                    f"{len(observations)} of them it is {values.dtype} of shape {values.shape}."
                )
        if not found:
            raise InputError(f"The Vocabulary of {rules.title} needs at least one feature.")
        return {name: values.astype(np.int32) for name, values in found.items()}

    def moves_of(self, rules: Rules, observations: np.ndarray, masks: np.ndarray) -> dict[str, np.ndarray]:
        """The `moves`, checked, each shaped as `masks` is."""
        found = {}
        for name, actions in self.moves(rules, observations, masks).items():
            if np.shape(actions) not in (masks.shape, masks.shape[1:]):
                raise InputError(
                    f"The kind of move {brief(name)} of {rules.title} must be a bool for each action, shaped "
                    f"{masks.shape[1:]} or {masks.shape}, not {np.shape(actions)}."
                )
            found[str(name)] = np.broadcast_to(np.asarray(actions, bool), masks.shape)
        return found

    def words(self, name: str, low: int | None, high: int | None) -> str:
        """Positions in which a feature is within a range."""
        return self.phrases[name](low, high) if name in self.phrases else f"with {name} {span(low, high)}"


def span(low: int | None, high: int | None, sign: str = "", more: str = "or more", less: str = "or less") -> str:
    """A range, as in `2`, `2 to 4` or `$5 or more`."""
    if low is None:
        return f"{sign}{high} {less}"
    if high is None:
        return f"{sign}{low} {more}"
    return f"{sign}{low}" if low == high else f"{sign}{low} {'or' if high == low + 1 else 'to'} {sign}{high}"


def counting(one: str, many: str = "", lead: str = "with") -> Phrase:
    """The phrase for a count, as in `with no customers` or `with 4 or more customers`."""
    many = many or f"{one}s"

    def phrase(low: int | None, high: int | None) -> str:
        if high == 0:
            return f"{lead} no {many}"
        if (low, high) == (1, None):
            return f"{lead} at least 1 {one}"
        amount = f"at most {high}" if low is None else span(low, high)
        return f"{lead} {amount} {one if high == 1 else many}"

    return phrase


def either(no: str, yes: str, first: int = 0) -> Phrase:
    """The phrase for a feature that has two values, of which the lower is `first`."""
    return lambda low, high: no if high == first else yes


def leading(amount: Callable[[int | None, int | None], str]) -> Phrase:
    """The phrase for a lead, which may be below 0. `amount` gives words for a range of money."""

    def phrase(low: int | None, high: int | None) -> str:
        plain = {(1, None): "ahead", (0, None): "level or ahead", (0, 0): "level", (None, 0): "level or behind"}
        plain |= {(None, -1): "behind"}
        if (low, high) in plain:
            return f"when {plain[low, high]}"
        if low is not None and low > 0:
            return f"when {amount(low, high)} ahead"
        if high is not None and high < 0:
            return f"when {amount(-high, None if low is None else -low)} behind"
        limits = [f"{amount(-low, -low)} behind"] if low else []
        limits += [f"{amount(high, high)} ahead"] if high else []
        side = "level or " if 0 in (low, high) else ""
        return f"when {side}no more than {' or '.join(limits)}"

    return phrase
