"""The reference learners on the benchmark: python -m benchmarks.reference_learners {tune,measure,publish}

`tune` tries four settings of each, `measure` runs each with its defaults, and `publish` ships what the two found and
writes results/benchmark.md. Each step takes the names of some learners, and leaves the others as they were shipped.
Finished runs are kept under runs/reference, so each step can be stopped and run again.

Version 1's settings were chosen by this grid, on the benchmark's own games, so `ballyhoo tune` would not repeat them.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import ballyhoo
from ballyhoo.core.files import write_json
from ballyhoo.core.options import settings_text
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.benchmark.charts import overall_chart, task_charts
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import PUBLISHED, RESULTS_FILE, Results, published
from ballyhoo.experiments.benchmark.search import Search, Trial
from ballyhoo.experiments.benchmark.summary import cost_table, regret_table
from benchmarks import pages

RUNS = Path("runs/reference")
TUNING = {"tasks": ["circus-divas", "step-right-up"], "seeds": 100, "steps": 1_000_000}
LEARNING_RATES = (3e-3, 1e-2)
# For each learner, the one other setting that is tuned.
TUNED = {
    "plain-ppo": ("entropy_bonus", (0.03, 0.15)),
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


def search_of(learner):
    """The record of what `tune` tried."""
    trials = []
    for settings, folder in tuning_runs(learner):
        results = Results.load(folder / RESULTS_FILE)
        trials.append(Trial(settings, results.relative_regret.mean, [results.relative_regret.mean], results.decisions))
    name, values = TUNED[learner]
    space = {"learning_rate": {"choices": LEARNING_RATES}, name: {"choices": values}}
    return Search(learner, {}, {}, space, TUNING["tasks"], TUNING["steps"], [TUNING["seeds"]], trials)


def tuning_table(found):
    rows = [
        [results.learner, settings_text(trial.settings), trial.relative_regret]
        for results in found
        if results.search
        for trial in results.search.trials
    ]
    return Table(["learner", "setting", "relative regret"], rows, left=2)


def publish(learners, jobs):
    for learner in learners:
        results = Results.load(RUNS / learner / RESULTS_FILE)
        assert not results.departures, results.departures
        results = replace(results, search=search_of(learner) if learner in TUNED else None)
        write_json(PUBLISHED / f"{learner}.json", results.to_json())
    found = list(published().values())
    for name, chart in ("benchmark", overall_chart(found)), ("benchmark-tasks", task_charts(found)):
        (pages.RESULTS / f"{name}.png").write_bytes(*pictures([chart], ["png"]))
    pages.publish(
        "benchmark",
        "The reference learners",
        "python -m benchmarks.reference_learners",
        f"Version {PROTOCOL.version} of [the benchmark](../docs/benchmark.md): {PROTOCOL.steps:,} decisions a run, "
        f"with seeds {PROTOCOL.seeds[0]} to {PROTOCOL.seeds[-1]}. Each learner's column is `ballyhoo benchmark NAME`.",
        regret_table(found).markdown(),
        "`gumbel` looks one move ahead as it learns, and is measured without search.",
        "![Each task's regret against decisions](benchmark-tasks.png)",
        "## What a run costs",
        "Means over each learner's 30 runs, without the measuring. "
        "They did not all run on one idle machine, and `plain-ppo` ran on a busy one, so the times are rough.",
        cost_table(found).markdown(),
        "## Tuning",
        f"Each setting had one run of {TUNING['steps']:,} decisions, with seed {TUNING['seeds']}, on each of "
        f"{' and '.join(TUNING['tasks'])}. The best is the learner's default. One seed gives no interval.",
        tuning_table(found).markdown(),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["tune", "measure", "publish"])
    parser.add_argument("learners", nargs="*", default=["ppo", *TUNED])
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    {"tune": tune, "measure": measure, "publish": publish}[asked.step](asked.learners, asked.jobs)
