import errno
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback
from tensorboard.summary.writer.record_writer import RecordWriter

import ballyhoo
from ballyhoo.training.run.schedule import Schedule
from tests.training.runs import RECIPE, At, resume, stop_with, train, weights


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return train(tmp_path_factory.mktemp("unbroken"))


def test_the_seed_fixes_the_policy(tmp_path, unbroken):
    assert np.array_equal(weights(train(tmp_path / "same")), weights(unbroken))
    assert not np.array_equal(weights(train(tmp_path / "other", seed=1)), weights(unbroken))


@pytest.mark.parametrize(("number", "opponent"), [(signal.SIGINT, None), (signal.SIGTERM, "random")])
def test_a_signal_saves_and_resuming_gives_the_same_policy(tmp_path, number, opponent):
    stop_with(tmp_path / "run", number, opponent=opponent)
    resumed, whole = resume(tmp_path / "run"), train(tmp_path / "whole", opponent=opponent)
    assert np.array_equal(weights(resumed), weights(whole))
    assert [row["score"] for row in resumed.run.read_metrics()] == [row["score"] for row in whole.run.read_metrics()]


# TensorBoard writes from a thread of its own, whose traceback would fail this test.
@pytest.mark.parametrize("writing", [(os, "fsync"), (RecordWriter, "write")], ids=["our files", "tensorboard"])
def test_a_full_disk_loses_only_the_work_since_the_last_checkpoint(tmp_path, unbroken, monkeypatch, writing):
    def full(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*--resume"):
        train(tmp_path, callbacks=[At(lambda: patch.setattr(*writing, full))])
    assert np.array_equal(weights(resume(tmp_path)), weights(unbroken))
    assert not list(tmp_path.glob(".*.tmp"))


def test_a_damaged_checkpoint_gives_way_to_the_one_before(tmp_path, unbroken):
    stop_with(tmp_path, signal.SIGINT)
    data = bytearray((tmp_path / "checkpoint.safetensors").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "checkpoint.safetensors").write_bytes(data)
    with pytest.warns(UserWarning, match="damaged"):
        assert np.array_equal(weights(resume(tmp_path)), weights(unbroken))


def test_a_live_run_is_locked_and_a_killed_one_resumes(tmp_path, unbroken):
    script = (
        "import sys, time; from tests.training.test_session import At, train;"
        "train(sys.argv[1], callbacks=[At(lambda: (print(flush=True), time.sleep(600)))])"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"\n"
            with pytest.raises(ballyhoo.InputError, match="Another process is training"):
                resume(tmp_path)
        finally:
            process.kill()
    assert np.array_equal(weights(resume(tmp_path)), weights(unbroken))


def test_the_curve_and_the_closing_table_show_the_distance_from_the_expert(tmp_path):
    recipe = {"steps": 2048, "num_games": 64, "rollout_steps": 16, "eval_games": 60}
    trained = ballyhoo.train("step-right-up", tmp_path / "two", recipe=recipe)
    last, final = trained.run.read_metrics()[-1], trained.evaluation.win_regret
    assert [last["regret_low"], last["regret"], last["regret_high"]] == pytest.approx(
        [final.per_game.low, final.per_game.mean, final.per_game.high]
    )
    assert last["regret_high"] - last["regret_low"] < 0.2 * last["regret"]
    assert "against the expert" in final.blocks()[0]
    # These rules would first need an expert to be fitted.
    trained = ballyhoo.train("step-right-up", tmp_path / "other", recipe=recipe, rounds=2)
    assert trained.evaluation.win_regret is None
    assert "regret" not in trained.run.read_metrics()[-1]


def test_solving_circus_divas_adds_the_regret_to_a_run_and_changes_nothing_else(tmp_path, monkeypatch):
    # No other test solves this target.
    settings = {"recipe": RECIPE | {"steps": 1024, "head_start": 0, "eval_games": 10}, "target": 11}
    before = ballyhoo.train("circus-divas", tmp_path / "before", **settings)
    ballyhoo.solve("circus-divas", target=11)
    after = ballyhoo.train("circus-divas", tmp_path / "after", **settings)
    assert np.array_equal(weights(before), weights(after))
    assert ["regret" in it.run.read_metrics()[-1] for it in (before, after)] == [False, True]
    again = ballyhoo.train("circus-divas", tmp_path / "before", resume=True).evaluation.to_json()
    assert again.pop("win_regret") == again.pop("regret") == after.evaluation.win_regret.to_json()
    assert again == before.evaluation.to_json()


@pytest.mark.parametrize(("total", "points"), [(2048, 1), (300_000, 1), (2_000_000, 3), (32_000_000, 8)])
def test_a_shorter_run_has_fewer_points_of_regret_and_always_its_last(total, points):
    schedule = Schedule.even(total, None)
    assert (len(schedule.regret_marks), schedule.regret_marks[-1]) == (points, total)
    assert set(schedule.regret_marks) <= set(schedule.score_marks)


class Meddles(BaseCallback):
    def __init__(self, deed):
        super().__init__()
        self.deed = deed

    def _on_rollout_start(self):
        self.deed(self.model.policy)

    def _on_step(self):
        return True


@pytest.mark.parametrize(
    "deed",
    [
        lambda policy: policy.optimizer.zero_grad(),
        lambda policy: policy.load_from_vector(policy.parameters_to_vector()),
    ],
    ids=["zero_grad", "new tensors"],
)
def test_a_callback_that_clears_or_replaces_the_tensors_changes_nothing(tmp_path, unbroken, deed):
    assert np.array_equal(weights(train(tmp_path, callbacks=Meddles(deed))), weights(unbroken))


def test_a_layer_that_a_callback_freezes_stays_as_it_was(tmp_path):
    frozen = train(tmp_path / "frozen", callbacks=Meddles(lambda policy: policy.linears[0].requires_grad_(False)))
    first, last = (layer[0] for layer in frozen.policy.layers)
    start = train(tmp_path / "start", recipe=RECIPE | {"learning_rate": 0}).policy
    assert np.array_equal(first, start.layers[0][0])
    assert not np.array_equal(last, start.layers[1][0])
