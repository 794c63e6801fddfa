"""Members of Gymnasium's and Stable-Baselines3's interfaces that their users reach for."""

import gymnasium
import pytest
from gymnasium.envs.registration import EnvSpec

import ballyhoo

GAME = "circus-divas"


def test_an_unknown_keyword_is_a_type_error_in_the_words_that_torchrl_looks_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make("ballyhoo/CircusDivas-v0", frameskip=1)
    with pytest.raises(TypeError, match="Did you mean 'target'"):
        ballyhoo.env(GAME, targe=1)


@pytest.mark.parametrize(
    "make", [ballyhoo.vector_env, lambda _, count, **more: gymnasium.make_vec("ballyhoo/CircusDivas-v0", count, **more)]
)
def test_a_vector_environments_spec_goes_through_json(make):
    spec = make(GAME, 3, autoreset_mode="SameStep", target=30).spec
    again = gymnasium.make_vec(EnvSpec.from_json(spec.to_json()))
    assert (again.num_envs, again.metadata["autoreset_mode"].value, again.rules.target) == (3, "SameStep", 30)


def seen_in(env, reset, step):
    reset(env)
    return [step(env)[0].tolist() for _ in range(30)]


@pytest.mark.parametrize(
    ("make", "change", "reset", "step"),
    [
        (
            lambda **how: ballyhoo.sb3_env(GAME, 4, **how),
            lambda env: env.set_attr("opponent", "cautious"),
            lambda env: (env.seed(1), env.reset()),
            lambda env: env.step(env.action_masks().argmax(axis=1)),
        ),
        (
            lambda **how: ballyhoo.vector_env(GAME, 4, **how),
            lambda env: env.set_attr("opponent", "cautious"),
            lambda env: env.reset(seed=1),
            lambda env: env.step(env.action_masks().argmax(axis=1)),
        ),
        (
            lambda **how: gymnasium.make("ballyhoo/CircusDivas-v0", **how),
            lambda env: env.set_wrapper_attr("opponent", "cautious"),
            lambda env: env.reset(seed=1),
            lambda env: env.step(env.unwrapped.action_masks().argmax()),
        ),
    ],
    ids=["sb3", "vector", "single"],
)
def test_setting_the_opponent_as_an_attribute_changes_it(make, change, reset, step):
    change(changed := make(opponent="greedy"))
    assert seen_in(changed, reset, step) == seen_in(make(opponent="cautious"), reset, step)
    assert seen_in(changed, reset, step) != seen_in(make(opponent="greedy"), reset, step)


@pytest.mark.parametrize("make", [ballyhoo.sb3_env, ballyhoo.vector_env, ballyhoo.multi_seat_env])
def test_setting_a_rule_as_an_attribute_is_refused(make):
    with pytest.raises(ballyhoo.InputError, match="target is fixed"):
        make(GAME, 2).set_attr("target", 30)
