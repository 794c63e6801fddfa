import itertools
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballyhoo.core.threads import in_slices, in_steps, in_threads


@given(count=st.integers(0, 5000), threads=st.integers(1, 5), least=st.integers(1, 2000))
def test_slices_cover_each_item_once_and_none_is_too_small(count, threads, least):
    slices = []
    in_slices(lambda start, stop: slices.append(np.arange(start, stop)), count, threads, least)
    assert np.array_equal(np.sort(np.concatenate(slices)), np.arange(count))
    assert min(map(len, slices)) >= min(least, count)


def test_a_free_thread_takes_over_the_work_of_a_slow_one():
    done, rest_done = [], threading.Event()

    def work(start, stop):
        if start == 0:
            assert rest_done.wait(60)
        done.append(stop - start)
        if stop == 900:
            rest_done.set()

    in_slices(work, 900, 2, 10)
    assert sum(done) == 900
    assert max(done) < 450


@pytest.mark.parametrize("failing", [0, 99])
def test_an_error_in_any_slice_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        in_slices(lambda start, stop: 1 / (failing not in range(start, stop)), 100, 2, 10)


@given(count=st.integers(0, 5000), threads=st.integers(1, 5), least=st.integers(1, 100))
def test_no_slice_is_too_large(count, threads, least):
    sizes = []
    in_slices(lambda start, stop: sizes.append(stop - start), count, threads, least, most=2 * least)
    assert sum(sizes) == count
    assert max(sizes) <= 2 * least
    assert min(sizes) >= min(least, count)


def test_results_come_in_the_order_of_their_items():
    assert in_threads(lambda item: item**2, range(50), 3) == [item**2 for item in range(50)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_interrupt_in_one_thread_ends_the_endless_job_of_another_and_begins_no_more(in_caller):
    caller, both_busy, begun = threading.current_thread(), threading.Barrier(2), []

    def job(number):
        begun.append(number)
        both_busy.wait(60)
        if (threading.current_thread() is caller) == in_caller:
            raise KeyboardInterrupt
        yield from itertools.count()

    jobs = [job(number) for number in range(10)]
    with pytest.raises(KeyboardInterrupt):
        in_steps(jobs, 2)
    assert sorted(begun) == [0, 1]
    assert not any(job.gi_running for job in jobs)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on the address space.")
def test_many_cores_under_a_cap_get_few_threads_whatever_the_amount_of_work():
    program = """
import os, resource, threading, time
from ballyhoo.core.threads import in_threads

os.sched_getaffinity = lambda process: range(128)
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
for count in range(40):
    in_threads(time.sleep, [0.002] * count)
print(threading.active_count())
"""
    threads = int(subprocess.run([sys.executable, "-c", program], check=True, capture_output=True).stdout)
    assert 2 <= threads <= 8
