"""Compile with numba, behind a disk cache that cannot go stale.

Numba notices a change only in a function's own file. Here the cache folder is named after the source of the function's
module and of every Ballyhoo module that it imports, so a change to any callee starts a new cache.
"""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from ballyhoo.envs.cache_folder import cache_folder

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# A game's record in a kernel, whose fields are attributes.
Record = Any

_IMPORT = re.compile(r"^from (ballyhoo\.[\w.]+) import", re.MULTILINE)
_FASTMATH = {"reassoc", "contract", "nsz", "nnan"}
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def rule(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile a piece of a kernel: it is inlined into its callers, cannot allocate, and Python cannot call it.

    Numba checks its callers' arguments, and takes numbers of any width for an `int` or a `float`.
    """
    return numba.njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)


def unrolled(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `rule`, but merged into its caller before it is optimised, so that a loop over a constant option unrolls.

    It is slower to compile, so it is for the hottest loops only. Its callers, up to the step, must be `unrolled` too.
    """
    return numba.njit(_nrt=False, inline="always", **_OPTIONS)(function)


def piece(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `rule`, but too large to inline, and free to add up its floats in any order."""
    return numba.njit(_nrt=False, fastmath=_FASTMATH, no_cpython_wrapper=True, **_OPTIONS)(function)


def compiled(*callees: str, allocates: bool = False, fastmath: bool = False) -> Callable[[Function], Function]:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    `callees` names any modules that it uses and that its own file does not import.
    """

    def decorate(function: Function) -> Function:
        folder = _folder((function.__module__, *callees))
        jit = numba.njit(cache=folder is not None, _nrt=allocates, fastmath=fastmath and _FASTMATH, **_OPTIONS)
        # Numba reads this setting as it decorates. Restoring it leaves the user's own kernels alone.
        users_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
        try:
            return cast(Function, jit(function))
        finally:
            numba.config.CACHE_DIR = users_setting

    return decorate


@cache
def _source(module: str) -> str:
    spec = find_spec(module)
    return Path(spec.origin).read_text(encoding="utf-8") if spec and spec.origin else ""


@cache
def _folder(modules: tuple[str, ...]) -> str | None:
    """The cache folder for code from these modules, or None if it cannot be written."""
    found, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            found.add(module)
            waiting += _IMPORT.findall(_source(module))
    # Numba's own key leaves out bounds checking, which changes the machine code.
    parts = [numba.__version__, os.environ.get("NUMBA_BOUNDSCHECK", ""), *map(_source, sorted(found))]
    folder = cache_folder() / "kernels" / hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return str(folder)
