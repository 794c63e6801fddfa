"""The errors that a user's input can cause, and the small checks that raise them."""

import difflib
import importlib.util
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

# How alike two names must be for one to be suggested, from 0 to 1. Two letters of three are enough.
_CLOSE = 0.66


class InputError(ValueError):
    """A mistake in what you gave: a name, an option or a file. The message says what would be right.

    It is a `ValueError`. The command line prints it and exits with status 2.
    """


class IllegalMoveError(InputError):
    """A masked-out action under `on_illegal="raise"`. The game is left as it was."""


class ActionError(InputError, AssertionError):
    """An action outside the space. Gymnasium's and PettingZoo's own environments fail an assertion."""


class UnknownOptionError(InputError, TypeError):
    """An option that does not exist. Libraries try a keyword, and go on without it after Python's own `TypeError`."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class IllegalMoveWarning(UserWarning):
    """A masked-out action forfeited a game, under the default `on_illegal="forfeit"`."""


class MissingExtraError(InputError, ImportError):
    """The feature needs an optional dependency."""


def brief(value: object) -> str:
    """A user's value for a message: quoted, escaped and cut short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot drive a terminal."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def fold(name: str) -> str:
    """One spelling for names that differ only in case, or in `-`, `_` and spaces."""
    return name.strip().casefold().replace("-", "_").replace(" ", "_")


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, with the nearest one if that is close."""
    spelt = {fold(choice): choice for choice in choices}
    typed = fold(str(name))[:100]
    # A slip of a letter or two, or else a whole word of one name alone, as `money` is of `start_money`.
    nearest = difflib.get_close_matches(typed, spelt, n=1, cutoff=_CLOSE)
    if not nearest and len(with_word := [it for it in spelt if typed in it.split("_")]) == 1:
        nearest = with_word
    hint = f" Did you mean {spelt[nearest[0]]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {brief(name)}.{hint} Choose from: {', '.join(spelt.values())}.")


def choose(kind: str, name: object, choices: Iterable[str]) -> str:
    """The one of `choices` that `name` spells, in any case and with `-` or `_`."""
    choices = list(choices)
    for choice in choices:
        if isinstance(name, str) and fold(choice) == fold(name):
            return choice
    raise unknown(kind, name, choices)


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    hint = ""
    if isinstance(value, Integral) and not isinstance(value, bool):
        value = int(value)
        nearest = max(low, value) if high is None else min(max(low, value), high)
        if nearest == value:
            return value
        hint = f" The nearest is {nearest:,}."
    span = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {span}, not {brief(value)}.{hint}")


def as_list(name: str, value: Any, length: int | None = None) -> list[Any]:
    """`value` as a list, if it is a sequence, and of that length."""
    if isinstance(value, str | Mapping) or not isinstance(value, Collection):
        raise InputError(f"{name} must be a list, not {brief(value)}.")
    if length is not None and len(value) != length:
        raise InputError(f"{name} must be a list of {length}, not of {len(value)}.")
    return list(value)


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse at once, naming the extra to install, unless all of `modules` can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise MissingExtraError(
                f"{purpose} needs {module}, which comes with the '{extra}' extra. "
                f'In a clone of Ballyhoo, run: pip install ".[{extra}]"'
            )
