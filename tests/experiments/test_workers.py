import logging
import os
import socket
from functools import partial
from pathlib import Path

import pytest
from distributed import LocalCluster

import ballyhoo
from ballyhoo.experiments.execution import cluster as clusters
from ballyhoo.experiments.execution import workers
from ballyhoo.experiments.execution.workers import Workers
from tests.experiments.accidents import Fatal

RECIPE = {"steps": 2048, "num_games": 64, "rollout_steps": 16, "layers": [16], "eval_games": 60}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two worker processes whose working folder is not the client's, so a relative path means nothing to them."""
    elsewhere = tmp_path_factory.mktemp("workers")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(elsewhere)
        running = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options)
    with running:
        yield running.scheduler_address
    assert list(elsewhere.iterdir()) == []


def test_training_is_the_same_everywhere(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = {"here": {}, "processes": {"jobs": 2}, "cluster": {"scheduler": cluster}}
    trained = [ballyhoo.train_seeds("circus-divas", "0-1", out, recipe=RECIPE, **how) for out, how in places.items()]
    assert trained[0].figures == trained[1].figures == trained[2].figures
    policies = [[run.policy_path.read_bytes() for run in each.runs] for each in trained]
    assert policies[0] == policies[1] == policies[2]
    assert policies[0][0] != policies[0][1]
    assert trained[2].runs[1].read_evaluation()["agent"] == str(Path("cluster/seed-1"))

    def swept(out, **how):
        grid = {"target": [20, 30]}
        return ballyhoo.sweep("circus-divas", "eval", grid, out, agent="here/seed-0", games=200, seeds="0-1", **how)

    assert swept("a").points == swept("b", scheduler=cluster).points


@pytest.mark.parametrize("place", ["processes", "cluster"])
def test_a_tournament_is_the_same_everywhere_though_a_worker_is_killed(place, cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    marker = tmp_path / "killed"
    agents = {"a": "random", "b": "pretrained", "c": partial(Fatal, marker, os.getpid())}

    def played(**how):
        return ballyhoo.tournament("circus-divas", agents, games=13_000, target=30, seed=5, **how).to_json()

    alone = played()
    assert not marker.exists()
    assert played(**({"jobs": 2} if place == "processes" else {"scheduler": cluster})) == alone
    assert marker.exists()


def test_a_task_that_always_kills_its_worker_fails_alone(monkeypatch):
    monkeypatch.setattr(workers, "ATTEMPTS", 2)
    with Workers(2) as pool:
        results = dict(pool.as_done([partial(os._exit, 1), partial(pow, 2, 3), partial(pow, 0, -1)]))
    assert [type(results[number]) for number in range(3)] == [ChildProcessError, int, ZeroDivisionError]


def test_an_agent_that_cannot_travel_is_refused():
    agents = {"a": "random", "b": lambda rules, seed: ballyhoo.agent("greedy", rules)}
    with pytest.raises(ballyhoo.InputError, match="cannot be sent to another process"):
        ballyhoo.tournament("circus-divas", agents, games=2, jobs=2)


@pytest.mark.parametrize("listening", [False, True], ids=["closed", "silent"])
def test_an_unreachable_scheduler_is_named(listening, tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.5)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(ballyhoo.InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            ballyhoo.sweep("circus-divas", "eval", {}, tmp_path / "out", agent="random", scheduler=address)
    assert not (tmp_path / "out").exists()
