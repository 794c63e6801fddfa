"""The time and peak memory of whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks.pages import GAMES
from benchmarks.release import RELEASE, installed
from benchmarks.timing import one_core

# A child's peak memory counts its parent's at the fork, so a small process in between starts the real one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*arguments, **environment):
    """The seconds and peak megabytes of `python ARGUMENTS`."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
    seconds, peak = subprocess.check_output(command, env=os.environ | environment, text=True).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def row(what, *arguments, repeats=1, **environment):
    runs = [measure(*arguments, **environment) for _ in range(repeats)]
    seconds = statistics.median(seconds for seconds, _ in runs)
    return [what, f"{seconds:.2f} s", f"{max(peak for _, peak in runs):,.0f} MB"]


def first_step(game):
    return "-c", f"import ballyhoo; e = ballyhoo.env('{game}'); e.reset(); e.step(0)"


def first_runs():
    hint = "import ballyhoo; m = ['hint', 'quit']; ballyhoo.play('step-right-up', seed=2, ask=lambda _: m.pop(0))"
    runs = {f"{game}: import to first step": first_step(game) for game in GAMES}
    runs["step-right-up: import to first hint"] = "-c", hint
    runs["`solve step-right-up --deals 1`"] = "-m", "ballyhoo", "solve", "step-right-up", "--deals", "1"
    runs["`solve circus-divas`"] = "-m", "ballyhoo", "solve", "circus-divas"

    def cold(arguments, core, environment):
        with tempfile.TemporaryDirectory() as folder, one_core(core):
            return measure(*arguments, BALLYHOO_CACHE_DIR=folder, **environment)

    for what, arguments in runs.items():
        with ThreadPoolExecutor(2) as pool:
            (ours, peak), (theirs, old_peak) = pool.map(cold, [arguments] * 2, (0, -1), ({}, installed(RELEASE)))
        yield [
            what,
            f"{ours:.1f} s",
            f"{theirs:.1f} s",
            f"{ours / theirs:.2f}",
            f"{peak:,.0f} MB",
            f"{old_peak:,.0f} MB",
        ]


def commands():
    yield row("`ballyhoo --help`", "-m", "ballyhoo", "--help", repeats=5)
    yield row("`import ballyhoo`", "-c", "import ballyhoo", repeats=5)
    for game in GAMES:
        yield row(f"{game}: import to first step", *first_step(game), repeats=3)
        for more in ("--vs random --games 24k", "--vs random --games 240k", "--regret --games 2k"):
            yield row(f"{game}: `eval heuristic {more}`", "-m", "ballyhoo", "eval", game, "heuristic", *more.split())
        with tempfile.TemporaryDirectory() as folder:
            arguments = ("-m", "ballyhoo", "train", game, "--steps", "1M", "--out", folder)
            yield row(f"{game}: `train --steps 1M`", *arguments)
