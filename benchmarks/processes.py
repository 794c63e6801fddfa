"""The time and peak memory of whole commands."""

import os
import subprocess
import sys
import tempfile

import numpy as np

from benchmarks.pages import GAMES
from benchmarks.release import RELEASE, installed

# A child's peak memory counts its parent's at the fork, so a small process in between starts the real one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*arguments, **environment):
    """The seconds and peak megabytes of `python ARGUMENTS`, in a scratch folder."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
    with tempfile.TemporaryDirectory() as folder:
        seconds, peak = subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True).split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def command(words):
    return ["-m", "ballyhoo", *words.split()]


def first_step(game):
    return ["-c", f"import ballyhoo; e = ballyhoo.env('{game}'); e.reset(); e.step(0)"]


FIRST_HINT = "import ballyhoo; ballyhoo.play('step-right-up', seed=2, ask=lambda _, said=['quit', 'hint']: said.pop())"
FIRST_RUNS = {
    "`solve circus-divas`": command("solve circus-divas"),
    **{f"{game}: import to first step": first_step(game) for game in GAMES},
    "step-right-up: import to first hint": ["-c", FIRST_HINT],
}
BESIDE_THE_RELEASE = {
    "eval step-right-up pretrained --regret": 1,
    "train circus-divas --steps 64k --set train.eval_games=0": 3,
    "train step-right-up --steps 64k --set train.eval_games=0": 3,
}
LONG_MATCHES = (
    "eval circus-divas pretrained --vs heuristic --games 6M",
    "eval step-right-up pretrained --regret --objective win --games 300k",
)


def first_runs():
    """Each from an empty cache, and then again."""
    for what, arguments in FIRST_RUNS.items():
        with tempfile.TemporaryDirectory() as folder:
            (cold, peak), (warm, _) = (measure(*arguments, BALLYHOO_CACHE_DIR=folder) for _ in range(2))
        yield [what, f"{cold:.0f} s", f"{warm:.1f} s", f"{peak:,.0f} MB"]


def _row(words, against, pairs):
    (ours, peak), (theirs, _) = np.median(pairs, axis=0)
    return [f"`{words}`", f"{ours:.1f} s", f"{peak:,.0f} MB", against, f"{theirs:.1f} s", f"{theirs / ours:.2f}"]


def commands():
    for words, repeats in BESIDE_THE_RELEASE.items():
        # A small run first, so that neither side is timed as it compiles.
        for side in {}, installed(RELEASE):
            measure(*command(words + " --games 2" * words.startswith("eval")), **side)
        pairs = [[measure(*command(words), **side) for side in ({}, installed(RELEASE))] for _ in range(repeats)]
        yield _row(words, RELEASE, pairs)
    for words in LONG_MATCHES:
        measure(*command(f"{words} --games 2"))
        yield _row(f"{words} --jobs 2", "`--jobs 1`", [[measure(*command(f"{words} --jobs {it}")) for it in (2, 1)]])
