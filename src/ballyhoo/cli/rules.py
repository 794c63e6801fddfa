"""`ballyhoo rules`"""

from typing import Any

import ballyhoo
from ballyhoo.cli import arguments as shared


def command(game: shared.Game, **settings: Any) -> None:
    """Print a game's rules, as the chosen options make them."""
    print(ballyhoo.describe_rules(game, **settings))
