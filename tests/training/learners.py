"""Users' learners, good and bad. Commands and workers import them from here."""

import os
import signal

import numpy as np

import ballyhoo


def playing(task, games=500):
    """Plays at random, and yields its batch after each step."""
    batch, rng = task.batch(games), np.random.default_rng(task.seed)
    while True:
        batch.step((batch.masks * rng.uniform(1, 2, batch.masks.shape)).argmax(axis=1))
        yield batch


def fixed(task, agent="heuristic"):
    for _ in playing(task):
        yield ballyhoo.agent(agent, task.rules)


def linear(task, spread=1.0):
    """A random policy, drawn from NumPy's global generator."""
    weight = np.random.normal(0, spread, (len(task.rules.action_names), task.rules.layout.size))  # noqa: NPY002
    for _ in playing(task):
        if task.progress > 0.5 and os.environ.get("STOP_SEED") == str(task.seed):
            signal.raise_signal(signal.SIGINT)
        if os.environ.get("FAIL_SEED") == str(task.seed):
            raise ZeroDivisionError("no luck")
        yield ballyhoo.Policy(task.rules, [(weight, np.zeros(len(weight)))])


def improves(task):
    """Greedy until it has made 200,000 decisions, and then perfect."""
    for _ in playing(task, 25_000):
        yield "greedy" if task.progress * task.steps < 200_000 else "expert"
