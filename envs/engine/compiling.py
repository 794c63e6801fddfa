"""Compile with numba. Kernels release the GIL, and check no index."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.kernel_cache import KernelCache

if numba.config.DISABLE_JIT:
    raise InputError(
        "Ballyhoo cannot run with NUMBA_DISABLE_JIT=1: its kernels use machine instructions that have no Python form. "
        "Unset it. To find a bad index in a kernel, set NUMBA_BOUNDSCHECK=1."
    )

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])
# A game's record in a kernel, whose fields are attributes.
Record = Any

_FASTMATH = {"reassoc", "contract", "nsz", "nnan"}
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit_inline(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a piece of a kernel: it is inlined into its callers, cannot allocate, and Python cannot call it.

    Numba checks its callers' arguments, and takes numbers of any width for an `int` or a `float`.
    """
    return numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def jit_unrolled(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `jit_inline`, but merged before it is optimised, so that a loop over a constant option unrolls.

    It is slower to compile, so it is for the hottest loops only. Its callers, up to the step, must be unrolled too.
    """
    return numba.njit(_nrt=False, inline="always", **_OPTIONS)(function)


def jit_outline(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `jit_inline`, but too large to inline, and free to add up its floats in any order."""
    return numba.njit(_nrt=False, fastmath=_FASTMATH, no_cpython_wrapper=True, **_OPTIONS)(function)


def jit_cached(allocates: bool = False, fastmath: bool = False) -> Callable[[Function], Function]:
    """Compile a function that Python calls, and keep it on disk."""

    def decorate(function: Function) -> Function:
        kernel = numba.njit(_nrt=allocates, fastmath=fastmath and _FASTMATH, **_OPTIONS)(function)
        kernel._cache = KernelCache(kernel)
        return cast(Function, kernel)

    return decorate
