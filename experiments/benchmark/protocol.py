"""The benchmark's protocol, as a value. Nothing in a version may change: another protocol is another version."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import RegretMeasure, RegretSample
from ballyhoo.training.run.schedule import Schedule

# The agent whose regret is 1 on the relative scale, and a weaker one that is shown beside it.
LEVEL, WEAK = "heuristic", "greedy"
# A geometric mean cannot take a 0, so no relative regret counts as less than this.
LEAST_RELATIVE_REGRET = 0.001
# A run may finish its last rollout, and so pass the budget by this share of it.
OVERRUN = 0.05
# A run may imagine this many decisions for each real one.
MOST_IMAGINED = 8
# The games for each point of a curve but its last. Early regrets are large, so they need fewer.
EARLY_GAMES = 400


def measure_condition(yardstick: str, measured: RegretMeasure) -> dict[str, Any]:
    """What the measure adds to a task's conditions. Those that name none are of the sum of gaps."""
    return {} if yardstick == "exact" or measured == "gaps" else {"measure": measured}


@dataclass(frozen=True)
class BenchmarkTask:
    """Some rules to learn, and how many games measure the end of every learner's runs under them.

    Attributes:
        options: How the rules differ from the defaults of version 0 of the game.
        yardstick: `exact`, or the checksum of the expert that values the moves.
        deals: The size of the fixed set of deals, where each hand must be solved.
        measured: `gaps` for the sum of each move's gap to the best, or `lost` for what is really lost.
    """

    game: str
    options: Mapping[str, Any]
    yardstick: str
    games: int
    deals: int | None = None
    measured: RegretMeasure = "lost"

    @property
    def rules(self) -> Rules:
        return rules_from_dict(self.conditions)

    @property
    def conditions(self) -> dict[str, Any]:
        """All that its figures depend on."""
        sample = {"games": self.games, "deals": self.deals} | measure_condition(self.yardstick, self.measured)
        return {"game": self.game, "version": 0, "rules": dict(self.options), "yardstick": self.yardstick, **sample}


@dataclass(frozen=True)
class Protocol:
    """One version of the benchmark.

    Attributes:
        steps: The budget of a run, in decisions.
        first_mark: The decisions after which a run is first measured.
    """

    version: int
    steps: int
    first_mark: int
    seeds: tuple[int, ...]
    tasks: Mapping[str, BenchmarkTask]

    def schedule(self, task: BenchmarkTask, steps: int) -> Schedule:
        """A run is measured at each doubling and at its end, on games that no command which takes a seed plays."""
        doublings = (self.first_mark * 2**power for power in range(steps.bit_length()))
        marks = [*(mark for mark in doublings if mark < steps), steps]
        return Schedule(marks, marks, self._sample(task, "benchmark"), EARLY_GAMES)

    def trial_schedule(self, task: BenchmarkTask, steps: int) -> Schedule:
        """A run for tuning is measured only at its end, and on other games, so that no setting is fitted to ours."""
        return Schedule([steps], [steps], self._sample(task, "tuning"))

    def _sample(self, task: BenchmarkTask, purpose: str) -> RegretSample:
        seed = derive_seed(self.version, purpose) % 2**62
        return RegretSample(task.rules, task.games, seed, task.deals)


PROTOCOL = Protocol(
    version=2,
    steps=2_000_000,
    first_mark=31_250,
    seeds=tuple(range(10)),
    tasks={
        "circus-divas": BenchmarkTask("circus-divas", {}, "exact", 2400),
        "big-top": BenchmarkTask("circus-divas", {"dice_sets": 2}, "2871534658", 2400),
        "solitaire": BenchmarkTask("step-right-up", {"players": 1, "reward": "coins"}, "exact", 2000, deals=200),
        "step-right-up": BenchmarkTask("step-right-up", {}, "4134414283", 2400),
        "boomtown": BenchmarkTask("step-right-up", {"hire_prices": [1, 2, 3, 4, 5]}, "875679740", 2400),
        "four-players": BenchmarkTask("step-right-up", {"players": 4}, "131602041", 2400),
    },
)
# Nothing runs it. It says whether a stored result was official.
_VERSION_1 = Protocol(
    version=1,
    steps=4_000_000,
    first_mark=125_000,
    seeds=tuple(range(5)),
    tasks={
        name: task if task.yardstick == "exact" else replace(task, games=1200, measured="gaps")
        for name, task in PROTOCOL.tasks.items()
    },
)
VERSIONS = {protocol.version: protocol for protocol in (_VERSION_1, PROTOCOL)}
