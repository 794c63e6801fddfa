import numpy as np
import pytest

import ballyhoo
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.solvers.expert import Expert, ValueNetworks, Weights


def nonsense(rules):
    """An expert whose values swing widely, and have nothing to do with the game."""
    (phases, inputs), rng = Expert.of(rules).shape(rules), np.random.default_rng(0)
    shapes = (phases, inputs + 1, 64), (phases, 65, 64), (phases, 65)
    return ValueNetworks(rules, Weights(*(rng.normal(0, 0.25, shape).astype(np.float32) for shape in shapes)))


def played(rules, agent, rival, **how):
    return ballyhoo.evaluate(rules, agent, rival, **how).results[0]


@pytest.mark.parametrize("players", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_wrong_values_leave_the_score_unbiased_and_its_intervals_covering(players):
    rules = ballyhoo.make_rules("step-right-up", preset="boomtown", rounds=2, players=players)
    truth, judge = played(rules, "heuristic", "greedy", games=120_000, seed=999).score.mean, nonsense(rules)
    how = {"games": 120, "luck_adjusted": True, "judge": judge}
    results = [played(rules, "heuristic", "greedy", seed=seed, **how) for seed in range(40)]
    assert sum(it.adjusted.side_of(truth) == 0 for it in results) >= 35
    assert across([it.adjusted.mean - it.score.mean for it in results]).side_of(0) == 0
    assert all(it.adjusted.mean != it.score.mean for it in results)


@pytest.mark.parametrize(("game", "options"), [("circus-divas", {"target": 20}), ("step-right-up", {})])
def test_good_values_give_the_same_score_with_a_narrower_interval(game, options):
    rules = ballyhoo.make_rules(game, **options)
    truth = played(rules, "heuristic", "cautious", games=100_000, seed=999).score.mean
    result = played(rules, "heuristic", "cautious", games=1000, luck_adjusted=True)
    assert result.adjusted.mean == pytest.approx(truth, abs=0.015)
    assert result.adjusted.high - result.adjusted.low < (result.score.high - result.score.low) / 2


def test_against_perfect_play_the_adjusted_score_is_a_half_less_the_regret():
    found = ballyhoo.evaluate("circus-divas", "greedy", regret=True, luck_adjusted=True, games=200, target=20)
    assert found.results[0].adjusted.mean == pytest.approx(found.regret.score.mean, abs=1e-4)


def test_a_tournament_is_rated_by_adjusted_scores():
    def width(**how):
        score = ballyhoo.tournament("step-right-up", ["heuristic", "cautious"], games=400, **how)
        return np.ptp(score.standings["heuristic"].ci95)

    assert width(luck_adjusted=True) < width() / 1.5


def test_rules_with_no_values_are_refused():
    with pytest.raises(ballyhoo.InputError, match="--expert"):
        ballyhoo.evaluate("step-right-up", "greedy", luck_adjusted=True, rounds=4)
