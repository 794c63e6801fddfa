"""Comparisons of made-up results, whose truth is known."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import ballyhoo
from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.evaluation.stats.verdicts import Verdict
from ballyhoo.experiments.benchmark.charts import task_charts
from ballyhoo.experiments.benchmark.comparison import Comparison
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import Point, Results, TaskResults, published
from ballyhoo.experiments.benchmark.summary import regret_table
from benchmarks import verdicts
from tests.training.learners import linear

# How much a learner's regret varies from seed to seed on each task, as the spread of its logarithm.
SPREADS = dict(zip(PROTOCOL.tasks, (0.1, 0.15, 0.3, 0.08, 0.25, 0.05), strict=True))
BASELINES = {"heuristic": Estimate(0.1, 0.09, 0.11), "greedy": Estimate(0.4, 0.39, 0.41)}


def results(regrets, name="a"):
    def curve(regret):
        return [Point(PROTOCOL.steps, PROTOCOL.steps, 0, 1, Estimate(regret, 0.9 * regret, 1.1 * regret))]

    tasks = {
        task: TaskResults(PROTOCOL.tasks[task].conditions, BASELINES, dict(enumerate(map(curve, by_seed))))
        for task, by_seed in regrets.items()
    }
    return Results(name, PROTOCOL.steps, PROTOCOL.version, tasks)


def drawn(rng, scale=1.0, seeds=10, tasks=tuple(SPREADS)):
    return results({task: 0.05 * scale * rng.lognormal(0, SPREADS[task], seeds) for task in tasks})


STEADY, UNSTABLE = verdicts.extremes()
REFERENCES = verdicts.reference_runs()
EQUALS = {
    "a reference twice": [REFERENCES["plain-ppo"]] * 2,
    "steady and unstable": [STEADY.repeat(6, 0), UNSTABLE.repeat(6, 0)],
    "steady and unstable on one task": [STEADY, UNSTABLE],
    "three": [REFERENCES[name] for name in ("ppo", "maskable-ppo", "mmd")],
}


@pytest.mark.parametrize("case", EQUALS)
def test_equal_learners_are_seldom_called_different_though_seeds_are_added(case):
    rng = np.random.default_rng(1)
    studies = [verdicts.studies_of(runs, (10, 12, 15, 20, 25, 30, 40, 60), rng, 1000) for runs in EQUALS[case]]
    assert verdicts.called_different(studies) <= 0.06
    assert verdicts.called_different(studies, verdicts.STUDENT) > 0.12


def test_ten_seeds_find_a_fifth_less_regret():
    rng = np.random.default_rng(1)
    (better,), (worse,) = (verdicts.studies_of(REFERENCES["ppo"] * scale, [10], rng, 500) for scale in (0.8, 1))
    assert np.mean(Verdict(better, worse).sign < 0) > 0.9


@pytest.mark.parametrize("seeds", [(10, 10), (10, 20), (20, 10)])
def test_the_seeds_that_it_asks_for_tell_about_four_times_in_five(seeds):
    rng, runs = np.random.default_rng(1), REFERENCES["plain-ppo"]
    # Seeds whose spread is that of the draws, and whose gap is the true one.
    first, second = (
        results(dict(zip(SPREADS, 0.05 * scale * np.tile(runs, count // 10), strict=True)), name)
        for name, scale, count in zip("ab", (1, 1.07), seeds, strict=True)
    )
    found = Comparison.of(first, second)
    assert f"a gap of 7% would take about {found.seeds_needed} seeds" in found.finding
    (better,), (worse,) = (verdicts.studies_of(runs * scale, [found.seeds_needed], rng, 1000) for scale in (1, 1.07))
    assert 0.75 < np.mean(Verdict(better, worse).sign < 0) < 0.95


def scaled(name, *scales):
    """A steady learner, with that much regret on each task."""
    seeds = np.linspace(0.0495, 0.0505, 10)
    return results({task: scale * seeds for task, scale in zip(SPREADS, scales, strict=True)}, name)


def test_it_says_when_tasks_disagree_and_when_the_verdict_rests_on_one():
    level = scaled("level", *[1] * 6)
    lopsided = Comparison.of(scaled("a", 0.2, 1.1, 1, 1, 1, 1), level)
    assert "does not survive leaving out circus-divas." in lopsided.finding
    assert "disagree: a has the lower mean in circus-divas, and level in big-top." in lopsided.finding
    assert (lopsided.to_json()["rests_on"], lopsided.to_json()["tasks_disagree"]) == (["circus-divas"], True)
    assert Comparison.of(scaled("a", *[0.5] * 6), level).finding.endswith("That survives leaving out any one task.")


def test_any_number_are_ranked_and_each_verdict_allows_for_the_others():
    learners = [scaled(name, *[scale] * 6) for name, scale in {"c": 2.05, "a": 1, "b": 2, "d": 4}.items()]
    found = Comparison.of(*learners)
    assert found.to_json()["ranking"] == ["a", "b", "c", "d"]
    assert [row["rank"] for row in found.rows()] == ["1", "2-3", "2-3", "4"]
    assert "6 pairs, a is better than b, c and d; b is better than d; c is better than d." in found.finding
    assert found.overall.difference.low < Comparison.of(*learners[:2]).overall.difference.low
    with pytest.raises(InputError, match="c and d were made under different protocols"):
        Comparison.of(*learners[:3], replace(learners[3], steps=1000))


def test_the_charts_show_every_seed():
    chart, *_ = ballyhoo.compare("ppo", "mmd", "ppo").page().sections[0].charts
    assert list(chart.rows["overall"]) == ["ppo", "ppo again", "mmd"]
    task = published()["mmd"].tasks["solitaire"]
    assert chart.rows["solitaire"]["mmd"][1] == pytest.approx([it.mean / task.level for it in task.finals])
    lines = task_charts([published()["mmd"]]).panels[2].seeds["mmd"]
    assert [line[-1][1] for line in lines] == [it.mean for it in task.finals]


def test_too_much_imagining_is_unofficial():
    def imagining(times):
        honest = scaled("a", *[1] * 6)
        task = honest.tasks["boomtown"]
        curves = {**task.curves, 0: [replace(task.curves[0][0], imagined=times * PROTOCOL.steps)]}
        return replace(honest, tasks={**honest.tasks, "boomtown": replace(task, curves=curves)})

    assert imagining(8).departures == []
    assert imagining(8.1).departures == ["a run imagined more than 8 decisions for each real one"]


@pytest.mark.parametrize("names", [["ppo", "maskable-ppo"], list(published())], ids=["two", "all"])
def test_the_terminals_table_fits_100_columns(cli, names):
    rules = [line for line in cli("compare", *names).out.splitlines() if line.startswith("─")]
    assert 60 < max(map(len, rules)) <= 100


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs LaTeX.")
def test_latex_fits_the_page(tmp_path):
    wordy = [replace(it, learner=f"WM {name} (learning_rate=0.003, magnet=0.15)") for name, it in published().items()]
    tables = [ballyhoo.compare("ppo", "mmd").table(), Comparison.of(*wordy).table(), regret_table(wordy)]
    body = "\n\n".join(replace(table, notes=()).latex() for table in tables)
    head = r"\documentclass{article}\usepackage{booktabs}\setlength{\textwidth}{6.75in}\begin{document}"
    (tmp_path / "paper.tex").write_text(head + body + r"\end{document}")
    ran = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, check=True)
    assert b"Overfull" not in ran.stdout


def test_latex_of_the_references_is_one_table(cli):
    assert cli("compare --format latex", *published()).out.count(r"\begin{tabular}") == 1


@pytest.mark.slow
def test_stored_agents_split_the_difference_by_decision(tmp_path):
    folders = [
        ballyhoo.benchmark(linear, tmp_path / name, "step-right-up", seeds, 500, name=name).folder
        for name, seeds in {"a": "0-1", "b": "2-3"}.items()
    ]
    found = ballyhoo.compare(*folders)
    _, split, situations, *_ = found.page(why=True).sections
    whole = found.tasks["step-right-up"].difference.mean
    assert sum(row[-1].mean for row in split.table.rows) == pytest.approx(-abs(whole), abs=1e-6)
    assert situations.heading == "The leading situations in step-right-up"
    (folders[0] / "runs/step-right-up/seed-0/policy.safetensors").unlink()
    assert found.page(why=True).sections[1].text.startswith("This takes the folders of two learners")


def test_known_figures():
    first = results({"circus-divas": [0.01, 0.02, 0.03], "boomtown": [0.07, 0.08, 0.09]})
    second = results({"circus-divas": [0.19, 0.2, 0.21], "boomtown": [0.31, 0.32, 0.33]}, "b")
    found = Comparison.of(first, second)
    assert first.relative_regret.mean == pytest.approx((0.2 * 0.8) ** 0.5)
    assert found.tasks["circus-divas"].difference.mean == pytest.approx(-0.18)
    assert found.overall.difference.mean == pytest.approx(0.4 - 6.4**0.5)
    assert found.overall.difference.high < 0
    assert found.overall.decisions_to_pass == (PROTOCOL.steps, None)
    assert found.finding.startswith("a is better than b: it has 0.16")
    assert Comparison.of(second, first).finding == found.finding


def test_one_seed_cannot_tell():
    found = Comparison.of(results({"boomtown": [0.01]}), results({"boomtown": [0.5]}, "b"))
    assert (found.better, found.to_json()["tasks"]["boomtown"]["ci95"]) == (None, None)
    assert "about 10 seeds" in found.finding


def test_other_protocols_are_refused_but_an_official_result_stands_beside_some_of_its_tasks():
    rng = np.random.default_rng(0)
    official, one = drawn(rng), drawn(rng, tasks=["boomtown"])
    assert (official.departures, list(Comparison.of(one, official).tasks)) == ([], ["boomtown"])
    task = one.tasks["boomtown"]
    refitted = replace(one, tasks={"boomtown": replace(task, conditions=task.conditions | {"yardstick": "1"})})
    for other, reason in [
        (replace(one, steps=1000), "budgets"),
        (replace(one, version=None), "a folder of seeds"),
        (drawn(rng, tasks=["boomtown", "solitaire"]), "tasks differ"),
        (refitted, "another yardstick"),
    ]:
        with pytest.raises(InputError, match=f"different protocols.*{reason}"):
            Comparison.of(one, other)
