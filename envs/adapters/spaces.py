"""The Gymnasium spaces of a game, and the reading of what is in them."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ballyhoo.core.errors import ActionError, InputError, brief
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
        raise ActionError(f"Action {brief(action)} is outside the action space, the whole numbers 0 to {count - 1}.")
    return index


def one_decision(observation: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One AEC observation as a batch of one: its vector and its mask."""
    if not isinstance(observation, Mapping) or not {"observation", "action_mask"} <= observation.keys():
        raise InputError('Expected {"observation": vector, "action_mask": mask}, as an AEC environment gives it.')
    vector, mask = np.asarray(observation["observation"]), np.asarray(observation["action_mask"])
    if not mask.any():
        raise InputError("There is no legal action: the game is over, or it is another player's move.")
    return vector[None], mask[None]


def best_legal(preferences: Any, masks: np.ndarray) -> np.ndarray:
    """In each row, the legal action with the highest preference; the first of them in a tie."""
    return np.where(masks != 0, preferences, -np.inf).argmax(axis=1)


def check_shapes(rules: Rules, observations: Any, masks: Any) -> None:
    """Refuse arrays that are not a batch of decisions under these rules."""
    size, actions, count = rules.layout.size, len(rules.action_names), np.shape(masks)[:1]
    if np.shape(observations) != (*count, size) or np.shape(masks) != (*count, actions):
        raise InputError(
            f"Under this agent's rules, observations are shaped (N, {size}) and masks (N, {actions}), "
            f"not {np.shape(observations)} and {np.shape(masks)}."
        )
