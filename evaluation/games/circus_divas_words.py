"""The terms in which players of Circus Divas think."""

from functools import partial

import numpy as np

from ballyhoo.envs.circus_divas.rules import DICE, FAR, SIDES, Action, CircusDivasRules, Phase
from ballyhoo.evaluation.situations.vocabulary import Vocabulary, counting, either, leading, span


def features(rules: CircusDivasRules, observations: np.ndarray) -> dict[str, np.ndarray]:
    """What the owner of a circus looks at."""
    read = partial(rules.layout.read, observations)
    (money, rivals_money), (troupe, rivals_troupe) = read("money").T, read("troupe").swapaxes(0, 1)
    star = read("tantrum")
    is_later = star.any(axis=1, keepdims=True) & (np.arange(len(DICE)) > star.argmax(axis=1)[:, None])
    return {
        "round": read("round"),
        "dollars": money,
        "the rival's dollars": rivals_money,
        "lead": money - rivals_money,
        "nights left": -(-read("nights").min(axis=1) // 8),
        "die in a tantrum": star @ SIDES,
        "performers yet to roll": (troupe * is_later).sum(axis=1) + read("waiting"),
        "performers": troupe.sum(axis=1),
        "the rival's performers": rivals_troupe.sum(axis=1),
        "hiring first": read("phase")[:, Phase.HIRING_FIRST],
    }


def moves(rules: CircusDivasRules, observations: np.ndarray, masks: np.ndarray) -> dict[str, np.ndarray]:
    """Hiring, by die and by price, and the answers to a tantrum."""
    actions = np.arange(len(rules.action_names))
    on_offer = (masks != 0) & (actions < Action.DONE)
    has_a_choice = on_offer & (on_offer.sum(axis=1, keepdims=True) > 1)
    place = on_offer.cumsum(axis=1)
    return {
        "consoles": actions == Action.CONSOLE,
        "releases": actions == Action.RELEASE,
        "hires": actions < Action.DONE,
        "passes": actions == Action.DONE,
        **{f"hires the {die}": actions == action for action, die in enumerate(DICE)},
        "hires the cheapest performer": has_a_choice & (place == 1),
        "hires the dearest that it can": has_a_choice & (place == place[:, -1:]),
    }


def _round(low: int | None, high: int | None) -> str:
    if high == 0:
        return "in the opening hires"
    return f"up to round {high}" if low is None else f"in round {span(low, high, more='or later')}"


def _nights(low: int | None, high: int | None) -> str:
    if high == 0:
        return "once a circus holds the target"
    # The observation counts no further.
    high = None if high == FAR // 8 else high
    return f"{counting('night')(low, high)} to go for the nearer circus"


VOCABULARY = Vocabulary(
    features,
    moves,
    {
        "round": _round,
        "dollars": lambda low, high: f"with {span(low, high, '$')}",
        "the rival's dollars": lambda low, high: f"when the rival has {span(low, high, '$')}",
        "lead": leading(lambda low, high: span(low, high, "$")),
        "nights left": _nights,
        "die in a tantrum": lambda low, high: f"in the tantrum of a {span(low, high, 'd', 'or bigger', 'or smaller')}",
        "performers yet to roll": counting("performer yet to roll", "performers yet to roll"),
        "performers": counting("performer"),
        "the rival's performers": counting("performer", lead="when the rival has"),
        "hiring first": either("hiring second", "hiring first"),
    },
)
