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
from ballyhoo.training.ppo import TurnPPO
from tests.training.networks import Loose, Plain

SAMPLES = Path(__file__).parents[1] / "samples"
RUN, EXPERT_RUN = SAMPLES / "run-format1", SAMPLES / "run-format2"
RULES = ballyhoo.make_rules("step-right-up", preset="boomtown", rounds=2)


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


def test_a_zip_from_the_learner_loads_repeats_its_moves_and_learns_on():
    model = TurnPPO.load(SAMPLES / "turn-ppo.zip", ballyhoo.multi_seat_env("circus-divas", 16, seed=0))
    games = ballyhoo.batch("circus-divas", 10, seed=0)
    for recorded in json.loads((SAMPLES / "turn-ppo-moves.json").read_text()):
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
