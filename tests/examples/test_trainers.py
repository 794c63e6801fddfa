"""Real updates in other people's trainers. Their imports are inside the tests, since the default run lacks them."""

import numpy as np
import pytest

import ballyhoo

pytestmark = [
    pytest.mark.integration,
    pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using version"),
]
each_game = pytest.mark.parametrize(
    ("game", "options"), [("circus-divas", {"target": 30}), ("step-right-up", {"players": 3})]
)


def weights(*modules):
    return [parameter.detach().numpy().copy() for module in modules for parameter in module.parameters()]


def assert_all_changed(before, after):
    assert len(before) >= 6
    for old, new in zip(before, after, strict=True):
        assert np.isfinite(new).all()
        assert not np.array_equal(old, new)


@each_game
def test_torchrl_updates_its_weights_with_no_illegal_move(game, options):
    import torch

    from examples import torchrl_ppo

    torch.manual_seed(0)
    rules = ballyhoo.make_rules(game, **options)
    networks = torchrl_ppo.build(rules)
    before = weights(*networks)
    decisions = torchrl_ppo.train(rules, *networks, updates=2, games=2)
    assert_all_changed(before, weights(*networks))
    assert not decisions["action_mask"].all()
    assert decisions["action_mask"].gather(1, decisions["action"][:, None]).all()
    assert decisions["value_target"].min() < 0 < decisions["value_target"].max()


@each_game
def test_tianshou_updates_its_weights_with_no_illegal_move(game, options):
    import torch

    from examples import tianshou_dqn

    torch.manual_seed(0)
    rules = ballyhoo.make_rules(game, **options)
    dqn = tianshou_dqn.build(rules)
    before = weights(dqn.policy)
    steps, _ = tianshou_dqn.train(rules, dqn, rounds=2).sample(0)
    assert_all_changed(before, weights(dqn.policy))
    assert len(steps) == 1024
    assert steps.terminated.any()
    assert not steps.obs.mask.all()
    assert steps.obs.mask[np.arange(len(steps)), steps.act].all()


@each_game
def test_tianshous_pettingzoo_wrapper_plays_a_game_to_its_end(game, options):
    from tianshou.env import PettingZooEnv

    env, rng = PettingZooEnv(ballyhoo.env(game, on_illegal="raise", **options)), np.random.default_rng(0)
    (observation, _), terminated, truncated = env.reset(seed=0), False, False
    while not (terminated or truncated):
        observation, rewards, terminated, truncated, _ = env.step(rng.choice(np.flatnonzero(observation["mask"])))
    assert terminated
    assert max(rewards) > 0
    assert sum(rewards) == pytest.approx(0, abs=1e-6)
