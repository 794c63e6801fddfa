import numpy as np
import pytest

import ballyhoo
from ballyhoo.agents.move_chances import DRAWS, as_opponent
from ballyhoo.agents.naming.names import agent_factory

RULES = ballyhoo.make_rules("circus-divas")


class Coin(ballyhoo.Agent):
    """Takes its last legal move three times in four, and else its first."""

    def act_batch(self, observations, masks):
        last = masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)
        return np.where(self.rng.random(len(masks)) < 0.75, last, masks.argmax(axis=1))


class Stubborn(ballyhoo.Agent):
    """Has probabilities, but does not play by them."""

    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)

    def probabilities(self, observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)


def opening_chances(agent):
    """At the opening, the legal moves are the first four hires and `done`."""
    games = ballyhoo.batch(RULES, 500, seed=0)
    return as_opponent(agent_factory(agent, RULES), RULES, 0).seated_at(games)(np.arange(500))


def test_random_is_known_exactly():
    assert (opening_chances("random") == [0.2, 0.2, 0.2, 0.2, 0, 0, 0.2, 0, 0]).all()


def test_a_policy_is_taken_as_it_plays():
    games = ballyhoo.batch(RULES, 1, seed=0)
    (stated,) = ballyhoo.agent("pretrained", RULES).probabilities(games.observations, games.masks)
    assert opening_chances("pretrained+sample")[0] == pytest.approx(stated, abs=1e-5)
    assert (opening_chances("pretrained") == np.eye(9)[stated.argmax()]).all()


def test_probabilities_count_only_for_an_agent_that_draws_its_moves():
    class Honest(Coin):
        probabilities = Stubborn.probabilities

    assert (opening_chances(Stubborn)[:, 0] == 1).all()
    assert opening_chances(Honest)[:, 0] == pytest.approx(0.2)


def test_an_agent_that_draws_with_no_probabilities_is_asked_several_times():
    passes = opening_chances(Coin)[:, 6]
    assert passes.mean() == pytest.approx(0.75, abs=0.03)
    assert passes.var() == pytest.approx(0.75 * 0.25 / DRAWS, rel=0.3)


@pytest.mark.parametrize(
    "wrong", [lambda masks: masks, lambda masks: masks[:, :3], lambda masks: masks * np.nan, lambda masks: None]
)
def test_bad_probabilities_are_refused(wrong):
    class Careless(Coin):
        def probabilities(self, observations, masks):
            return wrong(masks)

    with pytest.raises(ballyhoo.InputError, match=r"Careless must give .*probabilities"):
        opening_chances(Careless)
