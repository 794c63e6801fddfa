"""What a learner that is a function is given."""

import re
from collections.abc import Callable, Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.meter import Meter
from ballyhoo.envs.rules import Rules
from ballyhoo.training.run.metrics import MEASURED

# Given a task, it plays, learns, and yields its agent from time to time.
LearnerFunction = Callable[..., Iterable[Any]]
MOST_FIGURES = 200


class Task:
    """What a learner is given.

    Attributes:
        rules: The rules to learn, with `layout.size`, `action_names`, `players` and `reward_unit`.
        seed: The seed for all of the learner's own randomness.
        steps: The budget, in decisions. Every player's decisions count, in any game that the learner plays.
        folder: The run's folder, for the learner's own files. They come home from a cluster with the rest of the run.
    """

    def __init__(
        self, rules: Rules, seed: int, steps: int, folder: Path, meter: Meter, logged: dict[str, float]
    ) -> None:
        self.rules, self.seed, self.steps, self.folder = rules, seed, steps, folder
        self._meter, self._logged, self._batches = meter, logged, 0
        self._figure_names: set[str] = set()

    @property
    def progress(self) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        return min(self._meter.decisions / self.steps, 1.0)

    def batch(self, num_games: int, *, autoreset: bool = True, on_illegal: OnIllegal = "raise") -> Batch:
        """New games to learn from. They follow from the seed, and no score is ever measured on them.

        Args:
            num_games: How many games to play at once.
            autoreset: Whether a game that ends is dealt again in the same step.
            on_illegal: A masked-out action raises, or with `forfeit` loses its game.

        Returns:
            A batch in which the learner plays every seat, and whose decisions are counted.
        """
        self._batches += 1
        seed = derive_seed(self.seed, "train", self._batches)
        games = Batch(self.rules, num_games, seed, autoreset=autoreset, on_illegal=on_illegal)
        games.raw.meter = self._meter
        return games

    def log(self, **figures: Any) -> None:
        """Keep figures of the learner's own, such as its losses. It is cheap, so call it after every update.

        At each point of the curve, the latest value of each goes to `metrics.csv` and TensorBoard. Reports chart them.

        Args:
            **figures: Numbers, or arrays or tensors that hold one number.
        """
        for name, value in figures.items():
            if name not in self._figure_names:
                self._add_name(name)
            number = value.item() if getattr(value, "shape", None) in ((), (1,)) else value
            if not isinstance(number, Real):
                raise InputError(f"task.log takes single numbers, but {name} is {brief(value)}. Log its mean.")
            self._logged[name] = float(number)

    def _add_name(self, name: str) -> None:
        if name in MEASURED:
            raise InputError(f"Ballyhoo logs `{name}` itself. Give yours another name in task.log, such as my_{name}.")
        if not re.fullmatch(r"\w[\w ./-]{0,59}", name):
            raise InputError(f"A name in task.log is up to 60 letters, digits, spaces and _ . / -, not {brief(name)}.")
        if len(self._figure_names) == MOST_FIGURES:
            raise InputError(f"task.log takes up to {MOST_FIGURES} names in a run, and {name} is one more.")
        self._figure_names.add(name)
