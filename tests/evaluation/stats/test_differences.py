import numpy as np
import pytest
from scipy import stats

from ballyhoo.evaluation.stats.differences import chance_of_less, log_mean_of, mean_of
from ballyhoo.evaluation.stats.tally import Estimate


def seeds(*values):
    return [Estimate(value, value - 0.1, value + 0.1) for value in values]


def test_a_difference_is_welchs():
    one, other = [1.0, 1.4, 0.9, 1.2, 1.3], [2.0, 0.5, 3.1]
    found = (mean_of(seeds(*one)) - mean_of(seeds(*other))).estimate()
    assert (found.low, found.high) == pytest.approx(stats.ttest_ind(one, other, equal_var=False).confidence_interval())


def test_one_seed_has_no_interval_and_seeds_that_agree_have_that_of_their_games():
    assert mean_of(seeds(1.0)).estimate().ci95 is None
    assert mean_of(seeds(1.0, 1.0, 1.0)).estimate().ci95 == pytest.approx([0.9, 1.1])


def test_the_bootstrap_of_a_logarithm_agrees_with_the_delta_method():
    values = seeds(*np.random.default_rng(0).normal(10, 1, 8))
    plain = mean_of(values)
    assert log_mean_of(values, 1e-9).variance == pytest.approx(plain.variance / plain.value**2, rel=0.1)


def test_the_probability_of_improvement_counts_pairs_and_halves_ties():
    found = chance_of_less([(seeds(1, 3), seeds(2, 3)), (seeds(0, 0), seeds(5, 6))])
    assert found.mean == (2.5 / 4 + 1) / 2
    assert 0 < found.low < 0.5 < found.high < 1
