"""Random numbers for an opponent, kept apart by game, so that what happens in one game cannot change another."""

import numpy as np

# A generator is asked for this many at a time.
_STOCK = 64


class DrawsByGame:
    """Each game gets what `default_rng(seed).random()` would give in turn, for its own seed."""

    def __init__(self, games: int) -> None:
        self._sources: list[int | np.random.Generator] = [0] * games
        self._stock, self._used = np.empty((games, _STOCK)), np.full(games, _STOCK)

    def seed(self, row: int, seed: int) -> None:
        self._sources[row], self._used[row] = seed, _STOCK

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The next number of each of these games."""
        for row in rows[self._used[rows] == _STOCK].tolist():
            self._sources[row] = generator = np.random.default_rng(self._sources[row])
            self._stock[row], self._used[row] = generator.random(_STOCK), 0
        used = self._used[rows]
        self._used[rows] = used + 1
        return self._stock[rows, used]
