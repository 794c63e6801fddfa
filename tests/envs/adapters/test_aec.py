"""The PettingZoo AEC environment."""

import copy
import pickle
import random
from itertools import islice

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import legal_names, returns, take, turns
from tests.envs.tables import both_games, every_table


def started(game, seed=0, **options):
    env = ballyhoo.env(game, **options)
    env.reset(seed=seed)
    return env


@both_games
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"])
def test_a_copy_continues_the_game_identically_and_independently(game, clone):
    env, whole = started(game), list(turns(started(game)))
    list(islice(turns(env), 5))
    twin = clone(env)
    assert list(turns(twin)) == whole[4:]
    assert list(turns(env)) == whole[4:]
    env.reset()
    twin.reset()
    assert list(turns(twin)) == list(turns(env)) != whole


@both_games
def test_other_environments_and_global_random_calls_change_nothing(game):
    alone, disturbed = list(turns(started(game))), []
    for number, turn in enumerate(turns(started(game))):
        disturbed.append(turn)
        random.seed(number)
        np.random.seed(number)  # noqa: NPY002 (the global generator is the point)
        list(islice(turns(started(game, seed=number)), 4))
    assert disturbed == alone


@both_games
def test_a_game_leaves_the_global_generators_alone(game):
    def states():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = states()
    returns(started(game, seed=None))
    assert states() == before


@both_games
def test_a_seed_fixes_the_following_games_too(game):
    def three_games(env, seed):
        played = []
        for episode in range(3):
            env.reset(seed=None if episode else seed)
            played.append(list(turns(env)))
        return played

    env = ballyhoo.env(game)
    games = three_games(env, 1)
    assert games[0] != games[1] != games[2]
    assert three_games(env, 2) != games
    assert three_games(env, 1) == games


@pytest.mark.parametrize("players", range(2, 7))
def test_wins_and_ties_pay_by_share(players):
    """Every subset of the players, in turn, makes the only sales of a game."""
    env = ballyhoo.env("step-right-up", players=players, rounds=2, hire_prices=[])
    hands = [{"nouns": [[1], [1]], "descriptors": [[2], [3]]}] * players
    sale, jail = [1, 5, 5, 2], [6, 6, 6]
    for subset in range(1, 2**players):
        wins = [subset >> player & 1 for player in range(players)]
        rolls = [face for won in wins for face in (sale if won else jail)] + jail * players
        env.reset(options={"first": 0, "hands": hands, "rolls": rolls})
        for won in wins:
            take(env, "noun 1", "descriptor 1", *["stop"] * won)
        assert all(env.terminations.values())
        expected = [(players * won / sum(wins) - 1) / (players - 1) for won in wins]
        assert list(returns(env).values()) == pytest.approx(expected)


@pytest.mark.parametrize("players", [1, 3])
def test_coin_rewards_add_up_to_each_players_profit(players):
    env = ballyhoo.env("step-right-up", players=players, reward="coins", preset="boomtown")
    for seed in range(10):
        env.reset(seed=seed)
        coins = dict.fromkeys(env.agents, 3)
        for agent, _, _, reward, _, _, info in turns(env):
            coins[agent] += reward
            assert info["money"] == coins[agent]


@every_table
def test_only_the_mover_has_legal_actions_and_infos_are_numeric(game, options):
    env = started(game, **options)
    for mover, _, _, _, terminated, truncated, _ in turns(env):
        for agent in env.agents:
            seen = env.observe(agent)
            assert env.observation_space(agent).contains(seen)
            assert seen["action_mask"].any() == (agent == mover and not terminated and not truncated)
            assert {type(value) for value in env.infos[agent].values()} == {int}


@both_games
def test_an_observation_is_the_callers_to_keep(game):
    env = started(game)
    for array in env.last()[0].values():
        array[:] = 0
    assert list(turns(env)) == list(turns(started(game)))


def test_the_round_limit_truncates_with_no_reward_for_the_leader():
    env = ballyhoo.env("circus-divas", max_rounds=1, render_mode="ansi")
    env.reset(options={"first": 0, "rolls": [10]})
    take(env, "hire d10", "done", "done", "done")
    assert [info["money"] for info in env.infos.values()] == [11, 10]
    assert all(env.truncations.values())
    assert not any(env.terminations.values())
    assert "no winner" in env.render()
    assert returns(env) == {"player_0": 0, "player_1": 0}


@both_games
def test_max_cycles_truncates_after_that_many_decisions_a_player(game):
    flags = [(terminated, truncated) for *_, terminated, truncated, _ in turns(started(game, max_cycles=2))]
    assert flags == [(False, False)] * 4 + [(False, True)] * 2


def test_stepping_needs_a_game_in_progress():
    env = ballyhoo.env("circus-divas")
    with pytest.raises(ballyhoo.InputError, match="Call reset"):
        env.step(0)
    env.reset(seed=0)
    returns(env)
    with pytest.raises(ballyhoo.InputError, match="Call reset"):
        env.step(None)


def test_the_state_is_player_0s_view_with_open_hands():
    hidden, shown = started("step-right-up", players=3), started("step-right-up", players=3, open_hands=True)
    for _ in range(12):
        np.testing.assert_array_equal(hidden.state(), shown.observe("player_0")["observation"])
        move = legal_names(hidden)[-1]
        take(hidden, move)
        take(shown, move)


@both_games
def test_human_mode_prints_what_ansi_returns(game, capsys):
    assert started(game).render() is None
    text = started(game, render_mode="ansi").render()
    assert capsys.readouterr().out == ""
    started(game, render_mode="human")
    assert capsys.readouterr().out.strip() == text
    assert "player_1" in text
