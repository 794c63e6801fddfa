import json
import signal
from pathlib import Path

import pytest

from ballyhoo.evaluation.stats.tally import across
from ballyhoo.training.run import session

TINY = (
    "--steps 3072 --set train.num_games=64 --set train.rollout_steps=16 --set train.layers=8 --set train.eval_games=60"
)
SAMPLE = Path(__file__).parent.parent / "samples" / "seeds-summary-format1.json"
TRAIN = "train circus-divas --jobs 1"


def test_seeds_are_summarised_stopped_resumed_and_added_to(cli, monkeypatch):
    whole = cli(f"{TRAIN} {TINY} --seeds 0-2 --out whole --json").json
    scores = [json.loads(Path(f"whole/seed-{seed}/evaluation.json").read_text())["matches"][3] for seed in range(3)]
    assert whole["figures"]["score vs heuristic"]["mean"] == across([match["score"] for match in scores]).mean
    assert whole == json.loads(Path("whole/summary.json").read_text())
    assert whole.keys() >= json.loads(SAMPLE.read_text()).keys()
    assert "already holds runs" in cli(f"{TRAIN} {TINY} --seeds 0-2 --out whole").err
    assert "would change" in cli(f"{TRAIN} --resume --out whole --set target=50").err

    write_metrics = session.write_metrics

    def interrupting(run, metrics):
        write_metrics(run, metrics)
        if len(metrics) == 2:
            signal.raise_signal(signal.SIGTERM)

    with monkeypatch.context() as patch:
        patch.setattr(session, "write_metrics", interrupting)
        stopped = cli(f"{TRAIN} {TINY} --seeds 0-1 --out parts")
    assert stopped.status == 128 + signal.SIGTERM
    assert stopped.err.endswith("To go on: ballyhoo train circus-divas --resume --out parts\n")
    assert cli(f"{TRAIN} --resume --out parts --json").json["seeds"] == [0, 1]
    finished = Path("parts/seed-0/evaluation.json").stat().st_mtime_ns
    assert cli(f"{TRAIN} --resume --out parts --seeds 0-2 --json").json["figures"] == whole["figures"]
    assert Path("parts/seed-0/evaluation.json").stat().st_mtime_ns == finished

    (curves,) = cli("report whole/seed-0 whole --json").json["groups"]
    assert (curves["seeds"], curves["curve"][-1]["steps"]) == ([0, 1, 2], 3072)
    assert "same settings and seed" in cli("report whole parts").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--seeds 0-4 --seed 1", "give only --seeds"),
        ("--seeds 1,1", "none twice"),
        ("--seeds five", "Seeds look like"),
        ("--seeds 0-99999999999", "limit is 10,000"),
        ("--seeds 0-1 --resume", "no seed-N run folders"),
        ("--seeds 0-1 --device quantum", "not available"),
        ("--jobs 2", "need --seeds"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, arguments, message):
    ran = cli(f"train circus-divas {arguments}")
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
    assert not Path("runs").exists()
