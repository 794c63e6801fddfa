"""Results across seeds: always their mean and its interval, and never the best seed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.evaluation.stats.tally import Estimate, across

Figures = dict[str, Estimate]
# The figure for the share of a win that is given away. One in money has its unit after this.
REGRET = "regret"
SUM_OF_GAPS = "sum of gaps"


def estimate_from_json(mean: Any, interval: Any) -> Estimate:
    """An estimate from the mean and the `ci95` of a JSON document."""
    low, high = interval or (-inf, inf)
    return Estimate(float(mean), float(low), float(high))


def regret_in(document: Mapping[str, Any]) -> Mapping[str, Any]:
    """The main regret in the JSON of an evaluation. It is empty if there is none."""
    return document.get("win_regret") or document.get("regret") or {}


def holds_only_gaps(regret: Mapping[str, Any]) -> bool:
    """Whether the JSON of a regret is from 0.2.0 or before, and has a fitted expert's sum of gaps as its `per_game`."""
    return not regret.get("exact", True) and "sum_of_gaps" not in regret


def evaluation_figures(document: Mapping[str, Any], source: str = "The evaluation") -> Figures:
    """The headline figures in the JSON of an evaluation: any regret, and its scores or its money and margins."""
    figures = {}
    seen: Counter[str] = Counter()
    try:
        if regret := regret_in(document):
            name = REGRET if regret["unit"] == "score" else f"{REGRET} ({regret['unit']})"
            name = SUM_OF_GAPS if holds_only_gaps(regret) else name
            figures[name] = estimate_from_json(regret["per_game"], regret["per_game_ci95"])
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


def across_seeds(results: Sequence[Figures], fitted: bool = False) -> Figures:
    """Each figure's mean over the seeds that have it, with a t interval over them, cut to the figure's range.

    A regret by a `fitted` expert may be below 0.
    """
    names = dict.fromkeys(name for figures in results for name in figures)
    return {
        name: mean_of_seeds([figures[name] for figures in results if name in figures]).within(*_range_of(name, fitted))
        for name in names
    }


def figures_table(figures: Figures, heading: str) -> Table:
    """A row for each figure."""
    return Table(["figure", heading], list(figures.items()), digits=4)


def figures_json(figures: Figures) -> dict[str, Any]:
    """Each figure's `mean` and `ci95`."""
    return {name: {"mean": figure.mean, "ci95": figure.ci95} for name, figure in figures.items()}


def mean_of_seeds(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of a figure that each seed has, with a t interval over the seeds."""
    means = [estimate.mean for estimate in estimates]
    if len(means) > 1 and len(set(means)) == 1:
        # Seeds that agree, as when each won every game, give a t interval of no width. Their own are honest.
        return Estimate(means[0], min(it.low for it in estimates), max(it.high for it in estimates))
    return across(means)


def _range_of(name: str, fitted: bool) -> tuple[float, float]:
    """Where the truth can be. A t interval over a few seeds often reaches further."""
    if name.startswith("score") or name in ("draws", "truncations", "comebacks", "deal share"):
        return 0, 1
    if name.endswith("(score)"):
        return -1, 1
    if name in ("rounds", SUM_OF_GAPS) or (name.startswith(REGRET) and not fitted):
        return 0, inf
    return -inf, inf
