"""A disk cache of machine code that cannot go stale, and whose loss costs only time.

Numba's own goes by the date of one source file, so it misses an edit to a callee or a constant in another. This one is
keyed by a digest of the function, and of every function and constant that it reaches.
"""

import hashlib
import inspect
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumMeta
from functools import cache, cached_property
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult

from ballyhoo.core.files import cache_folder
from ballyhoo.envs.engine import pieces

# Their versions stand for their code.
_LIBRARIES = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}


class KernelCache(NullCache):
    """What a numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, kernel: Any, slow: str) -> None:
        self._kernel, self._slow = kernel, slow

    @cached_property
    def cache_path(self) -> str:
        return str(cache_folder() / "kernels" / digest(self._kernel))

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        # Numba unpickles the files, so a damaged one can raise anything.
        with suppress(Exception):
            if (parts := self._file(signature, context.codegen()).load(signature)) is not None:
                return CompileResult._rebuild(context, *parts)
        if self._slow:
            _explain_once(self._slow)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:
            with suppress(OSError):
                os.makedirs(self.cache_path, exist_ok=True)  # noqa: PTH103
                file = self._file(signature, compiled.codegen)
                file.flush()  # in case the index is damaged
                file.save(signature, compiled._reduce())

    def _file(self, signature: Any, codegen: Any) -> Any:
        """One for each signature and processor, so that processes which compile at once never mix theirs up."""
        return IndexDataCacheFile(self.cache_path, _hashed(f"{signature}{codegen.magic_tuple()}".encode()), None)


@cache
def _explain_once(what: str) -> None:
    """Logging prints this on stderr, unless the program has set it up otherwise."""
    logging.getLogger("ballyhoo").warning(
        "Compiling %s for this machine, which takes seconds. It is then cached.", what
    )


def digest(kernel: Any) -> str:
    """Changes whenever the machine code might."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__, os.environ.get("NUMBA_BOUNDSCHECK")
    # Our changes to numba's compiler shape the code too. One plain function brings in their whole module.
    return _hashed("\0".join(map(str, [*versions, *_contents([kernel, pieces.widened], (), set())])).encode())


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _contents(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[object]:
    """All that numba can freeze into code from this value. Of a module, only `names` can be read."""
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] not in _LIBRARIES and (value, names) not in seen:
            seen.add((value, names))
            yield from _contents([vars(value)[name] for name in names if name in vars(value)], names, seen)
        yield value.__name__
    elif isinstance(value, np.ndarray | np.void):
        yield value.dtype, value.shape, _hashed(value.tobytes())
    elif isinstance(value, EnumMeta):
        yield list(value)
    elif isinstance(value, tuple | list):
        yield getattr(value, "_fields", len(value))
        for item in value:
            yield from _contents(item, names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        yield from _contents(value.co_consts, names, seen)
    elif inspect.isfunction(function := getattr(value, "py_func", None) or getattr(value, "_defn", value)):
        yield function.__module__, function.__qualname__, _plain(getattr(value, "targetoptions", {}))
        if function not in seen and str(function.__module__).partition(".")[0] not in _LIBRARIES:
            seen.add(function)
            yield from _function_contents(function, seen)
            if function is value:  # It may be a stub, with an `overload` beside it.
                with suppress(OSError, TypeError):
                    yield inspect.getsource(sys.modules[function.__module__])
    else:
        yield _plain(value), getattr(value, "_fields", None)


def _function_contents(function: Any, seen: set[Any]) -> Iterator[object]:
    names = tuple(_names(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return _contents([function.__code__, function.__defaults__, *used, *cells], names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)


def _plain(value: Any) -> str:
    """A `repr` that is the same in every process."""
    if isinstance(value, set | frozenset | dict):
        return str(sorted(map(_plain, value.items() if isinstance(value, dict) else value)))
    return str([*map(_plain, value)]) if isinstance(value, tuple) else repr(value)
