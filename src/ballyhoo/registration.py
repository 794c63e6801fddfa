"""Register every game with PettingZoo and Gymnasium. The entry points are names, so nothing heavy loads yet."""

import gymnasium
import pettingzoo

from ballyhoo.envs.catalog import GAMES
from ballyhoo.envs.errors import fold


def register() -> None:
    """Register the ids, such as `ballyhoo/circus_divas-v0` and `ballyhoo/CircusDivas-v0`."""
    for game, version in GAMES.items():
        gym_id = f"ballyhoo/{game.title().replace('-', '')}-v{version}"
        if gym_id in gymnasium.registry:
            continue
        gymnasium.register(
            gym_id,
            entry_point="ballyhoo.factories:gym_env",
            vector_entry_point="ballyhoo.factories:vector_env",
            kwargs={"game": game},
        )
        zoo_id = f"ballyhoo/{fold(game)}-v{version}"
        pettingzoo.register("aec", zoo_id, entry_point="ballyhoo.factories:env", kwargs={"game": game})
        pettingzoo.register("parallel", zoo_id, entry_point="ballyhoo.factories:parallel_env", kwargs={"game": game})
