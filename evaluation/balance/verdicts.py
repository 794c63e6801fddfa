"""The findings of a balance study, in plain words."""

from collections.abc import Mapping, Sequence

from ballyhoo.core.wording import counted
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.tally import Estimate

# Below the first of these an effect hardly matters, and above the second it matters a lot. In score, or as a share of
# the money with which a player ends.
SMALL, LARGE = 0.01, 0.05
NEGLIGIBLE = "hardly ever pays"


def size_of(loss: Estimate, scale: float) -> str:
    """How much something is worth. `scale` is 1 for a score, and otherwise a player's final money."""
    if max(-loss.low, loss.high) < SMALL * scale:
        return NEGLIGIBLE
    if loss.high < 0:
        return "does harm"
    if loss.low <= 0:
        return "is within noise"
    if loss.mean > LARGE * scale:
        return "pays well"
    return "pays" if loss.mean > SMALL * scale else NEGLIGIBLE


def has_edge(seats: Sequence[Estimate]) -> bool:
    """Whether some place in the turn order scores more than an equal share, beyond noise."""
    # Any seat might have come out best. Each is tested on one side only, which is half a comparison.
    return any(seat.one_of(len(seats) / 2).low > 1 / len(seats) for seat in seats)


def sides_of(losses: Sequence[Estimate]) -> list[int]:
    """For each loss, 1 or -1 if it is above or below 0 beyond noise, allowing for how many there are; or else 0."""
    return [loss.one_of(len(losses)).side_of(0) for loss in losses]


def fairness(seats: Sequence[Estimate], exact_first_seat: float | None) -> str:
    """Whether any place in the turn order has an edge."""
    equal = 1 / len(seats)
    place = max(range(len(seats)), key=lambda place: seats[place].mean)
    best = seats[place]
    scores = best.text()
    if exact_first_seat is not None and place == 0:
        scores += f" ({exact_first_seat:.4f} by exact solution)"
    scores += f", where an equal share is {equal:.3g}"

    if all(max(equal - seat.low, seat.high - equal) < SMALL for seat in seats):
        return f"The seats are fair: the best of them scores {scores}."
    if not has_edge(seats):
        return f"No seat has an edge beyond noise: the best of them scores {scores}."
    who = {0: "The opener", len(seats) - 1: "The last to move"}.get(place, f"Seat {place + 1}")
    if best.mean - equal > LARGE:
        return f"{who} has a large edge, scoring {scores}."
    if best.mean - equal > SMALL:
        return f"{who} has an edge, scoring {scores}."
    return f"{who} has a slight edge, scoring {scores}."


def length(figures: Mapping[str, Estimate]) -> str:
    """How long a game is."""
    return f"A game lasts {figures['rounds'].mean:.1f} rounds and {figures['decisions'].mean:.0f} decisions."


def shape(rules: Rules, figures: Mapping[str, Estimate]) -> list[str]:
    """A game's length, its draws, its comebacks and what its deal decides, from those figures that it has."""
    found = [length(figures)]
    if draws := figures.get("draws"):
        cut = figures["truncations"].mean
        cut_short = f", and {cut:.1%} are cut short" if cut > 0 else ""
        found.append(f"{draws.mean:.1%} of games are drawn{cut_short}.")
    if comebacks := figures.get("comebacks"):
        rate = _graded(comebacks.mean, 0.1, 0.2, ("rare", "occasional", "common"))
        found.append(
            f"Comebacks are {rate}: {comebacks.mean:.0%} of winners were behind in {rules.money_name} "
            "two-thirds of the way through."
        )
    if deal := figures.get("deal_share"):
        weight = _graded(deal.mean, 0.1, 0.3, ("little", "a fair part", "much"))
        found.append(f"The deal decides {weight}: it explains {deal.mean:.0%} of the variance in results.")
    elif not rules.has_deal:
        found.append("There is no deal, so only the seat, the dice and the choices decide.")
    return found


def spread_of_cards(losses: Sequence[Estimate]) -> str:
    """How many kinds of card stand out. The lowest and the highest estimates would overstate how far they differ."""
    sides = sides_of(losses)
    kinds = counted(len(losses), "kind")
    if not any(sides):
        return f"None of the {kinds} of card differs beyond noise from a card drawn from the deck."
    return (
        f"Of {kinds} of card, those that differ beyond noise from a card drawn from the deck are "
        f"{sides.count(1)} better and {sides.count(-1)} worse."
    )


def _graded(value: float, low: float, high: float, words: tuple[str, str, str]) -> str:
    below, between, above = words
    if value < low:
        return below
    return above if value > high else between
