"""Turn what a user calls a game into its rules."""

from pathlib import Path
from typing import Any

from ballyhoo.agents.naming.names import stored_factory
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import sources_of
from ballyhoo.core.errors import InputError
from ballyhoo.envs.catalog import game_id, is_of
from ballyhoo.envs.rules import Rules
from ballyhoo.training.catalog import resolve_rules


def make_rules(game: str | Rules, preset: str | None = None, config: str | Path | None = None, **options: Any) -> Rules:
    """A game's rules: its defaults, overridden by the preset, then the config file, then `options`.

    Args:
        game: A game's name, or rules to start from.
        preset: One of the game's presets, such as `boomtown`.
        config: A TOML file with a `[rules]` table.
        **options: The game's own options, such as `players=3`.

    Returns:
        The rules, which every function takes in place of a game's name.

    Raises:
        InputError: If a name is unknown, a value is out of range, or the file cannot be read.
    """
    return resolve_rules(game_id(game), [*sources_of(game, preset, config), Source("", options)])


def own_rules(game: str | Rules, *specs: Any) -> tuple[Rules, list[Any]]:
    """Rules that are given; or those of the first stored policy among `specs`; or the game's defaults.

    The specs come back too, with that policy in the place of its path, so that its file is read once.
    """
    if isinstance(game, Rules):
        return game, list(specs)
    for place, spec in enumerate(specs):
        if (factory := stored_factory(spec, game)) and factory.stored:
            if not is_of(factory.stored.rules, game):
                raise InputError(f"The policy {factory.name} is for {game_id(factory.stored.rules)}, not {game}.")
            return factory.stored.rules, [*specs[:place], factory, *specs[place + 1 :]]
    return make_rules(game), list(specs)
