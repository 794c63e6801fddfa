"""The points at which a run is measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

from ballyhoo.evaluation.regret import RegretSample

SCORE_POINTS, MOST_REGRET_POINTS = 25, 8


@dataclass(frozen=True)
class Schedule:
    """A point is measured at the first chance that comes at or after each of its marks, which are numbers of steps.

    Attributes:
        score_marks: For the score against the run's opponent.
        regret_marks: For the regret. Each is a score's mark too.
        sample: The games of each regret, if there is a yardstick.
        early_games: How many of those games each regret but the last takes, if not all.
    """

    score_marks: Sequence[int]
    regret_marks: Sequence[int]
    sample: RegretSample | None
    early_games: int | None = None

    def sample_at(self, steps: int) -> RegretSample | None:
        """The games for a regret that is measured after that many steps."""
        if self.sample and self.early_games and steps < self.regret_marks[-1]:
            return replace(self.sample, games=self.early_games)
        return self.sample

    @classmethod
    def even(cls, total: int, sample: RegretSample | None) -> "Schedule":
        """Scores at even steps. Regret is slower to measure, so a shorter run has fewer points of it, not noisier."""
        marks = [-(-total * point // SCORE_POINTS) for point in range(SCORE_POINTS + 1)]
        count = min(max(round(2 * sqrt(total / 1e6)), 1), MOST_REGRET_POINTS)
        if sample and sample.takes_out_luck:
            # Luck needs the value of every player's positions, so a point costs in proportion to the players.
            count = max(int(count * 1.25 / sample.rules.players), 1)
        return cls(marks, [marks[SCORE_POINTS * point // count] for point in range(1, count + 1)], sample)
