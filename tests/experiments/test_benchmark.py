import csv
import json
import shutil
from dataclasses import astuple

import numpy as np
import pytest

import ballyhoo
from ballyhoo.configs.config_file import preset_names, preset_source
from ballyhoo.core.user_code import all_arguments
from ballyhoo.experiments.benchmark.planning import learner_sources, task_plans
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.benchmark.results import published
from ballyhoo.training.catalog import REFERENCE_LEARNERS
from ballyhoo.training.ppo.settings import BENCHMARK_SETTING
from tests.training.learners import fixed, improves, linear

TASK = "step-right-up"
SMALL = {"tasks": [TASK], "seeds": "0-1", "steps": 1000}


@pytest.fixture(scope="module")
def improving(tmp_path_factory):
    return ballyhoo.benchmark(improves, tmp_path_factory.mktemp("improving"), [TASK], 0, "300k")


@pytest.mark.parametrize("name", PROTOCOL.tasks)
def test_a_task_is_as_the_version_froze_it(name):
    task = PROTOCOL.tasks[name]
    schedule = PROTOCOL.schedule(task, PROTOCOL.steps)
    assert task.conditions == published()["ppo"].tasks[name].conditions
    assert schedule.sample.yardstick.identity == task.yardstick
    assert schedule.regret_marks == [31_250, 62_500, 125_000, 250_000, 500_000, 1_000_000, 2_000_000]


def planned(learner, task, folder):
    (plan,) = task_plans(task, learner_sources(learner, None, None), folder, [0], PROTOCOL.steps)
    return plan


def test_ppo_has_one_setting_for_all_tasks_and_no_help(tmp_path):
    (recipe,) = {planned("ppo", task, tmp_path).run.recipe for task in PROTOCOL.tasks}
    assert (recipe.head_start, recipe.late_start, recipe.slot_units) == (0, False, 0)
    presets = [preset_source(game, name) for game in ("circus-divas", "step-right-up") for name in preset_names(game)]
    assert {key for it in presets for key in it.train} <= {*BENCHMARK_SETTING, "steps", "eval_games"}


def test_every_reference_learner_ships_with_an_official_result_and_an_equal_search():
    assert {name: it.departures for name, it in published().items()} == {name: [] for name in REFERENCE_LEARNERS}
    assert len({it.search.effort for it in published().values()}) == 1
    assert ballyhoo.compare("PPO", "maskable_ppo").better == "first"


@pytest.mark.parametrize("name", REFERENCE_LEARNERS)
def test_a_references_defaults_are_the_best_of_its_search(name, tmp_path):
    plan, best = planned(name, TASK, tmp_path), published()[name].search.best.settings
    defaults = dict(plan.run.recipe) if name == "ppo" else all_arguments(plan.learner.function)
    assert {key: defaults[key] for key in best} == best


@pytest.mark.slow
@pytest.mark.parametrize("name", REFERENCE_LEARNERS)
def test_a_seed_of_a_reference_gives_its_published_figure(name, tmp_path):
    """Another processor trains other weights, so the run need only be like the published seeds."""
    found = ballyhoo.benchmark(name, tmp_path, "four-players", 0).tasks["four-players"].regret.mean
    seeds = np.log([it.mean for it in published()[name].tasks["four-players"].finals])
    assert abs(np.log(found) - seeds.mean()) < 4 * seeds.std(ddof=1)


def test_a_run_is_measured_at_each_doubling_on_the_baselines_games(improving):
    task = improving.tasks[TASK]
    # It yields every 25,000 decisions.
    assert [point.decisions for point in task.curves[0]] == [50_000, 75_000, 125_000, 250_000, 300_000]
    early, last = task.curves[0][-2].regret, task.curves[0][-1].regret
    assert task.curves[0][0].regret.low < task.baselines["greedy"].mean < task.curves[0][0].regret.high
    assert last.low <= 0 <= last.high
    # The last point has six times the games.
    assert 2 * (last.high - last.low) < early.high - early.low
    # The expert's sums differ in their last digits from one processor to another.
    shipped = published()["ppo"].tasks[TASK].baselines
    assert {name: astuple(it) for name, it in task.baselines.items()} == {
        name: pytest.approx(astuple(it), abs=1e-6) for name, it in shipped.items()
    }
    assert task.decisions_to_pass == 250_000
    assert improving.relative_regret.mean == pytest.approx(max(last.mean / task.level, 0.001), rel=0.01)
    assert not improving.official
    assert "it has 1 of the 6 tasks; its seeds are not 0 to 9; its budget is 300,000" in improving.finding


def test_its_folder_has_the_results_in_every_form(improving):
    folder = improving.folder
    assert json.loads((folder / "benchmark.json").read_text()) == improving.to_json()
    rows = list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))
    assert [(row["task"], row["decisions"]) for row in rows] == [(TASK, f"{it}000") for it in (50, 75, 125, 250, 300)]
    assert {name: it.tolist() for name, it in np.load(folder / "rliable.npz").items()} == {
        improving.results.learner: [[pytest.approx(1, abs=0.03)]]
    }
    assert "unofficial" in (folder / "table.md").read_text()
    assert "\\toprule" in (folder / "table.tex").read_text()
    assert {path.suffix for path in (folder / "charts").iterdir()} == {".svg", ".png", ".pdf"}


def test_its_page_works_offline(improving, browser):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((improving.folder / "report.html").as_uri())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
    assert [url for url in requests if not url.startswith(("file:", "data:"))] == []


def test_it_is_never_mixed_with_another_learner_or_budget(improving):
    for learner, steps in (fixed, "300k"), (improves, "400k"):
        with pytest.raises(ballyhoo.InputError, match="another learner, budget or settings"):
            ballyhoo.benchmark(learner, improving.folder, ["boomtown"], 0, steps)


@pytest.mark.slow
def test_any_number_of_processes_gives_the_same_figures_and_a_rerun_trains_nothing(tmp_path, monkeypatch):
    here, apart = (ballyhoo.benchmark(linear, tmp_path / str(jobs), jobs=jobs, **SMALL) for jobs in (1, 2))
    assert here.tasks[TASK].finals == apart.tasks[TASK].finals
    monkeypatch.setenv("FAIL_SEED", "0")
    assert ballyhoo.benchmark(linear, tmp_path / "1", resume=True, **SMALL).to_json() == here.to_json()
    same = ballyhoo.compare(tmp_path / "1", apart)
    assert (same.better, same.tasks[TASK].difference.mean) == (None, 0)
    with pytest.raises(ballyhoo.InputError, match="budgets are 1,000 and 2,000,000"):
        ballyhoo.compare(here, "ppo")


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"tasks": "boomtwon"}, "Did you mean 'boomtown'"),
        ({"tasks": []}, "at least one task"),
        ({"steps": 0}, "steps must be"),
        ({"learner": "expert"}, "not an entry"),
        ({"recipe": {"init": "pretrained"}}, "without a warm start"),
        ({"learner": lambda task: iter(()), "jobs": 2}, "cannot be sent"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_run(tmp_path, arguments, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.benchmark(**({"learner": "ppo", "out": tmp_path} | SMALL | arguments))
    assert not list(tmp_path.rglob("*.json"))


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "table.md").write_text("mine")
    with pytest.raises(ballyhoo.InputError, match="neither empty nor a benchmark's"):
        ballyhoo.benchmark(fixed, tmp_path, **SMALL)


def test_folders_of_seeds_are_compared(tmp_path):
    def seeds(name, agent, **more):
        settings = {"steps": 500, "recipe": {"agent": agent, "eval_games": 10}, "target": 20} | more
        return ballyhoo.train_seeds("circus-divas", "0-1", tmp_path / name, learner=fixed, **settings).folder

    good, bad = seeds("good", "heuristic"), seeds("bad", "random")
    found = ballyhoo.compare(good, bad)
    assert found.to_json()["tasks"]["circus-divas"]["ci95"][1] < 0
    assert found.finding.startswith(f"{good} is better than {bad}")
    with pytest.raises(ballyhoo.InputError, match=r"different protocols.*target = 15"):
        ballyhoo.compare(good, seeds("other", "random", target=15))
    with pytest.raises(ballyhoo.InputError, match="is one run"):
        ballyhoo.compare(good / "seed-0", bad)
    (bad / "seed-1/evaluation.json").unlink()
    with pytest.raises(ballyhoo.InputError, match="seed-1 is not finished"):
        ballyhoo.compare(good, bad)


def test_a_damaged_results_file_is_named(improving, tmp_path):
    path = tmp_path / "benchmark.json"
    shutil.copy(improving.folder / "benchmark.json", path)
    path.write_text(path.read_text().replace('"curves"', '"curve"'))
    with pytest.raises(ballyhoo.InputError, match="is damaged"):
        ballyhoo.compare(tmp_path, improving)


def test_a_learners_name_stays_text_in_latex(improving):
    table = improving.table()
    hostile = type(table)([r"\input{x} 5% a_b", *table.headings[1:]], table.rows)
    assert r"\textbackslash{}input\{x\} 5\% a\_b &" in hostile.latex()
