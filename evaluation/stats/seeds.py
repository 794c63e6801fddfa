"""Results across seeds: always their mean and its interval, and never the best seed."""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.stats.tally import Estimate, across

Figures = dict[str, Estimate]


def estimate_from_json(mean: Any, interval: Any) -> Estimate:
    """An estimate from the mean and the `ci95` of a JSON document."""
    low, high = interval or (-inf, inf)
    return Estimate(float(mean), float(low), float(high))


def evaluation_figures(document: Mapping[str, Any], source: str = "The evaluation") -> Figures:
    """The headline figures in the JSON of an evaluation: its scores or, in solitaire, its money and margins."""
    figures = {}
    try:
        for match in document["matches"]:
            if match["score"] is not None:
                figures[f"score vs {match['opponent']}"] = estimate_from_json(match["score"], match["ci95"])
            else:
                figures["mean money"] = estimate_from_json(match["mean_money"], match["money_ci95"])
                margin = estimate_from_json(match["money_margin"], match["money_margin_ci95"])
                figures[f"margin over {match['opponent']}"] = margin
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{source} is damaged ({error!r}). Delete it, and it will be made again.") from None
    return figures


def across_seeds(results: Sequence[Figures]) -> Figures:
    """Each figure's mean over the seeds that have it, with a t interval over them."""
    names = dict.fromkeys(name for figures in results for name in figures)
    means = {name: across([figures[name].mean for figures in results if name in figures]) for name in names}
    # A t interval over few seeds can reach past the ends of a score's range, where the truth cannot be.
    return {
        name: Estimate(mean.mean, max(mean.low, 0), min(mean.high, 1))
        if name.startswith("score") and mean.ci95
        else mean
        for name, mean in means.items()
    }


def figures_json(figures: Figures) -> dict[str, Any]:
    """Each figure's `mean` and `ci95`."""
    return {name: {"mean": figure.mean, "ci95": figure.ci95} for name, figure in figures.items()}
