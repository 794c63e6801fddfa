import json
import os
import shlex
import signal
from collections import Counter
from dataclasses import replace
from math import log10
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.core.interruption import Interrupted
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import published
from ballyhoo.experiments.benchmark.search import Trial, unequal_tuning
from ballyhoo.experiments.tuning.space import checked_space, draws, read_space
from tests.training.learners import fixed

TASK = "step-right-up"
SMALL = {"tasks": [TASK], "steps": 500}
# What each skill plays with the two seeds of a search. The best with the first seed was only lucky.
PLAYS = {
    1: ("expert", "random"),
    2: ("heuristic", "heuristic"),
    3: ("greedy", "greedy"),
    4: ("random", "expert"),
    5: ("no such agent",) * 2,
}
SKILLS = {"skill": (1, 5)}


def planted(task, skill=2, share=0.5, note=""):
    if os.environ.get("STOP_AT") == f"{skill} {task.seed}":
        signal.raise_signal(signal.SIGINT)
    yield from fixed(task, PLAYS[skill][task.seed % 2])


def falters(task, skill=2):
    """The best setting fails with the second seed."""
    if (skill, task.seed % 2) == (1, 1):
        raise FloatingPointError("diverged")
    yield from planted(task, skill)


@pytest.fixture(scope="module", autouse=True)
def quick():
    """Few games measure a run, and no page is drawn unasked."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PROTOCOL.tasks, TASK, replace(PROTOCOL.tasks[TASK], games=40))
        for command in "tuning", "benchmark":
            patch.setattr(f"ballyhoo.experiments.{command}.running.find_spec", lambda module: None)
        yield


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    return ballyhoo.tune(planted, SKILLS, tmp_path_factory.mktemp("search"), recipe={"note": "<b>"}, **SMALL)


def drawn(text, count):
    return [next(iter(it.values())) for it in draws(checked_space(read_space([text])), count)]


def test_draws_cover_a_range_evenly_on_its_own_scale():
    assert Counter(int(log10(it) + 5) for it in drawn("rate=1e-5..1e-1", 16)) == dict.fromkeys(range(4), 4)
    assert Counter(int(it * 10) for it in drawn("share=0.4..0.8", 16)) == dict.fromkeys(range(4, 8), 4)
    sizes = drawn("size=250..4k", 16)
    assert {type(it) for it in sizes} == {int}
    assert sum(it < 1000 for it in sizes) == 8


def test_a_small_space_is_tried_whole_and_once():
    assert sorted(drawn("epochs=1..4", 24)) == [1, 2, 3, 4]
    assert sorted(drawn("layers=[8,8],[16]", 24)) == [[8, 8], [16]]
    assert sorted(drawn("train.optimizer=soap,adam", 24)) == ["adam", "soap"]


def test_draws_never_change_so_that_a_stored_search_can_grow():
    space = {"rate": (1e-4, 1e-2), "epochs": (1, 4)}
    first = draws(checked_space(space), 2)
    assert first == [{"epochs": 4, "rate": 0.00072}, {"epochs": 2, "rate": 0.0072}]
    assert draws(checked_space(dict(reversed(space.items()))), 24)[:2] == first


@pytest.mark.parametrize(
    ("values", "best", "edge"),
    [
        ((1e-4, 1.0), 2e-4, "low"),
        ((1e-4, 1.0), 0.01, ""),
        ((1e-4, 1.0), 0.5, "high"),
        ((1, 4), 4, "high"),
        ((1, 4), 2, ""),
        ([4, 1, 2], 1, "low"),
        ([4, 1, 2], 2, ""),
        (["a", "b", "c"], "a", ""),
    ],
)
def test_an_edge_is_judged_on_the_scale_of_the_draws(values, best, edge):
    assert checked_space({"key": values})["key"].edge_at(best) == edge


def test_the_best_three_get_a_second_seed_which_undoes_a_lucky_first(search):
    trials = {trial.settings["skill"]: trial for trial in search.trials}
    assert {skill: len(trial.by_seed) for skill, trial in trials.items()} == {1: 2, 2: 2, 3: 2, 4: 1, 5: 0}
    assert trials[1].by_seed[0] < trials[2].by_seed[0]
    assert (search.best, trials[2].relative_regret) == ({"skill": 2}, pytest.approx(1))
    assert (search.median, search.edges) == (trials[3].by_seed[0], {})
    assert "no such agent" in trials[5].error
    assert "1 of 5 trials failed" in search.finding
    assert json.loads((search.folder / "tuning.json").read_text()) == search.to_json()


def test_a_finalist_that_fails_gives_its_place_to_the_next(tmp_path):
    found = ballyhoo.tune(falters, {"skill": (1, 4)}, tmp_path, **SMALL)
    assert {it.settings["skill"]: len(it.by_seed) for it in found.trials} == {1: 0, 2: 2, 3: 2, 4: 2}


def test_a_best_at_an_edge_or_past_its_budget_is_named(search):
    trials = [Trial({"skill": 5}, 0.5, [0.5], decisions=900), Trial({"skill": 3}, 0.7, [0.7], decisions=500)]
    finding = replace(search, search=replace(search.search, trials=trials)).finding
    assert "skill lies at the high edge of 1..5" in finding
    assert "past its budget, to 900" in finding
    trials = [Trial({"skill": skill}, 1 / skill, [1 / skill]) for skill in (1, 2, 3)]
    assert (
        "skill is the highest that was tried" in replace(search, search=replace(search.search, trials=trials)).finding
    )


def test_its_seeds_and_games_are_not_the_benchmarks(search):
    runs = [json.loads(path.read_text()) for path in search.folder.glob("trials/*/*/*/run.json")]
    assert {run["seed"] for run in runs} == {10_000, 10_001}
    (games,) = {run["measured"]["seed"] for run in runs}
    assert games != PROTOCOL.schedule(PROTOCOL.tasks[TASK], 500).sample.seed


def test_a_range_is_real_where_the_default_is(tmp_path):
    (share,) = ballyhoo.tune(planted, {"share": (0, 1)}, tmp_path, trials=1, **SMALL).best.values()
    assert 0 < share < 1


def test_it_stops_goes_on_and_grows_by_the_one_rule(search, tmp_path, monkeypatch):
    def tuned(**more):
        return ballyhoo.tune(planted, SKILLS, tmp_path, recipe={"note": "<b>"}, **SMALL, **more)

    monkeypatch.setenv("STOP_AT", f"{search.trials[2].settings['skill']} 10000")
    with pytest.raises(Interrupted, match="with --resume"):
        tuned(trials=3)
    with pytest.raises(ballyhoo.InputError, match="is not finished"):
        ballyhoo.benchmark(planted, tmp_path / "benchmark", tuned=tmp_path, **SMALL)
    monkeypatch.delenv("STOP_AT")
    grown = tuned(resume=True)
    # Of the two trials before the stop, one is the one that fails.
    assert (grown.kept, grown.to_json()) == (1, search.to_json())
    assert tuned(resume=True).kept == 7
    with pytest.raises(ballyhoo.InputError, match="would leave out"):
        tuned(trials=2, resume=True)
    with pytest.raises(ballyhoo.InputError, match="another learner, space"):
        ballyhoo.tune(planted, {"share": (0, 1)}, tmp_path, recipe={"note": "<b>"}, **SMALL)
    assert tuned().kept == 0
    assert (tmp_path / "earlier/1/tuning.json").exists()


def test_a_search_goes_on_in_another_range_and_its_record_counts_both(tmp_path):
    def tuned(share, trials):
        return ballyhoo.tune(planted, {"share": share}, tmp_path, trials, resume=True, **SMALL)

    first = tuned((0.1, 0.2), 2)
    with pytest.raises(ballyhoo.InputError, match="2 trials of another space"):
        tuned((0.3, 0.4), 2)
    with pytest.raises(ballyhoo.InputError, match="between a range and choices"):
        tuned([0.3, 0.4], 3)
    both = tuned((0.3, 0.4), 3)
    assert (both.trials[:2], both.kept) == (first.trials, 4)
    assert 0.3 <= both.trials[2].settings["share"] <= 0.4
    assert both.search.space == {"share": {"low": 0.1, "high": 0.4, "log_scale": False}}
    assert [it.split()[4] for it in both.made_with["command"].split(" && ")] == ["share=0.1..0.2", "share=0.3..0.4"]
    assert tuned((0.3, 0.4), 3).to_json() == both.to_json()


def test_the_command_that_it_records_gives_it_again(search, cli):
    _, *words = shlex.split(search.made_with["command"])
    assert cli("", *words, "--jobs", 1, "--json").json == search.to_json()


def test_its_report_charts_each_setting_and_keeps_text_as_text(search, cli):
    assert cli("report --charts charts", search.folder).status == 0
    assert "<b>" not in Path("report.html").read_text(encoding="utf-8")
    (section, _), best = search.page().sections, search.search.best
    (panel,) = section.charts[0].panels
    assert (panel.series["the best"], len(panel.series["other trials"])) == ([(2, best.by_seed[0])], 3)


def test_a_benchmark_takes_the_best_and_compare_says_when_tuning_was_unequal(search, cli):
    learner, small = f"{__name__}:planted", f"--tasks {TASK} --steps 500 --seeds 0 --jobs 1 --json"
    tuned = cli(f"benchmark {learner} {small} --out tuned --tuned", search.folder).json
    assert tuned["arguments"]["learner"] == {"skill": 2, "share": 0.5, "note": "<b>"}
    assert tuned["tuning"]["trials"] == search.to_json()["trials"]
    # Its own command has the setting but not --tuned, and the folder's record must outlast that.
    _, *words = shlex.split(tuned["made_with"]["command"])
    assert cli("", *words, "--out", "tuned", "--resume", "--jobs", 1, "--json").json == tuned
    cli(f"benchmark {learner} {small} --out plain")
    finding = cli("compare tuned plain --json").json["finding"]
    assert "tuned unequally" in finding
    assert "the best of 5 settings, each tried for 500 decisions on step-right-up" in finding
    assert "unequally" not in ballyhoo.compare("tuned", "tuned").finding


def test_searches_are_unequal_by_their_trials_tasks_or_budget(search):
    one = search.search
    assert unequal_tuning({"a": one, "b": replace(one, learner="b", space={})}) == []
    assert unequal_tuning({"a": None, "b": None}) == []
    for change in {"trials": one.trials[:3]}, {"tasks": ["boomtown"]}, {"steps": 600}:
        assert unequal_tuning({"a": one, "b": replace(one, **change)})


def test_the_references_were_tuned_alike():
    assert "unequally" not in ballyhoo.compare(*published()).finding


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"learner": falters}, "tuned .*planted, not .*falters"),
        ({"recipe": {"skill": 3}}, "gives skill=2"),
        ({"seeds": [0, 10_001]}, "Seed 10001 helped to choose"),
        ({"tuned": "nowhere"}, "no search at"),
        ({"tuned": 3}, "what `tune` returned"),
    ],
)
def test_a_benchmark_that_is_not_the_tuned_one_is_refused(search, tmp_path, arguments, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.benchmark(**({"learner": planted, "out": tmp_path, "tuned": search} | SMALL | arguments))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"format": 2}, "Upgrade"),
        ({"trials": []}, "is damaged"),
        ({"space": {"skill": {"low": 1}}}, "is damaged"),
        ({"learner": "ppo", "fixed": {"Network": "mine:Net"}}, "may not name code"),
        ({"learner": "ppo", "fixed": {"opponent": "mine:Agent"}}, "learns from its own play"),
    ],
)
def test_a_bad_file_is_refused_and_imports_nothing(search, tmp_path, changes, fault):
    (tmp_path / "tuning.json").write_text(json.dumps(search.to_json() | changes))
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.benchmark("ppo", tmp_path / "out", tuned=tmp_path, **SMALL)


@pytest.mark.parametrize(
    ("words", "fault"),
    [
        ("", "needs a space"),
        ("--space epochs", "needs KEY=LOW..HIGH"),
        ("--space epochs=4..1", "must rise"),
        ("--space epochs=1..many", "is two numbers"),
        ("--space learning_rate=0..inf", "is two numbers"),
        ("--space epochs=2", "two or more different choices"),
        ("--space epochs=1..4 --space train.Epochs=1,2", "twice"),
        ("--space epoch=1..4", "Did you mean 'epochs'"),
        ("--space gae_lambda=0..2", "must be from 0 to 1"),
        ("--space epochs=1..4 --set train.epochs=2", "both searched and set"),
        ("--space steps=1k..2k", "give --steps"),
        ("--space init=pretrained,heuristic", "without a warm start"),
        ("--space learner=mmd,pqn", "of one learner"),
        ("--space epochs=1..4 --trials 0", "trials must be"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(cli, tmp_path, words, fault):
    ran = cli(f"tune ppo --tasks {TASK} --steps 500 --jobs 1 {words}")
    assert (ran.status, fault in ran.err) == (2, True), ran.err
    assert not list(tmp_path.iterdir())


def test_a_search_in_which_every_trial_fails_says_why(tmp_path):
    with pytest.raises(ballyhoo.InputError, match=r"Every trial failed.*KeyError"):
        ballyhoo.tune(planted, {"skill": [8, 9]}, tmp_path, **SMALL)
