"""Solving can be stopped, leaves nothing half done, and fits under a cap on memory."""

import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest

import ballyhoo
from ballyhoo.core import progress
from ballyhoo.core.files import cache_folder
from ballyhoo.core.interruption import Interrupted, deferred_signals
from ballyhoo.solvers.circus_divas import solution
from ballyhoo.solvers.step_right_up.solver import StepRightUpSolver
from ballyhoo.solvers.table_cache import cached_tables, table_path

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It needs Linux's signals and caps on memory.")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    (tmp_path / "kernels").symlink_to(cache_folder() / "kernels", target_is_directory=True)
    monkeypatch.setenv("BALLYHOO_CACHE_DIR", str(tmp_path))


@contextmanager
def signal_at_first_progress(number=signal.SIGINT):
    def update(*advance, **progress):
        if threading.current_thread() is threading.main_thread():
            signal.raise_signal(number)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with progress.shown_by(lambda label, total: nullcontext(update)):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)


def test_hands_that_were_interrupted_are_solved_again():
    rules = ballyhoo.make_rules("step-right-up", players=1)
    games, solver = ballyhoo.batch(rules, 4, seed=0), StepRightUpSolver(rules)
    with signal_at_first_progress(), pytest.raises(KeyboardInterrupt):
        solver.batch_values(games.observations, games.masks)
    expected = StepRightUpSolver(rules).batch_values(games.observations, games.masks)
    np.testing.assert_array_equal(solver.batch_values(games.observations, games.masks), expected)


def test_a_long_solve_stops_within_a_hand_even_where_signals_are_deferred():
    rules = ballyhoo.make_rules("step-right-up", players=1, rounds=4)
    games = ballyhoo.batch(rules, 8, seed=0)
    with (
        signal_at_first_progress(signal.SIGTERM),
        deferred_signals(),
        pytest.raises(Interrupted, match="solving hands") as stop,
    ):
        StepRightUpSolver(rules).batch_values(games.observations, games.masks)
    assert stop.value.signal_number == signal.SIGTERM


def test_an_interrupted_game_of_circus_divas_is_not_kept(empty_cache):
    # No other test solves this target, which would leave it in memory.
    target = 23
    with signal_at_first_progress(), pytest.raises(KeyboardInterrupt):
        solution.solution(target)
    assert not solution.is_solved(target)
    # The next call solves it again, and so reports progress.
    with signal_at_first_progress(), pytest.raises(KeyboardInterrupt):
        solution.solution(target)


@linux_only
def test_waiting_for_another_to_solve_can_be_stopped(empty_cache):
    lock = table_path("a").with_suffix(".lock")
    lock.parent.mkdir()
    hold = f"import filelock, sys; lock = filelock.FileLock({str(lock)!r}).acquire(); print(flush=True); input()"
    stopper = threading.Timer(0.1, signal.raise_signal, [signal.SIGTERM])
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with deferred_signals():
            stopper.start()
            try:
                with pytest.raises(Interrupted):
                    cached_tables("a", dict)
            finally:
                stopper.join()
                other.communicate(b"\n")
    assert not table_path("a").exists()


@linux_only
def test_a_few_hands_under_several_rules_take_little_address_space():
    program = """
import os, resource, ballyhoo

os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
ballyhoo.solve("step-right-up", deals=1, rounds=2)
with open("/proc/self/statm") as pages:
    cap = int(pages.read().split()[0]) * resource.getpagesize() + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for coins in 3, 4, 5:
    ballyhoo.solve("step-right-up", deals=2, start_coins=coins)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(
    "work",
    [
        "ballyhoo.solve('step-right-up', deals=4, rounds=5)",
        "ballyhoo.solve('step-right-up', deals=2, rounds=5, payouts=[10, 20, 40, 80, 160, 200], "
        "hire_prices=[9, 20, 90])",
        "ballyhoo.solve('circus-divas', target=200)",
        "SellingExpert(ballyhoo.make_rules('step-right-up', rounds=5, players=4), None).self_play(10_000, 0)",
    ],
)
def test_ctrl_c_stops_long_work_under_a_4_gb_cap(work, empty_cache):
    program = f"""
import resource, signal, ballyhoo
from ballyhoo.solvers.step_right_up.expert.solver import SellingExpert

signal.signal(signal.SIGINT, signal.default_int_handler)
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
print(flush=True)
{work}
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(8)
            process.send_signal(signal.SIGINT)
            assert process.wait(5) == -signal.SIGINT
        finally:
            process.kill()
