"""Fit worker processes within the limit on open files (`ulimit -n`), which is often 1,024, and 256 on macOS."""

import os
import sys
from contextlib import suppress

# The ends of a worker's pipes that stay in this process, and two to spare for its run's files.
_FILES_A_WORKER = 10
# For starting a worker, and for whatever else this process opens meanwhile.
_SPARE_FILES = 24


def make_room_for(workers: int) -> int:
    """Raise this process's limit as far as these workers need and the system allows. Returns how many then fit.

    That is at least 1, which needs no other process.
    """
    if sys.platform == "win32" or workers == 1:
        return workers
    import resource

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    taken = _open_now() + _SPARE_FILES
    needed = taken + workers * _FILES_A_WORKER
    if limit == resource.RLIM_INFINITY or needed <= limit:
        return workers
    raised = needed if ceiling == resource.RLIM_INFINITY else min(needed, ceiling)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, ceiling))
        limit = raised
    return max((limit - taken) // _FILES_A_WORKER, 1)


def _open_now() -> int:
    """How many files are open, where the system lists them."""
    return len(os.listdir("/dev/fd")) if os.path.isdir("/dev/fd") else 0  # noqa: PTH112, PTH208
