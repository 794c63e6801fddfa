"""The time and peak memory of whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.pages import GAMES
from benchmarks.release import RELEASE, installed
from benchmarks.timing import one_core

PATIENCE = 25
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
    return f"import ballyhoo; e = ballyhoo.env('{game}'); e.reset(); e.step(0)"


def command(words):
    return f"from ballyhoo.cli.main import main; main({words.split()})"


FIRST_RUNS = {
    **{f"{game}: import to first step": first_step(game) for game in GAMES},
    "step-right-up: import to first hint": "import ballyhoo; moves = ['hint', 'quit']; "
    "ballyhoo.play('step-right-up', seed=2, ask=lambda _: moves.pop(0))",
    **{f"`{words}`": command(words) for words in ("solve step-right-up --deals 1", "solve circus-divas")},
}


def first_runs():
    def cold(code, core, environment):
        with tempfile.TemporaryDirectory() as folder, one_core(core):
            return measure("-c", code, BALLYHOO_CACHE_DIR=folder, **environment)

    for what, code in FIRST_RUNS.items():
        runs, deadline = [], time.monotonic() + PATIENCE
        with ThreadPoolExecutor(2) as pool:
            while time.monotonic() < deadline:
                runs.append(list(pool.map(cold, [code] * 2, (0, -1), ({}, installed(RELEASE)))))
        (ours, peak), (theirs, old_peak) = np.median(runs, axis=0)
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
        yield row(f"{game}: import to first step", "-c", first_step(game), repeats=3)
        for more in ("--vs random --games 24k", "--vs random --games 240k", "--regret --games 2k"):
            yield row(f"{game}: `eval heuristic {more}`", "-m", "ballyhoo", "eval", game, "heuristic", *more.split())
        with tempfile.TemporaryDirectory() as folder:
            arguments = ("-m", "ballyhoo", "train", game, "--steps", "1M", "--out", folder)
            yield row(f"{game}: `train --steps 1M`", *arguments)
