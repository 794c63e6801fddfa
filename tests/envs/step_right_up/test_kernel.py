"""The engine against the reference model of Step Right Up."""

import random
from collections import Counter

import pytest

import ballyhoo
from tests.envs.comparison import Dice, assert_engine_agrees, play
from tests.envs.step_right_up.model import StepRightUp

HABITS = [
    {},
    {"roll": 6, "done": 0.3},
    {"roll": 50, "hire goon": 10, "done": 0.1},
    {"roll": 3, "stop": 0.3, "hire shill": 30, "done": 0.05},
    {"stop": 5, "done": 10},
]
LOADS = [((), 0), ((), 0), ((1, 2, 3, 4, 5), 1), ((1, 2), 0.9), ((3,), 0.8), ((6,), 0.3)]
FREE = [0] * 5
WIDE_DECK = [(f"Card {number}", [number % 5 + 1, (number + 1) % 5 + 1]) for number in range(200)]
NARROW_DECK = [("Owl", [3])] * 6

CASES = {
    "default": ({}, 200, {"jail in the pitch", "jail in the sale", "supply runs out", "coins stop at zero"}),
    "solitaire": ({"players": 1}, 250, {"goon works", "lawyer works", "more than six matches"}),
    "boomtown": ({"preset": "boomtown"}, 80, {"five hires", "shill in the sale", "shill changes whether to roll"}),
    **{
        f"{players} players": ({"players": players, "rounds": 2, "start_coins": 1}, 50, {"shared win", "all level"})
        for players in (3, 4, 5, 6)
    },
    "debt": ({"players": 3, "start_coins": 0, "allow_debt": True, "refunds_from": "anyone"}, 60, {"debt"}),
    "free staff in debt": ({"allow_debt": True, "hire_prices": [0, 0, 1], "payouts": [0] * 6}, 60, {"debt"}),
    "passing staff": ({"keep_employees": False, "rounds": 4, "start_coins": 100}, 30, {"staff leave", "five hires"}),
    "no hiring": ({"hire_prices": [], "open_hands": True, "reward": "coins", "players": 4}, 30, {"jail in the sale"}),
    "free staff": ({"players": 1, "rounds": 5, "hire_prices": FREE}, 50, {"many shills"}),
    "smallest decks": ({"noun_deck": NARROW_DECK, "descriptor_deck": NARROW_DECK}, 60, {"supply runs out"}),
    "largest": (
        {
            "players": 6,
            "rounds": 5,
            "start_coins": 100,
            "payouts": [1000] * 6,
            "hire_prices": [1, 10, 100, 1000, 1_000_000],
            "noun_deck": WIDE_DECK,
            "descriptor_deck": WIDE_DECK,
            "open_hands": True,
            "reward": "coins",
        },
        5,
        {"many shills"},
    ),
}


def deal(rules, rng):
    cards = rules.players * rules.rounds
    nouns, descriptors = ([card.faces for card in rng.sample(deck, cards)] for deck in rules.decks)
    return [
        {"nouns": nouns[player :: rules.players], "descriptors": descriptors[player :: rules.players]}
        for player in range(rules.players)
    ]


def compare_one_game(engine, rng):
    rules = engine.rules
    dice, hands = Dice(rng, *rng.choice(LOADS)), deal(rules, rng)
    model = StepRightUp(rules, rng.randrange(rules.players), dice, hands)
    positions = play(model, rng, rng.choice(HABITS))
    assert_engine_agrees(engine, model, positions, {"first": model.first, "rolls": dice.rolls, "hands": hands})
    return model.seen


@pytest.mark.parametrize("case", CASES)
def test_engine_agrees_with_the_model(case):
    options, games, rare_events = CASES[case]
    engine = ballyhoo.batch("step-right-up", autoreset=False, on_illegal="raise", **options)
    seen = sum((compare_one_game(engine, random.Random(f"{case} {game}")) for game in range(games)), Counter())
    assert rare_events <= set(seen)
