"""Whole observations back in the game's own units, for compiled agents."""

import numpy as np

from ballyhoo.envs.errors import InputError
from ballyhoo.envs.jit import compiled
from ballyhoo.envs.rules import Rules


class Decoder:
    """Undoes an observation's scaling. A kernel then reads `seen[at.police]`, with `at = offsets[0]`."""

    def __init__(self, rules: Rules) -> None:
        features = rules.layout.features.values()
        self.offsets = rules.layout.offsets()
        self._units = np.repeat([f.unit for f in features], [f.size for f in features]).astype(np.float32)
        self._actions = len(rules.action_names)

    def __call__(self, observations: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(N, size) int32 whole numbers and (N, actions) int8 masks, of shapes that are safe for a kernel."""
        count, size = len(masks), len(self._units)
        if np.shape(observations) != (count, size) or np.shape(masks) != (count, self._actions):
            raise InputError(
                f"Under this agent's rules, observations are shaped (N, {size}) and masks (N, {self._actions}), "
                f"not {np.shape(observations)} and {np.shape(masks)}."
            )
        seen = np.empty((count, size), np.int32)
        _rescale(np.require(observations, np.float32, ("C", "W")), self._units, seen)
        return seen, np.require(masks, np.int8, ("C", "W"))


@compiled()
def _rescale(observations: np.ndarray, units: np.ndarray, seen: np.ndarray) -> None:
    for row in range(len(observations)):
        for index in range(len(units)):
            seen[row, index] = np.int32(np.rint(observations[row, index] * units[index]))
