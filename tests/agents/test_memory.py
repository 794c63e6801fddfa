"""Agents that remember, in every place that runs agents."""

import io
from collections import defaultdict

import numpy as np
import pytest
import torch

import ballyhoo
from ballyhoo.envs.adapters.spaces import best_legal
from tests.training.test_session import RECIPE

RULES = ballyhoo.make_rules("step-right-up", players=3, rounds=2)


class Recurrent(ballyhoo.Agent):
    """A small GRU. It notes all that each id sees and does."""

    def __init__(self, rules, seed=None, log=None):
        super().__init__(rules, seed)
        with torch.random.fork_rng():
            torch.manual_seed(0)
            self.cell = torch.nn.GRUCell(rules.layout.size, len(rules.action_names)).double()
        self.states, self.log = {}, log or Log()

    @torch.no_grad()
    def act_in_games(self, observations, masks, ids):
        ids = ids.tolist()
        assert self.log.ended.isdisjoint(ids)
        assert len(set(ids)) == len(ids)
        before = torch.stack([self.states.get(it, torch.zeros(masks.shape[1]).double()) for it in ids])
        after = self.cell(torch.tensor(observations).double(), before)
        self.states |= zip(ids, after, strict=True)
        actions = best_legal(after.numpy(), masks)
        for it, *step in zip(ids, observations, masks, actions, strict=True):
            self.log.steps[it].append(step)
        return actions

    def end_games(self, ids):
        for it in ids.tolist():
            del self.states[it]
            self.log.ended.add(it)


class Log:
    def __init__(self):
        self.steps, self.ended = defaultdict(list), set()

    def __call__(self, rules, seed):
        return Recurrent(rules, seed, self)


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


def check_each_id_is_one_seat_of_one_game(log):
    assert len(log.steps) > 1
    for steps in list(log.steps.values())[:40]:
        observations, _, actions = map(np.array, zip(*steps, strict=True))
        hands, played = (RULES.layout.read(observations, name) for name in ("hand", "played"))
        assert len(np.unique(hands @ (1 << np.arange(5)) + played[:, 0], axis=0)) == 1
        assert RULES.layout.read(observations, "hand")[0].any(axis=-1).all()
        alone = Recurrent(RULES)
        replayed = [alone.act_in_games(seen[None], mask[None], np.ones(1, int))[0] for seen, mask, _ in steps]
        assert replayed == actions.tolist()


@pytest.mark.parametrize("place", PLACES)
def test_each_id_is_one_seat_of_one_game_and_is_ended_once(place):
    PLACES[place](log := Log())
    check_each_id_is_one_seat_of_one_game(log)
    assert log.ended == set(log.steps)


@pytest.mark.parametrize("others", [[], ["self"]])
def test_an_opponent_in_training_keeps_its_memory_across_rollouts(tmp_path, others, monkeypatch):
    monkeypatch.setattr("ballyhoo.training.learner.Learner.curve_games", 3)
    ballyhoo.train(RULES, tmp_path, opponent=[log := Log(), *others], recipe=RECIPE | {"num_games": 4, "steps": 256})
    check_each_id_is_one_seat_of_one_game(log)
    assert 0 < len(log.ended) >= len(log.steps) - 2 * 4


def test_ids_say_nothing_of_the_seed_and_are_never_reused():
    first, second = Log(), Log()
    for log in first, second:
        ballyhoo.evaluate(RULES, log, "random", games=6, seed=5)
    assert first.steps.keys().isdisjoint(second.steps)
    with pytest.raises(ballyhoo.InputError, match="has a memory"):
        Recurrent(RULES).act_batch(*ballyhoo.batch(RULES).observe(0))
