"""Training recipes, which `ballyhoo.configs.recipe` defines."""

from ballyhoo.configs.recipe import MAX_ROLLOUT, SELF_PLAY, Recipe

__all__ = ["MAX_ROLLOUT", "SELF_PLAY", "Recipe"]
