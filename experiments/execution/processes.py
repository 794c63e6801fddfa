"""Tasks that travel to other processes, and local processes as a pool of workers."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ballyhoo.agents.faults import blame
from ballyhoo.core.errors import InputError
from ballyhoo.core.interruption import uninterrupted
from ballyhoo.core.threads import on_one_thread

Value = TypeVar("Value")
Task = Callable[[], Value]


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
    return run_alone(task)


def run_alone(task: Task[Value]) -> Value:
    """Run a task as a worker does, noting the line of a user's agent that fails."""
    try:
        return on_one_thread(task)
    except Exception as error:
        blame(error)
        raise


class _Process:
    """One local worker. Each has an executor to itself, so that its death costs only its own task."""

    def __init__(self, parcel: bytes) -> None:
        self._heard, self._stop = multiprocessing.Pipe(duplex=False)
        self.executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in, (self._heard,))
        with _ctrl_c_blocked():
            self.latest: Future[Any] = self.executor.submit(run_packed, parcel)

    def close(self) -> None:
        if not self.latest.done():
            self._stop.send_bytes(b"stop")
        self.executor.shutdown(cancel_futures=True)
        self._heard.close()
        self._stop.close()


class Processes:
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
        with uninterrupted():
            self._workers.append(worker := _Process(parcel))
        return worker.latest

    def check(self) -> None:
        """A dead worker is replaced, so there is always somewhere to run."""

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process that starts within this does not hear Ctrl-C while it is importing. Windows has no such mask."""
    mask = getattr(signal, "pthread_sigmask", None)
    before = mask and mask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def _settle_in(stop: Connection) -> None:
    """Leave Ctrl-C and stdout to the parent, stop when it asks, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def obey_parent() -> None:
        with suppress(EOFError, OSError):
            while stop.recv_bytes():
                # Training takes this as a request to save and stop; anything else just ends. It is raised here, since
                # on Windows a signal from outside kills at once.
                signal.raise_signal(signal.SIGTERM)
        os._exit(1)

    threading.Thread(target=obey_parent, daemon=True).start()
