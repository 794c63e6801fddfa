"""A Dask cluster as a pool of workers. Tasks and results travel through it, so no disk is shared."""

import asyncio
import errno
import hashlib
import logging
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from distributed import Client, Security
from distributed.comm import connect
from distributed.protocol.pickle import dumps

from ballyhoo.core.errors import InputError, brief
from ballyhoo.experiments.execution.processes import Task, Value, packed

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
        except (OSError, ValueError, TypeError, OverflowError, RuntimeError) as error:
            reason = f"no answer in {CONNECT_SECONDS} s" if isinstance(error, OSError) else error
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({reason}). Start one with `dask scheduler`, "
                "or leave out --scheduler to use local processes."
            ) from None
        self._executor, self._run = self._client.get_executor(pure=False), _checked_runner()
        try:
            self._client.run(self._run)
        except ValueError as error:
            self.close()
            raise InputError(str(error)) from None
        if not self._client.nthreads():
            warnings.warn(f"The scheduler at {address} has no workers yet. Waiting for one.", stacklevel=2)

    def submit(self, task: Task[Value]) -> Future[Value]:
        self.check()
        return self._executor.submit(self._run, packed(task, dumps))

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


def _checked_runner() -> Callable[..., Any]:
    """A function that refuses a worker with another Ballyhoo, and then runs any parcel.

    Being nested, it travels whole, so it works on a worker whose Ballyhoo has no such check.
    """

    def found() -> tuple[str, str]:
        code, version = hashlib.sha256(), "none"
        with suppress(ImportError):
            version = import_module("ballyhoo").__version__
            for layer in "core", "envs", "solvers", "agents", "configs", "evaluation", "training", "experiments":
                for path in sorted(Path(import_module(f"ballyhoo.{layer}").__path__[0]).rglob("*.*"), key=str):
                    if path.suffix in (".py", ".safetensors"):
                        code.update(path.read_bytes().replace(b"\r\n", b"\n"))
        return version, code.hexdigest()[:8]

    ours = found()

    def run(parcel: bytes | None = None) -> Any:
        if (theirs := found()) != ours:
            raise ValueError(
                f"A Dask worker has Ballyhoo version {theirs[0]} (code {theirs[1]}), but this is {ours[0]} "
                f"(code {ours[1]}). Install the same one on every worker."
            )
        return parcel and import_module("ballyhoo.experiments.execution.processes").run_packed(parcel)

    return run


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover its handshake, so a port that accepts and says nothing would hang it."""
    comm = await asyncio.wait_for(connect(address, **Security().get_connection_args("client")), CONNECT_SECONDS)
    await comm.close()
