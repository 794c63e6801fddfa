"""The time and peak memory of whole commands."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from ballyhoo.core.files import cache_folder
from benchmarks.pages import GAMES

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


def solvers():
    command = ("-m", "ballyhoo")
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "kernels").symlink_to(cache_folder() / "kernels")
        solve = (*command, "solve", "circus-divas")
        yield row("`solve circus-divas`, the first time", *solve, BALLYHOO_CACHE_DIR=folder)
        size = sum(path.stat().st_size for path in Path(folder).glob("solutions/*")) / 2**20
        script = "from ballyhoo.solvers.circus_divas.solution import Solution; Solution(100)"
        what = f"Importing the solver and opening its {size:.0f} MB cache"
        yield row(what, "-c", script, BALLYHOO_CACHE_DIR=folder)
    yield row("`solve step-right-up --deals 100`", *command, "solve", "step-right-up", "--deals", "100")
    for game in GAMES:
        arguments = ("eval", game, "heuristic", "--regret", "--games", "10k")
        yield row(f"`{' '.join(arguments)}`", *command, *arguments)


def commands():
    yield row("`ballyhoo --help`", "-m", "ballyhoo", "--help", repeats=5)
    for game in GAMES:
        first_step = f"import ballyhoo; e = ballyhoo.env('{game}'); e.reset(); e.step(0)"
        yield row(f"{game}: import to first step", "-c", first_step, repeats=3)
        for games in ("24k", "240k"):
            arguments = ("-m", "ballyhoo", "eval", game, "heuristic", "--vs", "random", "--games", games)
            yield row(f"{game}: `eval --games {games}`", *arguments)
        with tempfile.TemporaryDirectory() as folder:
            arguments = ("-m", "ballyhoo", "train", game, "--steps", "1M", "--out", folder)
            yield row(f"{game}: `train --steps 1M`", *arguments)
