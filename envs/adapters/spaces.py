"""The Gymnasium spaces of a game."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces

from ballyhoo.envs.errors import InputError, brief
from ballyhoo.envs.rules import Rules


def observation_box(rules: Rules) -> spaces.Box:
    """The space of the flat observation vector."""
    return spaces.Box(rules.layout.low, rules.layout.high, dtype=np.float32)


def action_choice(rules: Rules) -> spaces.Discrete:
    """The space of actions, legal or not."""
    return spaces.Discrete(len(rules.action_names))


def action_index(action: Any, count: int) -> int:
    """`action` as an int, if it is in the space."""
    try:
        index = -1 if isinstance(action, bool) else operator.index(action)
    except TypeError:
        index = -1
    if not 0 <= index < count:
        raise InputError(f"Action {brief(action)} is outside the action space, the whole numbers 0 to {count - 1}.")
    return index
