"""Compile with numba. Kernels release the GIL, and check no index."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.kernel_cache import KernelCache
from ballyhoo.envs.engine.numba_internals import (
    NO_ALLOCATION,
    NOT_CALLED_FROM_C,
    NOT_CALLED_FROM_PYTHON,
    typed_for,
    use_cache,
)

if numba.config.DISABLE_JIT:
    raise InputError(
        "Ballyhoo cannot run with NUMBA_DISABLE_JIT=1: its kernels use machine instructions that have no Python form. "
        "Unset it. To find a bad index in a kernel, set NUMBA_BOUNDSCHECK=1."
    )

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any
"""The type of a NumPy record in a kernel, such as a game or its rules. Its fields are attributes."""

_FASTMATH = {"reassoc", "contract", "nsz", "nnan"}
_OPTIONS = {"nogil": True, "error_model": "numpy", **NOT_CALLED_FROM_C}
_PIECE_OPTIONS = {**_OPTIONS, **NO_ALLOCATION, **NOT_CALLED_FROM_PYTHON}


def jit_inline(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a piece of a kernel: it is inlined into its callers, cannot allocate, and Python cannot call it.

    Args:
        function: A function that numba can compile. It is compiled when a kernel first calls it, for the types that
            it is given, so an argument annotated `int` may be a whole number of any width.

    Returns:
        The compiled function, for a `Kernel` or for other compiled functions to call.
    """
    return numba.njit(forceinline=True, **_PIECE_OPTIONS)(function)


def jit_outline(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `jit_inline`, but too large to inline, and free to add up its floats in any order."""
    return numba.njit(fastmath=_FASTMATH, **_PIECE_OPTIONS)(function)


def jit_cached(allocates: bool = False, fastmath: bool = False, slow: str = "") -> Callable[[Function], Function]:
    """Compile a function that Python calls, and keep it on disk. If that takes seconds, `slow` says what it is for."""
    options = _OPTIONS if allocates else _OPTIONS | NO_ALLOCATION

    def decorate(function: Function) -> Function:
        kernel = numba.njit(fastmath=_FASTMATH if fastmath else False, **options)(function)
        use_cache(kernel, KernelCache(kernel, slow))
        return cast(Function, kernel)

    return decorate


def bind(kernel: Any, *arguments: Any) -> Callable[[], Any]:
    """The kernel's call with these arguments."""
    return partial(typed_for(kernel, *arguments), *arguments)
