"""The layout of an observation vector: one declaration gives its names, bounds, offsets and docs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from ballyhoo.core.errors import InputError


@dataclass(frozen=True)
class Feature:
    """A named block of an observation. It holds a whole number from `low` to `high`, divided by `unit`."""

    name: str
    meaning: str
    axes: tuple[Sequence[str], ...] = ()
    low: int = 0
    high: int = 1
    unit: int = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in self.axes)

    @property
    def size(self) -> int:
        return prod(self.shape)


class Layout:
    """Features laid end to end in a float32 vector."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = {feature.name: feature for feature in features}
        sizes = [feature.size for feature in features]
        self.size = sum(sizes)
        self.starts = {feature.name: sum(sizes[:index]) for index, feature in enumerate(features)}
        self.names = tuple(
            ".".join((feature.name, *labels)) for feature in features for labels in product(*feature.axes)
        )
        self.low = np.repeat([feature.low / feature.unit for feature in features], sizes).astype(np.float32)
        # A feature that these rules hold at one value still gets a range, as the API checkers ask.
        highs = [max(feature.high, feature.low + 1) / feature.unit for feature in features]
        self.high = np.repeat(highs, sizes).astype(np.float32)

    def read(self, observations: np.ndarray, name: str) -> np.ndarray:
        """A feature of (N, size) observations as whole numbers in the game's own units, shaped (N, *feature.shape)."""
        feature, start = self.features[name], self.starts[name]
        block = observations[:, start : start + feature.size]
        if feature.unit != 1:
            block = np.rint(block * np.float64(feature.unit))
        return block.astype(np.int32).reshape(len(observations), *feature.shape)

    def check(self, observations: np.ndarray) -> None:
        """Refuse anything but (N, size) observations within their bounds."""
        if np.ndim(observations) != 2 or np.shape(observations)[1] != self.size:
            raise InputError(
                f"Under these rules, observations are shaped (N, {self.size}), not {np.shape(observations)}."
            )
        if not ((observations >= self.low) & (observations <= self.high)).all():
            raise InputError("An observation is outside the observation space. Is it from a game with other rules?")

    def offsets(self) -> np.ndarray:
        """Where each feature starts, as an array of one record, for a kernel."""
        return np.array([tuple(self.starts.values())], np.dtype([(name, "u2") for name in self.starts], align=True))
