"""The `reset` options that script a game."""

import copy
import re

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import take, turns
from tests.envs.tables import both_games

HAND = {"nouns": [[1, 2], [3], [4, 5]], "descriptors": [[2, 3], [5], [1, 4]]}


def with_noun(card):
    return {"hands": [HAND, HAND | {"nouns": [[1], card, [2]]}]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("first", "options must be a dict"),
        ({"first": 2}, "first must be a whole number from 0 to 1, not 2"),
        ({"first": "player_0"}, "first must be a whole number"),
        ({"first": True}, "first must be a whole number"),
        ({"rolls": 3}, "rolls must be a list"),
        ({"rolls": "123"}, "rolls must be a list"),
        ({"first": 1, "rolls": [1, 0]}, "Scripted roll 2 must be a whole number from 1 to 20"),
        ({"rolls": [21]}, "Scripted roll 1 must be"),
        ({"rolls": [2.5]}, "Scripted roll 1 must be"),
        ({"hands": [HAND]}, "must be a list of 2, not of 1"),
        ({"hands": HAND}, "must be a list"),
        ({"hands": [HAND, {"nouns": HAND["nouns"]}]}, "hands[1] must be"),
        ({"hands": [HAND, HAND | {"nouns": [[1]]}]}, "hands[1]['nouns'] must be a list of 3"),
        (with_noun([6]), "hands[1]['nouns'][1]: faces, item 1 must be at most 5"),
        (with_noun([]), "hands[1]['nouns'][1]: faces needs at least 1"),
        (with_noun([1, 2, 3]), "hands[1]['nouns'][1]: faces can have at most 2"),
        (with_noun([2, 2]), "two faces must differ"),
    ],
)
def test_a_bad_script_is_refused_and_the_game_goes_on(options, message):
    env = ballyhoo.env("step-right-up")
    env.reset(seed=0, options={"rolls": [1, 2, 3, 4, 5]})
    take(env, "noun 1", "descriptor 1")
    untouched = copy.deepcopy(env)
    with pytest.raises(ballyhoo.InputError, match=re.escape(message)):
        env.reset(seed=1, options=options)
    for _ in range(2):
        assert list(turns(env)) == list(turns(untouched))
        env.reset()
        untouched.reset()


@pytest.mark.parametrize(
    ("game", "rolls", "moves", "message"),
    [
        ("circus-divas", [9], ["hire d8", "done"], "Scripted roll 1 is 9, which a d8 cannot show"),
        ("circus-divas", [3], ["done", "done"], "Scripted roll 1 is 3, which a d2 cannot show"),
        ("step-right-up", [1, 7, 8], ["noun 1", "descriptor 1"], "Scripted roll 2 is 7, which a d6 cannot show"),
    ],
)
def test_a_roll_that_the_die_cannot_show_undoes_the_move(game, rolls, moves, message):
    env = ballyhoo.env(game)
    env.reset(seed=0, options={"first": 0, "rolls": rolls})
    take(env, *moves[:-1])
    records, observations = env.batch.records.copy(), env.batch.observations.copy()
    with pytest.raises(ballyhoo.InputError, match=message):
        take(env, moves[-1])
    assert np.array_equal(env.batch.records, records)
    assert np.array_equal(env.batch.observations, observations)


@both_games
def test_unknown_and_empty_options_change_nothing(game):
    env = ballyhoo.env(game)
    env.reset(seed=0)
    plain = list(turns(env))
    for options in ({}, {"options": 1}, {"first": None, "rolls": [], "hands": None}):
        env.reset(seed=0, options=options)
        assert list(turns(env)) == plain


def test_the_seeded_stream_takes_over_when_the_rolls_run_out():
    def pitch(rolls):
        batch = ballyhoo.batch("step-right-up", 200)
        batch.reset(seed=0, options={"rolls": rolls})
        for card in ("noun 1", "descriptor 1"):
            batch.step(np.full(200, batch.rules.action_names.index(card)))
        return batch.rules.layout.read(batch.observations, "dice")

    dice = pitch(np.array([2, 2]))
    assert np.all(dice[:, 1] >= 2)
    assert len(np.unique(dice, axis=0)) == 6
    assert np.array_equal(dice, pitch((2, 2)))


@both_games
def test_a_script_lasts_for_one_game(game):
    scripted, plain = ballyhoo.env(game), ballyhoo.env(game)
    scripted.reset(seed=0, options={"first": 1, "rolls": [2] * 500})
    plain.reset(seed=0)
    scripted.reset()
    plain.reset()
    assert list(turns(scripted)) == list(turns(plain))


def test_a_scripted_card_can_be_named_or_foreign_to_the_deck():
    env = ballyhoo.env("step-right-up", players=1, render_mode="ansi")
    nouns = [{"word": "Cactus", "faces": [1]}, [1], [1]]
    env.reset(options={"hands": [HAND | {"nouns": nouns}]})
    assert "1:Cactus {1}, 2:Owl {1}, 3:Mystery {1}" in env.render()
