"""Every file of a run, a folder of seeds and a sweep: missing, empty and cut short."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from ballyhoo.solvers.weights_file import how_to_resume

GAME = "circus-divas"
RECIPE = {"steps": 1024, "num_games": 64, "rollout_steps": 8, "layers": [8], "eval_games": 10}
RUN_FILES = ["policy.safetensors", "run.json", "config.toml", "metrics.csv", "evaluation.json", "learning_curve.png"]
HARMS = {
    "missing": Path.unlink,
    "empty": lambda path: os.truncate(path, 0),
    "cut": lambda path: os.truncate(path, path.stat().st_size - 9),
}
each_harm = pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("finished"))
        ballyhoo.train_seeds(GAME, "0-1", "seeds", recipe=RECIPE | {"checkpoint_seconds": 0}, target=20)
    return folder / "seeds"


@pytest.fixture
def seeds(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(finished, "seeds"))


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        *(
            pytest.param(f"seed-0/{name}", harm, marks=pytest.mark.slow if harm == "empty" else ())
            for name in RUN_FILES
            for harm in HARMS
        ),
        *((name, "cut") for name in ("summary.json", "learning_curve.png")),
    ],
)
def test_a_file_is_rebuilt_as_it_was(name, harm, seeds, finished):
    HARMS[harm](seeds / name)
    ballyhoo.train_seeds(GAME, out=seeds, resume=True)
    assert (seeds / name).read_bytes() == (finished / name).read_bytes()


@each_harm
@pytest.mark.filterwarnings("ignore:.*is damaged, so it is set aside")
@pytest.mark.parametrize("lost", ["checkpoint.*", "checkpoint*", "[cme]*"])
def test_a_finished_policy_outlives_its_checkpoints(lost, harm, seeds):
    policy, steps = (seeds / "seed-0/policy.safetensors").read_bytes(), []
    for path in (seeds / "seed-0").glob(lost):
        harm(path)
    trained = ballyhoo.train(GAME, seeds / "seed-0", resume=True, callbacks=lambda *_: not steps.append(1))
    assert (steps, trained.steps, trained.run.policy_path.read_bytes()) == ([], 1024, policy)


def test_a_run_that_nothing_describes_is_refused_with_a_remedy_and_left_alone(seeds):
    for path in (seeds / "seed-1").glob("checkpoint*"):
        path.unlink()
    for harm in HARMS["cut"], HARMS["missing"]:
        harm(seeds / "seed-1/run.json")
        with pytest.raises(ballyhoo.InputError, match=r"seed-1.* move .*away"):
            ballyhoo.train_seeds(GAME, out=seeds, resume=True)
    assert ballyhoo.Policy.load(seeds / "seed-1").rules.target == 20


def test_ctrl_c_while_the_folders_are_made_forgets_no_seed(tmp_path, monkeypatch):
    sync = os.fsync
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda file: (signal.raise_signal(signal.SIGINT), sync(file)))
        with pytest.raises(Interrupted):
            ballyhoo.train_seeds(GAME, "3,5,8", tmp_path, recipe=RECIPE | {"eval_games": 0}, target=20)
    assert [run.seed for run in ballyhoo.train_seeds(GAME, out=tmp_path, resume=True).runs] == [3, 5, 8]


@each_harm
@pytest.mark.filterwarnings("ignore:The cell file")
@pytest.mark.slow
def test_a_sweep_rebuilds_its_files_without_training_again(harm, tmp_path):
    def table():
        ballyhoo.sweep(GAME, "train", {"target": [20]}, tmp_path, recipe=RECIPE)
        return [path.read_bytes() for name in ("table.csv", "runs/*/metrics.csv") for path in tmp_path.glob(name)]

    before = table()
    for name in ("cells/*.json", "table.csv", "report.html", "runs/*/run.json", "runs/*/evaluation.json"):
        harm(*tmp_path.glob(name))
    assert table() == before


class Ranked(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        return np.where(masks != 0, self.weights[0], -np.inf).argmax(axis=1)


def test_a_users_agent_plays_again_unless_it_states_the_same_identity(tmp_path):
    def swept(sign, identity):
        agent = Ranked(ballyhoo.make_rules(GAME))
        agent.weights, agent.identity = [sign * np.arange(9.0)], identity
        (cell,) = ballyhoo.sweep(GAME, "eval", {}, tmp_path, agent=agent, vs="random", games=100).cells
        return cell.kept, cell.figures

    (_, up), (_, down) = swept(1, None), swept(-1, None)
    assert up != down
    assert [swept(1, "up"), swept(1, "up"), swept(-1, "down")] == [(False, up), (True, up), (False, down)]


def test_the_resume_command_suits_the_shell(monkeypatch):
    assert how_to_resume(GAME, Path("my run")).endswith("--out 'my run'")
    monkeypatch.setattr("ballyhoo.core.wording.sys.platform", "win32")
    assert how_to_resume(GAME, Path("my run")).endswith('--out "my run"')
