import signal
from collections import Counter

import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.naming.pools import AgentPool, entries
from ballyhoo.training.ppo.pool_play import PoolPlay
from tests.training.runs import resume, stop_with, train, weights

GAME = "step-right-up"


def marked(name, log):
    """An agent that notes the ids of the seats that it holds."""

    class Marked(RandomAgent):
        def act_in_games(self, observations, masks, ids):
            log.update(dict.fromkeys(ids.tolist(), name))
            return self.act_batch(observations, masks)

    return Marked


def first_legal(masks):
    return np.asarray(masks).argmax(axis=-1)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("self=2, past,heuristic=0.5", [("self", 2), ("past", 1), ("heuristic", 0.5)]),
        ({"greedy": 0, "random": 3}, [("random", 3)]),
        (["greedy", "a:B"], [("greedy", 1), ("a:B", 1)]),
    ],
)
def test_a_pool_is_text_weights_or_a_list(spec, expected):
    assert entries(spec) == expected


@pytest.mark.parametrize("spec", [[], {"random": 0}, {"random": -1}, "random=nan", {"random": "2"}, "self", "past"])
def test_a_bad_pool_is_refused(spec):
    with pytest.raises(ballyhoo.InputError, match=r"weight|no learner of its own"):
        ballyhoo.gym_env(GAME, opponent=spec)


def test_each_seat_of_each_game_is_drawn_by_its_weight():
    held = {}
    envs = ballyhoo.vector_env(GAME, 2000, players=4, opponent={marked("a", held): 3, marked("b", held): 1})
    masks = envs.reset(seed=0)[1]["action_mask"]
    held.clear()
    for _ in range(5):
        masks = envs.step(first_legal(masks))[4]["action_mask"]
    assert Counter(held.values())["a"] / len(held) == pytest.approx(0.75, abs=0.02)
    # No seat changes hands, and all three rivals are `a` in 0.75 ** 3 of the games.
    seats_a, seats_b = (member._ids != 0 for member in envs.seat.rivals.members)
    assert not (seats_a & seats_b).any()
    full = (seats_a | seats_b).sum(axis=1) == 3
    assert (seats_a[full].sum(axis=1) == 3).mean() == pytest.approx(0.75**3, abs=0.04)


@pytest.mark.parametrize("make", [ballyhoo.gym_env, ballyhoo.vector_env, ballyhoo.sb3_env])
def test_an_environment_changes_its_opponent_between_steps(make):
    held = {}
    env = make(GAME, opponent=marked("first", held))
    env.reset()

    def opponents():
        held.clear()
        for _ in range(60):
            step = env.step(first_legal(env.action_masks()))
            if make is ballyhoo.gym_env and step[2]:
                env.reset()
        return set(held.values())

    assert opponents() == {"first"}
    with pytest.raises(ballyhoo.InputError, match="nobody"):
        env.set_opponent("nobody")
    assert opponents() == {"first"}
    env.set_opponent([marked("second", held)])
    assert opponents() == {"second"}


def test_the_learner_holds_its_own_seats_and_every_result_arrives():
    rules = ballyhoo.make_rules(GAME, players=3)
    arena = PoolPlay(rules, 500, 0, AgentPool.of("self,heuristic=3", rules), None)
    arena.learner, movers, results = lambda: None, [], []
    arena.begin_rollout(0, 0)
    for _ in range(100):
        movers.append(arena.movers().copy())
        _, rewards, done, _ = arena.step(first_legal(arena.action_masks()))
        assert not rewards[~done].any()
        results.append(rewards[done])
    assert np.mean(np.concatenate(movers) != 0) == pytest.approx(0.5 / 1.5, abs=0.04)
    results = np.concatenate(results)
    assert results.sum(axis=1) == pytest.approx(0, abs=1e-6)
    assert results[:, 0].mean() < -0.3


def test_a_run_among_a_pool_resumes_exactly(tmp_path):
    pool = {"self": 2, "past": 1, "heuristic": 1}
    stop_with(tmp_path / "run", signal.SIGINT, opponent=pool, players=3)
    whole = train(tmp_path / "whole", opponent=pool, players=3)
    assert whole.run.recipe.opponent == "self=2,past,heuristic"
    assert np.array_equal(weights(resume(tmp_path / "run")), weights(whole))
    assert not np.array_equal(weights(train(tmp_path / "plain", players=3)), weights(whole))
