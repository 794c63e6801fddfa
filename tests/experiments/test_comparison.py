"""Comparisons of made-up results, whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.comparison import Comparison
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import Point, Results, TaskResults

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


def drawn(rng, scale=1.0, seeds=5, tasks=tuple(SPREADS)):
    return results({task: 0.05 * scale * rng.lognormal(0, SPREADS[task], seeds) for task in tasks})


@pytest.mark.parametrize("tasks", [tuple(SPREADS), ("solitaire",)], ids=["six tasks", "one task"])
def test_a_learner_against_itself_is_called_different_one_time_in_twenty(tasks):
    rng, trials = np.random.default_rng(0), 1000
    comparisons = [Comparison(drawn(rng, tasks=tasks), drawn(rng, tasks=tasks)) for _ in range(trials)]
    # Three standard errors either side.
    assert np.mean([it.better is not None for it in comparisons]) == pytest.approx(0.05, abs=0.021)
    by_task = [
        task.difference.side_of(0) != 0 for it in comparisons[: trials // len(tasks)] for task in it.tasks.values()
    ]
    assert np.mean(by_task) == pytest.approx(0.05, abs=0.021)


@pytest.mark.slow
def test_the_seeds_that_it_asks_for_tell_about_four_times_in_five():
    rng = np.random.default_rng(1)
    first = drawn(rng)
    second = results({name: [it.mean * 1.06 for it in task.finals] for name, task in first.tasks.items()}, "b")
    comparison = Comparison(first, second)
    assert comparison.better is None
    assert f"a gap of 6% would take about {comparison.seeds_needed} seeds" in comparison.finding
    told = [Comparison(*(drawn(rng, it, comparison.seeds_needed) for it in (1, 1.06))).better for _ in range(100)]
    assert 0.55 < told.count("first") / len(told) < 0.97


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
    assert "about 5 seeds" in found.finding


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
