"""Run calls on a Dask cluster. Calls and results travel through it, so no disk is shared."""

import asyncio
import errno
import logging
import re
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

from distributed import Client, Security
from distributed.comm import connect
from distributed.protocol.pickle import dumps

from ballyhoo.core.errors import InputError, brief
from ballyhoo.experiments.execution.processes import Call, pickled

CONNECT_SECONDS = 4


class Cluster:
    """A connection to a scheduler. Dask itself runs a call again if its worker is lost."""

    capacity = 1000

    def __init__(self, address: str) -> None:
        self.address = address
        # Given no address, Dask would start a cluster of its own.
        if not isinstance(address, str) or not re.fullmatch(r".+:\d+", address):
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
        self._executor = self._client.get_executor(pure=False)
        self._run = _checked_runner()
        try:
            self._client.run(self._run)
        except ValueError as error:
            self.close()
            raise InputError(str(error)) from None
        if not self._client.nthreads():
            warnings.warn(f"The scheduler at {address} has no workers yet. Waiting for one.", stacklevel=2)

    def pickled(self, call: Call[Any]) -> bytes:
        return pickled(call, dumps)

    def submit(self, data: bytes) -> Future[Any]:
        self.check_connection()
        return self._executor.submit(self._run, data)

    def check_connection(self) -> None:
        if self._client.status != "running":
            raise ConnectionError(errno.ECONNRESET, f"Lost the Dask scheduler at {self.address}.")

    def close(self) -> None:
        # Closing a client that has lost its scheduler logs a traceback, which adds nothing to our own message.
        logger = logging.getLogger("distributed.client")
        was_disabled = logger.disabled
        logger.disabled = True
        try:
            self._client.close()
        finally:
            logger.disabled = was_disabled


def _checked_runner() -> Callable[..., Any]:
    """A function that refuses a worker with another Ballyhoo, and then runs a pickled call, if it is given one.

    Dask pickles a nested function by value, so this also works on a worker with an older Ballyhoo, or with none.
    """

    def installed() -> str:
        try:
            version = import_module("ballyhoo").__version__
        except ImportError:
            return "none"
        try:
            code = import_module("ballyhoo.experiments.execution.code").code_identity()
        except ImportError:
            code = "unknown"
        return f"{version} (code {code})"

    ours = installed()

    def run(data: bytes | None = None) -> Any:
        if installed() != ours:
            raise ValueError(
                f"A Dask worker has Ballyhoo version {installed()}, but this is {ours}. "
                "Install the same one on every worker, and restart the workers."
            )
        if data is None:
            return None
        return import_module("ballyhoo.experiments.execution.processes").run_pickled(data)

    return run


async def _greet(address: str) -> None:
    """Dask's own timeout does not cover its handshake, so a port that accepts and says nothing would hang it."""
    comm = await asyncio.wait_for(connect(address, **Security().get_connection_args("client")), CONNECT_SECONDS)
    await comm.close()
