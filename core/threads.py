"""Share compiled work among threads. Plain threads survive `fork`, which numba's OpenMP threads do not.

Python sees a signal only between compiled calls, so long work is cut into short calls. The calling thread takes its
share of them. If any thread raises, as the main one does after Ctrl-C, the others end their current call and begin no
other, and only then does the exception go on.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

# The address space that Linux reserves for a thread: its stack, and an arena for malloc.
_BYTES_A_THREAD = (8 + 64) * 2**20
# How much of a cap on the address space may go on threads.
_THREADS_SHARE = 1 / 8


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_threads() -> int:
    """A thread for each core, or fewer if they would crowd a capped address space (`ulimit -v`)."""
    if sys.platform == "linux":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY:
            return min(cores(), 1 + int(cap * _THREADS_SHARE / _BYTES_A_THREAD))
    return cores()


def in_steps(jobs: Sequence[Iterator[object]], threads: int | None = None) -> None:
    """Run generators to their ends, on that many threads or on all that are usable. Each `yield` is a place to stop."""
    waiting, stopped = iter(jobs), False

    def take_jobs() -> None:
        nonlocal stopped
        try:
            for job in waiting:
                for _ in job:
                    if stopped:
                        return
        except BaseException:
            stopped = True
            raise

    usable = usable_threads()
    threads = threads or usable
    others = []
    try:
        for _ in range(min(threads, len(jobs)) - 1):
            others.append(_executor(max(threads, usable) - 1, os.getpid()).submit(take_jobs))
        take_jobs()
        # A thread that has not begun would find nothing left to do.
        for other in others:
            if not other.cancel():
                other.result()
    except BaseException:
        stopped = True
        wait([other for other in others if not other.cancel()])
        raise


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> list[Result]:
    """`work(item)` for each item, in order, on that many threads or on all that are usable."""
    results: dict[int, Result] = {}

    def job(place: int, item: Item) -> Iterator[None]:
        results[place] = work(item)
        yield

    in_steps([job(place, item) for place, item in enumerate(items)], threads)
    return [results[place] for place in range(len(results))]


def in_slices(
    work: Callable[[int, int], object], count: int, threads: int, least: int, most: int | None = None
) -> None:
    """Call `work(start, stop)` on slices that cover `range(count)`, in this thread and up to `threads` - 1 others.

    Cores seldom run at one speed, so each thread takes the next slice when it is free. Slices shrink to `least` items,
    so that all finish together. None has more than `most`, which must be at least twice `least`.
    """
    threads, most = max(min(threads, count // least), 1), most or count
    if threads == 1 and count <= most:
        work(0, count)
    else:
        in_threads(lambda edges: work(*edges), _slices(count, threads, least, most), threads)


def on_one_thread(task: Callable[[], Result]) -> Result:
    """Run a task with one BLAS thread, since the last digit of a matrix product can depend on how it is shared out."""
    with threadpool_limits(1, "blas"):
        return task()


@cache
def _executor(threads: int, process: int) -> ThreadPoolExecutor:
    """It starts its threads as they are needed. Each process has its own, as a forked child inherits no threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="ballyhoo")


@lru_cache(maxsize=16)
def _slices(count: int, threads: int, least: int, most: int) -> list[tuple[int, int]]:
    edges = [0]
    while edges[-1] < count:
        left = count - edges[-1]
        size = min(max(left * 2 // (3 * threads), least), most, left - least)
        # What would be too little for a slice goes with the one before it.
        edges.append(count if left < 2 * least else edges[-1] + size)
    return list(pairwise(edges))
