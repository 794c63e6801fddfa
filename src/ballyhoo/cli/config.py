"""`ballyhoo config`"""

from ballyhoo.cli import arguments as shared
from ballyhoo.envs.catalog import game_id


def command(
    game: shared.Game,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Print a complete, commented config file to start from."""
    from ballyhoo.configs.settings import config_text, resolve

    print(config_text(*resolve(game_id(game), shared.layers_from(game, preset, config, assignments))), end="")
