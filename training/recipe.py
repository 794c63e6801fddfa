"""A stored `TurnPPO` zip names its recipe's class by this module, so this is part of that format."""

from ballyhoo.configs.recipe import Recipe

__all__ = ["Recipe"]
