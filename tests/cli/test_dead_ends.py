"""A mistake is named, and the command that a refusal gives does work."""

import io
import re
import shlex
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.cli import output
from ballyhoo.core.errors import unknown
from ballyhoo.core.interruption import Interrupted
from tests.training import runs
from tests.training.learners import fixed, linear, playing

ROOT = Path(__file__).parents[2]
SMALL = {"max_rounds": 5, "steps": 500}


@pytest.mark.slow
def test_the_readme_can_be_followed_from_the_top(cli, monkeypatch):
    """Every command as it stands, the whole benchmark included. At the keyboard, it takes the first move."""
    learner = re.search(r"<!-- learner -->\n```python\n(.*?)```", (ROOT / "docs/your-own-learner.md").read_text(), re.S)
    Path("mine.py").write_text(learner[1])
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 200))
    commands = re.findall(r"^ballyhoo (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        ran = cli("", *shlex.split(command, comments=True))
        assert ran.status == 0, (command, ran.err)


def test_a_first_look_is_refused_beside_a_reference_with_a_command_that_works(cli, monkeypatch):
    monkeypatch.setattr("ballyhoo.evaluation.reports.page.Page.write", lambda *arguments: None)
    ballyhoo.benchmark(fixed, "mine", ["big-top"], [3], 500)
    folder, command = re.search(r"compare with (\S+): ballyhoo (.*)", cli("compare mine mmd").err).groups()
    assert cli(f"{command} --jobs 1").status == 0
    assert cli(f"compare mine {folder} --json").json["second"] == "mmd"


def exits(task):
    next(playing(task))
    sys.exit(0)
    yield


@pytest.mark.parametrize(
    ("learner", "recipe", "fault"),
    [
        (exits, {}, r"exits failed \(line \d+ .*SystemExit"),
        (lambda task: (("greedy", {"loss": 1}) for _ in playing(task)), {}, r"yielded a tuple.*task\.log"),
        (lambda task: (np.zeros(3) for _ in playing(task)), {}, r"An agent is a name, a path.*not array"),
        (linear, {"spread": "wide"}, "Its spread is the text 'wide', where the default is 1.0"),
        (linear, {"spread": np.tanh}, r"cannot store.*functools\.partial"),
        (linear, {"spread": np.inf}, "spread has inf"),
    ],
)
def test_an_ordinary_mistake_in_a_learner_is_named(tmp_path, learner, recipe, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train("circus-divas", tmp_path, learner=learner, recipe=recipe, **SMALL)


def test_a_script_with_no_guard_is_named(cli, monkeypatch):
    Path("unguarded.py").write_text("import sys\nsys.exit(0)\n")
    monkeypatch.syspath_prepend(Path.cwd())
    ran = cli("benchmark unguarded:learn")
    assert (ran.status, "ran it as a script" in ran.err) == (2, True)


@pytest.mark.parametrize("games", [np.int64(250), "0.25k"])
def test_a_number_is_a_setting_however_it_is_given(tmp_path, games):
    def learner(task, games=1):
        for _ in playing(task, games):
            yield "greedy"

    recipe = {"games": games, "eval_games": 0}
    run = ballyhoo.train("circus-divas", tmp_path, learner=learner, recipe=recipe, **SMALL).run
    assert [row["decisions"] for row in run.read_metrics()] == [250, 500]


def test_a_setting_of_training_is_not_called_an_unknown_rule(cli):
    assert "Write train.learning_rate" in cli("train circus-divas --set learning_rate=0.1").err


@pytest.mark.parametrize(
    ("typed", "meant"), [("jail_police", None), ("lr", None), ("hire_price", "hire_prices"), ("coins", "start_coins")]
)
def test_a_name_is_suggested_only_if_it_is_close(typed, meant):
    hint = re.search(r"Did you mean '(\w+)'", str(unknown("option", typed, ["hire_prices", "start_coins", "players"])))
    assert (hint and hint[1]) == meant


@pytest.mark.parametrize("role", ["imitate", "opponent"])
@pytest.mark.parametrize("is_named_again", [False, True])
def test_a_run_resumes_after_the_folder_of_its_teacher_or_opponent_has_moved(tmp_path, role, is_named_again):
    runs.train(tmp_path / "old", steps=1024)
    recipe = {"num_games": 32, "rollout_steps": 8, "layers": [8], "steps": 256, "eval_games": 0}
    runs.train(tmp_path / "run", recipe=recipe, **{role: tmp_path / "old"})
    shutil.copytree(tmp_path / "run", tmp_path / "unmoved")
    longer = partial(ballyhoo.train, runs.GAME, resume=True, steps=512)
    unmoved = longer(tmp_path / "unmoved")
    (tmp_path / "old").rename(tmp_path / "new")
    with pytest.raises(ballyhoo.InputError, match="another version of its"):
        longer(tmp_path / "run", **{role: "greedy"})
    moved = longer(tmp_path / "run", **({role: tmp_path / "new"} if is_named_again else {}))
    assert np.array_equal(runs.weights(moved), runs.weights(unmoved))


def test_code_that_no_command_could_name_is_resumed_from_python(tmp_path):
    def stops(task):
        signal.raise_signal(signal.SIGINT)
        yield

    for learner in stops, partial(stops):
        with pytest.raises(Interrupted, match=r"make the same call with out=.* and resume=True"):
            ballyhoo.train_seeds("circus-divas", [0], tmp_path, learner=learner, **SMALL)


def test_the_time_left_does_not_jump_when_work_is_reported_in_lumps(monkeypatch):
    now, left = [0.0], []
    monkeypatch.setattr(output._bars(), "get_time", lambda: now[0])
    with output.progress_bar("Benchmarking", 30) as update:
        for done, seconds in enumerate([2, 2, 2, 40, 1, 1] * 4, 1):
            now[0] += seconds
            update(completed=done)
            left.append(output._bars().tasks[-1].time_remaining)
    true = [(30 - done) * 8 for done in range(1, 25)]
    assert all(0.5 < shown / real < 2 for shown, real in zip(left[5:], true[5:], strict=True))


class Exits(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        sys.exit()


@pytest.mark.parametrize("command", ["train circus-divas --imitate", "sweep circus-divas eval --jobs 1 --agent"])
def test_an_agent_that_exits_is_named(cli, command):
    ran = cli(command, f"{__name__}:Exits")
    assert (bool(ran.status), "told to exit. It came from the agent Exits" in ran.err) == (True, True)
