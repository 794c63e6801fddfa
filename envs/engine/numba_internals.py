"""Every use of numba that its reference does not promise. tests/envs/engine/test_numba_internals.py checks each name.

Numba's public `cache=True` will not do for kernels. It misses an edit to a callee or a constant in another file, it
raises on a damaged file, and its folder can be chosen only for the whole process. So a kernel gets a cache of ours.
"""

import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numba
from numba.core import cgutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.imputils import impl_ret_borrowed
from numba.core.serialize import dumps
from numba.core.typing.templates import builtin_registry

__all__ = [
    "NOT_CALLED_FROM_C",
    "NOT_CALLED_FROM_PYTHON",
    "NO_ALLOCATION",
    "MachineCodeCache",
    "borrowed_array",
    "cgutils",
    "declared_signatures",
    "overloads",
    "reload_config",
    "typed_for",
    "use_cache",
]

# Options of `numba.njit`. Code that cannot allocate need not count references to arrays, which is slow.
NO_ALLOCATION = {"_nrt": False}
NOT_CALLED_FROM_PYTHON = {"no_cpython_wrapper": True}
NOT_CALLED_FROM_C = {"no_cfunc_wrapper": True}


class MachineCodeCache(NullCache):
    """Turns what a dispatcher asks before it compiles, and tells afterwards, into reading and writing bytes."""

    def read(self, key: str) -> bytes | None:
        """What was written under this key, which names a signature and a processor, or None."""
        raise NotImplementedError

    def write(self, key: str, data: bytes) -> None:
        """Keep the code that was compiled because `read` found none."""
        raise NotImplementedError

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        data = self.read(f"{signature}{context.codegen().magic_tuple()}")
        if data is None:
            return None
        try:
            parts = pickle.loads(data)
        except (AttributeError, ImportError):
            # It names a module or a class that this process does not have.
            return None
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Code with dynamic globals holds addresses that mean nothing in another process.
        if not compiled.library.has_dynamic_globals:
            self.write(f"{signature}{compiled.codegen.magic_tuple()}", dumps(compiled._reduce()))


def use_cache(dispatcher: Any, cache: MachineCodeCache) -> None:
    """Give a compiled function this cache in place of numba's."""
    dispatcher._cache = cache


def reload_config() -> None:
    """Bring `numba.config` up to date with the environment and `.numba_config.yaml`, as numba does when it compiles."""
    numba.config.reload_config()


def declared_signatures(dispatcher: Any) -> list[Any]:
    """The signatures that a function's decorator gave it. Most have none, and are compiled for each caller."""
    return [] if dispatcher._can_compile else dispatcher.nopython_signatures


def overloads() -> Iterator[tuple[Any, Any]]:
    """Each registered `overload` or its like, as its target, a function or an attribute's name, and its function."""
    for template in builtin_registry.functions:
        if hasattr(template, "_overload_func"):
            yield template.key, template._overload_func
    for template in builtin_registry.attributes:
        if hasattr(template, "_overload_func"):
            yield template._attr, template._overload_func


def typed_for(kernel: Any, *arguments: Any) -> Callable[..., Any]:
    """The kernel, for arguments of exactly these types. Looking them up, most of a short call, is done only now."""
    return kernel.compile(tuple(kernel.typeof_pyval(argument) for argument in arguments))


def borrowed_array(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """What an intrinsic returns for a view of one of its arguments."""
    return impl_ret_borrowed(context, builder, array_type, array._getvalue())
