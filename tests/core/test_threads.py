import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballyhoo.core.threads import in_slices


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
