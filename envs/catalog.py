"""The games that are installed or registered. It loads one only when asked for it, so it is quick to import.

A game's *id* is its name and version, as in `pig-v1`. The bare name is always version 0, so that a program or a file
never changes its meaning when a later version arrives.
"""

import re
import warnings
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from ballyhoo.core.errors import InputError, brief, choose, fold, printable

if TYPE_CHECKING:
    from ballyhoo.envs.game import Game
    from ballyhoo.envs.rules import Rules

_ID = re.compile(r"([a-z][a-z0-9]*(?:-(?!v\d+\b)[a-z0-9]+)*)(?:-v(\d+))?")
_installed: dict[str, list[EntryPoint]] = {}
_loaded: dict[str, "Game"] = {}


def find_installed() -> None:
    """List the games in the entry-point group `ballyhoo.games`. A plug-in cannot displace one of our own."""
    for entry in sorted(entry_points(group="ballyhoo.games"), key=lambda it: (it.value[:9] != "ballyhoo.", it.name)):
        _installed.setdefault(key := entry.name.removesuffix("-v0"), []).append(entry)
        _register_ids(key)


def register_game(game: "Game") -> None:
    """Make a game known by its name in this process, to Ballyhoo, Gymnasium and PettingZoo.

    Args:
        game: Its rules' class, its kernel and its parts. It replaces any that was registered under that name.

    Raises:
        InputError: If it is faulty, or an installed game has its name and version.
    """
    key = _checked_id(game)
    if key in _installed and load_game(key) is not game:
        raise InputError(f"{key} is installed already. Give this game another name, or another version.")
    _loaded[key] = game
    _register_ids(key)


def game_ids() -> list[str]:
    """The id of every game."""
    return list(_installed | _loaded)


def game_id(game: "str | Rules") -> str:
    """The id of the game of these rules, or of a name in any case and with `-` or `_`."""
    if hasattr(game, "action_names") and hasattr(game, "version"):
        return f"{game.game}-v{game.version}".removesuffix("-v0")  # type: ignore[union-attr]
    return choose("game", re.sub(r"(?i)[-_]v0\s*$", "", game) if isinstance(game, str) else game, game_ids())


def is_of(rules: "Rules", game: "str | Rules") -> bool:
    """Whether stored rules are of the game that a user named. A bare name lets a file bring its own version."""
    return (isinstance(game, str) and fold(game) == fold(rules.game)) or game_id(game) == game_id(rules)


def load_game(game: "str | Rules") -> "Game":
    """The game of this name, or of these rules."""
    if (key := game_id(game)) not in _loaded:
        entry, *others = _installed[game_id(key)]
        for other in others:
            warnings.warn(f"The plug-in {other.value} is ignored, since {entry.value} is {key} too.", stacklevel=2)
        try:
            if (found := _checked_id(loaded := entry.load())) != key:
                raise InputError(f"Its game is {found}, so that should be the name of its entry point.")
        except Exception as error:
            reason = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise InputError(f"The plug-in {entry.name} = {entry.value} cannot be used. {reason}") from error
        _loaded[key] = loaded
    return _loaded[key]


def rules_from_dict(document: dict[str, Any]) -> "Rules":
    """The rules that `Rules.to_dict` gave, under the version that it names."""
    name, version = document.get("game"), document.get("version")
    if not isinstance(document.get("rules"), dict):
        raise InputError(f"Its rules should be a table, not {brief(document.get('rules'))}.")
    if (key := f"{name}-v{version}".removesuffix("-v0")) not in game_ids() and version != 0:
        raise InputError(f"It is for version {brief(version)} of {printable(str(name))[:60]}, which is not installed.")
    return load_game(key).rules.parse(document["rules"])


def gym_id(name: str, version: int) -> str:
    """A game's id in Gymnasium."""
    return f"ballyhoo/{name.title().replace('-', '')}-v{version}"


def _checked_id(game: "Game") -> str:
    from ballyhoo.envs.game import check_game

    if not _ID.fullmatch(key := game_id(check_game(game).rules.parse({}))) or re.search(r"-v\d+$", game.name):
        raise InputError(f"A game's name is lower-case words with hyphens between, not {brief(game.name)}.")
    return key


def _register_ids(key: str) -> None:
    """Such as `ballyhoo/CircusDivas-v0` and `ballyhoo/circus_divas-v0`. A bad name is refused when its game loads."""
    if not (parts := _ID.fullmatch(key)):
        return
    name, version, game = parts[1], parts[2] or 0, {"game": key}
    if (known_as := gym_id(name, int(version))) not in gymnasium.registry:
        gymnasium.register(
            known_as, "ballyhoo.factories:gym_env", vector_entry_point="ballyhoo.factories:vector_env", kwargs=game
        )
        zoo_id = f"ballyhoo/{fold(name)}-v{version}"
        pettingzoo.register("aec", zoo_id, entry_point="ballyhoo.factories:env", kwargs=game)
        pettingzoo.register("parallel", zoo_id, entry_point="ballyhoo.factories:parallel_env", kwargs=game)
