"""Does playing past copies of itself help the learner? python -m benchmarks.past_copies"""

import ballyhoo
from ballyhoo.evaluation.stats.tally import across
from benchmarks.pages import publish, table
from benchmarks.training_runs import Experiment, train_all

POOL, SEEDS, GAMES = "self,past", 3, 200_000
PAIRS = [
    (Experiment(game, "quick", SEEDS, ("--opponent", POOL)), Experiment(game, "quick", SEEDS))
    for game in ("circus-divas", "step-right-up")
]


def score(run, opponent):
    return ballyhoo.evaluate(run.rules, run.folder, [opponent], games=GAMES, seed=run.seed).results[0].score.mean


def row(pooled, plain):
    pairs = list(zip(pooled.runs, plain.runs, strict=True))
    direct = across([score(one, other.folder) for one, other in pairs])
    gain = across([score(one, "heuristic") - score(other, "heuristic") for one, other in pairs])
    verdict = ("they do harm", "within noise", "they help")[direct.side_of(0.5) + 1]
    return [f"`{plain.name}`", direct.text(4), gain.text(4), verdict]


if __name__ == "__main__":
    train_all([experiment for pair in PAIRS for experiment in pair])
    publish(
        "past-copies",
        "Past copies as opponents",
        "python -m benchmarks.past_copies",
        f"Each recipe is trained by plain self-play, and again with `--opponent {POOL}`, which puts an earlier copy of "
        "the learner in half of the games. Both learn from the same number of decisions, so the copies' moves are "
        f"extra work. The two policies of each seed, 0 to {SEEDS - 1}, then play {GAMES:,} games against each other, "
        "and as many against `heuristic`. Intervals are 95% t intervals across seeds, and the verdict is the first's.",
        table(
            ["Recipe", "Score against plain self-play", "Gain against `heuristic`", "Verdict"],
            [row(*pair) for pair in PAIRS],
        ),
    )
