import csv
import shutil

import numpy as np
import pytest

import ballyhoo
from ballyhoo.training.function.learner import REFERENCE_FUNCTIONS
from ballyhoo.training.reference import plain_ppo
from tests.training import nim

WINNING = {stones: stones % 3 - 1 for stones in range(1, nim.STONES + 1) if stones % 3}


@pytest.mark.parametrize(
    "learner", [it if it == "plain-ppo" else pytest.param(it, marks=pytest.mark.slow) for it in REFERENCE_FUNCTIONS]
)
def test_it_learns_the_winning_move_of_nim(learner, tmp_path, own_catalog):
    ballyhoo.register_game(nim.GAME)
    agent = ballyhoo.train("nim", tmp_path, learner=learner, steps="200k", recipe={"eval_games": 0}).agent
    observations = np.eye(nim.STONES + 1, dtype=np.float32)[list(WINNING)]
    masks = np.array([[1, stones > 1] for stones in WINNING], np.int8)
    assert ballyhoo.agent(agent, "nim").act_batch(observations, masks).tolist() == list(WINNING.values())


def test_a_copy_of_plain_ppo_learns_what_it_does_and_logs_its_losses(tmp_path, own_catalog, monkeypatch):
    ballyhoo.register_game(nim.GAME)
    shutil.copy(plain_ppo.__file__, tmp_path / "my_ppo.py")
    monkeypatch.syspath_prepend(tmp_path)
    recipe, weights = {"eval_games": 0, "num_games": 16, "epochs": 2}, []
    for folder, learner in ("ours", "plain-ppo"), ("copy", "my_ppo:plain_ppo"):
        ballyhoo.train("nim", tmp_path / folder, learner=learner, steps=512, recipe=recipe)
        weights.append(ballyhoo.agent(tmp_path / folder, "nim").policy.layers[0][0])
    np.testing.assert_array_equal(*weights)
    *_, last = csv.DictReader((tmp_path / "copy/metrics.csv").read_text().splitlines())
    assert {"policy_loss", "value_loss", "approx_kl", "clip_fraction"} <= last.keys()
    assert 0 < float(last["entropy"]) <= np.log(2)
