"""One learner's figures never stand under another's name."""

import json
import shutil
import sys
from functools import partial
from importlib import invalidate_caches
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.core import user_code
from tests.training.learners import fixed, playing
from tests.training.networks import Plain
from tests.training.runs import files_of

GAME = "circus-divas"
TASK = {"tasks": ["big-top"], "seeds": [0], "steps": 500}
SMALL = {"steps": 500, "recipe": {"eval_games": 0}, "target": 20}
MINE = """from tests.training.learners import playing

def learn(task, games=500):
    from helper import AGENT

    for _ in playing(task, games):
        yield AGENT
"""


@pytest.fixture(autouse=True)
def without_reports(tmp_path, monkeypatch):
    """In an empty folder, and with no report, which would take longer than these runs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ballyhoo.evaluation.reports.page.Page.write", lambda *arguments: None)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves one of a user's files, and forgets their modules, as a new process would have."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for name in "mine", "other", "helper":
            sys.modules.pop(name, None)
        invalidate_caches()

    def write(name, text):
        Path(name).write_bytes(text.encode())
        forget()

    write("mine.py", MINE)
    write("helper.py", "AGENT = 'heuristic'\n")
    yield write
    forget()


def regret(learner, out="out", **more):
    found = ballyhoo.benchmark(learner, out, **TASK | more)
    return pytest.approx(found.relative_regret.mean), found.kept


def stating(identity, agent):
    learner = partial(fixed, agent=agent)
    learner.identity = identity
    return learner


def test_an_edit_that_nothing_can_see_is_trained_again_and_the_old_result_is_set_aside(caplog):
    chosen = ["heuristic"]

    def learner(task):
        yield from fixed(task, chosen[0])

    assert regret(learner) == (1, 0)
    chosen[0] = "random"
    figure, kept = regret(learner)
    assert f"1 earlier run moved to {Path('out/earlier/1')}" in caplog.text
    assert (figure.expected > 2, kept) == (True, 0)
    assert ballyhoo.compare("out/earlier/1", "out").overall.first.mean == pytest.approx(1)
    assert regret(learner, resume=True) == (figure.expected, 1)


def test_code_with_an_identity_is_kept_until_that_changes():
    assert [regret(stating("v1", "heuristic")) for _ in range(2)] == [(1, 0), (1, 1)]
    for learner, change in (stating("v2", "heuristic"), "version of"), (stating("v1", "random"), "set of arguments"):
        with pytest.raises(ballyhoo.InputError, match=f"another {change}"):
            regret(learner, resume=True)


@pytest.mark.parametrize(
    ("name", "text", "learner", "fault"),
    [
        ("mine.py", MINE + "RATE = 2\n", "mine:learn", "mine.py has been edited"),
        ("helper.py", "AGENT = 'random'\n", "mine:learn", "helper.py has been edited"),
        ("other.py", MINE.replace("AGENT\n", "AGENT  # v2\n"), "other:learn", "another text in the file of its"),
    ],
    ids=["its own file", "a file that it imports as it runs", "a namesake in another file"],
)
def test_resume_refuses_an_edit_that_it_can_see_and_changes_no_file(write, name, text, learner, fault):
    regret("mine:learn")
    write(name, text)
    before = files_of(Path("out"))
    for seeds in [0], [0, 1]:
        with pytest.raises(ballyhoo.InputError, match=fault):
            regret(learner, resume=True, seeds=seeds)
    assert files_of(Path("out")) == before


def test_resume_allows_a_move_other_line_ends_and_the_word_resume_itself(write):
    script = MINE + "def main():\n    benchmark(learn, 'out')\n"
    write("mine.py", script)
    regret("mine:learn")
    write("mine.py", script.replace("'out'", "'out', resume=True").replace("\n", "\r\n"))
    assert regret("mine:learn", resume=True) == (1, 1)
    write("other.py", script)
    assert regret("other:learn", resume=True) == (1, 1)


def test_an_identity_lets_a_harmless_edit_be_resumed_as_the_refusal_says(write):
    regret("mine:learn")
    write("mine.py", MINE + "# A comment.\n")
    with pytest.raises(ballyhoo.InputError, match="give learn an `identity`"):
        regret("mine:learn", resume=True)
    write("mine.py", MINE + "learn.identity = '1'\n")
    assert regret("mine:learn", resume=True) == regret("mine:learn") == (1, 1)
    write("mine.py", MINE + "learn.identity = '2'\n")
    with pytest.raises(ballyhoo.InputError, match="another version of its learner: '1' then, and '2' now"):
        regret("mine:learn", resume=True)


def test_a_run_records_every_argument_and_copies_the_users_files(write):
    learner = partial(__import__("mine").learn, games=250)
    found = ballyhoo.benchmark(learner, "out", **TASK)
    (run,) = found.runs
    assert found.results.learner == "mine:learn (games=250)"
    assert json.loads((run.folder / "run.json").read_text())["inputs"]["learner"]["arguments"] == {"games": 250}
    assert [(run.folder / "source" / name).read_text() for name in ("mine.py", "helper.py")] == [
        MINE,
        "AGENT = 'heuristic'\n",
    ]
    assert ballyhoo.benchmark(fixed, "defaults", **TASK).to_json()["arguments"] == {"learner": {"agent": "heuristic"}}


def test_a_worker_that_loaded_an_older_file_is_refused(write):
    __import__("mine")
    user_code.check_worker_has(user_code.users_files())
    Path("mine.py").write_text(MINE + "RATE = 2\n")
    with pytest.raises(ballyhoo.InputError, match=r"another version of mine\.py"):
        user_code.check_worker_has(user_code.users_files())


def test_a_network_of_another_shape_is_refused_under_the_same_name():
    from torch import nn

    def network(width):
        class Net(Plain):
            def __init__(self, rules):
                super().__init__(rules)
                self.spare = nn.Linear(1, width)

        return Net

    recipe = {"num_games": 32, "rollout_steps": 8, "steps": 256, "eval_games": 0}
    ballyhoo.train_seeds(GAME, [0], "seeds", network=network(1), recipe=recipe, target=20)
    with pytest.raises(ballyhoo.InputError, match="another shape of its network"):
        ballyhoo.train_seeds(GAME, [0, 1], "seeds", network=network(2), resume=True)
    assert ballyhoo.train_seeds(GAME, [0, 1], "seeds", network=network(1), resume=True).kept == 1


def test_a_sweep_never_resumes_a_cell_of_code_that_was_since_trained_afresh(caplog):
    def kept(targets, **more):
        swept = ballyhoo.sweep(GAME, "train", {"target": targets}, "out", learner=fixed, recipe=recipe, **more)
        return [cell.kept for cell in swept.cells]

    recipe = {"steps": 500, "eval_games": 0}
    assert (kept([20, 21]), kept([20, 21], resume=True)) == ([False, False], [True, True])
    assert kept([20]) == [False]
    assert "2 earlier runs moved" in caplog.text
    assert kept([20, 21], resume=True) == [True, False]


@pytest.mark.parametrize("mine", ["table.tex", "table.csv", "summary.json", "benchmark.json", "ballyhoo.json"])
def test_a_project_folder_is_never_taken_for_a_store(mine):
    ballyhoo.train_seeds(GAME, [0], learner=fixed, **SMALL)
    Path("cells").mkdir()
    Path(mine).write_text("{}")
    before = files_of(Path())
    for start in (
        lambda: regret(fixed, "."),
        lambda: ballyhoo.sweep(GAME, "eval", {}, ".", agent="greedy", games=2),
        lambda: ballyhoo.train_seeds(GAME, [0], ".", learner=fixed, **SMALL),
        lambda: regret(fixed, f"runs/{GAME}"),
    ):
        with pytest.raises(ballyhoo.InputError, match="neither empty nor"):
            start()
    assert files_of(Path()) == before


def test_results_whose_runs_were_deleted_are_not_overwritten():
    regret(fixed)
    shutil.rmtree("out/runs")
    with pytest.raises(ballyhoo.InputError, match="has results, but no longer their runs"):
        regret(stating("1", "random"))


@pytest.mark.parametrize(
    "start",
    [
        lambda **more: ballyhoo.benchmark(out="out", **TASK | more),
        lambda **more: ballyhoo.train(GAME, "out", **SMALL | more),
        lambda **more: ballyhoo.train_seeds(GAME, [0], "out", **SMALL | more),
    ],
    ids=["benchmark", "train", "seeds"],
)
def test_a_run_that_failed_before_it_learned_does_not_use_up_its_folder(start):
    with pytest.raises(ballyhoo.InputError, match="ZeroDivisionError"):
        start(learner=lambda task: (1 / 0 for _ in playing(task)), steps=1000)
    assert start(learner=fixed).to_json()["decisions"] == 500


def test_a_name_is_the_label_everywhere_and_can_be_changed(cli):
    command = "benchmark tests.training.learners:fixed --tasks big-top --seeds 0-1 --steps 500 --jobs 1 --out out"
    first = cli(f"{command} --name", "My trick")
    assert "My trick has a relative regret" in first.out
    assert "0 of 2 runs were kept" in first.err
    again = cli(f"{command} --resume --json")
    assert (again.json["learner"], "2 of 2 runs were kept" in again.err) == ("My trick", True)
    assert cli(f"{command} --resume --name other --json").json["learner"] == "other"
    assert cli("compare out out/benchmark.json --json").json["first"] == "out"
    assert cli("compare out/runs/big-top out/runs/big-top --json").json["first"] == "out/runs/big-top"
    assert cli("report out/runs/big-top --json").json["groups"][0]["name"] == "other"
    assert "ppo is a reference learner" in cli(f"{command} --name PPO").err.lower()


@pytest.mark.slow
def test_any_folder_of_one_learners_runs_is_compared():
    def swept(out, grid, **recipe):
        recipe |= {"steps": 500, "eval_games": 10}
        return ballyhoo.sweep(GAME, "train", grid, out, seeds="0-1", learner=fixed, recipe=recipe)

    good, bad = swept("good", {"target": [15, 20]}), swept("bad", {"target": [15, 20]}, agent="random")
    found = ballyhoo.compare(good, "bad")
    assert (found.better, list(found.tasks)) == ("first", [f"{GAME} target=15", f"{GAME} target=20"])
    mixed = swept("mixed", {"train.agent": ["greedy", "random"], "target": [20]})
    with pytest.raises(ballyhoo.InputError, match=r"different settings \(agent=.* and agent=.*\)"):
        ballyhoo.compare(mixed, bad)
