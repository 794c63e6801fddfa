"""Local processes as a pool of workers."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from typing import Any

from ballyhoo.experiments.execution.tasks import Task, Value, packed, run_packed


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
