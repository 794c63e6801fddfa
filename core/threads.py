"""Share compiled work among threads. Plain threads survive `fork`, which numba's OpenMP pool does not."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A pool for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="ballyhoo")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> Iterable[Result]:
    """`map(work, items)` on that many threads, or on all cores. Read the results to wait for them."""
    threads = threads or cores()
    return map(work, items) if threads == 1 else _pool(threads, os.getpid()).map(work, items)


def in_slices(work: Callable[[int, int], object], count: int, threads: int, least: int) -> None:
    """Call `work(start, stop)` on slices that cover `range(count)`, in this thread and up to `threads` - 1 others.

    Cores seldom run at one speed, so each thread takes the next slice when it is free. Slices shrink to `least` items,
    so that all finish together.
    """
    if (threads := min(threads, count // least)) <= 1:
        work(0, count)
        return
    slices = iter(_slices(count, threads, least))

    def take_slices() -> None:
        for start, stop in slices:
            work(start, stop)

    others = [_pool(threads - 1, os.getpid()).submit(take_slices) for _ in range(threads - 1)]
    try:
        take_slices()
    finally:
        wait(others)
    for other in others:
        other.result()


@lru_cache(maxsize=16)
def _slices(count: int, threads: int, least: int) -> list[tuple[int, int]]:
    edges = [0]
    while left := count - edges[-1]:
        edges.append(edges[-1] + (left if left < 2 * least else max(left * 2 // (3 * threads), least)))
    return list(pairwise(edges))


def on_one_thread(task: Callable[[], Result]) -> Result:
    """Run a task so, since the last digit of a matrix product can depend on how it is shared out."""
    with threadpool_limits(1, "blas"):
        return task()
