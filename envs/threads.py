"""Share compiled work among threads. Plain threads survive `fork`, which numba's OpenMP pool does not."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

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


def in_slices(work: Callable[[int, int], object], count: int, threads: int) -> None:
    """Call `work(start, stop)` on equal slices of `range(count)`, one a thread. The caller's thread takes the first."""
    edges = [count * part // threads for part in range(threads + 1)]
    others = [_pool(threads - 1, os.getpid()).submit(work, *edges[part : part + 2]) for part in range(1, threads)]
    work(edges[0], edges[1])
    for other in others:
        other.result()
