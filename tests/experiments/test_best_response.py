import json
import pickle

import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.baselines.circus_divas import Greedy
from ballyhoo.envs.circus_divas.rules import Action

RULES = ballyhoo.make_rules("circus-divas", target=8, start_money=6)
TINY = {"steps": 512, "num_games": 64, "rollout_steps": 8}


class Fickle(Greedy):
    """Is `greedy`, except in a round that the solver never asks about."""

    def act_batch(self, observations, masks):
        late = (self.read(observations, "round") == 100) & (masks[:, Action.DONE] == 1)
        return np.where(late, Action.DONE, super().act_batch(observations, masks))


class Remembering(Greedy):
    def act_in_games(self, observations, masks, ids):
        return self.act_batch(observations, masks)


@pytest.mark.slow
def test_an_agent_that_may_read_the_round_is_measured_and_never_called_exact():
    found = ballyhoo.exploit(RULES, Fickle, games=6000)
    assert (found.method, found.exact, found.policy) == ("solver", False, None)
    scores = {entry.agent.name: entry.score.mean for entry in found.tried}
    assert scores.keys() >= {"the solved response", "expert", "pretrained", "Fickle"}
    assert found.score.high > max(scores.values()) - 0.005
    assert "not exact" in " ".join(found.blocks())
    assert json.loads(json.dumps(found.to_json(), allow_nan=False))["lower_bound"]


@pytest.mark.slow
def test_a_solved_response_plays_its_own_rules_and_no_others():
    found = pickle.loads(pickle.dumps(ballyhoo.exploit(RULES, "greedy", games=100)))
    (played,) = ballyhoo.evaluate(RULES, found.response, "greedy", games=24_000).results
    assert played.score.one_of(20).side_of(found.score.mean) == 0
    with pytest.raises(ballyhoo.InputError, match="was solved for"):
        ballyhoo.evaluate("circus-divas", found.response, "greedy")


def test_perfect_play_cannot_be_exploited():
    found = ballyhoo.exploit(RULES, "optimal", games=100)
    assert (found.exact, found.score.mean, found.weak_points) == (True, 0.5, [])
    assert "cannot be exploited" in " ".join(found.blocks())


def test_an_agent_with_a_memory_gets_a_search(monkeypatch):
    monkeypatch.setattr("ballyhoo.api.exploit.RECIPE", TINY)
    found = ballyhoo.exploit(RULES, Remembering, games=200)
    assert (found.method, found.exact, found.steps) == ("search", False, 512)


def test_settings_for_another_network_train_from_nothing():
    found = ballyhoo.exploit(RULES, "random", games=200, recipe=TINY | {"layers": [8]})
    assert [len(bias) for _, bias in found.policy.layers[:-1]] == [8]
    assert "starting from nothing" in found.notes[0]
    assert found.response.name != "the trained response"


@pytest.mark.slow
def test_the_full_game_does_at_least_as_well_as_optimal_against_pretrained():
    found = ballyhoo.exploit("circus-divas", "pretrained")
    regret = ballyhoo.evaluate("circus-divas", "pretrained", "optimal", regret=True, games=100_000, seed=1).regret
    assert found.score.high - found.score.low < 2e-4
    assert found.exploitability.high >= regret.per_game.low
