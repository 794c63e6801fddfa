"""Agents that remember, in every place that runs agents."""

import io

import numpy as np
import pytest

import ballyhoo
from tests.agents.recurrent import RULES, Log, Recurrent, check_each_id_is_one_seat_of_one_game

RECIPE = {"steps": 256, "num_games": 4, "rollout_steps": 16, "minibatch": 256, "layers": [16], "eval_games": 0}
RECIPE |= {"head_start": 0.5, "checkpoint_seconds": 0}


def stepped(env):
    env.reset()
    for _ in range(40):
        step = env.step(env.action_masks().argmax(axis=-1))
        if np.ndim(step[2]) == 0 and step[2]:
            env.reset()
    env.close()


PLACES = {
    "evaluate": lambda agent: ballyhoo.evaluate(RULES, agent, ["random", agent], games=12),
    "tournament": lambda agent: ballyhoo.tournament(RULES, {"mine": agent, "other": "random"}, games=12),
    "balance": lambda agent: ballyhoo.balance(RULES, agent, games=100, deals=1),
    "gym_env": lambda agent: stepped(ballyhoo.gym_env(RULES, opponent=agent)),
    "vector_env": lambda agent: stepped(ballyhoo.vector_env(RULES, 5, opponent=agent)),
    "sb3_env": lambda agent: stepped(ballyhoo.sb3_env(RULES, 5, opponent=[agent, "random"])),
    "watch": lambda agent: ballyhoo.watch(RULES, [agent, agent, "random"], seed=0, out=io.StringIO()),
}


@pytest.mark.parametrize("place", PLACES)
def test_each_id_is_one_seat_of_one_game_and_is_ended_once(place):
    PLACES[place](log := Log())
    check_each_id_is_one_seat_of_one_game(log)
    assert log.ended == set(log.steps)


@pytest.mark.parametrize("others", [[], ["self"]])
def test_an_opponent_in_training_keeps_its_memory_across_rollouts(tmp_path, others):
    ballyhoo.train(RULES, tmp_path, opponent=[log := Log(), *others], recipe=RECIPE)
    check_each_id_is_one_seat_of_one_game(log)
    assert 0 < len(log.ended) >= len(log.steps) - 2 * 4


def test_ids_say_nothing_of_the_seed_and_are_never_reused():
    first, second = Log(), Log()
    for log in first, second:
        ballyhoo.evaluate(RULES, log, "random", games=6, seed=5)
    assert first.steps.keys().isdisjoint(second.steps)
    with pytest.raises(ballyhoo.InputError, match="has a memory"):
        Recurrent(RULES).act_batch(*ballyhoo.batch(RULES).observe(0))
