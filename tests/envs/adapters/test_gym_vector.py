"""The native Gymnasium vector environment."""

import numpy as np
import pytest

import ballyhoo
from tests.envs.playing import SHUT_OUT, SHUT_OUT_SCRIPT


def test_by_default_the_step_after_a_lone_done_resets():
    envs = ballyhoo.vector_env(num_envs=2, **SHUT_OUT)
    envs.reset(seed=0, options=SHUT_OUT_SCRIPT)
    done = [envs.action_names.index("done")] * 2
    assert [array.tolist() for array in envs.step(done)[1:3]] == [[-1, -1], [True, True]]
    assert [array.tolist() for array in envs.step(done)[1:3]] == [[0, 0], [False, False]]


def test_bad_arguments_are_refused():
    with pytest.raises(ballyhoo.InputError, match="Did you mean 'SameStep'"):
        ballyhoo.vector_env("circus-divas", 2, autoreset_mode="same")
    envs = ballyhoo.vector_env("circus-divas", 2, opponent="random")
    with pytest.raises(ballyhoo.InputError, match="one entry for each of the 2"):
        envs.reset(options={"reset_mask": np.ones(3, bool)})
    with pytest.raises(ballyhoo.InputError, match="Expected 2 actions"):
        envs.step([0])


def test_a_change_to_a_baseline_in_play_takes_effect():
    opponent = ballyhoo.agent("cautious", "circus-divas")
    envs = ballyhoo.vector_env("circus-divas", 20, opponent=opponent)
    troupes = []
    for opponent.most in 2, 0:
        envs.reset(seed=0, options={"first": 1})
        troupes.append(envs.seat.batch.records["troupe"][:, 1].sum(axis=1).max())
    assert troupes == [2, 0]
