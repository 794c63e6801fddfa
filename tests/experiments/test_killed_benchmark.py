"""A benchmark that is killed, and then resumed here or on a cluster, ends as an unbroken one does."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import LocalCluster

import ballyhoo
from ballyhoo.training.run.checkpoint import newest_checkpoint

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
RECIPE = {"num_games": 256, "rollout_steps": 16, "layers": [16], "checkpoint_seconds": 0}


def figures(found):
    """Its JSON, less the times."""
    return json.loads(json.dumps(found.to_json()), object_hook=lambda it: it | {"cpu_seconds": 0})


@pytest.mark.parametrize(("learner", "recipe"), [("ppo", RECIPE), ("tests.training.learners:linear", {})])
@pytest.mark.filterwarnings("ignore:.* starts again")
def test_it_equals_an_unbroken_one(tmp_path, learner, recipe):
    asked = {"tasks": "big-top", "seeds": "0-1", "steps": 300_000, "recipe": recipe}
    script = f"import ballyhoo; ballyhoo.benchmark({learner!r}, {str(tmp_path / 'here')!r}, **{asked!r})"
    second = tmp_path / "here/runs/big-top/seed-1"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as process:
        while not (second / "metrics.csv").exists() or "regret" not in (second / "metrics.csv").read_text():
            assert process.poll() is None
            time.sleep(0.005)
        os.kill(process.pid, signal.SIGKILL)
    assert not (second / "evaluation.json").exists()
    assert learner != "ppo" or 0 < newest_checkpoint(second).steps < 300_000
    shutil.copytree(tmp_path / "here", tmp_path / "cluster")

    whole = ballyhoo.benchmark(learner, tmp_path / "whole", **asked)
    here = ballyhoo.benchmark(learner, tmp_path / "here", resume=True, **asked)
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, scheduler_kwargs=scheduler, **loopback) as cluster:
        address = cluster.scheduler_address
        there = ballyhoo.benchmark(learner, tmp_path / "cluster", resume=True, scheduler=address, **asked)
    assert (here.kept, there.kept) == (1, 1)
    assert figures(here) == figures(there) == figures(whole)
    policies = [[run.policy_path.read_bytes() for run in found.runs] for found in (whole, here, there)]
    assert policies[0] == policies[1] == policies[2]
