"""Calls that travel to other processes, and the local processes that run them."""

import multiprocessing
import multiprocessing.connection
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from ballyhoo.agents.faults import blame, exits_refused
from ballyhoo.core.errors import InputError
from ballyhoo.core.interruption import uninterrupted
from ballyhoo.core.threads import on_one_thread
from ballyhoo.envs.engine.meter import counted_by

Value = TypeVar("Value")
Call = Callable[[], Value]


def pickled(call: Call[Any], dumps: Callable[[Any], bytes] = pickle.dumps) -> bytes:
    """A call as bytes for another process. They are never written to disk."""
    try:
        return dumps(call)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"An agent or a learner cannot be sent to another process ({error}). "
            "Define it at the top of a module, or use jobs=1."
        ) from None


def run_pickled(data: bytes) -> Any:
    """Run a call that `pickled` made."""
    try:
        call = pickle.loads(data)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"A worker cannot load an agent or a learner ({error}). Every worker must be able to import it."
        ) from None
    return run_call(call, in_a_worker=True)


def run_call(call: Call[Value], in_a_worker: bool = False) -> Value:
    """Run a call on one thread. If a user's agent fails, the error gains a note of the line."""
    try:
        # A cluster's worker may be counting the decisions of a learner in another of its threads.
        with exits_refused(), counted_by(None) if in_a_worker else nullcontext():
            return on_one_thread(call)
    except Exception as error:
        blame(error)
        raise


class LocalProcesses:
    """Up to `capacity` worker processes, started as they are needed.

    Each has a standard executor to itself. When a process dies, an executor kills all its others, and they would lose
    their work.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._latest_call: dict[ProcessPoolExecutor, Future[Any]] = {}
        # Nothing is sent down this pipe. The workers stop when our end closes, as it also does if we are killed.
        self._workers_end, self._our_end = multiprocessing.Pipe(duplex=False)

    def pickled(self, call: Call[Any]) -> bytes:
        return pickled(call)

    def submit(self, data: bytes) -> Future[Any]:
        idle = [worker for worker, call in self._latest_call.items() if call.done()]
        for worker in idle:
            try:
                return self._give(worker, data)
            except BrokenExecutor:
                worker.shutdown()
                del self._latest_call[worker]
        worker = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up_worker, (self._workers_end,))
        with uninterrupted(), _ctrl_c_blocked():
            return self._give(worker, data)

    def check_connection(self) -> None:
        """There is none to lose: a dead worker is replaced."""

    def close(self) -> None:
        """Tell all unfinished calls to stop, and then wait while they save."""
        if not all(call.done() for call in self._latest_call.values()):
            self._our_end.close()
        for worker in self._latest_call:
            worker.shutdown(cancel_futures=True)
        self._our_end.close()
        self._workers_end.close()

    def _give(self, worker: ProcessPoolExecutor, data: bytes) -> Future[Any]:
        self._latest_call[worker] = worker.submit(run_pickled, data)
        return self._latest_call[worker]


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process that starts within this does not hear Ctrl-C while it is importing. Windows has no such mask."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker(pipe: multiprocessing.connection.Connection) -> None:
    """Leave Ctrl-C and stdout to the parent, stop when it closes the pipe, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)

    def follow_parent() -> None:
        multiprocessing.connection.wait([pipe])
        # Training takes this as a request to save and stop, and anything else ends at once. The parent does not send
        # it, since on Windows a signal from outside kills.
        signal.raise_signal(signal.SIGTERM)
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
