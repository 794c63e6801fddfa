import multiprocessing
import time

import numpy as np
import pytest

from ballyhoo.solvers.table_cache import cached_tables


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BALLYHOO_CACHE_DIR", str(tmp_path))
    return tmp_path


def solved(value):
    return lambda: {"table": np.full((50, 50), value, np.float32)}


def test_a_table_is_solved_once_for_each_key(folder):
    assert cached_tables("a", solved(1))["table"][0, 0] == 1
    assert cached_tables("a", solved(2))["table"][0, 0] == 1
    assert cached_tables("b", solved(2))["table"][0, 0] == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:999] + b"!" + data[1000:]]
)
def test_a_damaged_table_is_noticed_and_rebuilt(folder, damage):
    cached_tables("a", solved(1))
    path = folder / "solutions" / "a.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.warns(UserWarning, match="damaged"):
        assert (cached_tables("a", solved(2))["table"] == 2).all()
    assert (cached_tables("a", solved(3))["table"] == 2).all()


def test_an_unwritable_folder_costs_only_a_warning(folder):
    (folder / "solutions").write_text("a file in the way")
    with pytest.warns(UserWarning, match="Cannot keep the solution"):
        assert cached_tables("a", solved(1))["table"][0, 0] == 1


def solve_slowly(value, barrier, results):
    barrier.wait()
    results.put(float(cached_tables("a", lambda: time.sleep(0.3) or solved(value)())["table"][0, 0]))


def test_of_two_processes_one_solves_and_both_get_its_table(folder):
    spawn = multiprocessing.get_context("spawn")
    barrier, results = spawn.Barrier(2), spawn.Queue()
    processes = [spawn.Process(target=solve_slowly, args=(value, barrier, results)) for value in (1, 2)]
    for process in processes:
        process.start()
    assert results.get(timeout=60) == results.get(timeout=60)
    for process in processes:
        process.join()
