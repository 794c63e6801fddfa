"""The Gymnasium view of one seat."""

import copy

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import SHUT_OUT, SHUT_OUT_SCRIPT, FirstLegal, Habitual, habitual_move, turns
from tests.envs.tables import both_games


def play_out(env, observation, info):
    """Play habitually, and list what each step returns."""
    steps, done = [], False
    while not done:
        assert np.array_equal(env.action_masks(), info["action_mask"])
        observation, reward, terminated, truncated, info = env.step(habitual_move(observation, info["action_mask"]))
        steps.append((observation.tolist(), reward, terminated, truncated, info["money"]))
        done = terminated or truncated
    return steps


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("circus-divas", {"target": 30, "max_rounds": 6}),
        ("step-right-up", {}),
        ("step-right-up", {"players": 4}),
        ("step-right-up", {"players": 3, "reward": "coins", "preset": "boomtown"}),
    ],
)
def test_the_seat_sees_and_earns_what_player_0_does_in_the_aec_game(game, options):
    env, aec = ballyhoo.gym_env(game, opponent=Habitual, **options), ballyhoo.env(game, **options)
    last_movers, rewards = set(), set()
    for seed in range(20):
        aec.reset(seed=seed)
        history = list(turns(aec))
        mine = [
            (observation, reward, terminated, truncated, info["money"])
            for agent, observation, _, reward, terminated, truncated, info in history
            if agent == "player_0"
        ]
        steps = play_out(env, *env.reset(seed=seed))
        assert steps == mine[1:]
        assert sum(step[1] for step in steps) == sum(turn[1] for turn in mine)
        last_movers.add(history[-aec.rules.players - 1][0])
        rewards.add(np.sign(steps[-1][1]))
    assert last_movers == set(aec.possible_agents)
    assert len(rewards) > 1


def test_a_lone_done_delivers_a_result_that_came_before_the_first_move():
    env = ballyhoo.gym_env(on_illegal="raise", **SHUT_OUT)
    _, info = env.reset(seed=0, options=SHUT_OUT_SCRIPT)
    done = env.action_names.index("done")
    assert np.flatnonzero(info["action_mask"]).tolist() == [done]
    _, reward, terminated, truncated, info = env.step(done)
    assert (reward, terminated, truncated, info["illegal_move"]) == (-1, True, False, 0)


@both_games
def test_the_seed_fixes_the_opponents_choices_too(game):
    env = ballyhoo.gym_env(game, opponent="random")
    first, other, again = (play_out(env, *env.reset(seed=seed)) for seed in (0, 1, 0))
    assert first == again != other


@both_games
@pytest.mark.parametrize("opponent", ["random", "heuristic"])
def test_a_copy_continues_identically_with_its_own_opponent(game, opponent):
    env = ballyhoo.gym_env(game, opponent=opponent)
    _, info = env.reset(seed=0)
    observation, *_, info = env.step(info["action_mask"].argmax())
    assert play_out(copy.deepcopy(env), observation, info) == play_out(env, observation, info)


def test_the_picture_shows_only_the_seats_hand():
    env = ballyhoo.gym_env("step-right-up", opponent=FirstLegal, render_mode="ansi")
    mine = {"nouns": [[1], [2], [3]], "descriptors": [[1], [2], [3]]}
    env.reset(seed=0, options={"first": 1, "hands": [mine, mine | {"nouns": [[4], [5], [1, 2]]}]})
    assert "Owl" in env.render()
    assert "Chair" not in env.render()


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ([8], r"The opponent chose the illegal move 8 \(release\)"),
        ([99], "outside the action space"),
        ([0.0], "must return one whole number"),
        ([0, 0], "must return one whole number"),
    ],
)
def test_an_opponents_bad_move_is_an_error_and_not_a_win(choice, message):
    class Faulty(ballyhoo.Agent):
        def act_batch(self, observations, masks):
            return np.array(choice)

    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.gym_env("circus-divas", opponent=Faulty).reset(options={"first": 1})
