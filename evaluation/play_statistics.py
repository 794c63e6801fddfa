"""How a player plays, counted from the side of the table. Each game's `habits` module has a `HABITS` class."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ballyhoo.envs.rules import Rules


@dataclass(frozen=True)
class Topic:
    """Habits that belong on one chart. Each is a total over a count of occasions, such as hires over games."""

    title: str
    unit: str
    labels: Sequence[str]
    #: Whether each occasion counts 0 or 1.
    share: bool = False
    #: What the labels are steps of, if they lie along a scale.
    scale: str = ""


class Habits(ABC):
    """One player's habits in each of `games` games. Nothing here chooses a move, so it may read the full records."""

    #: The topics, by key.
    topics: ClassVar[dict[str, Topic]]

    def __init__(self, rules: Rules, games: int) -> None:
        self.rules = rules
        #: By topic: totals and occasions, each shaped (labels, games).
        self.counts = {key: np.zeros((2, len(topic.labels), games)) for key, topic in self.topics.items()}

    @abstractmethod
    def decided(self, rows: np.ndarray, games: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        """The player is about to take these actions in the games of these rows, whose records are `games`."""

    @abstractmethod
    def finished(self, games: np.ndarray, seats: np.ndarray) -> None:
        """All games are over. `seats` is the player in each."""

    def count(
        self, key: str, rows: np.ndarray, labels: np.ndarray | int, amounts: np.ndarray | int, where: np.ndarray
    ) -> None:
        """Where `where` holds, add one occasion and its amount under each row's label."""
        labels, amounts = (np.broadcast_to(values, rows.shape)[where] for values in (labels, amounts))
        self.counts[key][0, labels, rows[where]] += amounts
        self.counts[key][1, labels, rows[where]] += 1

    def once_a_game(self, key: str) -> None:
        """Make a topic's totals averages over games, whatever their occasions were."""
        self.counts[key][1] = 1
