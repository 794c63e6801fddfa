"""The engine against the reference model of Circus Divas."""

import random
from collections import Counter

import pytest

import ballyhoo
from tests.envs.circus_divas.model import CircusDivas
from tests.envs.comparison import Dice, assert_engine_agrees, play

HABITS = [{}, {"done": 0.02, "release": 0.1}, {"done": 20}, {"release": 20}, {"hire d4": 20, "hire d6": 20}]
FAIR = [((), 0)]
MIXED = [*FAIR, ((1,), 0.5), ((2,), 1), ((1, 2), 1), ((4, 6, 8, 10, 12, 20), 1)]
# Twin troupes that roll alike stay level, which is the way to extra shows.
TWINS = {"habits": [{"hire d4": 1000, "done": 1000, "hire": 0.01}], "loads": [((2,), 1), ((1, 2), 1), ((1, 4), 1)]}

CASES = {
    "default": ({}, 200, {"loads": FAIR}, {"coin", "second tantrum", "win spent away", "empty pool"}),
    "loaded dice": ({"target": 30, "max_rounds": 20}, 250, {}, {"draw when broke", "truncation"}),
    "big-top": ({"preset": "big-top", "max_rounds": 40}, 50, {}, {"tantrum before a twin", "second tantrum"}),
    "smallest": ({"start_money": 4, "target": 5, "max_rounds": 1}, 200, {}, {"truncation", "win in the last round"}),
    "largest": (
        {"dice_sets": 4, "start_money": 999, "target": 1000, "max_rounds": 10_000},
        8,
        {},
        {"empty pool", "win spent away"},
    ),
    "longest": ({"dice_sets": 3, "target": 1000, "max_rounds": 10_000}, 5, {"loads": FAIR}, {"empty pool"}),
    "level": (
        {"dice_sets": 2, "start_money": 4, "target": 5, "max_rounds": 6},
        600,
        TWINS,
        {"win in an extra show", "repeated extra show", "truncation in an extra show", "draw at the target"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_engine_agrees_with_the_model(case):
    options, games, style, rare_events = CASES[case]
    engine = ballyhoo.batch("circus-divas", autoreset=False, on_illegal="raise", **options)
    seen = Counter()
    for game in range(games):
        rng = random.Random(f"{case} {game}")
        dice = Dice(rng, *rng.choice(style.get("loads", MIXED)))
        model = CircusDivas(engine.rules, rng.randrange(2), dice)
        positions = play(model, rng, rng.choice(style.get("habits", HABITS)))
        assert_engine_agrees(engine, model, positions, {"first": model.first, "rolls": dice.rolls})
        seen += model.seen
    assert rare_events <= set(seen)
