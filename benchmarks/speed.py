"""The speed of what users wait for: python -m benchmarks.speed. Needs the `bench` extra and two idle cores."""

from importlib.metadata import version

from ballyhoo.training.network.passes import libraries_on_one_thread
from benchmarks import paths, processes
from benchmarks.pages import GAMES, publish, table
from benchmarks.release import against_release, training
from benchmarks.timing import HEADINGS, REPEATS, SLOW_REPEATS, Comparison, race

METHOD = f"""\
Rates are decisions a second, on one core unless the row says otherwise. Contenders take turns for {REPEATS} repeats;
a row gives the medians, and the ratio's median and range. Moves are random and legal, with seed 0, and every decision
builds an observation and a mask. The Gymnasium and SB3 rows count only the user's own steps, each of which also pays
for the moves of `heuristic`."""
PEERS = f"""\
The peers play different games, so a ratio compares libraries at their own games. Pgx {version("pgx")} gets the
faster of a jitted step and a 32-step `lax.scan`."""
TRAINING = "The default recipe's rollouts and updates, without its measuring."
RELEASE = f"""\
Regret is `pretrained`'s, over {SLOW_REPEATS} repeats. Each plays new games, and on both sides the expert keeps the
turns that it has solved."""
COMMANDS = """\
Wall time on both cores, with the kernels already compiled. Each is a median of up to three runs, and memory is the peak
of the largest process."""


def on_two_threads():
    for game in GAMES:
        with libraries_on_one_thread():
            rates = race({threads: training(game, threads) for threads in (2, 1)})
        yield Comparison(f"{game}, training with `threads=2`", "one thread", rates[2], rates[1])


if __name__ == "__main__":
    publish(
        "speed",
        "Speed",
        "make bench",
        METHOD,
        "## The environments",
        PEERS,
        table(HEADINGS, [it.row() for it in paths.against_peers()]),
        "## Training",
        TRAINING,
        table(HEADINGS, [it.row() for it in on_two_threads()]),
        "## Beside the release before",
        RELEASE,
        table(["Ours", "Against", "Times as fast"], [[it.what, it.peer, it.ratio()] for it in against_release()]),
        "## Whole commands",
        COMMANDS,
        table(["Command", "Time", "Memory", "Against", "Time", "Times as fast"], processes.commands()),
        "## The first run",
        "From an empty cache, and then again.",
        table(["Command", "First", "Again", "Peak memory"], processes.first_runs()),
    )
