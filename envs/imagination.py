"""Games at an observed position, in which all that the observer cannot know is drawn afresh."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, brief, whole_number
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import MAX_GAMES, Batch
from ballyhoo.envs.engine.chance import derive_seed, open_streams
from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules

NOT_A_DECISION = "An observation is not that of the player to move in a live game under these rules."


@dataclass(frozen=True)
class Imagination(Part):
    """Compiled functions that turn observations into records, in which the observer is player 0.

    Attributes:
        read_back: `(observations, rules, offsets, games)` fills zeroed records, and says whether all are safe to play.
        deal_unseen: `(games, rules, copies)` deals what is hidden, in each run of that many copies of a record.
    """

    what = "way to read a position from an observation"
    read_back: Callable[..., bool]
    deal_unseen: Callable[..., None] | None = None


class Imaginer:
    """Makes such batches for one set of rules."""

    def __init__(self, rules: Rules) -> None:
        self._part, self._model = load_game(rules).part(Imagination), Batch(rules, 1, 0, autoreset=False)

    def games(self, observation: Any, copies: int, seed: int) -> Batch:
        """`copies` games for each observation, one observation's after another's."""
        model, seen = self._model, self._vectors(observation)
        copies = whole_number("num_games", copies, 1, MAX_GAMES // len(seen))
        known = np.zeros(len(seen), model.records.dtype)
        if not self._part.read_back(seen, model.raw.packed_rules, model.raw.offsets, known):
            raise InputError(NOT_A_DECISION)
        raw = model.raw.resized(len(seen) * copies)
        raw.imagined = True
        raw.setup["key"] = key = derive_seed(seed, "imagine")
        # As bytes, since NumPy copies records a field at a time.
        raw.records.view(np.uint8).reshape(len(seen), copies, -1)[:] = known.view(np.uint8).reshape(len(seen), 1, -1)
        _draw_streams(raw.records, key)
        if self._part.deal_unseen:
            self._part.deal_unseen(raw.records, raw.packed_rules, copies)
        raw.show(raw.all_rows)
        if raw.records["player"][::copies].any() or not (raw.observations[::copies] == seen).all():
            raise InputError(NOT_A_DECISION)
        return model.with_games(raw)

    def _vectors(self, observation: Any) -> np.ndarray:
        try:
            if isinstance(observation, list | tuple) and observation and isinstance(observation[0], Mapping):
                observation = [each["observation"] for each in observation]
            given = observation["observation"] if isinstance(observation, Mapping) else observation
            seen = np.array(given, np.float32, order="C", ndmin=2)
        except (KeyError, TypeError, ValueError):
            raise InputError(f"Expected one observation or many, not {brief(observation)}.") from None
        self._model.rules.layout.check(seen)
        whole_number("The number of observations", len(seen), 1, MAX_GAMES)
        return seen


@jit_cached()
def _draw_streams(games: np.ndarray, key: int) -> None:
    for row in range(len(games)):
        games[row].stream = row
        open_streams(games[row], key, 0)


@jit_inline
def whole(value: float) -> int:
    """The nearest whole number."""
    return int(np.int64(np.rint(value)))


@jit_inline
def which(seen: np.ndarray, start: int, count: int) -> int:
    """The place that is set in a one-hot feature."""
    found = 0
    for place in range(count):
        found = place if seen[start + place] else found
    return found
