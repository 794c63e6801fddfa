"""Solved tables in the user's cache folder. A damaged one is rebuilt, and an unwritable folder costs a warning."""

import os
import warnings
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress

import filelock
import numpy as np
import safetensors.numpy

from ballyhoo.envs.cache_folder import cache_folder
from ballyhoo.envs.files import write_atomically

Tables = dict[str, np.ndarray]


def cached_tables(key: str, solve: Callable[[], Tables]) -> Tables:
    """The tables stored under `key`, or else those that `solve` gives. Of two processes, one solves and one waits."""
    path = cache_folder() / "solutions" / f"{key}.safetensors"

    def read() -> Tables | None:
        try:
            tables = safetensors.numpy.load_file(path)
            return tables if np.array_equal(tables.pop("checksum"), _checksum(key, tables)) else None
        except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError):
            return None

    if (tables := read()) is not None:
        return tables
    with ExitStack() as held:
        # With no lock, both processes solve, which wastes only time.
        with suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(filelock.FileLock(path.with_suffix(".lock")))
        if (tables := read()) is not None:
            return tables
        if os.path.isfile(path):  # noqa: PTH113 (Path's version raises in a folder that cannot be read)
            warnings.warn(f"The cached solution {path} is damaged. Solving again.", stacklevel=2)
        tables = solve()
        try:
            write_atomically(path, safetensors.numpy.save(tables | {"checksum": _checksum(key, tables)}))
        except OSError as error:
            warnings.warn(
                f"Cannot keep the solution in {path.parent} ({error.strerror}), so it will be solved again next time. "
                "Set BALLYHOO_CACHE_DIR to a folder that can be written.",
                stacklevel=2,
            )
    return tables


def _checksum(key: str, tables: Tables) -> np.ndarray:
    total = zlib.crc32(key.encode())
    for name, table in sorted(tables.items()):
        total = zlib.crc32(table.data, zlib.crc32(f"{name}{table.dtype}{table.shape}".encode(), total))
    return np.array([total], np.int64)
