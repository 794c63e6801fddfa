"""Version 1 of the benchmark. Nothing here may change: another protocol is another version."""

from dataclasses import dataclass
from typing import Any

from ballyhoo.configs.config_file import preset_source
from ballyhoo.configs.settings import resolve_rules
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import RegretSample

VERSION = 1
STEPS = 4_000_000
FIRST_MARK = 125_000
SEEDS = (0, 1, 2, 3, 4)
# A run may finish its last rollout, and so pass the budget by this share of it.
OVERRUN = 0.05
# The agent whose regret is 1 on the relative scale, and a weaker one that is shown beside it.
LEVEL, WEAK = "heuristic", "greedy"
# A geometric mean cannot take a 0, so no relative regret counts as less than this.
LEAST_RELATIVE_REGRET = 0.001


@dataclass(frozen=True)
class BenchmarkTask:
    """A preset's rules, and the games on which every learner and seed is measured.

    Attributes:
        options: How those rules differ from the game's defaults.
        yardstick: `exact`, or the checksum of the expert that values the moves.
        deals: The size of the fixed set of deals, where each hand must be solved.
    """

    name: str
    game: str
    preset: str
    options: dict[str, Any]
    yardstick: str
    games: int
    deals: int | None = None

    @property
    def rules(self) -> Rules:
        return resolve_rules(self.game, [preset_source(self.game, self.preset)])

    @property
    def sample(self) -> RegretSample:
        """No command that takes a seed plays these games."""
        return RegretSample(self.rules, self.games, derive_seed(VERSION, "benchmark") % 2**62, self.deals)

    def conditions(self) -> dict[str, Any]:
        """All that its figures depend on, as this Ballyhoo has it."""
        return (
            self.frozen_conditions()
            | self.rules.to_dict(changed_only=True)
            | {"yardstick": self.sample.yardstick.identity}
        )

    def frozen_conditions(self) -> dict[str, Any]:
        """The same, as the version froze it."""
        sample = {"games": self.games, "deals": self.deals}
        return {"game": self.game, "version": 0, "rules": self.options, "yardstick": self.yardstick, **sample}


_ALL = (
    BenchmarkTask("circus-divas", "circus-divas", "default", {}, "exact", 2400),
    BenchmarkTask("big-top", "circus-divas", "big-top", {"dice_sets": 2}, "2871534658", 1200),
    BenchmarkTask(
        "solitaire", "step-right-up", "solitaire", {"players": 1, "reward": "coins"}, "exact", 2000, deals=200
    ),
    BenchmarkTask("step-right-up", "step-right-up", "default", {}, "4134414283", 1200),
    BenchmarkTask("boomtown", "step-right-up", "boomtown", {"hire_prices": [1, 2, 3, 4, 5]}, "875679740", 1200),
    BenchmarkTask("four-players", "step-right-up", "four-players", {"players": 4}, "131602041", 1200),
)
TASKS = {task.name: task for task in _ALL}


def marks(steps: int) -> list[int]:
    """Where a run of that many decisions is measured: at each doubling, and at its end."""
    doublings = (FIRST_MARK * 2**power for power in range(steps.bit_length()))
    return [*(mark for mark in doublings if mark < steps), steps]
