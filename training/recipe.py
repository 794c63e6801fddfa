"""Training recipes, which `ballyhoo.configs.recipe` defines."""

from ballyhoo.agents.pools import SELF_PLAY
from ballyhoo.configs.recipe import MAX_ROLLOUT, Recipe

__all__ = ["MAX_ROLLOUT", "SELF_PLAY", "Recipe"]
