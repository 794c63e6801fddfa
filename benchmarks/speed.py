"""The speed of the environments: python -m benchmarks.speed. Needs the `bench` extra and an idle machine."""

import argparse
from importlib.metadata import version
from pathlib import Path

from benchmarks import engine, paths, processes, profiles
from benchmarks.pages import publish, table
from benchmarks.release import RELEASE
from benchmarks.timing import HEADINGS, REPEATS

METHOD = f"""\
The peers play different games, so a ratio compares libraries at their own games, not one game in two libraries.
Rates are decisions a second, on one core unless the row says otherwise. Moves are random and legal, with seed 0, and
every decision builds an observation and a mask. Contenders take turns for {REPEATS} repeats; a row gives the medians,
and the ratio's median and range."""
PATHS = """\
The Gymnasium and SB3 rows play against `heuristic`, and count only the user's own steps. Each of those also pays for
the opponent's moves. `eval` counts both players' decisions, and `imagine` counts games."""
ENGINE = """\
Pgx gets the faster of a jitted step and a 32-step `lax.scan`. Threads share the choosing of moves as well as the step.
Two separate halves never wait for each other, so they show the most that two threads can give on the machine. The rows
for `eval` are games a second."""
PROFILES = f"""\
Estimates, from sampling the stack on one core: for {profiles.SECONDS} s of play, or through one first run. A vector
environment's compiled step plays the opponent's moves too, and SB3 needs a new dict for each game at each step. A first
run is mostly numba typing and lowering the rules in Python."""
PUFFERLIB = {
    True: "PufferLib's built-in opponent makes 8 more choices in every 11 steps, which are not counted.",
    False: "PufferLib was not measured. To add it, unpack its source archive, and run `make bench PUFFERLIB=FOLDER`.",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pufferlib", type=Path, help="the folder of PufferLib 3.0.0's unpacked source archive")
    if (pufferlib := parser.parse_args().pufferlib) is None:
        print(PUFFERLIB[False])
    users = [it.row() for it in paths.users_paths()]
    batches = sorted([*engine.scaling(), *engine.against_peers(pufferlib)], key=lambda it: it.what.partition(",")[0])
    publish(
        "speed",
        "Speed",
        "make bench" + " PUFFERLIB=pufferlib-3.0.0" * bool(pufferlib),
        METHOD,
        "Peers: " + ", ".join(f"{name} {version(name)}" for name in ("pgx", "jax", "open_spiel")) + ".",
        "## Environments, matches and agents",
        PATHS,
        table(HEADINGS, users),
        "## The batch engine",
        f"{ENGINE} {PUFFERLIB[bool(pufferlib)]}",
        table(HEADINGS, [it.row() for it in batches]),
        "## The first run",
        f"From an empty cache, beside the release `{RELEASE}`. The two run at once, on a core each. A row gives the "
        f"medians of as many runs as start within {processes.PATIENCE} s.",
        table(["Command", "Time", "Release", "Ratio", "Peak memory", "Release"], processes.first_runs()),
        "## Where the time goes",
        PROFILES,
        table(["Path", "Shares of its time"], profiles.rows()),
        "## Whole commands",
        "With the kernels already compiled.",
        table(["Command", "Time", "Peak memory"], processes.commands()),
    )
