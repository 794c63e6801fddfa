"""A task's last regrets on the relative scale, where `heuristic` has 1."""

import numpy as np

from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.results import TaskResults


def unit_of(task: TaskResults) -> float:
    """The regret that counts as 1. It is above 0 even where `heuristic` is perfect."""
    return max(task.level, 1e-12)


def relative_seeds(task: TaskResults) -> np.ndarray:
    """(seeds,) each run's."""
    return np.array([final.mean for final in task.finals]) / unit_of(task)


def relative_figure(task: TaskResults) -> Estimate:
    """Their mean, with its interval across the seeds."""
    regret, unit = task.regret, unit_of(task)
    return Estimate(regret.mean / unit, regret.low / unit, regret.high / unit)
