"""The reference learners on the benchmark: python -m benchmarks.reference_learners {tune,measure,publish}

`tune` tries four settings of each, `measure` runs each with its defaults, and `publish` ships what `measure` found and
writes results/benchmark.md. Finished runs are kept under runs/reference, so each can be stopped and run again.
"""

import argparse
import shutil
from itertools import product
from pathlib import Path

import ballyhoo
from ballyhoo.core.options import settings_text
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.benchmark.charts import overall_chart, task_charts
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import PUBLISHED, RESULTS_FILE, Results
from ballyhoo.experiments.benchmark.summary import cost_table, regret_table
from ballyhoo.training.catalog import REFERENCE_LEARNERS
from benchmarks import pages

RUNS = Path("runs/reference")
TUNING = {"tasks": ["circus-divas", "step-right-up"], "seeds": 100, "steps": 1_000_000}
LEARNING_RATES = (3e-3, 1e-2)
# For each learner, the one other setting that is tuned.
TUNED = {
    "mmd": ("magnet", (0.03, 0.15)),
    "gumbel": ("scale", (4.0, 16.0)),
    "pqn": ("q_lambda", (0.3, 0.7)),
    "maskable-ppo": ("entropy_bonus", (0.01, 0.05)),
}


def tuning_runs(learner):
    """Each setting that is tried, with its folder."""
    name, values = TUNED[learner]
    for rate, value in product(LEARNING_RATES, values):
        yield {"learning_rate": rate, name: value}, RUNS / "tuning" / f"{learner}-{rate}-{value}"


def tune(learners, jobs):
    for learner in (it for it in learners if it in TUNED):
        for settings, folder in tuning_runs(learner):
            found = ballyhoo.benchmark(learner, folder, jobs=jobs, recipe=settings, **TUNING)
            regrets = [f"{task.regret.mean:.4f}" for task in found.tasks.values()]
            print(found.results.learner, *regrets, f"{found.relative_regret.mean:.3f}", flush=True)


def measure(learners, jobs):
    for learner in learners:
        print(ballyhoo.benchmark(learner, RUNS / learner, jobs=jobs).finding, flush=True)


def tuning_table():
    rows = [
        [learner, settings_text(settings), Results.load(folder / RESULTS_FILE).relative_regret.mean]
        for learner in TUNED
        for settings, folder in tuning_runs(learner)
    ]
    return Table(["learner", "setting", "relative regret"], rows, left=2)


def publish(learners, jobs):
    found = [Results.load(RUNS / learner / RESULTS_FILE) for learner in REFERENCE_LEARNERS]
    PUBLISHED.mkdir(exist_ok=True)
    for results in found:
        assert not results.departures, results.departures
        shutil.copy(RUNS / results.learner / RESULTS_FILE, PUBLISHED / f"{results.learner}.json")
    for name, chart in ("benchmark", overall_chart(found)), ("benchmark-tasks", task_charts(found)):
        (pages.RESULTS / f"{name}.png").write_bytes(*pictures([chart], ["png"]))
    pages.publish(
        "benchmark",
        "The reference learners",
        "python -m benchmarks.reference_learners",
        f"Version {PROTOCOL.version} of [the benchmark](../docs/benchmark.md): {PROTOCOL.steps:,} decisions a run, "
        f"with seeds {PROTOCOL.seeds[0]} to {PROTOCOL.seeds[-1]}. Each learner's column is `ballyhoo benchmark NAME`.",
        regret_table(found).markdown(),
        "![Each task's regret against decisions](benchmark-tasks.png)",
        "## What a run costs",
        "Means over each learner's 30 runs, without the measuring. "
        "They did not all run on one idle machine, so the times are rough.",
        cost_table(found).markdown(),
        "## Tuning",
        f"Each setting had one run of {TUNING['steps']:,} decisions, with seed {TUNING['seeds']}, on each of "
        f"{' and '.join(TUNING['tasks'])}. The best is the learner's default. One seed gives no interval.",
        tuning_table().markdown(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["tune", "measure", "publish"])
    parser.add_argument("learners", nargs="*", default=["ppo", *TUNED])
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    {"tune": tune, "measure": measure, "publish": publish}[asked.step](asked.learners, asked.jobs)
