"""Masked-out actions, and actions outside the space."""

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import returns, take, turns
from tests.envs.tables import both_games, every_table

# Never legal as a game's first move.
ILLEGAL = {"circus-divas": "console", "step-right-up": "done"}


def forfeit(env):
    with pytest.warns(ballyhoo.IllegalMoveWarning, match="forfeits the game. Legal moves: ") as warned:
        take(env, ILLEGAL[env.rules.game])
    assert len(warned) == 1
    assert all(env.terminations.values())
    assert not any(env.truncations.values())


@pytest.mark.parametrize(
    ("game", "options"), [("circus-divas", {}), *(("step-right-up", {"players": count}) for count in range(2, 7))]
)
def test_a_forfeit_costs_one_and_the_others_share_it(game, options):
    env = ballyhoo.env(game, render_mode="ansi", **options)
    env.reset(seed=0, options={"first": 1})
    forfeit(env)
    assert [agent for agent, info in env.infos.items() if info["illegal_move"] == 1] == ["player_1"]
    assert "player_1 forfeits" in env.render()
    expected = dict.fromkeys(env.agents, 1 / (env.rules.players - 1)) | {"player_1": -1}
    assert returns(env) == pytest.approx(expected)
    env.reset()
    assert not any(info["illegal_move"] for info in env.infos.values())


@pytest.mark.parametrize("players", [1, 3])
def test_under_the_coins_reward_a_forfeit_costs_the_offenders_coins(players):
    env = ballyhoo.env("step-right-up", players=players, reward="coins", start_coins=7)
    env.reset(seed=0, options={"first": 0})
    forfeit(env)
    assert [info["money"] for info in env.infos.values()] == [0] + [7] * (players - 1)
    assert list(returns(env).values()) == [-7] + [0] * (players - 1)


def test_a_forfeit_does_not_pay_off_a_debt():
    env = ballyhoo.env("step-right-up", players=1, start_coins=0, allow_debt=True)
    hands = [{"nouns": [[1], [1], [1]], "descriptors": [[2], [3], [4]]}]
    env.reset(seed=0, options={"hands": hands, "rolls": [6, 6, 6, 1, 5, 5, 2, 1, 1, 1]})
    take(env, "noun 1", "descriptor 1", "noun 2", "descriptor 2", "stop")
    assert env.infos["player_0"]["money"] == -1
    forfeit(env)
    assert (env.rewards["player_0"], env.infos["player_0"]["money"]) == (0, -1)


@pytest.mark.parametrize(
    ("game", "options", "legal"),
    [
        ("circus-divas", {}, r"hire d4 \(0\), hire d6 \(1\), hire d8 \(2\), hire d10 \(3\), done \(6\)\."),
        ("step-right-up", {}, r"noun 1 \(0\), noun 2 \(1\), noun 3 \(2\)\."),
        ("step-right-up", {"reward": "coins"}, r"noun 1 \(0\), noun 2 \(1\), noun 3 \(2\)\."),
    ],
)
def test_raise_lists_the_legal_moves_and_leaves_the_game(game, options, legal):
    env, untouched = (ballyhoo.env(game, on_illegal="raise", **options) for _ in range(2))
    env.reset(seed=0)
    untouched.reset(seed=0)
    with pytest.raises(ballyhoo.IllegalMoveError, match=f"{ILLEGAL[game]} .* by {env.agent_selection}.*: {legal}"):
        take(env, ILLEGAL[game])
    assert list(turns(env)) == list(turns(untouched))


@pytest.mark.parametrize("make", [ballyhoo.env, ballyhoo.gym_env])
@pytest.mark.parametrize("action", [-1, 9, 2**70, 1.0, True, "done", None, [0], np.zeros(2, int)], ids=repr)
def test_an_action_outside_the_space_raises_and_leaves_the_game(make, action):
    env = make("circus-divas")
    env.reset(seed=0)
    records = (env.seat if make is ballyhoo.gym_env else env).batch.records
    before = records.copy()
    with pytest.raises(ballyhoo.InputError, match="outside the action space, the whole numbers 0 to 8"):
        env.step(action)
    assert np.array_equal(records, before)


@pytest.mark.parametrize("action", [np.int64(1), np.uint8(1), np.array(1)], ids=repr)
def test_numpy_integers_are_actions(action):
    env = ballyhoo.env("circus-divas")
    env.reset(options={"first": 0})
    env.step(action)
    assert env.infos["player_0"]["money"] == 4


@pytest.mark.filterwarnings("ignore::ballyhoo.IllegalMoveWarning")
@every_table
def test_the_default_environments_survive_unmasked_actions(game, options):
    vector, forfeits = ballyhoo.vector_env(game, 32, **options), 0
    vector.action_space.seed(0)
    vector.reset(seed=0)
    for _ in range(30):
        observations, rewards, terminated, _, info = vector.step(vector.action_space.sample())
        offended = info["illegal_move"] == 1
        assert vector.observation_space.contains(observations)
        assert info["action_mask"].any(axis=1).all()
        assert terminated[offended].all()
        assert np.all(rewards[offended] < 0)
        forfeits += offended.sum()
    assert forfeits > 32


@both_games
def test_the_gymnasium_view_reports_a_forfeit(game):
    env = ballyhoo.gym_env(game, opponent="random")
    env.reset(seed=0, options={"first": 0})
    with pytest.warns(ballyhoo.IllegalMoveWarning):
        _, reward, terminated, truncated, info = env.step(env.action_names.index(ILLEGAL[game]))
    assert (reward, terminated, truncated, info["illegal_move"]) == (-1, True, False, 1)


def test_in_a_batch_only_the_offenders_forfeit():
    batch = ballyhoo.batch("circus-divas", 4, seed=0)
    batch.reset(options={"first": 0})
    with pytest.warns(ballyhoo.IllegalMoveWarning, match="in game 1") as warned:
        _, _, rewards, terminated, _ = batch.step([0, 7, 0, 8])
    assert len(warned) == 1
    assert terminated.tolist() == [False, True, False, True]
    assert rewards.tolist() == [[0, 0], [-1, 1], [0, 0], [-1, 1]]


def test_in_a_batch_raise_moves_no_game():
    batch = ballyhoo.batch("circus-divas", 4, seed=0, on_illegal="raise")
    before = batch.records.copy()
    with pytest.raises(ballyhoo.IllegalMoveError, match="in game 3"):
        batch.step([0, 0, 0, 8])
    assert np.array_equal(batch.records, before)
