"""Options are checked before anything is built, and an error says what would be right."""

import re

import numpy as np
import pytest

import ballyhoo
from tests.envs.tables import every_table

CIRCUS, STEP = "circus-divas", "step-right-up"


def refused(message):
    return pytest.raises(ballyhoo.InputError, match=re.escape(message))


@pytest.mark.parametrize(
    ("game", "option", "low", "high", "others"),
    [
        (CIRCUS, "dice_sets", 1, 4, {}),
        (CIRCUS, "start_money", 4, 999, {"target": 1000}),
        (CIRCUS, "target", 5, 1000, {"start_money": 4}),
        (CIRCUS, "max_rounds", 1, 10_000, {}),
        (STEP, "players", 1, 6, {}),
        (STEP, "rounds", 2, 5, {}),
        (STEP, "start_coins", 0, 100, {}),
    ],
)
def test_a_range_includes_its_ends_and_nothing_beyond(game, option, low, high, others):
    for end, beyond in ((low, low - 1), (high, high + 1)):
        assert getattr(ballyhoo.env(game, **{option: end}, **others).rules, option) == end
        with refused(f"{option} must be from {low:,} to {high:,}, not {beyond}. The nearest valid value is {end:,}."):
            ballyhoo.env(game, **{option: beyond}, **others)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("circus-diva", {}, "Unknown game 'circus-diva'. Did you mean 'circus-divas'?"),
        (None, {}, "Choose from: circus-divas, step-right-up"),
        (CIRCUS, {"dice_set": 2}, "Unknown option 'dice_set'. Did you mean 'dice_sets'?"),
        (CIRCUS, {"players": 3}, "Unknown option 'players'"),
        (CIRCUS, {"preset": "bigtop"}, "Did you mean 'big-top'?"),
        (CIRCUS, {"target": 50, "TARGET": 60}, "The option target is given twice"),
        (CIRCUS, {"target": 10}, "start_money (10) must be below target (10). The nearest valid start_money is 9"),
        (CIRCUS, {"target": 50.5}, "target: should be a valid integer"),
        (CIRCUS, {"target": "lots"}, "target: should be a valid integer, not 'lots'"),
        (CIRCUS, {"dice_sets": True}, "dice_sets: should be a number, not true"),
        (CIRCUS, {"render_mode": "ascii"}, "Unknown render_mode 'ascii'. Did you mean 'ansi'?"),
        (CIRCUS, {"on_illegal": "ignore"}, "Choose from: forfeit, raise"),
        (CIRCUS, {"max_cycles": 0}, "max_cycles must be a whole number of 1 or more"),
        (STEP, {"players": 1, "reward": "win"}, "Solitaire has nobody to beat"),
        (STEP, {"players": 5, "rounds": 5}, "noun_deck has 20 cards, but 5 players and 5 rounds need 25"),
        (STEP, {"payouts": [1, 2, 3]}, "payouts needs at least 6, not 3"),
        (STEP, {"payouts": [1, 2, 4, 3, 5, 6]}, "payouts: must never fall, but 3 follows 4"),
        (STEP, {"payouts": [1, 2, 3, 4, 5, 1001]}, "payouts, item 6 must be at most 1,000"),
        (STEP, {"hire_prices": [1] * 6}, "hire_prices can have at most 5, not 6"),
        (STEP, {"hire_prices": [-1]}, "hire_prices, item 1 must be at least 0"),
        (STEP, {"refunds_from": "any"}, "Did you mean 'anyone'?"),
        (STEP, {"allow_debt": "maybe"}, "allow_debt: should be a valid boolean"),
        (STEP, {"noun_deck": [("Owl", [1])] * 201}, "noun_deck can have at most 200, not 201"),
        (STEP, {"noun_deck": [("Owl", [6])] * 6}, "noun_deck, item 1, faces, item 1 must be at most 5"),
        (STEP, {"noun_deck": [("Two\nlines", [1])] * 6}, "printable text on one line"),
        (STEP, {"descriptor_deck": ["Tonic"] * 6}, "descriptor_deck, item 1: a card looks like"),
    ],
)
def test_a_mistake_is_explained(game, options, message):
    with refused(message):
        ballyhoo.env(game, **options)


def test_names_and_values_are_read_as_people_write_them():
    clean = ballyhoo.make_rules(STEP, players=3, hire_prices=[1, 2], refunds_from="anyone")
    loose = {"Players": np.int64(3), "hire-prices": "1, 2", "REFUNDS_FROM": "Anyone"}
    assert ballyhoo.make_rules("Step_Right_Up", **loose) == clean


def test_presets_set_their_options_and_single_options_override_them():
    assert ballyhoo.make_rules(CIRCUS, preset="big-top").changed() == {"dice_sets": 2}
    assert ballyhoo.make_rules(STEP, preset="boomtown").changed() == {"hire_prices": [1, 2, 3, 4, 5]}
    assert ballyhoo.make_rules(CIRCUS, preset="big-top", dice_sets=3).dice_sets == 3


def test_the_default_decks_have_every_face_twice_and_every_pair_once():
    pairs = [(low, high) for low in range(1, 6) for high in range(low + 1, 6)]
    nouns, descriptors = ballyhoo.make_rules(STEP).decks
    for deck in (nouns, descriptors):
        assert sorted(card.faces for card in deck) == sorted([(face,) for face in range(1, 6)] * 2 + pairs)
    assert {"Owl", "Chair", "Underpants"} <= {card.word for card in nouns}
    assert {"Sharpener", "Reliever", "Strengthener"} <= {card.word for card in descriptors}


@every_table
def test_every_observation_entry_has_a_name_of_its_own(game, options):
    env = ballyhoo.env(game, **options)
    assert (len(set(env.observation_names)),) == env.observation_space("player_0")["observation"].shape
