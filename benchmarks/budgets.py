"""How strong the default recipe is at each budget: python -m benchmarks.budgets

Finished runs are kept in runs/budgets, so it can be stopped and run again.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.configs.config_file import Source
from ballyhoo.core.options import read_count
from ballyhoo.evaluation.regret import RegretSample
from ballyhoo.evaluation.reports.log_curves import LogCurves, Panels
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.planning import new_plan
from ballyhoo.experiments.runs.store import Layout, open_store
from ballyhoo.training.run.schedule import Schedule
from benchmarks import pages

FOLDER, GAMES = pages.ROOT / "runs" / "budgets", 2400
LAYOUT = Layout("set of budgets", "*/*/seed-*", (), lambda folder: False)


@dataclass(frozen=True)
class Budget:
    """Seeds of the default recipe for the rules of a benchmark's task, with no setting but the steps."""

    task: str
    steps: str
    seeds: int

    @cached_property
    def plans(self):
        task, steps = PROTOCOL.tasks[self.task], read_count(self.steps)
        model = new_plan(task.game, [Source("", dict(task.options), {"steps": steps, "eval_games": 0})], FOLDER)
        return [
            model.at(
                FOLDER / self.task / self.steps / f"seed-{seed}",
                seed=seed,
                schedule=Schedule([steps], [steps], RegretSample(task.rules, GAMES, seed)),
            )
            for seed in range(self.seeds)
        ]

    def last(self, column):
        """Each seed's figure at its end."""
        return [plan.run.read_metrics()[-1][column] for plan in self.plans]

    def row(self):
        regrets, seconds = self.last("regret"), np.mean(self.last("cpu_seconds"))
        return [self.task, self.steps, self.seeds, across(regrets).text(4), f"{max(regrets):.4f}", f"{seconds:.0f}"]


_SEEDS = {"100k": 5, "300k": 5, "1M": 10, "4M": 10, "12M": 3, "32M": 3}
BUDGETS = [
    *(Budget("circus-divas", steps, seeds) for steps, seeds in (_SEEDS | {"4M": 3}).items()),
    *(Budget("step-right-up", steps, seeds) for steps, seeds in _SEEDS.items()),
    Budget("big-top", "1M", 10),
    Budget("four-players", "4M", 10),
]


def train(budgets, jobs=None):
    with Workers(jobs) as workers, open_store(FOLDER, LAYOUT) as store:
        store.take([plan for budget in budgets for plan in budget.plans], resume=True)
        store.train_all(workers, "Training", "Run it again to go on.")


def chart(game):
    budgets, rules = [it for it in BUDGETS if it.task == game], PROTOCOL.tasks[game].rules
    level, panels = RegretSample(rules, GAMES, 0).figure(builtin("heuristic", rules)).mean, []
    for column, scale in ("steps", "Decisions"), ("cpu_seconds", "Processor seconds"):
        points = [(np.mean(it.last(column)), across(it.last("regret"))) for it in budgets]
        seeds = [[point] for it in budgets for point in zip(it.last(column), it.last("regret"), strict=True)]
        panels.append(LogCurves("", "Regret", scale, {"PPO": points}, level, "heuristic", {"PPO": seeds}))
    return Panels(f"{rules.title}: regret at the end of a run of each length", "Regret", panels)


if __name__ == "__main__":
    train(BUDGETS)
    for game in pages.GAMES:
        (pages.RESULTS / f"budgets-{game}.png").write_bytes(*pictures([chart(game)], ["png"]))
    pages.publish(
        "budgets",
        "What each budget buys",
        "python -m benchmarks.budgets",
        "Each row is `ballyhoo train` with no setting but `--steps`, so by [the recipe for that budget]"
        "(../docs/training.md#the-budget). Its seeds count from 0, and the rule was found on others. Each seed's "
        f"regret is what it really loses in {GAMES:,} games of its own: by the exact solution in Circus Divas, and "
        "elsewhere against a fitted expert. The 95% t interval is across the seeds. The seconds are those of one core, "
        "without starting, compiling or measuring.",
        *(f"![Regret against decisions and seconds in {game}](budgets-{game}.png)" for game in pages.GAMES),
        pages.table(["Rules", "Steps", "Seeds", "Regret [95%]", "Worst seed", "Seconds"], [it.row() for it in BUDGETS]),
    )
