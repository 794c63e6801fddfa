"""The list of games. Light to import: it loads a game only when asked for it."""

from importlib import import_module
from typing import TYPE_CHECKING

from ballyhoo.envs.errors import choose, fold

if TYPE_CHECKING:
    from ballyhoo.envs.rules import Rules

# Each game, with its environment version. Its folders in envs/, agents/ and configs/ have its name, with `_`.
GAMES = {"circus-divas": 0, "step-right-up": 0}


def game_name(spelling: object) -> str:
    """The canonical name of a game, given in any case and with `-` or `_`."""
    return choose("game", spelling, GAMES)


def rules_class(game: str) -> "type[Rules]":
    """The class that holds the game's options."""
    return import_module(f"ballyhoo.envs.{fold(game_name(game))}.rules").RULES
