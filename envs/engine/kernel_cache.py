"""A disk cache of machine code that cannot go stale, and whose loss costs only time.

A kernel's folder is named by its identity, which covers every function and constant that it reaches. In it is a file
for each signature and processor, so that processes which compile at once never mix theirs up.
"""

import logging
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ballyhoo.core.files import cache_folder, write_atomically
from ballyhoo.envs.engine.identity import compiled_callees, machine_code_identity, short_hash
from ballyhoo.envs.engine.numba_internals import MachineCodeCache

# The identity that each callee had when this process compiled it.
_compiled_as: WeakKeyDictionary[Any, str] = WeakKeyDictionary()


class KernelCache(MachineCodeCache):
    """The cache of one kernel. If compiling it takes seconds, `slow` says what it is for."""

    def __init__(self, kernel: Any, slow: str) -> None:
        self._kernel = kernel
        self._slow = slow

    @property
    def cache_path(self) -> str:
        return str(cache_folder() / "kernels" / machine_code_identity(self._kernel))

    def read(self, key: str) -> bytes | None:
        # The files are compressed for the sake of zlib's checksum: damaged machine code would crash the process.
        with suppress(OSError, zlib.error):
            return zlib.decompress(self._file(key).read_bytes())
        if self._slow:
            _explain_once(self._slow)
        _recompile_outdated_callees(self._kernel)
        return None

    def write(self, key: str, data: bytes) -> None:
        file = self._file(key)
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, zlib.compress(data, level=1))

    def _file(self, key: str) -> Path:
        return Path(self.cache_path, f"{short_hash(key)}.nbc")


def _recompile_outdated_callees(kernel: Any) -> None:
    """Numba keeps a callee's code for the life of the process, even if a notebook has since changed its constants.

    The kernel would be built from that old code, and stored under the identity of the new.
    """
    for callee in compiled_callees(kernel):
        current = machine_code_identity(callee)
        if _compiled_as.get(callee, current) != current:
            callee.recompile()
        _compiled_as[callee] = current


@cache
def _explain_once(what: str) -> None:
    """Logging prints this on stderr, unless the program has set it up otherwise."""
    logging.getLogger("ballyhoo").warning(
        "Compiling %s for this machine, which takes seconds. It is then cached.", what
    )
