"""Warm starts, and runs that are made longer."""

import os
import shutil
import signal

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from tests.compatibility.test_stored_formats import RUN
from tests.training.test_own_network import GAME, OWN
from tests.training.test_session import RECIPE, resume, stop_with, train, weights


class StopAt(BaseCallback):
    def __init__(self, steps):
        super().__init__()
        self.steps = steps

    def _on_step(self):
        if self.num_timesteps == self.steps:
            os.kill(os.getpid(), signal.SIGINT)
        return True


def test_a_warm_start_begins_as_its_policy_under_other_options(tmp_path):
    start = train(tmp_path / "start")
    recipe = OWN | {"learning_rate": 0}
    warm = ballyhoo.train(GAME, tmp_path / "warm", init=tmp_path / "start", start_coins=5, recipe=recipe)
    assert np.array_equal(weights(warm), weights(start))
    assert np.array_equal(warm.policy.value_head[0], start.policy.value_head[0])
    assert (warm.run.recipe.layers, warm.policy.rules.start_coins) == ((16,), 5)


def test_a_warm_start_from_pretrained_does_not_fall(tmp_path):
    trained = ballyhoo.train("circus-divas", tmp_path, init="pretrained", steps="800k", recipe={"eval_games": 0})
    scores = [row["score"] for row in trained.run.read_metrics()]
    assert min(scores) > scores[0] - 0.02 > 0.47


def test_a_warm_run_resumes_from_its_own_copy(tmp_path):
    train(tmp_path / "start")
    whole = train(tmp_path / "whole", init=tmp_path / "start")
    stop_with(tmp_path / "run", signal.SIGINT, init=tmp_path / "start")
    shutil.rmtree(tmp_path / "start")
    assert np.array_equal(weights(resume(tmp_path / "run")), weights(whole))


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"init": "heuristic"}, "not from heuristic"),
        ({"init": RUN}, "observations differ"),
        ({"init": "pretrained", "recipe": RECIPE}, "layers cannot change"),
        ({"init": "pretrained", "expert": True}, "Leave out --init"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(tmp_path, arguments, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train(GAME, tmp_path / "run", **arguments)
    assert not (tmp_path / "run").exists()


def test_a_finished_run_goes_on_and_keeps_its_policy_until_the_new_end(tmp_path):
    first = train(tmp_path / "run")
    curve, stored = first.run.read_metrics(), first.run.policy_path.read_bytes()
    shutil.copytree(tmp_path / "run", tmp_path / "whole")
    with pytest.raises(Interrupted):
        ballyhoo.train(GAME, tmp_path / "run", resume=True, steps=12 * 1024, callbacks=StopAt(9 * 1024))
    assert first.run.policy_path.read_bytes() == stored
    longer = resume(tmp_path / "run")
    assert longer.run.read_metrics()[: len(curve)] == curve
    assert longer.steps == longer.run.last_step() == 12 * 1024
    assert not np.array_equal(weights(longer), weights(first))
    whole = ballyhoo.train(GAME, tmp_path / "whole", resume=True, steps=12 * 1024)
    assert np.array_equal(weights(longer), weights(whole))
    # The schedule is that of a run planned for the new total.
    assert longer.run.read_metrics()[7]["learning_rate"] == pytest.approx(longer.run.recipe.learning_rate / 2)
    with pytest.raises(ballyhoo.InputError, match="can only be made longer"):
        ballyhoo.train(GAME, tmp_path / "run", resume=True, steps=1024)


@pytest.mark.filterwarnings("ignore:.* began with ")
@pytest.mark.parametrize("finished", [False, True])
def test_a_run_of_format_1_is_made_longer(tmp_path, finished):
    shutil.copytree(RUN, tmp_path / "run")
    if finished:
        resume(tmp_path / "run")
    longer = ballyhoo.train(GAME, tmp_path / "run", resume=True, steps=5120)
    assert [row["steps"] for row in longer.run.read_metrics()] == list(range(0, 5121, 1024))


def test_a_folder_of_seeds_is_made_longer(tmp_path):
    ballyhoo.train_seeds(GAME, "0-1", tmp_path, recipe=RECIPE | {"steps": 1024})
    longer = ballyhoo.train_seeds(GAME, out=tmp_path, resume=True, steps=2048)
    assert [run.last_step() for run in longer.runs] == [2048, 2048]
