"""Run independent tasks here, in local processes or on a Dask cluster. The results are the same on all three."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, Protocol, Self, TypeVar

from threadpoolctl import threadpool_limits

from ballyhoo.envs.errors import InputError, require_extra, whole_number
from ballyhoo.envs.threads import cores

MAX_JOBS = 256
# A task that takes its process down this often is the cause, and not a bystander.
ATTEMPTS = 3

Value = TypeVar("Value")
Task = Callable[[], Value]


class Pool(Protocol):
    """Somewhere else to run tasks."""

    #: How many tasks it takes at once.
    room: int

    def submit(self, task: Task[Value]) -> Future[Value]: ...

    def check(self) -> None:
        """Raise if it can run nothing more."""

    def close(self) -> None: ...


class Workers:
    """A context in which tasks run: in this process if `jobs` is 1, in `jobs` local ones, or at a Dask `scheduler`.

    With neither, there is a process for each core. Entering it fails within seconds if the scheduler does not answer.
    """

    def __init__(self, jobs: int | None = 1, scheduler: str | None = None) -> None:
        if scheduler is not None:
            if jobs not in (None, 1):
                raise InputError("Give --jobs for local processes or --scheduler for a cluster, not both.")
            require_extra("cluster", "A scheduler", "distributed")
        self.jobs = min(cores(), MAX_JOBS) if jobs is None else whole_number("jobs", jobs, 1, MAX_JOBS)
        self.scheduler = scheduler
        self._pool: Pool | None = None

    @property
    def here(self) -> bool:
        """Whether tasks run in this very process."""
        return self.scheduler is None and self.jobs == 1

    def __enter__(self) -> Self:
        if self.scheduler is not None:
            from ballyhoo.evaluation.cluster import Cluster

            self._pool = Cluster(self.scheduler)
        elif not self.here:
            self._pool = _Processes(self.jobs)
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def as_done(
        self, tasks: Iterable[Task[Value]], waiting: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[int, Value | Exception]]:
        """Each task's number, with its result or what it raised. `waiting` is called about once a second.

        A task whose process is killed is run again.
        """
        numbered = enumerate(tasks)
        if (pool := self._pool) is None:
            yield from ((number, _attempt(task)) for number, task in numbered)
            return
        running: dict[Future[Value], tuple[int, Task[Value]]] = {}
        again: deque[tuple[int, Task[Value]]] = deque()
        deaths: Counter[int] = Counter()
        while True:
            again.extend(islice(numbered, pool.room - len(running) - len(again)))
            while again:
                number, task = again.popleft()
                running[pool.submit(task)] = number, task
            if not running:
                return
            done = wait(running, 1, FIRST_COMPLETED).done
            pool.check()
            waiting()
            for future in done:
                number, task = running.pop(future)
                if not isinstance(result := _attempt(future.result, limit_threads=False), BrokenExecutor):
                    yield number, result
                    continue
                deaths[number] += 1
                if deaths[number] < ATTEMPTS:
                    again.append((number, task))
                else:
                    yield number, ChildProcessError(_DIED)

    def in_order(self, tasks: Iterable[Task[Value]]) -> Iterator[Value]:
        """The results in the order of the tasks, so that sums of floats come out the same. A failure is raised."""
        early: dict[int, Value] = {}
        due = 0
        for number, result in self.as_done(tasks):
            if isinstance(result, Exception):
                raise result
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


_DIED = (
    f"A worker process died on the same task {ATTEMPTS} times. It may be out of memory; or, in a script, the call may "
    'need to be under `if __name__ == "__main__":`.'
)


def packed(task: Task[Any], dumps: Callable[[Any], bytes] = pickle.dumps) -> bytes:
    """A task ready to travel to another process. It is never written to disk."""
    try:
        return dumps(task)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"An agent cannot be sent to another process ({error}). Define it at the top of a module, or use jobs=1."
        ) from None


def run_packed(parcel: bytes) -> Any:
    """Run a task that `packed` made."""
    try:
        task = pickle.loads(parcel)
    except (ImportError, AttributeError) as error:
        raise InputError(f"A worker cannot load an agent ({error}). Every worker must be able to import it.") from None
    with threadpool_limits(1, "blas"):
        return task()


def _attempt(task: Task[Value], limit_threads: bool = True) -> Value | Exception:
    try:
        if not limit_threads:
            return task()
        # As in a worker, since the last digit of a matrix product can depend on how it is shared out.
        with threadpool_limits(1, "blas"):
            return task()
    except Exception as error:
        return error


class _Process:
    """One local worker. Each has an executor to itself, so that its death costs only its own task."""

    def __init__(self) -> None:
        self.executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)
        self.pid = self.executor.submit(os.getpid)
        self.latest: Future[Any] = self.pid

    def close(self) -> None:
        if not self.latest.done():
            # Training takes this as a request to save and stop; anything else just ends.
            with suppress(BrokenExecutor, ProcessLookupError):
                os.kill(self.pid.result(), signal.SIGTERM)
        self.executor.shutdown(cancel_futures=True)


class _Processes:
    """Up to `room` local workers, started as they are needed."""

    def __init__(self, room: int) -> None:
        self.room = room
        self._workers: list[_Process] = []

    def submit(self, task: Task[Value]) -> Future[Value]:
        parcel = packed(task)
        for worker in [worker for worker in self._workers if worker.latest.done()]:
            try:
                worker.latest = worker.executor.submit(run_packed, parcel)
                return worker.latest
            except BrokenExecutor:
                worker.close()
                self._workers.remove(worker)
        self._workers.append(worker := _Process())
        worker.latest = worker.executor.submit(run_packed, parcel)
        return worker.latest

    def check(self) -> None:
        """A dead worker is replaced, so there is always somewhere to run."""

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


def _settle_in() -> None:
    """Leave Ctrl-C and stdout to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
