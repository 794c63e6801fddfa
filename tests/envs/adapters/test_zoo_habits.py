import numpy as np
import pytest

import ballyhoo
from ballyhoo import circus_divas_v0, step_right_up_v0
from tests.envs.adapters.zoo_checkers import api_test, parallel_api_test

each_module = pytest.mark.parametrize("module", [circus_divas_v0, step_right_up_v0])
WRAPPERS = {
    "frame_stack_v1": ((3,), lambda seen, size: seen[-size:]),
    "dtype_v0": ((np.float64,), lambda seen, size: seen),
    "pad_observations_v0": ((), lambda seen, size: seen),
    "pad_action_space_v0": ((), lambda seen, size: seen),
    "agent_indicator_v0": ((), lambda seen, size: seen[:size]),
}


def fits(space, seen):
    """SuperSuit puts its agent indicator outside the bounds that it declares for it, so the last two go unchecked."""
    return (seen.shape, seen.dtype) == (space.shape, space.dtype) and (seen.clip(space.low, space.high) == seen)[
        :-2
    ].all()


def check_in_step(env, plain, inner=lambda seen, size: seen):
    """Play both to the end, and find the plain one's observation and mask in the other's at each step."""
    env.reset(seed=0)
    plain.reset(seed=0)
    agent, size = ballyhoo.agent("random", env, seed=0), plain.rules.layout.size
    for player in env.agent_iter():
        (seen, *rest, info), (expected, *same, _) = env.last(), plain.last()
        assert fits(env.observation_space(player), seen)
        assert np.array_equal(inner(seen, size), expected["observation"])
        assert (info["action_mask"].tolist(), rest) == (expected["action_mask"].tolist(), same)
        env.step(action := None if any(rest[1:]) else agent.act(expected))
        plain.step(action)
    assert not plain.agents


@each_module
def test_the_modules_make_their_own_game(module):
    names = {make(max_cycles=5).metadata["name"] for make in (module.env, module.raw_env, module.parallel_env)}
    assert names == {module.__name__.rpartition(".")[2]}
    with pytest.raises(ballyhoo.InputError, match="Choose from: dict, vector"):
        module.env(observation="flat")


@each_module
def test_a_vector_observation_has_its_mask_in_the_info(module):
    check_in_step(module.env(observation="vector"), module.env())
    api_test(module.env(observation="vector", on_illegal="raise"), 200)
    parallel_api_test(module.parallel_env(observation="vector", on_illegal="raise"), 200)


@pytest.mark.integration
@each_module
@pytest.mark.parametrize("name", WRAPPERS)
def test_supersuits_wrappers_work(module, name):
    import supersuit

    wrap, (arguments, inner) = getattr(supersuit, name), WRAPPERS[name]
    check_in_step(wrap(module.env(observation="vector"), *arguments), module.env(), inner)
    env = wrap(module.parallel_env(observation="vector", on_illegal="raise"), *arguments)
    observations, infos = env.reset(seed=0)
    while env.agents:
        assert all(fits(env.observation_space(agent), seen) for agent, seen in observations.items())
        observations, rewards, *_, infos = env.step({it: infos[it]["action_mask"].argmax() for it in env.agents})
    assert sum(rewards.values()) == 0
