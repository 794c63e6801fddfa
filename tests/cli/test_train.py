import json
import subprocess
import sys
from pathlib import Path

import pytest

TINY = (
    "--steps 2048 --set train.num_games=64 --set train.rollout_steps=16 --set train.layers=16 --set train.eval_games=60"
)


def test_a_run_folder_is_complete_and_brings_its_rules(cli):
    ran = cli(f"train step-right-up {TINY} --set players=3 --seed 4")
    assert ran.status == 0
    assert all(baseline in ran.out for baseline in ("random", "greedy", "cautious", "heuristic"))
    folder = Path("runs/step-right-up")
    described = json.loads((folder / "run.json").read_text())
    assert (described["seed"], described["rules"]["players"], "torch" in described["versions"]) == (4, 3, True)
    assert (folder / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "metrics.csv").read_text().splitlines()[-1].startswith("2048,")
    assert next((folder / "tensorboard").iterdir()).stat().st_size > 500
    assert cli("eval step-right-up runs/step-right-up --games 6 --json").json["rules"] == {"players": 3}

    refused = cli("eval step-right-up runs/step-right-up --set players=2")
    assert refused.status == 2
    assert "runs/step-right-up was trained for Step Right Up (players = 3)" in refused.err
    assert "is for step-right-up, not circus-divas" in cli("eval circus-divas runs/step-right-up").err


def test_the_resolved_config_and_the_stored_command_both_repeat_the_run(cli):
    cli(f"train circus-divas {TINY} --preset big-top --out a")
    cli("train circus-divas --config a/config.toml --out b")
    cli(json.loads(Path("a/run.json").read_text())["command"].removeprefix("ballyhoo").replace("'", "") + " --out c")
    scores = [json.loads(Path(f"{run}/evaluation.json").read_text())["matches"] for run in "abc"]
    assert scores[0] == scores[1] == scores[2]


def test_playing_a_saved_policy_needs_no_torch(cli):
    cli(f"train circus-divas {TINY} --opponent greedy --out run")
    script = "import sys, ballyhoo; ballyhoo.evaluate('circus-divas', 'run', games=4); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_run_is_never_overwritten(cli):
    assert cli(f"train circus-divas {TINY} --json").json["folder"] == "runs/circus-divas"
    assert cli(f"train circus-divas {TINY} --json").json["folder"] == "runs/circus-divas-2"
    before = Path("runs/circus-divas/policy.safetensors").read_bytes()
    again = cli(f"train circus-divas {TINY} --seed 1 --out runs/circus-divas")
    assert (again.status, "already holds a run" in again.err) == (2, True)
    assert "not an empty folder" in cli(f"train circus-divas {TINY} --out runs").err
    assert "seed would change" in cli("train circus-divas --resume --seed 1").err
    assert Path("runs/circus-divas/policy.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("circus-divas --steps lots", "steps"),
        ("circus-divas --opponent gredy", "Did you mean 'greedy'?"),
        ("circus-divas --device quantum", "not available"),
        ("circus-divas --set train.layers=[99999]", "at most 2,048"),
        ("circus-divas --set train.num_games=65536 --set train.rollout_steps=4096", "above the limit"),
        ("circus-divas --resume", "not a run folder"),
        ("circus-divas --seed -3", "seed"),
        ("circus-divas --config code.toml", "would import code"),
        ("step-right-up --set players=1 --opponent random", "Solitaire has no opponent"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, arguments, message):
    Path("code.toml").write_text('[train]\nopponent = "this:s"')
    ran = cli(f"train {arguments}")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert not Path("runs").exists()
