"""Solved tables in the user's cache folder. A damaged one is rebuilt, and an unwritable folder costs a warning."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import filelock

from ballyhoo.core.files import cache_folder
from ballyhoo.core.interruption import interruptible
from ballyhoo.core.tensors import Tensors, read_tensors, write_tensors


def table_path(key: str) -> Path:
    """Where the tables under `key` are kept."""
    return cache_folder() / "solutions" / f"{key}.safetensors"


def cached_tables(key: str, solve: Callable[[], Tensors]) -> Tensors:
    """The tables stored under `key`, or else those that `solve` gives. Of two processes, one solves and one waits."""
    path = table_path(key)

    def read() -> Tensors | None:
        with suppress(OSError):
            return read_tensors(path, key)
        return None

    if (tables := read()) is not None:
        return tables
    with interruptible("Stopped while solving the game."), ExitStack() as held:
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
            write_tensors(path, tables, key)
        except OSError as error:
            warnings.warn(
                f"Cannot keep the solution in {path.parent} ({error.strerror}), so it will be solved again next time. "
                "Set BALLYHOO_CACHE_DIR to a folder that can be written.",
                stacklevel=2,
            )
    return tables
