"""Files that a released Ballyhoo wrote must open for ever. Never regenerate a sample: add one for a new format."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec

import ballyhoo
from ballyhoo.cli.main import main
from ballyhoo.experiments.benchmark.results import PUBLISHED
from ballyhoo.training.ppo import TurnPPO
from tests.training.networks import Loose, Plain

SAMPLES = Path(__file__).parents[1] / "samples"
RUN, EXPERT_RUN = SAMPLES / "run-format1", SAMPLES / "run-format2"
RULES = ballyhoo.make_rules("step-right-up", preset="boomtown", rounds=2)
# The recipes of the samples that 0.2.0 made. Their pictures, pages and TensorBoard logs were then deleted.
SHORT = {"steps": 256, "eval_games": 20}
TINY = {"num_games": 8, "rollout_steps": 16, "layers": [4], "optimizer": "adam"}


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    """Copies a sample into the working folder, where it has the relative path with which it was made."""

    def copy(name):
        return Path(shutil.copytree(SAMPLES / name, name))

    monkeypatch.chdir(tmp_path)
    return copy


def policies_in(folder):
    """The bytes of every policy file under a folder, with the time at which it was written."""
    return sorted((path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("policy.safetensors"))


def metrics_of(folder):
    """The filled cells of each row of a run's metrics.csv."""
    rows = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    return [{column: float(cell) for column, cell in row.items() if cell} for row in rows]


def test_config_format_1(capsys):
    with pytest.raises(SystemExit):
        main(["config", "step-right-up", "--config", str(RUN / "config.toml")])
    recipe = tomllib.loads(capsys.readouterr().out)["train"]
    assert (recipe["layers"], recipe["steps"]) == ([8], 3072)
    assert ballyhoo.make_rules("step-right-up", config=RUN / "config.toml") == RULES


@pytest.mark.filterwarnings("ignore:.* began with ")
@pytest.mark.parametrize(("sample", "steps"), [(RUN, [0, 1024, 2048, 3072]), (EXPERT_RUN, [0, 7200, 14_400])])
def test_a_run_and_its_checkpoint_resume_where_they_stopped(sample, steps, tmp_path):
    folder = shutil.copytree(sample, tmp_path / "run")
    ballyhoo.train("step-right-up", folder, resume=True)
    assert [row["steps"] for row in metrics_of(folder)] == steps
    for before, after in zip(metrics_of(sample), metrics_of(folder)[:2], strict=True):
        assert before.items() <= after.items()
    before, after = (json.loads((it / "run.json").read_text()) for it in (sample, folder))
    assert (after["rules"], after["seed"]) == (before["rules"], before["seed"])


def test_policy_format_1_repeats_its_recorded_moves():
    games = ballyhoo.batch(RULES, 10, seed=0, on_illegal="raise")
    agent = ballyhoo.agent(RUN / "policy.safetensors", games)
    for recorded in json.loads((SAMPLES / "policy-format1-moves.json").read_text()):
        assert agent.act_batch(games.observations, games.masks).tolist() == recorded
        games.step(recorded)
    with pytest.raises(ballyhoo.InputError, match="no value head"):
        agent.values(games.observations)


@pytest.mark.parametrize(("name", "network"), [("stock", None), ("own", Plain)])
def test_policy_format_2_repeats_its_recorded_outputs(name, network):
    games = ballyhoo.batch(RULES, 4, seed=0)
    agent = ballyhoo.agent(SAMPLES / f"policy-format2-{name}.safetensors", games, network=network)
    outputs = np.column_stack([agent.policy.logits(games.observations), agent.values(games.observations)])
    np.testing.assert_allclose(
        outputs, json.loads((SAMPLES / "policy-format2-outputs.json").read_text())[name], atol=1e-5
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_saved_game_format_1(game, encoding):
    text = (SAMPLES / f"saved-{game}-format1.json").read_text()
    assert json.loads(ballyhoo.save(ballyhoo.restore(text.encode(encoding)))) == json.loads(text)


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_a_stored_gymnasium_spec_makes_the_same_game(game):
    stored = json.loads((SAMPLES / f"gymnasium-spec-{game}.json").read_text())
    spec = EnvSpec.from_json(json.dumps(stored["spec"]))
    assert gymnasium.make(spec).reset(seed=3)[0].tolist() == stored["observation"]
    assert gymnasium.make_vec(spec, 2).reset(seed=3)[0][0].tolist() == stored["observation"]


@pytest.mark.parametrize("name", ["turn-ppo", "turn-ppo-0.2.0"])
def test_a_zip_from_the_learner_loads_repeats_its_moves_and_learns_on(name):
    """0.2.0's is `TurnPPO(env, Recipe(num_games=16, rollout_steps=16, minibatch=64, layers=[8])).learn(512)`."""
    model = TurnPPO.load(SAMPLES / f"{name}.zip", ballyhoo.multi_seat_env("circus-divas", 16, seed=0))
    games = ballyhoo.batch("circus-divas", 10, seed=0)
    agent = ballyhoo.agent(SAMPLES / f"{name}.zip", games)
    for recorded in json.loads((SAMPLES / f"{name}-moves.json").read_text()):
        assert agent.act_batch(games.observations, games.masks).tolist() == recorded
        assert model.predict(games.observations.copy(), None, None, True, games.masks)[0].tolist() == recorded
        games.step(recorded)
    assert (model.recipe.layers, model.learn(256, reset_num_timesteps=False).num_timesteps) == ((8,), 768)


def test_expert_format_1_repeats_its_recorded_values(tmp_path):
    rules = ballyhoo.make_rules("step-right-up", **json.loads((EXPERT_RUN / "run.json").read_text())["rules"])
    games = ballyhoo.batch(rules, 10, seed=0)
    # Its fit was cut off. Only its folder says so, and there it is refused as a judge.
    with pytest.raises(ballyhoo.InputError, match="--resume"):
        ballyhoo.solver(games, judge=EXPERT_RUN)
    solver = ballyhoo.solver(games, judge=shutil.copy(EXPERT_RUN / "expert.safetensors", tmp_path))
    for recorded in json.loads((SAMPLES / "expert-format1-values.json").read_text()):
        assert np.nanmax(solver.batch_values(games.observations, games.masks), axis=1) == pytest.approx(
            recorded, abs=1e-5
        )
        games.step(games.masks.shape[1] - 1 - games.masks[:, ::-1].argmax(axis=1))


@pytest.mark.filterwarnings("ignore:.* began with ")
def test_run_format_3_with_its_policy_and_checkpoint_plays_and_resumes(tmp_path):
    folder, games = shutil.copytree(SAMPLES / "run-format3", tmp_path / "run"), ballyhoo.batch(RULES, 4, seed=0)
    recorded = json.loads((SAMPLES / "policy-format3-logits.json").read_text())
    np.testing.assert_allclose(
        ballyhoo.agent(folder, games, network=Loose).policy.logits(games.observations), recorded, atol=1e-5
    )
    resumed = ballyhoo.train("step-right-up", folder, resume=True, network=Loose)
    assert [row["steps"] for row in metrics_of(folder)] == [0, 1024, 2048, 3072]
    assert resumed.policy.own.loose["updates"] == 12


def test_benchmark_format_1_gives_the_summary_that_it_recorded():
    path = SAMPLES / "benchmark-format1.json"
    recorded, found = json.loads(path.read_text()), ballyhoo.compare(path, path)
    assert found.overall.first.mean == pytest.approx(recorded["relative_regret"])
    assert found.tasks["step-right-up"].first.ci95 == pytest.approx(recorded["tasks"]["step-right-up"]["ci95"])


def test_tuning_format_1_and_benchmark_format_2_give_the_search_that_they_recorded(tmp_path):
    paths = SAMPLES / "tuning-format1.json", SAMPLES / "benchmark-format2-tuned.json"
    search, benchmark = (json.loads(path.read_text()) for path in paths)
    shutil.copy(paths[0], tmp_path / "tuning.json")
    found = ballyhoo.report(tmp_path, charts=tmp_path / "charts")
    assert (found.best, found.median, found.edges) == (search["best"], search["median"], search["edges"])
    assert found.search.to_json() == benchmark["tuning"]
    assert ballyhoo.compare(paths[1], paths[1]).first.search == found.search


@pytest.mark.parametrize(
    ("grid", "arguments"),
    [
        pytest.param({"train.optimizer": ["soap", "adam"]}, {"recipe": SHORT | TINY}, id="ppo"),
        pytest.param({}, {"recipe": SHORT | TINY | {"opponent": "greedy"}}, id="opponent"),
        pytest.param({}, {"recipe": SHORT | TINY, "init": "policy-0.2.0.safetensors"}, id="init"),
        pytest.param({}, {"recipe": SHORT | TINY, "imitate": "greedy"}, id="pupil"),
        pytest.param({}, {"recipe": SHORT, "learner": "tests.training.learners:linear", "resume": True}, id="function"),
    ],
)
def test_a_training_sweep_of_0_2_0_keeps_its_cells(grid, arguments, copy_of):
    """These calls, without `resume`, made the sample. The policy to start from is seed 7 of `SHORT | TINY`."""
    folder = copy_of("sweep-0.2.0")
    shutil.copy(SAMPLES / "policy-0.2.0.safetensors", ".")
    policies = policies_in(folder)
    stored = [json.loads(path.read_text())["result"]["matches"] for path in folder.glob("cells/*.json")]
    swept = ballyhoo.sweep("circus-divas", "train", grid, folder, target=20, **arguments)
    assert {cell.kept for cell in swept.cells} == {True}
    assert all(cell.result["matches"] in stored for cell in swept.cells)
    assert policies_in(folder) == policies


@pytest.mark.parametrize(("task", "arguments"), [("eval", {"vs": "random"}), ("balance", {})])
def test_a_sweep_of_games_of_0_2_0_keeps_its_cells(task, arguments, copy_of):
    """These calls made the sample."""
    folder = copy_of("sweep-of-games-0.2.0")
    swept = ballyhoo.sweep("circus-divas", task, {"target": [20, 25]}, folder, agent="greedy", games=100, **arguments)
    assert [cell.kept for cell in swept.cells] == [True, True]
    assert "the d4 (score)" not in swept.figure_names


def test_a_benchmark_of_version_1_gives_its_figures_and_compares_with_its_own_references(copy_of, tmp_path):
    folder = copy_of("benchmark-0.2.0")
    recorded = json.loads((folder / "benchmark.json").read_text())
    assert ballyhoo.compare(folder, folder).overall.first.mean == pytest.approx(recorded["relative_regret"])
    shown = ballyhoo.report(folder, tmp_path / "page.html")
    assert shown.to_json()["unofficial_because"] == recorded["unofficial_because"]
    assert "version 1" in shown.blocks()[0]

    official = PUBLISHED / "v1" / "mmd.json"
    found = ballyhoo.compare(official, "ppo")
    assert (found.caveats, found.better) == ((), "second")
    assert found.second.relative_regret.mean == pytest.approx(0.5813, abs=1e-4)
    assert "head start" in found.table().markdown()
    assert "the figure is the sum of gaps" in found.table().markdown()
    assert "head start" not in ballyhoo.compare(official, "maskable-ppo").table().markdown()
    assert "head start" not in ballyhoo.compare("mmd", "ppo").table().markdown()
    with pytest.raises(ballyhoo.InputError, match=r"version 1, and the other benchmark version 2\. Run .* again"):
        ballyhoo.compare(official, PUBLISHED / "v2" / "pqn.json")


@pytest.mark.parametrize("sample", ["benchmark-0.2.0", "benchmark-stopped-0.2.0"])
def test_a_folder_of_version_1_takes_no_new_runs(sample, copy_of):
    folder = copy_of(sample)
    policies = policies_in(folder)
    with pytest.raises(ballyhoo.InputError, match="holds a benchmark of version 1"):
        ballyhoo.benchmark("ppo", folder, tasks="step-right-up", seeds="0-1", steps=163_840, resume=True)
    assert policies_in(folder) == policies


@pytest.mark.filterwarnings("ignore:.* began with ")
def test_a_killed_run_of_version_1_goes_on_from_its_checkpoint(copy_of):
    """The sample's process got SIGKILL just after seed 1 had saved step 131,072."""
    stopped = copy_of("benchmark-stopped-0.2.0") / "runs" / "step-right-up" / "seed-1"
    (logged,) = metrics_of(stopped)
    ballyhoo.train("step-right-up", stopped, resume=True)
    before, after = metrics_of(stopped)
    # A row holds times, which would differ if its steps had been trained again.
    assert (before["steps"], before["seconds"]) == (logged["steps"], logged["seconds"])
    assert after["steps"] == 163_840


def test_seeds_of_0_2_0_whose_agent_draws_its_moves_are_compared_and_reported(copy_of):
    """Made by `train_seeds("circus-divas", "0-1", "seeds-0.2.0", learner="drawing:drawing", target=20, recipe=SHORT)`.

    That function, which is not here, yielded `ballyhoo.agent(policy, rules, sample=True)` for a random linear policy.
    """
    folder = copy_of("seeds-0.2.0")
    regrets = [metrics_of(folder / f"seed-{seed}")[-1]["regret"] for seed in (0, 1)]
    (task,) = ballyhoo.compare(folder, folder).tasks.values()
    assert task.first.mean == pytest.approx(np.mean(regrets))
    with pytest.raises(SystemExit) as stop:
        main(["report", str(folder), "--out", "report.html"])
    assert not stop.value.code
    assert "seeds-0.2.0" in Path("report.html").read_text(encoding="utf-8")
