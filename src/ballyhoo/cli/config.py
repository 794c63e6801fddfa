"""`ballyhoo config`"""

from ballyhoo.cli import arguments as shared


def command(
    game: shared.Game,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Print a complete, commented config file to start from."""
    from ballyhoo.config_text import config_text
    from ballyhoo.envs.catalog import game_name
    from ballyhoo.settings import layers_of, resolve

    game = game_name(game)
    print(config_text(*resolve(game, layers_of(game, preset, config, assignments or ()))), end="")
