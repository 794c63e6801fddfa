"""Compile with numba. Kernels release the GIL, and check no index."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import numba

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.kernel_cache import KernelCache
from ballyhoo.envs.engine.pieces import PieceCompiler, widened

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
_PIECE = {"_nrt": False, "no_cpython_wrapper": True, "pipeline_class": PieceCompiler, **_OPTIONS}


def jit_inline(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a piece of a kernel: it is inlined into its callers, cannot allocate, and Python cannot call it.

    Numba checks its callers' arguments, and takes numbers of any width for an `int` or a `float`.
    """
    return widened(numba.njit(forceinline=True, **_PIECE)(function))


def jit_outline(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `jit_inline`, but too large to inline, and free to add up its floats in any order."""
    return widened(numba.njit(fastmath=_FASTMATH, **_PIECE)(function))


def jit_cached(allocates: bool = False, fastmath: bool = False, slow: str = "") -> Callable[[Function], Function]:
    """Compile a function that Python calls, and keep it on disk. If that takes seconds, `slow` says what it is for."""

    def decorate(function: Function) -> Function:
        kernel = numba.njit(_nrt=allocates, fastmath=fastmath and _FASTMATH, **_OPTIONS)(function)
        kernel._cache = KernelCache(kernel, slow)
        kernel.compile = _no_collections()(kernel.compile)
        return cast(Function, kernel)

    return decorate


@contextmanager
def _no_collections() -> Iterator[None]:
    """Compiling makes so many objects that looking among them for garbage would take a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def typed_for(kernel: Any, *arguments: Any) -> Callable[..., Any]:
    """The kernel, for arguments of exactly these types. Looking them up, most of a short call, is done only now."""
    return kernel.compile(tuple(map(kernel.typeof_pyval, arguments)))


def bind(kernel: Any, *arguments: Any) -> Callable[[], Any]:
    """The kernel's call with these arguments."""
    return partial(typed_for(kernel, *arguments), *arguments)
