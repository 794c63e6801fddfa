"""Results across seeds: always their mean and its interval, and never the best seed."""

from collections import Counter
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
    seen: Counter[str] = Counter()
    try:
        for match in document["matches"]:
            name = match["opponent"]
            seen[name] += 1
            opponent = name if seen[name] == 1 else f"{name} #{seen[name]}"
            if match["score"] is not None:
                figures[f"score vs {opponent}"] = estimate_from_json(match["score"], match["ci95"])
            else:
                figures["mean money"] = estimate_from_json(match["mean_money"], match["money_ci95"])
                margin = estimate_from_json(match["money_margin"], match["money_margin_ci95"])
                figures[f"margin over {opponent}"] = margin
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{source} is damaged ({error!r}). Delete it, and it will be made again.") from None
    return figures


def across_seeds(results: Sequence[Figures]) -> Figures:
    """Each figure's mean over the seeds that have it, with a t interval over them, cut to the figure's range."""
    names = dict.fromkeys(name for figures in results for name in figures)
    return {
        name: _mean_of([figures[name] for figures in results if name in figures]).within(*_range_of(name))
        for name in names
    }


def figures_json(figures: Figures) -> dict[str, Any]:
    """Each figure's `mean` and `ci95`."""
    return {name: {"mean": figure.mean, "ci95": figure.ci95} for name, figure in figures.items()}


def _mean_of(estimates: Sequence[Estimate]) -> Estimate:
    means = [estimate.mean for estimate in estimates]
    if len(means) > 1 and len(set(means)) == 1:
        # Seeds that agree, as when each won every game, give a t interval of no width. Their own are honest.
        return Estimate(means[0], min(it.low for it in estimates), max(it.high for it in estimates))
    return across(means)


def _range_of(name: str) -> tuple[float, float]:
    """Where the truth can be. A t interval over a few seeds often reaches further."""
    if name.startswith("score") or name in ("draws", "truncations", "comebacks", "deal share"):
        return 0, 1
    if name.endswith("(score)"):
        return -1, 1
    if name == "rounds":
        return 0, inf
    return -inf, inf
