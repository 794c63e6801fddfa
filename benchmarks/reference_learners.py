"""The reference learners on the benchmark: python -m benchmarks.reference_learners STEP [LEARNER...]

`tune` searches each learner's space. Make the best its default, and then `measure` runs it and ships the result with
its search, leaving the other learners' as they were. `probe` tries settings near each PPO's best, and `publish` writes
results/benchmark.md. Finished runs are kept under runs/reference, so each step can be stopped and run again.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import stats

import ballyhoo
from ballyhoo.api.tuning import stored_tuning
from ballyhoo.core.files import write_json
from ballyhoo.core.options import settings_text
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.experiments.benchmark.charts import overall_chart, task_charts
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.relative import relative_seeds
from ballyhoo.experiments.benchmark.results import PUBLISHED, published
from ballyhoo.experiments.benchmark.summary import cost_table, regret_table
from ballyhoo.experiments.tuning.summary import Tuning
from benchmarks import pages
from benchmarks.reference_spaces import FIRST, FIRST_TRIALS, SECOND, TRIALS

RUNS = Path("runs/reference")
PROBES_FILE = pages.RESULTS / "benchmark-probes.json"
PROBED, PROBES, FIRST_PROBE_SEED = ("ppo", "plain-ppo", "maskable-ppo"), 8, 100


def tune(learners, jobs):
    for learner in learners:
        for spaces, trials in (FIRST, FIRST_TRIALS), (SECOND, TRIALS):
            folder = RUNS / f"tune-{learner}"
            if not (folder / "tuning.json").exists() or len(stored_tuning(folder).trials) < trials:
                print(ballyhoo.tune(learner, spaces[learner], folder, trials, jobs=jobs).finding, flush=True)


def measure(learners, jobs):
    for learner in learners:
        found = ballyhoo.benchmark(learner, RUNS / learner, jobs=jobs)
        assert found.official, found.finding
        results = replace(found.results, search=stored_tuning(RUNS / f"tune-{learner}").search)
        write_json(PUBLISHED / f"v{PROTOCOL.version}" / f"{learner}.json", results.to_json())
        print(found.finding, flush=True)


def near(best, seed):
    """A setting with each size halved, kept or doubled, up to one epoch more or fewer, and the rest a little off."""
    rng, setting = np.random.default_rng(seed), {}
    for key, value in best.items():
        if key == "epochs":
            setting[key] = value + int(rng.integers(-1, 2))
        elif key == "gae_lambda":
            setting[key] = round(value + rng.uniform(-0.15, 0.15), 2)
        elif isinstance(value, int):
            setting[key] = int(value * rng.choice([0.5, 1, 2]))
        else:
            setting[key] = float(f"{value * 2 ** rng.uniform(-1, 1):.3g}")
    return setting


def probe(learners, jobs):
    for learner in (it for it in learners if it in PROBED):
        best, tried = published()[learner].search.best.settings, []
        for seed in range(FIRST_PROBE_SEED, FIRST_PROBE_SEED + PROBES):
            setting, folder = near(best, seed), RUNS / "probes" / f"{learner}-{seed}"
            found = ballyhoo.benchmark(learner, folder, seeds=seed, jobs=jobs, recipe=setting)
            tried.append({"settings": setting, "seed": seed, "relative_regret": found.relative_regret.mean})
        write_json(
            PROBES_FILE, (json.loads(PROBES_FILE.read_text()) if PROBES_FILE.exists() else {}) | {learner: tried}
        )


def probe_rows():
    for learner, tried in json.loads(PROBES_FILE.read_text()).items():
        logs = np.log([relative_seeds(task) for task in published()[learner].tasks.values()]).mean(axis=0)
        # Where one more seed of the published setting would lie, 19 times in 20.
        margin = stats.t.ppf(0.975, len(logs) - 1) * logs.std(ddof=1) * np.sqrt(1 + 1 / len(logs))
        for it in sorted(tried, key=lambda it: it["relative_regret"]):
            ratio, low, high = it["relative_regret"] / np.exp(logs.mean() + np.array([0, margin, -margin]))
            yield [learner, settings_text(it["settings"]), it["seed"], f"{ratio:.2f} [{low:.2f}, {high:.2f}]"]


def tuning_rows(found):
    for results in found:
        search = Tuning(results.search, RUNS, {})
        best, edges = search.search.best.relative_regret, [f"{key} ({end})" for key, end in search.edges.items()]
        yield [results.learner, settings_text(search.best), f"{best:.2f}", f"{search.median:.2f}", ", ".join(edges)]


def publish(learners, jobs):
    found = list(published().values())
    for name, chart in ("benchmark", overall_chart(found)), ("benchmark-tasks", task_charts(found)):
        (pages.RESULTS / f"{name}.png").write_bytes(*pictures([chart], ["png"]))
    pages.publish(
        "benchmark",
        "The reference learners",
        "python -m benchmarks.reference_learners publish",
        f"Version {PROTOCOL.version} of [the benchmark](../docs/benchmark.md): {PROTOCOL.steps:,} decisions a run, "
        f"with seeds {PROTOCOL.seeds[0]} to {PROTOCOL.seeds[-1]}. Each learner's column is `ballyhoo benchmark NAME`.",
        regret_table(found).markdown(),
        "`gumbel` looks one move ahead as it learns, and is measured without search.",
        ballyhoo.compare(*published()).finding,
        "![Each task's regret against decisions](benchmark-tasks.png)",
        "## What a run costs",
        "Means over each learner's runs, without the measuring. The times are rough. They were stored with the "
        "results, on a shared machine that need not be the one above, and not all with the same BLAS kernels.",
        cost_table(found).markdown(),
        "## Tuning",
        f"Each learner had {found[0].search.effort}: {FIRST_TRIALS} from a wide space, and the rest from "
        "[a second](../benchmarks/reference_spaces.py), which lies near the best of those and past the edges that won. "
        "Its ranges were set by judgement, mostly with its draws in view, so those trials are not a random sample. "
        "The best is its default. These figures are from the tuning seeds and games, and have no interval. Every trial "
        f"is under `tuning` in [its results](../experiments/benchmark/published/v{PROTOCOL.version}).",
        pages.table(["Learner", "Best setting", "Best", "Median trial", "Still at an edge"], tuning_rows(found)),
        "## Was a better setting near by?",
        "Each row is a random setting near the best, with one fresh seed on every task. Its relative regret is given "
        "as a multiple of a published seed's, so below 1 is better. The interval is from the published seeds' spread.",
        pages.table(["Learner", "Setting", "Seed", "Ratio [95%]"], probe_rows()),
    )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (tune, measure, probe, publish)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("learners", nargs="*", default=list(FIRST))
    parser.add_argument("--jobs", type=int)
    asked = parser.parse_args()
    steps[asked.step](asked.learners, asked.jobs)
