"""The environments as Stable-Baselines3 uses them."""

import multiprocessing
from functools import partial

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import is_masking_supported
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

import ballyhoo
from tests.envs.playing import SHUT_OUT, SHUT_OUT_SCRIPT, habitual_moves
from tests.envs.tables import both_games


@both_games
def test_a_seed_applies_at_the_next_reset_only(game):
    def run(envs):
        seen = [envs.reset()]
        for _ in range(10):
            seen.append(envs.step(habitual_moves(seen[-1], envs.action_masks()))[0])
        return np.array(seen).tolist()

    envs = ballyhoo.sb3_env(game, 4, opponent="random")
    envs.seed(1)
    first = run(envs)
    assert run(envs) != first
    envs.seed(1)
    assert run(envs) == first
    one, same, other = (run(ballyhoo.sb3_env(game, 4, opponent="random", seed=seed)) for seed in (1, 1, 2))
    assert one == same != other


def test_a_lone_done_delivers_an_early_result():
    envs = ballyhoo.sb3_env(num_envs=2, seed=0, **SHUT_OUT)
    envs.set_options(SHUT_OUT_SCRIPT)
    envs.reset()
    assert envs.action_masks().sum(axis=1).tolist() == [1, 1]
    _, rewards, dones, _ = envs.step(envs.action_masks().argmax(axis=1))
    assert (rewards.tolist(), dones.tolist()) == ([-1, -1], [True, True])


def test_scripts_that_differ_between_environments_are_refused():
    envs = ballyhoo.sb3_env("circus-divas", 2, opponent="random")
    envs.set_options([{"first": 0}, {"first": 1}])
    with pytest.raises(ballyhoo.InputError, match="share one script"):
        envs.reset()


def assert_maskable_ppo_trains(envs):
    """The environments raise on an illegal move, so finishing games shows that the masks arrived."""
    assert is_masking_supported(envs)
    model = MaskablePPO("MlpPolicy", VecMonitor(envs), n_steps=32, n_epochs=1, seed=0, device="cpu")
    model.set_logger(Logger(None, []))
    before = model.policy.parameters_to_vector()
    model.learn(64)
    assert len(model.ep_info_buffer) >= 2
    assert not np.array_equal(model.policy.parameters_to_vector(), before)


def test_maskable_ppo_trains_on_the_native_vec_env():
    assert_maskable_ppo_trains(ballyhoo.sb3_env("step-right-up", 2, opponent="random", on_illegal="raise"))


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded:DeprecationWarning")
def test_maskable_ppo_trains_across_processes():
    make = partial(gymnasium.make, "ballyhoo:ballyhoo/StepRightUp-v0", opponent="random", on_illegal="raise")
    # A forked worker need not import torch again.
    envs = SubprocVecEnv([make] * 2, "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn")
    try:
        assert_maskable_ppo_trains(envs)
    finally:
        envs.close()


def test_only_the_game_that_forfeits_says_so():
    envs = ballyhoo.sb3_env("circus-divas", 3, seed=0)
    envs.reset()
    actions = envs.action_masks().argmax(axis=1)
    actions[1] = envs.action_masks()[1].argmin()
    with pytest.warns(ballyhoo.IllegalMoveWarning):
        assert [info["illegal_move"] for info in envs.step(actions)[3]] == [0, 1, 0]
