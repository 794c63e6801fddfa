"""Run independent calls here, in local processes or on a Dask cluster. On CPUs, all three give one result."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Protocol, Self

from ballyhoo.core.errors import InputError, require_extra, whole_number
from ballyhoo.core.threads import cores
from ballyhoo.experiments.execution.open_files import make_room_for
from ballyhoo.experiments.execution.processes import Call, LocalProcesses, Value, run_call

MAX_JOBS = 256
# A call that takes its process down this often is the cause, and not a bystander.
ATTEMPTS = 3
_DIED = (
    f"A worker process died on the same work {ATTEMPTS} times. It may be out of memory; or, in a script, the call may "
    'need to be under `if __name__ == "__main__":`.'
)


class Executor(Protocol):
    """Other processes that run calls."""

    #: How many calls it takes at once.
    capacity: int

    def pickled(self, call: Call[Any]) -> bytes:
        """The call as `submit` takes it, or an `InputError` if it cannot be sent."""

    def submit(self, data: bytes) -> Future[Any]:
        """Start a call."""

    def check_connection(self) -> None:
        """Raise if it can run nothing more."""

    def close(self) -> None:
        """Stop whatever is unfinished."""


class _Attempt(NamedTuple):
    """A call that has been submitted, and how often."""

    number: int
    data: bytes
    tries: int


class Workers:
    """A context in which calls run: in this process if `jobs` is 1, in `jobs` local ones, or at a Dask `scheduler`.

    With neither, there is a process for each core, as far as the limit on open files allows. Entering it fails within
    seconds if the scheduler does not answer.
    """

    def __init__(self, jobs: int | None = 1, scheduler: str | None = None) -> None:
        if scheduler is not None:
            if jobs not in (None, 1):
                raise InputError("Give --jobs for local processes or --scheduler for a cluster, not both.")
            require_extra("cluster", "A scheduler", "distributed")
        self.jobs = _local_jobs(jobs) if scheduler is None else 1
        self.scheduler = scheduler
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        if self.scheduler is not None:
            from ballyhoo.experiments.execution.cluster import Cluster

            self._executor = Cluster(self.scheduler)
        elif self.jobs > 1:
            self._executor = LocalProcesses(self.jobs)
        return self

    def __exit__(self, *error: object) -> None:
        if self._executor is not None:
            self._executor.close()
        self._executor = None

    def check_can_send(self, call: Call[Any]) -> None:
        """Refuse a call that could not reach a worker, while no file has yet been written. Call it in the context."""
        if self._executor is not None:
            self._executor.pickled(call)

    def as_done(
        self, calls: Iterable[Call[Value]], waiting: Callable[[], object] = lambda: None
    ) -> Iterator[tuple[int, Value | Exception]]:
        """Each call's number, with its result or what it raised. `waiting` is called after each idle second.

        A call whose process is killed is run again.
        """
        executor, unstarted = self._executor, enumerate(calls)
        if executor is None:
            for number, call in unstarted:
                yield number, _result_or_error(partial(run_call, call))
            return
        running: dict[Future[Value], _Attempt] = {}

        def start(attempt: _Attempt) -> None:
            running[executor.submit(attempt.data)] = attempt

        while True:
            for number, call in islice(unstarted, executor.capacity - len(running)):
                start(_Attempt(number, executor.pickled(call), tries=1))
            if not running:
                return
            finished = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            executor.check_connection()
            if not finished:
                waiting()
            for future in finished:
                attempt = running.pop(future)
                result = _result_or_error(future.result)
                if not isinstance(result, BrokenExecutor):
                    yield attempt.number, result
                elif attempt.tries < ATTEMPTS:
                    start(attempt._replace(tries=attempt.tries + 1))
                else:
                    yield attempt.number, ChildProcessError(_DIED)

    def in_order(self, calls: Iterable[Call[Value]]) -> Iterator[Value]:
        """The results in the order of the calls, so that sums of floats come out the same. A failure is raised."""
        early: dict[int, Value] = {}
        due = 0
        for number, result in self.as_done(calls):
            if isinstance(result, Exception):
                raise result
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


def _local_jobs(jobs: int | None) -> int:
    """How many processes to use. The default shrinks to fit the limit on open files, and a user's number must fit."""
    if jobs is None:
        return make_room_for(min(cores(), MAX_JOBS))
    wanted = whole_number("jobs", jobs, 1, MAX_JOBS)
    if (most := make_room_for(wanted)) < wanted:
        raise InputError(
            f"{wanted} jobs need more open files than this system allows (`ulimit -n`). "
            f"Use --jobs {most}, or have the limit raised."
        )
    return wanted


def _result_or_error(call: Call[Value]) -> Value | Exception:
    try:
        return call()
    except Exception as error:
        return error
