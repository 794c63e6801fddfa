"""Every speed figure, in one run: python -m benchmarks.speed. Needs the `bench` extra and an idle machine."""

from importlib.metadata import version

from benchmarks import engine, learner, processes
from benchmarks.pages import publish, table
from benchmarks.timing import REPEATS, SLOW_REPEATS

METHOD = f"""\
The peers play different games, so a ratio compares libraries at their own games, not one game in two libraries.
Rates are decisions a second (games a second for `eval`), on one core unless the row says otherwise. Moves are random
and legal, with seed 0, and every decision builds an observation and a mask. Contenders take turns for {REPEATS} repeats
({SLOW_REPEATS} for training); a row gives the medians, and the ratio's median and range. Pgx gets the faster
of a jitted step and a 32-step `lax.scan`. Threads share the choosing of moves as well as the step. Two separate halves
never wait for each other, so they show the most that two threads can give on the machine."""

if __name__ == "__main__":
    comparisons = [*engine.scaling(), *engine.against_peers(), *learner.against_maskable_ppo()]
    comparisons.sort(key=lambda comparison: comparison.what.partition(",")[0])
    publish(
        "speed",
        "Speed",
        "make bench",
        METHOD,
        "Peers: " + ", ".join(f"{name} {version(name)}" for name in ("pgx", "jax", "open_spiel", "sb3-contrib")) + ".",
        table(["Ours", "Rate", "Against", "Rate", "Ratio"], [it.row() for it in comparisons]),
        "## Whole commands",
        "With the kernels already compiled.",
        table(["Command", "Time", "Peak memory"], [*processes.commands(), *processes.solvers()]),
    )
