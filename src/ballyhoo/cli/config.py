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
    from ballyhoo.settings import resolve

    print(config_text(*resolve(game_name(game), shared.layers_from(game, preset, config, assignments))), end="")
