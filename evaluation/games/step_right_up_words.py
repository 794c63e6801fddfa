"""The terms in which players of Step Right Up think."""

from functools import partial

import numpy as np

from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, Phase, StepRightUpRules
from ballyhoo.evaluation.situations.vocabulary import Vocabulary, counting, either, leading, span


def features(rules: StepRightUpRules, observations: np.ndarray) -> dict[str, np.ndarray]:
    """What a seller looks at."""
    read = partial(rules.layout.read, observations)
    rivals = {"lead": read("lead"), "rivals yet to play": rules.players - 1 - read("place")}
    return {
        "round": read("round").argmax(axis=1) + 1,
        "in the Sale": read("phase")[:, Phase.SALE],
        **(rivals if rules.players > 1 else {}),
        "customers": read("customers"),
        "police": read("police"),
        "the Noun's faces": read("product_size")[:, Deck.NOUN],
        "the Descriptor's faces": read("product_size")[:, Deck.DESCRIPTOR],
        "refund faces": read("refund_count")[:, 0],
        "faces that are both sales and refunds": read("product_clash"),
        "matches": read("matches"),
        "coins": read("coins")[:, 0],
        **{f"{kind}s": read("staff")[:, 0, place] for place, kind in enumerate(EMPLOYEES)},
        "shills left": read("shills_left"),
        "hired so far": read("hired"),
        "two-face Nouns in hand": read("pairs")[:, Deck.NOUN],
        "two-face Descriptors in hand": read("pairs")[:, Deck.DESCRIPTOR],
    }


def moves(rules: StepRightUpRules, observations: np.ndarray, masks: np.ndarray) -> dict[str, np.ndarray]:
    """A card is known by its faces, and not by its slot."""
    read = partial(rules.layout.read, observations)

    def named(*starts: str) -> np.ndarray:
        return np.array([name.startswith(starts) for name in rules.action_names])

    def among(starts: tuple[str, ...], which: np.ndarray) -> np.ndarray:
        """The actions with such names that are `which`, given as (N, their number) bools."""
        found = np.zeros(masks.shape, bool)
        found[:, named(*starts)] = which
        return found

    is_hiring, shills = read("phase")[:, Phase.HIRING, None] == 1, ("raise", "lower")
    found = {
        "rolls on": named("roll"),
        "stops": named("stop"),
        "hires": named("hire"),
        "hires nobody": named("done") & is_hiring,
        **{f"hires a {kind}": named(f"hire {kind}") for kind in EMPLOYEES},
        "uses a shill": named(*shills),
        "sells as the dice show": named("done") & ~is_hiring,
        "shills towards a match": among(shills, read("shill_match") > 0),
        "shills away a refund": among(shills, read("shill_refund") < 0),
    }
    for deck in Deck:
        card, has_two = deck.name.lower(), read("two_faced")[:, deck] == 1
        found[f"plays a one-face {card.capitalize()}"] = among((card,), ~has_two)
        found[f"plays a two-face {card.capitalize()}"] = among((card,), has_two)
    for feature, others in ("clash", "a refund"), ("overlap", "on another in its hand"):
        is_shared = read(feature) > 0
        found[f"plays a Descriptor with a face that is {others}"] = among(("descriptor",), is_shared)
        found[f"plays a Descriptor with no face that is {others}"] = among(("descriptor",), ~is_shared)
    return found


def _coins(low: int | None, high: int | None) -> str:
    return f"{span(low, high, less='or fewer')} {'coin' if low == high == 1 else 'coins'}"


VOCABULARY = Vocabulary(
    features,
    moves,
    {
        "round": lambda low, high: f"in round {span(low, high, '', 'or later', 'or earlier')}",
        "in the Sale": either("in the Pitch", "in the Sale"),
        "lead": leading(_coins),
        "rivals yet to play": counting("rival yet to play", "rivals yet to play"),
        "customers": counting("customer"),
        "police": counting("police", "police"),
        "the Noun's faces": either("with a one-face Noun", "with a two-face Noun", first=1),
        "the Descriptor's faces": either("with a one-face Descriptor", "with a two-face Descriptor", first=1),
        "refund faces": counting("refund face"),
        "faces that are both sales and refunds": counting(
            "refund face on the Descriptor", "refund faces on the Descriptor"
        ),
        "matches": counting("match", "matches"),
        "coins": lambda low, high: f"with {_coins(low, high)}",
        **{f"{kind}s": counting(kind) for kind in EMPLOYEES},
        "shills left": counting("shill left", "shills left"),
        "hired so far": counting("employee just hired", "employees just hired"),
        "two-face Nouns in hand": counting("two-face Noun in hand", "two-face Nouns in hand"),
        "two-face Descriptors in hand": counting("two-face Descriptor in hand", "two-face Descriptors in hand"),
    },
)
