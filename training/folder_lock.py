"""Keep a second process out of a folder. The lock dies with the process that holds it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from ballyhoo.envs.errors import InputError

LOCK = ".lock"


@contextmanager
def locked(folder: Path, if_busy: str) -> Iterator[None]:
    """Make the folder if need be, and hold it. `if_busy` says who else would be holding it."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{if_busy}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
