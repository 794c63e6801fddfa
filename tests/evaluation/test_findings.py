"""A finding leads with what differs, and does not call noise a difference."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.evaluation.reports.contests import tournament_page
from ballyhoo.evaluation.stats.differences import regret_finding
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.sweeps.results import CellResult, Sweep

RULES = ballyhoo.make_rules("step-right-up", rounds=2)


def about(mean, reach=0.02):
    return Estimate(mean, mean - reach, mean + reach)


def swept(points):
    """A sweep with these figures, by point and then by seed."""
    cells = [CellResult({"x": x}, seed, it) for x, point in enumerate(points) for seed, it in enumerate(point)]
    return Sweep("balance", RULES, range(len(points[0])), cells, Path(), "")


def test_a_sweep_leads_with_the_figure_that_moved():
    points = [[{"score of seat 1": about(0.5), "draws": about(draws)}] for draws in (0.32, 0.02)]
    finding = swept(points).finding
    assert finding.startswith("The figure for draws runs from 0.020")
    assert finding.endswith("That in the score of seat 1 is within noise.")


@pytest.mark.parametrize("seeds", [2, 5])
def test_a_sweep_of_many_figures_seldom_calls_noise_a_difference(seeds):
    rng = np.random.default_rng(0)

    def noise():
        return [[{name: about(rng.normal()) for name in "abcdefgh"} for _ in range(seeds)] for _ in range(4)]

    assert sum("beyond noise" in swept(noise()).finding for _ in range(200)) <= 15


def test_a_tournament_whose_leaders_are_level_leads_with_whom_they_beat():
    played = ballyhoo.tournament(RULES, {"a": "heuristic", "b": "heuristic", "c": "random"}, games=600)
    assert played.finding.startswith("a is stronger than c")
    assert "a and b lead, within noise" in played.finding
    assert played.too_close == ["a", "b"]


def test_a_report_leads_with_a_gap_in_regret_that_the_scores_cannot_show():
    rules = ballyhoo.make_rules("circus-divas", target=30)
    played = ballyhoo.tournament(rules, ["optimal", "heuristic"], games=20)
    assert "within noise" in played.finding
    assert tournament_page(played, "").finding.startswith("optimal has less regret than heuristic")


def test_regrets_are_said_to_differ_only_beyond_noise():
    assert regret_finding({"a": about(0.01, 0.001), "b": about(0.001, 0.001)}).startswith("b has less regret than a")
    assert regret_finding({"a": about(0.01), "b": about(0.001)}) == ""


def test_a_study_whose_seats_are_level_leads_with_the_choice_that_pays():
    study = ballyhoo.balance(RULES, "heuristic", games=100, hire_prices=[0, 0, 1, 1, 1])
    hiring = replace(study.choices[0], losses={"win": about(0.2)})
    assert replace(study, choices=[hiring]).finding.startswith("Hiring pays well")
    idle = [replace(hiring, name=name, losses={"win": about(0.021)}) for name in "abcd"]
    assert "No choice has a worth beyond noise." in replace(study, choices=idle).finding
