"""A Dask cluster as a pool of workers. Tasks and results travel through it, so no disk is shared."""

import asyncio
import errno
import logging
import warnings
from concurrent.futures import Future, ThreadPoolExecutor

from distributed import Client
from distributed.comm import connect
from distributed.protocol.pickle import dumps

from ballyhoo.core.errors import InputError, brief
from ballyhoo.experiments.execution.processes import Task, Value, packed, run_packed

CONNECT_SECONDS = 4


class Cluster:
    """A connection to a scheduler. Dask itself runs a task again if its worker is lost."""

    room = 1000

    def __init__(self, address: str) -> None:
        self.address = address
        # Given no address, Dask would start a cluster of its own.
        if not isinstance(address, str) or not address.rpartition(":")[2].isdecimal() or ":" not in address[1:]:
            raise InputError(f"A scheduler's address looks like tcp://127.0.0.1:8786, not {brief(address)}.")
        try:
            # In a thread of its own, since a notebook's already has an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _greet(address)).result()
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, OverflowError) as error:
            reason = f"no answer in {CONNECT_SECONDS} s" if isinstance(error, OSError) else error
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({reason}). Start one with `dask scheduler`, "
                "or leave out --scheduler to use local processes."
            ) from None
        self._executor = self._client.get_executor(pure=False)
        if not self._client.nthreads():
            warnings.warn(f"The scheduler at {address} has no workers yet. Waiting for one.", stacklevel=2)

    def submit(self, task: Task[Value]) -> Future[Value]:
        self.check()
        return self._executor.submit(run_packed, packed(task, dumps))

    def check(self) -> None:
        if self._client.status != "running":
            raise ConnectionError(errno.ECONNRESET, f"Lost the Dask scheduler at {self.address}.")

    def close(self) -> None:
        # Closing a client that has lost its scheduler logs a traceback, which adds nothing to our own message.
        logger = logging.getLogger("distributed.client")
        silenced, logger.disabled = logger.disabled, True
        try:
            self._client.close()
        finally:
            logger.disabled = silenced


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover its handshake, so a port that accepts and says nothing would hang it."""
    comm = await asyncio.wait_for(connect(address), CONNECT_SECONDS)
    await comm.close()
