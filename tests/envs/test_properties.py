"""Invariants under random valid options and random play."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ballyhoo
from tests.envs.invariants import assert_invariants
from tests.envs.playing import random_moves

seeds = st.integers(0, 2**64)


def rising(sizes, most):
    amounts = st.integers(0, 8) | st.integers(0, most)
    return st.lists(amounts, min_size=min(sizes), max_size=max(sizes)).map(sorted)


@st.composite
def circus_divas_rules(draw):
    target = draw(st.integers(5, 40) | st.integers(5, 1000))
    return ballyhoo.make_rules(
        "circus-divas",
        dice_sets=draw(st.integers(1, 4)),
        start_money=draw(st.integers(4, target - 1)),
        target=target,
        max_rounds=draw(st.integers(1, 20)),
    )


@st.composite
def step_right_up_rules(draw):
    players, rounds = draw(st.integers(1, 6)), draw(st.integers(2, 5))
    cards = st.tuples(st.just("Owl"), st.lists(st.integers(1, 5), min_size=1, max_size=2, unique=True))

    def deck():
        kinds = draw(st.lists(cards, min_size=1, max_size=6))
        return (kinds * 200)[: draw(st.sampled_from([players * rounds, 31, 200]))]

    return ballyhoo.make_rules(
        "step-right-up",
        players=players,
        rounds=rounds,
        start_coins=draw(st.integers(0, 100)),
        payouts=draw(rising([6], 1000)),
        hire_prices=draw(rising([0, 5], 1_000_000)),
        noun_deck=deck(),
        descriptor_deck=deck(),
        refunds_from=draw(st.sampled_from(["own", "anyone"])),
        allow_debt=draw(st.booleans()),
        keep_employees=draw(st.booleans()),
        open_hands=draw(st.booleans()),
        reward=draw(st.sampled_from(["win", "coins"])) if players > 1 else "coins",
    )


def assert_random_games_end_soundly(rules, seed):
    batch = ballyhoo.Batch(rules, 16, seed, autoreset=False, on_illegal="raise")
    rng, layout = np.random.default_rng(seed), rules.layout
    start, total = batch.money.copy(), np.zeros(batch.money.shape)
    for step in range(5000):
        assert_invariants(batch)
        observations, _ = batch.observe(step % rules.players)
        assert np.all((layout.low <= observations) & (observations <= layout.high))
        if batch.done.all():
            break
        total += batch.step(random_moves(batch.masks, rng))[2]
    assert batch.done.all()
    if rules.pays_money:
        np.testing.assert_array_equal(total, batch.final_money - start)


@given(circus_divas_rules(), seeds)
def test_circus_divas_games_end_soundly(rules, seed):
    assert_random_games_end_soundly(rules, seed)


@given(step_right_up_rules(), seeds)
def test_step_right_up_games_end_soundly(rules, seed):
    assert_random_games_end_soundly(rules, seed)


@pytest.mark.parametrize(("game", "preset"), [("circus-divas", "big-top"), ("step-right-up", "boomtown")])
def test_nothing_is_left_over_from_an_earlier_episode(game, preset):
    batch, rng = ballyhoo.batch(game, 128, seed=0, preset=preset), np.random.default_rng(0)
    _, first_masks = batch.reset(options={"first": 0})
    opening, ended = first_masks[0].copy(), 0
    for _ in range(200):
        batch.step(random_moves(batch.masks, rng))
        assert_invariants(batch)
        assert np.all(batch.masks[batch.done] == opening)
        ended += batch.done.sum()
    assert ended > 128


@pytest.mark.parametrize(
    ("game", "field", "value", "fault"),
    [
        ("circus-divas", "pool", 2, "performers not conserved"),
        ("circus-divas", "money", -1, "debt"),
        ("circus-divas", "status", 1, "legal action in a finished game"),
        ("step-right-up", "dice", 1, "dice left on the table"),
        ("step-right-up", "played", 1, "not either held or played"),
        ("step-right-up", "card", 0, "a card has changed"),
    ],
)
def test_the_invariants_notice_a_corrupt_game(game, field, value, fault):
    batch = ballyhoo.batch(game, 8, seed=0)
    batch.records[field][5] = value
    with pytest.raises(AssertionError, match=fault):
        assert_invariants(batch)
