"""Corrections to an estimate's interval: for the range of the figure, and for having been picked from many."""

from math import inf

from scipy.special import ndtri

from ballyhoo.evaluation.stats.tally import Estimate


def clipped(estimate: Estimate, least: float = -inf, most: float = inf) -> Estimate:
    """The estimate of a figure that is known to lie in this range. An interval that is missing stays so."""

    def clip(value: float) -> float:
        return float(min(max(value, least), most))

    if estimate.ci95 is None:
        return Estimate(clip(estimate.mean), estimate.low, estimate.high)
    return Estimate(clip(estimate.mean), clip(estimate.low), clip(estimate.high))


def widened(estimate: Estimate, comparisons: float) -> Estimate:
    """The estimate with Bonferroni's correction, under which that many intervals all hold 95% of the time.

    The highest of many estimates is usually high by luck, so its own interval cannot show that it stands out.
    """
    factor = float(ndtri(1 - 0.025 / comparisons) / ndtri(0.975))
    mean = estimate.mean
    return Estimate(mean, mean - factor * (mean - estimate.low), mean + factor * (estimate.high - mean))
