import json
import subprocess
import sys
import time
from functools import partial

import numba
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from ballyhoo.training.run.folder import Run
from tests.training.learners import fixed, linear, playing

GAME, SMALL = "circus-divas", {"target": 20, "steps": 2000, "recipe": {"eval_games": 50}}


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
    with pytest.raises(ballyhoo.InputError, match=r"--opponent|--device|callbacks|Did you mean 'spread'"):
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
    with pytest.raises(ballyhoo.InputError, match=r"another set of arguments for its learner.*'spread': 2"):
        ballyhoo.train_seeds(GAME, "0-2", tmp_path / "cut", learner=partial(linear, spread=2), resume=True)


def test_a_sweep_varies_a_functions_arguments_and_shows_regret_first(tmp_path):
    grid, recipe = {"train.agent": ["greedy", "optimal"]}, {"steps": 500, "eval_games": 50}
    swept, again = (
        ballyhoo.sweep(
            GAME, "train", grid, tmp_path, seeds="0-1", learner=fixed, recipe=recipe, target=20, resume=resume
        )
        for resume in (False, True)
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


def logs(task):
    (task.folder / "notes").mkdir(exist_ok=True)
    (task.folder / "notes" / "mine.txt").write_text(str(task.seed))
    for update, agent in enumerate(fixed(task)):
        task.log(loss=np.float32(update), **{"grad/norm": np.nan if update else np.ones(1)})
        yield agent


def test_logged_figures_go_to_the_metrics_tensorboard_and_the_reports(tmp_path, cli):
    (run,) = ballyhoo.train_seeds(GAME, [3], "seeds", learner=logs, name="<mine>", **SMALL).runs
    assert [row["loss"] for row in run.read_metrics()] == [0, 1, 2, 3]
    events = EventAccumulator(str(run.folder / "tensorboard")).Reload().Scalars("train/loss")
    assert [(it.step, it.value) for it in events] == [(500, 0), (1000, 1), (1500, 2), (2000, 3)]
    assert (run.folder / "notes" / "mine.txt").read_text() == "3"
    assert cli("report seeds --json").json["groups"][0]["name"] == "<mine>"
    assert "grad/norm" in (tmp_path / "report.html").read_text()

    found = ballyhoo.benchmark(logs, "benchmark", ["big-top"], [0], 500)
    assert cli("report benchmark --json").json == found.to_json()
    assert "What the learner logged" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("figures", "fault"),
    [({"regret": 1}, "logs `regret` itself"), ({"loss": [1, 2]}, "single numbers"), ({"=A1": 1}, "up to 60 letters")],
)
def test_a_figure_that_cannot_be_logged_is_named(tmp_path, figures, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train(GAME, tmp_path, learner=lambda task: (task.log(**figures) for _ in playing(task)), **SMALL)


def test_a_run_states_its_real_decisions_and_that_its_agent_draws_even_after_a_stop(tmp_path):
    def draws(task):
        for policy in linear(task):
            yield ballyhoo.agent(policy, task.rules, sample=True)

    first = ballyhoo.train(GAME, tmp_path, learner=draws, **SMALL | {"steps": 1200}).to_json()
    assert (first["steps"], first["decisions"], first["draws_moves"]) == (1500, 1500, True)
    assert ballyhoo.train(GAME, tmp_path, learner=draws, resume=True).to_json() == first
    (tmp_path / "evaluation.json").unlink()
    assert ballyhoo.train(GAME, tmp_path, learner=draws, resume=True).to_json() == first


def test_compiling_is_not_in_the_processor_time(tmp_path, monkeypatch):
    skipped, real = [0], (time.process_time, time.thread_time)
    monkeypatch.setattr(time, "process_time", lambda: real[0]() + skipped[0])
    monkeypatch.setattr(time, "thread_time", lambda: real[1]() + skipped[0])

    def hour():
        skipped[0] += 3600

    @numba.extending.overload(hour)
    def takes_an_hour_to_compile():
        hour()
        return lambda: None

    def compiles(task):
        hour()
        numba.njit(lambda: hour())()
        yield from fixed(task)

    seconds = ballyhoo.train(GAME, tmp_path, learner=compiles, **SMALL).run.read_metrics()[-1]["cpu_seconds"]
    assert (skipped[0] >= 7200, seconds // 3600) == (True, 1)
