"""The batch engine."""

import copy
import pickle
import re

import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.circus_divas.kernel import Event
from ballyhoo.envs.engine.chance import DIE_ROLLED
from tests.envs.playing import habitual_moves, random_moves
from tests.envs.tables import both_games


def outputs(batch, rows=slice(None)):
    arrays = (batch.observations, batch.masks, batch.rewards, batch.terminated, batch.truncated, batch.money)
    return [array[rows].copy() for array in arrays]


def assert_same(these, those):
    for this, that in zip(these, those, strict=True):
        assert np.array_equal(this, that)


def hands(batch):
    return [cards.tobytes() for cards in batch.records["card"]]


@both_games
def test_a_game_does_not_depend_on_the_batch_around_it(game):
    large, small = ballyhoo.batch(game, 50, seed=7), ballyhoo.batch(game, 3, seed=7)
    picked = ballyhoo.Batch(large.rules, 2, seed=7, streams=[41, 5])
    rng = np.random.default_rng(0)
    for _ in range(200):
        actions = random_moves(large.masks, rng)
        large.step(actions)
        for batch, rows in ((small, [0, 1, 2]), (picked, [41, 5])):
            batch.step(actions[rows])
            assert_same(outputs(batch), outputs(large, rows))
    assert small.records["episode"].max() > 0


@both_games
def test_threads_do_not_change_the_results(game):
    # Large enough to be split three ways, and unevenly.
    one, three = (ballyhoo.batch(game, 3100, seed=7, threads=threads) for threads in (1, 3))
    rng = np.random.default_rng(0)
    for _ in range(40):
        actions = random_moves(one.masks, rng)
        assert_same(one.step(actions), three.step(actions))
    assert one.records["episode"].max() > 0


@both_games
def test_autoreset_reports_the_old_game_and_shows_the_new(game):
    automatic, manual = (ballyhoo.batch(game, 32, seed=0, autoreset=choice) for choice in (True, False))
    rng, ended = np.random.default_rng(0), 0
    for _ in range(100):
        actions = random_moves(manual.masks, rng)
        assert_same(automatic.step(actions)[2:], manual.step(actions)[2:])
        rows = np.flatnonzero(manual.done)
        assert np.array_equal(automatic.final_money[rows], manual.money[rows])
        assert_same(manual.reset(rows=rows), (automatic.observations, automatic.masks))
        ended += len(rows)
    assert ended > 32


@both_games
def test_a_finished_game_ignores_its_actions_and_pays_once(game):
    batch = ballyhoo.batch(game, 1, seed=0, autoreset=False, on_illegal="raise")
    while not batch.done[0]:
        batch.step(habitual_moves(batch.observations, batch.masks))
    assert batch.rewards.any()
    observations, masks, rewards, *rest = outputs(batch)
    batch.step([0])
    assert_same(outputs(batch), [observations, 0 * masks, 0 * rewards, *rest])


@both_games
def test_stepping_or_resetting_some_rows_leaves_the_others(game):
    some, every = (ballyhoo.batch(game, 5, seed=0) for _ in range(2))
    rows, others = [1, 4], [0, 2, 3]
    before, actions = outputs(some, others), every.masks.argmax(axis=1)
    some.step(actions[rows], rows)
    every.step(actions)
    assert_same(outputs(some, rows), outputs(every, rows))
    assert_same(outputs(some, others), before)
    some.reset(rows=rows)
    every.reset()
    assert_same(outputs(some, rows), outputs(every, rows))
    assert_same(outputs(some, others), before)


def test_a_fixed_set_repeats_its_deals_but_not_its_dice():
    batch = ballyhoo.batch("step-right-up", 12, seed=0, deals=4)
    first = hands(batch)
    assert len(set(first)) == 4
    assert first == first[:4] * 3
    for card in ("noun 1", "descriptor 1"):
        batch.step(np.full(12, batch.rules.action_names.index(card)))
    assert not np.array_equal(batch.observations[:4], batch.observations[4:8])
    batch.reset()
    assert hands(batch) == first[1:] + first[:1]
    assert len(set(hands(ballyhoo.batch("step-right-up", 12, seed=0)))) == 12


def test_without_a_seed_each_batch_is_different():
    assert hands(ballyhoo.batch("step-right-up", 4)) != hands(ballyhoo.batch("step-right-up", 4))


@pytest.mark.parametrize("name", ["observations", "masks", "players", "money", "rewards", "final_money"])
def test_the_arrays_are_read_only(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(ballyhoo.batch("circus-divas", 2), name)[0] = 1


def test_truncating_ends_the_chosen_games_with_their_money():
    batch = ballyhoo.batch("circus-divas", 2, autoreset=False)
    batch.reset(options={"first": 0})
    batch.step([0, 1])
    batch.truncate([1])
    assert batch.truncated.tolist() == [False, True]
    assert batch.masks.any(axis=1).tolist() == [True, False]
    assert batch.final_money[1].tolist() == [4, 10]


def test_events_tell_what_happened_in_the_last_step():
    batch = ballyhoo.Batch(ballyhoo.make_rules("circus-divas"), 1, record_events=True)
    batch.reset(options={"first": 1, "rolls": [7]})
    batch.step([batch.rules.action_names.index("hire d8")])
    assert batch.events.tolist() == [(Event.HIRED, 1, 2, 8), (Event.FINISHED_HIRING, 1, 0, 0)]
    batch.step([batch.rules.action_names.index("done")])
    assert batch.events.tolist() == [
        (Event.FINISHED_HIRING, 0, 0, 0),
        (Event.ROUND_BEGAN, 1, 0, 1),
        (Event.GATE, 1, 0, 1),
        (DIE_ROLLED, 1, 8, 7),
        (Event.PERFORMED, 1, 2, 7),
        (Event.GATE, 0, 0, 0),
        (Event.HIRES_FIRST, 0, 0, 0),
    ]
    batch.reset()
    assert len(batch.events) == 0


def test_a_very_long_step_keeps_all_its_events():
    """With the whole pool hired and no 1 rolled, nobody has a choice again."""
    rules = ballyhoo.make_rules("circus-divas", start_money=60, target=1000, max_rounds=50)
    batch = ballyhoo.Batch(rules, 1, autoreset=False, record_events=True)
    batch.reset(options={"first": 0, "rolls": [2] * 300})
    for die in range(6):
        batch.step([die])
    assert batch.truncated[0]
    assert batch.money.tolist() == [[50 * (6 + 12), 60]]
    assert np.count_nonzero(batch.events["kind"] == DIE_ROLLED) == 300


@both_games
def test_recording_events_does_not_change_the_game(game):
    rules = ballyhoo.make_rules(game)
    recorded, plain = (ballyhoo.Batch(rules, 1, seed=0, record_events=choice) for choice in (True, False))
    for _ in range(100):
        actions = habitual_moves(plain.observations, plain.masks)
        assert_same(recorded.step(actions), plain.step(actions))
        assert len(plain.events) == 0 < len(recorded.events)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_games": 0}, "The number of games in a batch must be a whole number from 1 to"),
        ({"num_games": 10**12}, "The nearest is 1,048,576"),
        ({"num_games": 2.0}, "must be a whole number"),
        ({"seed": -1}, "seed must be a whole number of 0 or more"),
        ({"seed": "0"}, "seed must be a whole number"),
        ({"threads": 0}, "threads must be a whole number from 1"),
        ({"deals": 0}, "deals must be a whole number from 1"),
        ({"record_events": True}, "Only a batch of one"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ballyhoo.InputError, match=re.escape(message)):
        ballyhoo.Batch(ballyhoo.make_rules("circus-divas"), **{"num_games": 2} | arguments)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("step", ([0, 0],), "Expected 3 actions, one for each game, but got 2"),
        ("step", (0,), "actions must be a flat array of whole numbers"),
        ("step", ([[0], [0], [0]],), "actions must be a flat array"),
        ("step", ([0, [0, 1], 0],), "actions must be a flat array"),
        ("step", ([0.0, 0.0, 0.0],), "actions must be a flat array"),
        ("step", ([True, True, True],), "actions must be a flat array"),
        ("step", ([0, 0, 9],), "Action 9 is outside the action space, which is 0 to 8"),
        ("step", ([0, -1, 0],), "Action -1 is outside the action space"),
        ("step", ([0, 0], [1, 1]), "rows must rise"),
        ("step", ([0, 0], [2, 0]), "rows must rise"),
        ("step", ([0], [3]), "rows must rise, from 0 to at most 2; found 3"),
        ("step", ([0], [-1]), "rows must rise"),
        ("reset", (None, None, [3]), "rows must be indices of games, from 0 to 2"),
        ("reset", (None, None, [True, False, True]), "rows must be a flat array"),
        ("observe", (2,), "player must be a whole number from 0 to 1"),
        ("observe", (0, [-1]), "rows must be indices of games"),
    ],
)
def test_a_bad_call_is_refused_and_moves_no_game(method, arguments, message):
    batch = ballyhoo.batch("circus-divas", 3, seed=0)
    before = batch.records.copy()
    with pytest.raises(ballyhoo.InputError, match=re.escape(message)):
        getattr(batch, method)(*arguments)
    assert np.array_equal(batch.records, before)


@pytest.mark.parametrize("actions", [(0, 1, 2), np.arange(3, dtype=np.uint8), np.repeat(np.arange(3), 2)[::2]])
def test_any_flat_integers_are_actions(actions):
    batch = ballyhoo.batch("circus-divas", 3)
    batch.reset(options={"first": 0})
    batch.step(actions)
    assert batch.money[:, 0].tolist() == [6, 4, 2]


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_a_specialised_step_plays_the_same_games(game):
    general, special = (ballyhoo.batch(game, 500, seed=3, specialise=choice) for choice in (False, True))
    agent = ballyhoo.agent("random", general, seed=0)
    for _ in range(200):
        actions = agent.act_batch(general.observations, general.masks)
        for expected, found in zip(general.step(actions), special.step(actions), strict=True):
            np.testing.assert_array_equal(found, expected)
    assert general.records["episode"].min() > 0
    for look in lambda batch: batch.observe(1), lambda batch: batch.reset():
        np.testing.assert_array_equal(np.hstack(look(special)), np.hstack(look(general)))


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_a_lone_game_is_dealt_again_as_the_first_of_many_is(game):
    lone, many = (ballyhoo.batch(game, count, seed=3, autoreset=False) for count in (1, 2))
    for batch in lone, many:
        while not batch.done[0]:
            batch.step(batch.masks.argmax(axis=1))
        batch.reset()
    assert (lone.done[0], lone.rewards.any()) == (False, False)
    assert lone.records[0] == many.records[0]
    np.testing.assert_array_equal(
        np.hstack([lone.observations, lone.masks])[0], np.hstack(many.observe(many.players[0]))[0]
    )


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_has_arrays_of_its_own(clone):
    original, twin = (ballyhoo.batch("circus-divas", 3, seed=0) for _ in range(2))
    before, copied = outputs(original), clone(original)
    for batch in (copied, twin):
        batch.step([0, 1, 2])
    assert_same(outputs(copied), outputs(twin))
    assert_same(outputs(original), before)
