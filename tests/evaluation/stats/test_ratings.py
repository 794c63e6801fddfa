from itertools import combinations, permutations
from math import inf

import numpy as np
import pytest

import ballyhoo
from ballyhoo.evaluation.stats import ratings as rating
from ballyhoo.evaluation.stats.ratings import AVERAGE, ratings
from ballyhoo.evaluation.stats.tally import Tally

TRUE = np.array([1350.0, 1500.0, 1650.0])


def chance(one, other, players):
    return 1 / (1 + (players - 1) * 10 ** ((TRUE[other] - TRUE[one]) / 400))


def simulated(rng, players, blocks):
    """Half of the games take their block's luck, which every pairing shares, as games on the same dice do."""
    luck, scores = rng.random((blocks, 1)), {}
    for pair in (combinations if players == 2 else permutations)(range(len(TRUE)), 2):
        draws = np.where(rng.random((blocks, 4)) < 0.5, luck, rng.random((blocks, 4)))
        scores[pair] = Tally.of((draws < chance(*pair, players)).ravel(), np.arange(4 * blocks) // 4, blocks)
    return scores


@pytest.mark.parametrize(("players", "blocks"), [(2, 150), (2, 20), (4, 150)])
@pytest.mark.slow
def test_intervals_cover_the_true_ratings_95_times_in_100(players, blocks, monkeypatch):
    monkeypatch.setattr(rating, "RESAMPLES", 300)
    rng = np.random.default_rng(0)
    covered = [
        figure.side_of(truth) == 0
        for trial in range(300)
        for figure, truth in zip(ratings(simulated(rng, players, blocks), players, trial), TRUE, strict=True)
    ]
    print(f"coverage {np.mean(covered):.3f}")
    assert 0.925 < np.mean(covered) < 0.975


@pytest.mark.slow
def test_real_paired_games_cover_an_equal_share_95_times_in_100():
    rules = ballyhoo.make_rules("circus-divas", target=20)
    results = [ballyhoo.evaluate(rules, "random", "random", games=100, seed=seed).results[0] for seed in range(300)]
    coverage = np.mean([result.score.side_of(0.5) == 0 for result in results])
    print(f"coverage {coverage:.3f}")
    assert 0.92 < coverage < 0.98


def steady(score, blocks=500):
    return Tally(np.full(blocks, score * 10), np.full(blocks, 10.0))


def test_400_points_are_odds_of_ten_to_one():
    strong, weak = ratings({(0, 1): steady(10 / 11)}, 2)
    assert (strong.mean, weak.mean) == pytest.approx((AVERAGE + 200, AVERAGE - 200), abs=0.1)


def test_an_agent_that_never_wins_gets_a_bound_and_moves_nobody_else():
    first, second, hopeless = ratings({(0, 1): steady(10 / 11), (0, 2): steady(1), (1, 2): steady(1)}, 2)
    assert (first.mean, second.mean) == pytest.approx((AVERAGE + 200, AVERAGE - 200), abs=0.1)
    assert hopeless.low == -inf
    assert second.mean - 1200 < hopeless.high < second.mean - 600
    assert hopeless.text().startswith("at most")


def test_an_agent_that_never_loses_gets_a_bound():
    perfect, *others = ratings({(0, 1): steady(1), (0, 2): steady(1), (1, 2): steady(0.5)}, 2)
    assert [other.mean for other in others] == pytest.approx([AVERAGE] * 2)
    assert perfect.to_json("rating")["rating_ci95"] == [perfect.mean, None]
