"""The dice, the deal and the first player are uniform, and the streams independent. Every sample is seeded."""

import numpy as np
import pytest
from scipy import stats

import ballyhoo
from tests.envs.tables import every_table

SAMPLE = 20_000
SURPRISE = 1e-4


def assert_uniform(values, count):
    tally = np.bincount(values, minlength=count)
    assert len(tally) == count
    assert stats.chisquare(tally).pvalue > SURPRISE


def assert_independent(these, those):
    assert stats.chi2_contingency(stats.contingency.crosstab(these, those).count).pvalue > SURPRISE


def one_night(seed):
    return ballyhoo.batch("circus-divas", SAMPLE, seed, autoreset=False, start_money=20, max_rounds=1)


def first_rolls(batch, sides=20):
    """The face, counted from 0, of the only performer in each game, worked out from the opener's money."""
    names, opener = batch.rules.action_names, batch.players.copy()
    batch.step(np.full(SAMPLE, names.index(f"hire d{sides}")))
    done, console = names.index("done"), names.index("console")
    while not batch.done.all():
        batch.step(np.where(batch.masks[:, done], done, console))
    after_the_gate = 20 - sides + 1
    return np.maximum(batch.final_money[np.arange(SAMPLE), opener] - after_the_gate, 1) - 1


@pytest.mark.parametrize("sides", [4, 6, 8, 10, 12, 20])
def test_a_performers_die_is_fair(sides):
    assert_uniform(first_rolls(one_night(sides), sides), sides)


def test_the_coin_is_fair():
    batch = one_night(0)
    opener = batch.players.copy()
    for _ in range(2):
        batch.step(np.full(SAMPLE, batch.rules.action_names.index("done")))
    assert_uniform(batch.players ^ opener, 2)


def test_the_three_dice_of_a_pitch_are_fair_and_independent():
    batch = ballyhoo.batch("step-right-up", SAMPLE, seed=0)
    batch.records["staff"][:, :, 0] = 1  # a goon, so that three sixes stay on the table
    for card in ("noun 1", "descriptor 1"):
        batch.step(np.full(SAMPLE, batch.rules.action_names.index(card)))
    throws, tally = np.unique(batch.records["dice"], axis=0, return_counts=True)
    assert len(throws) == 56
    assert stats.chisquare(tally, SAMPLE * stats.multinomial.pmf(throws, 3, [1 / 6] * 6)).pvalue > SURPRISE


@every_table
def test_the_first_player_is_uniform(game, options):
    batch = ballyhoo.batch(game, 6000, seed=0, **options)
    if batch.rules.players == 1:
        assert not batch.players.any()
    else:
        assert_uniform(batch.players, batch.rules.players)


def test_every_slot_is_dealt_uniformly():
    cards = ballyhoo.batch("step-right-up", SAMPLE, seed=0, players=6).records["card"][..., :3]
    for slot in cards.reshape(SAMPLE, -1).T:
        assert_uniform(slot, 20)
    assert_independent(cards[:, 0, 0, 0], cards[:, 0, 1, 0])


def test_neighbouring_seeds_and_games_roll_independently():
    these, those = first_rolls(one_night(0)), first_rolls(one_night(1))
    assert_independent(these, those)
    assert_independent(these[1:], these[:-1])
    # A stream seeded by `seed + index` would repeat along this diagonal.
    assert_independent(these[1:], those[:-1])


def test_neighbouring_seeds_and_games_are_dealt_independently():
    these, those = (ballyhoo.batch("step-right-up", SAMPLE, seed).records["card"][:, 0, 0, 0] for seed in (0, 1))
    assert_independent(these, those)
    assert_independent(these[1:], these[:-1])
    assert_independent(these[1:], those[:-1])


def test_the_dice_are_independent_of_the_deal_and_of_the_last_episode():
    batch = one_night(0)
    opener, earlier = batch.players.copy(), first_rolls(batch)
    batch.reset()
    later = first_rolls(batch)
    assert_independent(opener, earlier)
    assert_independent(earlier, later)
    assert_independent(earlier[1:], later[:-1])
