import numpy as np
import pytest
from scipy import stats

from ballyhoo.evaluation.stats.tally import Tally, across

TRIALS = 1500


def coverage(interval, truth):
    rng = np.random.default_rng(0)
    return np.mean([interval(rng).side_of(truth) == 0 for _ in range(TRIALS)])


def test_independent_values_get_the_textbook_t_interval():
    values = [0.2, 0.5, 0.4, 0.9]
    estimate = across(values)
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("chance", [0.5, 0.9, 0.99])
def test_a_share_is_covered_95_times_in_100(chance):
    def interval(rng):
        return Tally.of(rng.random(600) < chance, np.arange(600), 600).share()

    assert 0.93 < coverage(interval, chance) < 0.975


@pytest.mark.parametrize("twin", [1, -1], ids=["shared luck", "mirrored luck"])
def test_paired_games_are_covered_95_times_in_100(twin):
    def interval(rng):
        luck = 2 * rng.normal(size=(200, 1)) * [1, twin] + rng.normal(size=(200, 2))
        return Tally.of((luck > 0).ravel(), np.arange(400) // 2, 200).share()

    assert 0.93 < coverage(interval, 0.5) < 0.97


def test_a_perfect_record_is_not_certainty():
    estimate = Tally.of(np.ones(20), np.arange(20), 20).share()
    assert (estimate.low, estimate.high) == pytest.approx((stats.binomtest(20, 20).proportion_ci().low, 1))
