"""A move's gap: the value of the best move less its own, by a yardstick."""

from collections.abc import Mapping

import numpy as np

from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.evaluation.match import DecisionWatcher, Measure
from ballyhoo.solvers.yardstick import Yardstick

STALLING, FORFEITS = "stalling", "forfeits"


class GapWatcher(DecisionWatcher):
    """Values each move of a match's subject. Its measure `regret` is the sum of the gaps.

    Attributes:
        losses: (kinds of decision + 1, games) what its moves gave away. The last row is for forfeits.
        first_value: (games,) the value of the best move at its first decision.
    """

    def __init__(self, yardstick: Yardstick, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._yardstick, self._games = yardstick, np.arange(batch.num_games)
        self.losses = np.zeros((len(yardstick.kinds) + 1, batch.num_games))
        self.first_value = np.full(batch.num_games, np.nan)
        self._exact_losses = np.zeros(batch.num_games)
        self._start_money = batch.money[self._games, seats]

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        mine = self.batch.players[rows] == self.seats[rows]
        if mine.any():
            self._add_gaps(rows[mine], actions[mine], self._values(rows[mine]))

    def _values(self, rows: np.ndarray) -> np.ndarray:
        return self._yardstick.batch_values(self.batch.observations[rows], self.batch.masks[rows])

    def _add_gaps(self, rows: np.ndarray, actions: np.ndarray, values: np.ndarray) -> None:
        yardstick, observations = self._yardstick, self.batch.observations[rows]
        best, best_value = yardstick.best_actions(observations, values), np.nanmax(values, axis=1)
        self.first_value[rows] = np.where(np.isnan(self.first_value[rows]), best_value, self.first_value[rows])
        if (forfeits := actions == FORFEIT).any():
            self._forfeit(rows[forfeits], best_value[forfeits], observations[forfeits])
        # A forfeit has a row of its own, so it adds nothing to any kind of decision.
        moves = np.where(forfeits, best, actions)
        losses = np.where(forfeits, 0, best_value - values[np.arange(len(rows)), moves])
        losses[losses <= yardstick.tolerance] = 0
        self.losses[yardstick.kinds_of(observations, moves, best), rows] += losses
        self._exact_losses[rows] += losses * yardstick.is_exact(observations)
        self._log.add(rows, actions, values, best)

    def _forfeit(self, rows: np.ndarray, best_value: np.ndarray, observations: np.ndarray) -> None:
        """A forfeit leaves no share of the win, and no coins but a debt."""
        left = 0 if self._yardstick.objective == "win" else np.minimum(self.batch.money[rows, self.seats[rows]], 0)
        self.losses[-1, rows] = best_value - left
        self._exact_losses[rows] += self.losses[-1, rows] * self._yardstick.is_exact(observations)

    def measures(self) -> Mapping[str, Measure]:
        losses = dict(zip([*self._yardstick.kinds, FORFEITS], self.losses, strict=True))
        # Waiting once in a won position costs nothing, but waiting until the round limit turns the win into a draw.
        losses[STALLING] = self._yardstick.lost_to_round_limit(self.batch.records)[self._games, self.seats]
        measures: dict[str, Measure] = {f"regret.{kind}": loss for kind, loss in losses.items()}
        return measures | {
            "regret": sum(losses.values()),
            "exact_regret": self._exact_losses,
            "best_profit": np.nan_to_num(self.first_value - self._start_money),
        }
