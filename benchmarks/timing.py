"""Time contenders side by side. They take turns, so that a noisy spell slows them all."""

import os
import time
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

# Many short turns follow a shared machine's changing speed better than a few long ones.
SECONDS, REPEATS, SLOW_REPEATS = 0.1, 21, 5
HEADINGS = ["Ours", "Rate", "Against", "Rate", "Ratio"]


@dataclass(frozen=True)
class Comparison:
    """Our rate and a peer's in each repeat."""

    what: str
    peer: str
    ours: np.ndarray
    theirs: np.ndarray

    def ratio(self):
        """The median of our rate over the peer's, with its range."""
        ratios = self.ours / self.theirs
        ratio = np.median(ratios)
        digits = 0 if ratio >= 100 else 2
        return f"{ratio:,.{digits}f} ({ratios.min():,.{digits}f} to {ratios.max():,.{digits}f})"

    def row(self):
        return [self.what, rate(np.median(self.ours)), self.peer, rate(np.median(self.theirs)), self.ratio()]


def rate(value):
    return f"{value / 1e6:.2f}M" if value >= 1e6 else f"{value / 1e3:.1f}k"


def rate_of(work):
    """Steps a second, in one short turn."""
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS:
        steps += work()
    return steps / elapsed


def race(contenders, repeats=REPEATS):
    """Steps a second in each repeat, by name. A contender does some work and returns how many steps that was."""
    for work in contenders.values():
        work()
    rates = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, work in contenders.items():
            rates[name].append(rate_of(work))
    return {name: np.array(values) for name, values in rates.items()}


@contextmanager
def one_core(place=0):
    """Pin this thread, and any that it starts, to one core. Only Linux can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(cores)[place]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
