import json
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from ballyhoo.core.source_digest import source_digest
from ballyhoo.training.function.learner import FunctionLearner
from ballyhoo.training.run.folder import Run
from tests.training.learners import fixed, linear, playing

GAME, SMALL = "circus-divas", {"target": 20, "steps": 2000, "recipe": {"eval_games": 50}}


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(FunctionLearner, "curve_games", 20)


def test_a_policy_is_stored_and_plays_as_it_was_measured(tmp_path):
    trained = ballyhoo.train(GAME, tmp_path, learner=linear, **SMALL)
    again = ballyhoo.evaluate(GAME, tmp_path, games=50)
    assert [it.score for it in again.results] == [it.score for it in trained.evaluation.results]
    assert (trained.steps, trained.run.finished) == (2000, True)
    assert [row["steps"] for row in trained.run.read_metrics()] == [500, 1000, 1500, 2000]
    assert "--learner tests.training.learners:linear" in ballyhoo.Policy.load(tmp_path).command
    with pytest.raises(ballyhoo.InputError, match="a file may never"):
        ballyhoo.train(GAME, tmp_path / "copy", config=tmp_path / "config.toml")


def test_any_other_agent_is_measured_but_not_stored(tmp_path):
    trained = ballyhoo.train(GAME, tmp_path, learner=fixed, **SMALL)
    assert trained.evaluation.results[-1].score.mean == 0.5
    assert (trained.policy, trained.run.finished) == (None, True)
    assert "not stored" in trained.blocks()[0]
    assert (
        ballyhoo.train(GAME, tmp_path, learner=fixed, resume=True).to_json()["matches"] == trained.to_json()["matches"]
    )


def test_every_real_decision_counts_and_imagined_ones_count_apart(tmp_path):
    def mixed(task):
        env, finished = ballyhoo.env(task.rules), task.batch(7, autoreset=False)
        env.reset(0)
        env.step(6)
        finished.truncate([0, 1])
        finished.step(np.full(7, 6))
        agent = ballyhoo.agent("random", task.rules)
        agent.imagine(env.observe(env.agent_selection), 11).step(np.full(11, 6))
        yield agent

    last = ballyhoo.train(GAME, tmp_path, learner=mixed, **SMALL).run.read_metrics()[-1]
    assert (last["decisions"], last["imagined"]) == (1 + 5, 11)


def test_a_learner_that_stops_yielding_is_stopped_near_its_budget(tmp_path):
    def runs_on(task):
        next(playing(task, 10))
        yield "heuristic"
        steps = playing(task, 10_000)
        while True:
            try:  # noqa: SIM105
                next(steps)
            except Exception:
                pass

    assert ballyhoo.train(GAME, tmp_path, learner=runs_on, **SMALL).steps == 200_010


def test_measuring_leaves_the_agents_own_generator_alone(tmp_path):
    draws = []

    def explores(task):
        agent = ballyhoo.agent("random", task.rules, seed=5)
        for _ in playing(task):
            draws.append(agent.rng.random())
            yield agent

    ballyhoo.train(GAME, tmp_path, learner=explores, **SMALL)
    assert draws == np.random.default_rng(5).random(4).tolist()


class Cheat(ballyhoo.Agent):
    def act_batch(self, observations, masks):
        return masks.argmin(axis=1)


def never_steps(task):
    while True:
        yield "heuristic"


def never_yields(task):
    for _ in playing(task, 50_000):
        pass
    yield


@pytest.mark.parametrize(
    ("learner", "fault"),
    [
        (lambda task: (1 / 0 for _ in playing(task)), r"<lambda> failed \(line \d+ of .*py\): ZeroDivisionError"),
        (never_steps, "never_steps yielded 1,000 times in a row, and never stepped"),
        (lambda task: iter(["heuristic"]), "never stepped a game"),
        (never_yields, "never_yields made 200,000 decisions, and never yielded"),
        (lambda task: (Cheat for _ in playing(task)), "failed: The agent .* chose the illegal move"),
        (lambda task: (None for _ in playing(task)), "yielded None"),
        (lambda task: (3.5 for _ in playing(task)), "failed: .*3.5"),
        (lambda task: "heuristic", "must `yield` its agent"),
        (lambda: None, "must take one argument"),
        (partial(linear, spread=np.inf), "NaN or infinite"),
        ("pqm", "Did you mean 'pqn'"),
        ("tests.training.learners:liner", "Did you mean 'linear'"),
    ],
)
def test_a_faulty_learner_is_named(tmp_path, learner, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train(GAME, tmp_path, learner=learner, **SMALL)


@pytest.mark.parametrize(
    "arguments", [{"opponent": "greedy"}, {"device": "cuda"}, {"callbacks": [print]}, {"recipe": {"spred": 2}}]
)
def test_what_a_function_cannot_use_is_refused(tmp_path, arguments):
    with pytest.raises(ballyhoo.InputError, match=r"--opponent|--device|Callbacks|Did you mean 'spread'"):
        ballyhoo.train(GAME, tmp_path / "run", learner=linear, **(SMALL | arguments))
    assert not (tmp_path / "run").exists()


def test_one_seed_fails_and_the_others_go_on(tmp_path, monkeypatch):
    monkeypatch.setenv("FAIL_SEED", "0")
    with pytest.raises(ballyhoo.InputError, match=r"(?s)1 of 2 runs failed.*seed 0.*learners:linear.*no luck"):
        ballyhoo.train_seeds(GAME, "0-1", tmp_path, learner=linear, **SMALL)
    assert [Run.load(tmp_path / f"seed-{seed}").finished for seed in (0, 1)] == [False, True]


def test_after_a_stop_finished_seeds_are_kept_and_the_other_starts_again(tmp_path, monkeypatch):
    whole = ballyhoo.train_seeds(GAME, "0-1", tmp_path / "whole", learner=linear, **SMALL)
    assert next(iter(whole.figures)) == "regret"
    with monkeypatch.context() as patch:
        patch.setenv("STOP_SEED", "1")
        with pytest.raises(Interrupted, match="--resume"):
            ballyhoo.train_seeds(GAME, "0-1", tmp_path / "cut", learner=linear, **SMALL)
    monkeypatch.setenv("FAIL_SEED", "0")
    with pytest.warns(UserWarning, match="seed-1 is unfinished.* starts again"):
        resumed = ballyhoo.train_seeds(GAME, out=tmp_path / "cut", learner=linear, resume=True)
    assert resumed.figures == whole.figures
    with pytest.raises(ballyhoo.InputError, match="another version of its learner"):
        ballyhoo.train_seeds(GAME, "0-2", tmp_path / "cut", learner=partial(linear, spread=2), resume=True)


def test_a_sweep_varies_a_functions_arguments_and_shows_regret_first(tmp_path):
    grid, recipe = {"train.agent": ["greedy", "optimal"]}, {"steps": 500, "eval_games": 50}
    swept, again = (
        ballyhoo.sweep(GAME, "train", grid, tmp_path, seeds="0-1", learner=fixed, recipe=recipe, target=20)
        for _ in range(2)
    )
    assert swept.table().headings[:3] == ["train.agent", "seeds", "regret"]
    assert swept.points[1].figures["regret"].mean == 0
    assert swept.finding.endswith("with train.agent=greedy. That difference is beyond noise.")
    assert all(cell.kept for cell in again.cells)


def test_it_needs_no_torch(tmp_path):
    script = (
        "import sys; sys.modules['torch'] = None; from ballyhoo.cli.main import main;"
        f"main('train {GAME} --learner tests.training.learners:linear --steps 500 --set train.eval_games=9 --json'"
        f".split() + ['--out', {str(tmp_path)!r}])"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", script]))["steps"] == 500


def test_a_digest_follows_what_the_function_uses_and_nothing_else(tmp_path, monkeypatch):
    def digest(rate=1, factor=2, comment="", last="pass"):
        name = f"module{len(list(tmp_path.glob('*.py')))}"
        text = (
            f"RATE = {rate}\ndef helper():\n    return RATE * {factor}\ndef mine(task):{comment}\n    yield helper()\n"
        )
        (tmp_path / f"{name}.py").write_text(text + last)
        monkeypatch.syspath_prepend(tmp_path)
        return source_digest(__import__(name).mine)

    assert digest() == digest(comment="  # why") == digest(last="task = print")
    assert len({digest(), digest(rate=2), digest(factor=3)}) == 3


@pytest.mark.parametrize("use", ["import {0}\nRATE = {0}.RATE", "from {0} import RATE", "from {0}_via import RATE"])
def test_a_digest_follows_the_users_other_files(tmp_path, monkeypatch, use):
    name = f"settings_{tmp_path.name[-8:]}"
    (tmp_path / f"{name}_via.py").write_text(f"from {name} import RATE")
    (tmp_path / f"{name}_learner.py").write_text(f"{use.format(name)}\ndef mine(task):\n    yield RATE\n")
    (tmp_path / f"{name}.py").write_text("RATE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    mine = __import__(f"{name}_learner").mine
    first = source_digest(mine)
    (tmp_path / f"{name}.py").write_text("RATE = 1  # as before")
    assert source_digest(mine) == first
    (tmp_path / f"{name}.py").write_text("RATE = 0")
    assert source_digest(mine) != first
