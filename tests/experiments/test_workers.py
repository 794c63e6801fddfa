import logging
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import wait
from functools import partial
from pathlib import Path

import dask
import pytest
from distributed import LocalCluster, Security

import ballyhoo
from ballyhoo.experiments.execution import cluster as clusters
from ballyhoo.experiments.execution.code import identity_of_code, package_folders
from ballyhoo.experiments.execution.processes import LocalProcesses
from ballyhoo.experiments.execution.workers import Workers
from tests.experiments.accidents import Fatal, wait_to_be_stopped
from tests.training.learners import linear

RECIPE = {"steps": 2048, "num_games": 64, "rollout_steps": 16, "layers": [16], "eval_games": 60}

# With no dashboard a scheduler still serves HTTP, by default on port 8787 of every interface.
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
LOOPBACK["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Two worker processes whose working folder is not the client's, so a relative path means nothing to them."""
    elsewhere = tmp_path_factory.mktemp("workers")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(elsewhere)
        running = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK)
    with running:
        yield running.scheduler_address
    assert list(elsewhere.iterdir()) == []


@pytest.mark.slow
def test_a_search_is_the_same_everywhere(cluster, tmp_path):
    def trials(out, **how):
        return ballyhoo.tune(linear, {"spread": (0.1, 10)}, tmp_path / out, 2, ["step-right-up"], 500, **how).trials

    assert trials("here") == trials("processes", jobs=2) == trials("cluster", scheduler=cluster)


@pytest.mark.slow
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
@pytest.mark.slow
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


def test_a_task_that_always_kills_its_worker_fails_alone():
    with Workers(2) as workers:
        results = dict(workers.as_done([partial(os._exit, 1), partial(pow, 2, 3), partial(pow, 0, -1)]))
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


def test_a_worker_with_another_ballyhoo_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(ballyhoo, "__version__", "9.9")
    with pytest.raises(ballyhoo.InputError, match=r"worker has Ballyhoo version 0.*this is 9\.9"), Workers(1, cluster):
        pass


def test_a_tls_scheduler_is_reached_with_dasks_own_settings(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    key, certificate = (str(tmp_path / name) for name in ("key.pem", "certificate.pem"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    roles = {role: {"key": key, "cert": certificate} for role in ("client", "scheduler", "worker")}
    with (
        dask.config.set({f"distributed.comm.tls.{name}": it for name, it in {"ca-file": certificate, **roles}.items()}),
        LocalCluster(n_workers=1, processes=False, security=Security(), protocol="tls", **LOOPBACK) as running,
        Workers(1, running.scheduler_address) as workers,
    ):
        assert running.scheduler_address.startswith("tls://127.0.0.1")
        assert list(workers.in_order([partial(pow, 2, 5)])) == [32]


def test_ctrl_c_does_not_reach_a_worker_that_is_starting(capfd):
    others, processes = set(multiprocessing.active_children()), LocalProcesses(1)
    future = processes.submit(processes.pickled(partial(pow, 2, 5)))
    (child,) = set(multiprocessing.active_children()) - others
    while not wait([future], 0.02).done:
        os.kill(child.pid, signal.SIGINT)
    processes.close()
    assert (future.result(), capfd.readouterr().err) == (32, "")


def test_all_workers_are_told_to_stop_before_any_is_waited_for(tmp_path):
    def interrupt_once_both_have_started():
        if len(list(tmp_path.glob("started-*"))) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        list(workers.as_done([partial(wait_to_be_stopped, tmp_path, 2)] * 2, interrupt_once_both_have_started))
    assert len(list(tmp_path.glob("saved-*"))) == 2


PARENT = """
import os, pathlib, sys
from functools import partial
from ballyhoo.experiments.execution.workers import Workers
from tests.experiments.accidents import wait_to_be_stopped

folder = pathlib.Path(sys.argv[1])
with Workers(2) as workers:
    list(workers.as_done([partial(wait_to_be_stopped, folder, 2)], lambda: any(folder.iterdir()) and os._exit(9)))
"""


def test_a_worker_does_not_outlive_its_parent(tmp_path):
    # The worker shares the parent's stderr, so reading it ends only when both are gone.
    root = Path(__file__).parents[2]
    parent = subprocess.run([sys.executable, "-c", PARENT, tmp_path], cwd=root, capture_output=True, check=False)
    assert parent.returncode == 9
    assert not list(tmp_path.glob("gave-up-*"))


def test_the_identity_of_code_the_code_covers_every_package_and_any_new_module(tmp_path):
    folders = package_folders()
    for name, module in list(sys.modules.items()):
        if name.startswith("ballyhoo.") and getattr(module, "__file__", None):
            assert any(Path(module.__file__).is_relative_to(folder) for folder in folders.values()), name
    assert {"ballyhoo/training", "ballyhoo/tabletop"} <= folders.keys()

    (layer := tmp_path / "layer").mkdir()
    (layer / "old.py").write_text("x = 1")
    before = identity_of_code({"ballyhoo": tmp_path})
    assert identity_of_code({"ballyhoo/layer": layer}) == before
    (layer / "new.py").touch()
    assert identity_of_code({"ballyhoo": tmp_path}) != before


@pytest.mark.slow
def test_an_evaluation_is_the_same_on_any_number_of_processes():
    def played(jobs):
        asked = {"regret": True, "objective": "win", "luck_adjusted": True, "games": 6100, "jobs": jobs}
        return ballyhoo.evaluate("step-right-up", "pretrained", "random", **asked).to_json()

    assert played(2) == played(1)


MANY_WORKERS = """
import os, resource, ballyhoo
from ballyhoo.experiments.execution import workers
resource.setrlimit(resource.RLIMIT_NOFILE, ({}, {}))
workers.cores = lambda: 4
try:
    with workers.Workers({}) as pool:
        print(len(set(pool.in_order([os.getpid] * 4))))
except ballyhoo.InputError as error:
    print(error)
"""


@pytest.mark.parametrize(
    ("limit", "ceiling", "jobs", "printed"),
    [
        (24, 256, 4, "4"),
        (24, 24, None, "1"),
        (24, 50, None, "2"),
        (24, 50, 4, "Use --jobs 2, or have the limit raised."),
    ],
)
def test_the_workers_fit_the_limit_on_open_files(limit, ceiling, jobs, printed):
    ran = subprocess.run(
        [sys.executable, "-c", MANY_WORKERS.format(limit, ceiling, jobs)], capture_output=True, text=True
    )
    assert ran.stdout.endswith(f"{printed}\n"), ran.stderr
