"""Run independent tasks here, in local processes or on a Dask cluster. The results are the same on all three."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from itertools import islice
from typing import Protocol, Self

from ballyhoo.core.errors import InputError, require_extra, whole_number
from ballyhoo.core.threads import cores
from ballyhoo.experiments.execution.processes import Processes, Task, Value, run_alone

MAX_JOBS = 256
# A task that takes its process down this often is the cause, and not a bystander.
ATTEMPTS = 3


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

    def __enter__(self) -> Self:
        if self.scheduler is not None:
            from ballyhoo.experiments.execution.cluster import Cluster

            self._pool = Cluster(self.scheduler)
        elif self.jobs > 1:
            self._pool = Processes(self.jobs)
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def as_done(
        self, tasks: Iterable[Task[Value]], waiting: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[int, Value | Exception]]:
        """Each task's number, with its result or what it raised. `waiting` is called after each idle second.

        A task whose process is killed is run again.
        """
        numbered = enumerate(tasks)
        if (pool := self._pool) is None:
            yield from ((number, _attempt(partial(run_alone, task))) for number, task in numbered)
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
            if not done:
                waiting()
            for future in done:
                number, task = running.pop(future)
                if not isinstance(result := _attempt(future.result), BrokenExecutor):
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


def _attempt(task: Task[Value]) -> Value | Exception:
    try:
        return task()
    except Exception as error:
        return error
