"""`ballyhoo config`"""

from typing import Annotated, Any

import typer

from ballyhoo.cli import arguments as shared
from ballyhoo.envs.catalog import game_id


def command(
    game: shared.Game,
    steps: Annotated[str | None, typer.Option(metavar="N", help="Show the recipe for this many decisions.")] = None,
    **settings: Any,
) -> None:
    """Print a complete, commented config file to start from."""
    from ballyhoo.configs.settings import config_text, sources_of
    from ballyhoo.training.catalog import DEFAULT, resolve

    print(config_text(*resolve(game_id(game), sources_of(game, **settings), DEFAULT.kind)), end="")
