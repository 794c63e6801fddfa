"""Warm starts, and runs that are made longer."""

import os
import shutil
import signal

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from ballyhoo.training.run.state import Kept, State, state_of
from tests.training.runs import FORMAT_1_RUN as RUN
from tests.training.runs import GAME, OWN, RECIPE, RULES, files_of, resume, stop_with, train, weights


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
    with pytest.raises(ballyhoo.InputError, match="has trained for 12,288 steps, so it cannot end at 1,024"):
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
    ballyhoo.train_seeds(GAME, "0-1", tmp_path, recipe=RECIPE | {"steps": 1024}, **RULES)
    longer = ballyhoo.train_seeds(GAME, out=tmp_path, resume=True, steps=2048)
    assert [run.last_step() for run in longer.runs] == [2048, 2048]
    assert longer.runs[1].command.endswith("--seed 1 && ballyhoo train step-right-up --resume --steps 2048")


def mistype(folder):
    with pytest.raises(Interrupted):
        ballyhoo.train(GAME, folder, resume=True, steps="1000M", callbacks=StopAt(8 * 1024))


def test_a_mistyped_total_is_taken_back_to_any_end_that_is_not_passed(tmp_path):
    first = train(tmp_path)
    stored, curve = first.run.policy_path.read_bytes(), first.run.read_metrics()
    mistype(tmp_path)
    with pytest.raises(ballyhoo.InputError, match="give 8,192 or more, or 6,144 to go back to its finished policy"):
        ballyhoo.train(GAME, tmp_path, resume=True, steps=7 * 1024)
    back = ballyhoo.train(GAME, tmp_path, resume=True, steps=6 * 1024).run
    assert (back.finished, back.policy_path.read_bytes(), back.read_metrics()) == (True, stored, curve)
    on = ballyhoo.train(GAME, tmp_path, resume=True, steps=10 * 1024)
    assert (on.steps, on.run.finished, on.run.kept().steps) == (10 * 1024, True, 10 * 1024)


@pytest.mark.filterwarnings("ignore:.* began with ", "ignore:.* has no checkpoint after step")
def test_an_older_finished_policy_is_still_known_to_be_finished_once_its_run_is_longer(tmp_path):
    shutil.copytree(RUN, tmp_path / "run")
    (tmp_path / "run/evaluation.json").write_text('{"matches": []}')
    with pytest.raises(Interrupted):
        ballyhoo.train(GAME, tmp_path / "run", resume=True, steps="1M", callbacks=StopAt(4096 + 8))
    kept = ballyhoo.train(GAME, tmp_path / "run", resume=True, steps=3072)
    assert np.array_equal(kept.policy.layers[0][0], ballyhoo.Policy.load(RUN).layers[0][0])


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"device": "nowhere"}, "The device 'nowhere' is not available"),
        ({"callbacks": [3]}, "A callback is a Stable-Baselines3 BaseCallback"),
        ({"seed": 9}, "seed would change from .* to 9"),
        ({"opponent": "greedy"}, "opponent would change from .* to 'greedy'"),
        ({"expert": True}, "is a run of ppo, not of expert"),
        ({"steps": 0}, "steps must be from 1"),
    ],
)
def test_a_refused_command_changes_no_file(tmp_path, arguments, fault):
    shutil.copytree(RUN, tmp_path / "run")
    before = files_of(tmp_path)
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train(GAME, tmp_path / "run", resume=True, **({"steps": "1M"} | arguments))
    assert files_of(tmp_path) == before


def test_a_changed_opponent_is_refused_before_the_total_changes(tmp_path):
    train(tmp_path / "rival", steps=1024)
    train(tmp_path / "run", steps=1024, opponent=tmp_path / "rival")
    ballyhoo.train(GAME, tmp_path / "rival", resume=True, steps=2048)
    before = files_of(tmp_path)
    with pytest.raises(ballyhoo.InputError, match="another version of its opponent"):
        ballyhoo.train(GAME, tmp_path / "run", resume=True, steps=4096)
    assert files_of(tmp_path) == before


@pytest.mark.parametrize(
    ("kept", "steps", "state"),
    [
        (None, 0, State.TRAINING),
        (Kept(None, 4, final=False), 4, State.TRAINING),
        (Kept(None, 4, final=False), 2, State.CATCHING_UP),
        (Kept(None, 4, final=True), 6, State.EXTENDING),
        (Kept(None, 4, final=True), 10, State.TRAINING),
        (Kept(None, 10, final=True), 0, State.TRAINED),
        (Kept(None, 10, final=True), 12, State.TRAINED),
    ],
)
def test_the_states_of_a_run_of_ten_steps(kept, steps, state):
    assert state_of(kept, steps, 10) is state


@pytest.mark.parametrize("net_arch", [[8, 8], []])
def test_a_stock_sb3_model_is_a_warm_start_and_resumes_as_one(tmp_path, net_arch):
    model = MaskablePPO("MlpPolicy", ballyhoo.sb3_env(GAME, 2, **RULES), policy_kwargs={"net_arch": net_arch}, seed=0)
    start, seen = ballyhoo.from_sb3(model), ballyhoo.batch(GAME, 20, seed=0).observations
    stop_with(tmp_path, signal.SIGINT, init=model, recipe=OWN | {"learning_rate": 1e-9})
    assert resume(tmp_path).policy.logits(seen) == pytest.approx(start.logits(seen), abs=1e-4)
