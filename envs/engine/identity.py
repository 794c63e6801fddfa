"""The identity of a compiled function: a hash of it, and of every function and constant that it reaches."""

import hashlib
import inspect
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from enum import Enum, EnumMeta
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.extending import is_jitted

from ballyhoo.envs.engine.numba_internals import declared_signatures, overloads, reload_config

# Their versions stand for their code.
_LIBRARIES = frozenset({"numba", "llvmlite", "numpy", *sys.stdlib_module_names})
# The entries of `numba.config` that change machine code. Not every version of numba has them all.
_SETTINGS = (
    "BOUNDSCHECK",
    "CPU_FEATURES",
    "CPU_NAME",
    "DEBUGINFO_DEFAULT",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DISABLE_INTEL_SVML",
    "ENABLE_AVX",
    "EXTEND_VARIABLE_LIFETIMES",
    "JIT_COVERAGE",
    "LLVM_REFPRUNE_FLAGS",
    "LLVM_REFPRUNE_PASS",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USE_LEGACY_TYPE_SYSTEM",
    "USING_SVML",
)


def machine_code_identity(function: Any) -> str:
    """A hash of all that decides the function's machine code: its code, the compiler and the compiler's settings."""
    reload_config()
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    settings = [getattr(numba.config, name, None) for name in _SETTINGS]
    return short_hash(repr([versions, settings, _Walk(function, _LIBRARIES).facts]))


def identity_of_users_code(functions: list[Any]) -> str:
    """A hash of only the code and constants outside Ballyhoo and its libraries, so that it outlasts an upgrade."""
    # Stored runs hold this hash, in which an overload beside its stub has always counted as the text of their file.
    return short_hash(repr(_Walk(functions, _LIBRARIES | {"ballyhoo"}, overloads_beside=False).facts))


def compiled_callees(function: Any) -> list[Any]:
    """The compiled functions that this one reaches, each after those that it calls."""
    return [callee for callee in _Walk(function, _LIBRARIES).dispatchers if callee is not function]


def short_hash(data: str | bytes) -> str:
    """Sixteen hexadecimal digits."""
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:16]


class _Walk:
    """All that numba can freeze into code from a value, without going into the packages that are `opaque`."""

    def __init__(self, value: Any, opaque: Collection[str], overloads_beside: bool = True) -> None:
        self.facts: list[str] = []
        self.dispatchers: list[Any] = []
        self._opaque = opaque
        self._overloads_beside = overloads_beside
        self._overloads = [(target, overload) for target, overload in overloads() if self._is_open(overload.__module__)]
        self._seen: set[Any] = set()
        self._visit(value, ())

    def _visit(self, value: Any, names: tuple[str, ...]) -> None:
        """`names` are those that the function in hand mentions, and so all that it can read of a module."""
        if isinstance(value, ModuleType):
            self._visit_module(value, names)
        elif isinstance(value, np.ndarray | np.void):
            self._note(value.dtype, value.shape, short_hash(value.tobytes()))
        elif isinstance(value, EnumMeta):
            self._note(list(value))
            members: Mapping[str, Enum] = value.__members__
            if aliases := {name: member.name for name, member in members.items() if name != member.name}:
                self._note(aliases)
        elif isinstance(value, tuple | list):
            self._note(getattr(value, "_fields", len(value)))
            for item in value:
                self._visit(item, names)
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_names, value.co_varnames)
            self._visit(value.co_consts, names)
        elif inspect.isfunction(value):
            self._visit_plain_function(value)
        elif inspect.isfunction(getattr(value, "__wrapped__", None)):
            self._visit_decorated_function(value)
        else:
            self._note(value, getattr(value, "_fields", None))

    def _visit_module(self, module: ModuleType, names: tuple[str, ...]) -> None:
        self._note(module.__name__)
        if self._enters(module.__name__, (module, names)):
            members = vars(module)
            self._visit([members[name] for name in names if name in members], names)

    def _visit_plain_function(self, function: Any) -> None:
        self._note(function.__module__, function.__qualname__)
        if self._enters(function.__module__, function):
            self._visit_body(function)
            # It may be only a stub, whose `overload` is somewhere else in its module.
            with suppress(KeyError, OSError, TypeError):
                self._note(inspect.getsource(sys.modules[function.__module__]))
            for target, overload in self._overloads:
                if target is function and (self._overloads_beside or overload.__module__ != function.__module__):
                    self._visit(overload, ())

    def _visit_decorated_function(self, decorated: Any) -> None:
        """Visit a function that `njit`, `intrinsic`, `vectorize` or `cfunc` has wrapped."""
        function = decorated.__wrapped__
        self._note(function.__module__, function.__qualname__)
        if self._enters(function.__module__, decorated):
            self._visit_body(function)
            if is_jitted(decorated):
                self._note(decorated.targetoptions, decorated.locals, declared_signatures(decorated))
                self.dispatchers.append(decorated)

    def _visit_body(self, function: Any) -> None:
        names = tuple(_names_in(function.__code__))
        used_globals = [function.__globals__[name] for name in names if name in function.__globals__]
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        self._visit([function.__code__, function.__defaults__, used_globals, closure], names)
        # The walk never meets a method, or a library's function, so an overload of either is found by its name.
        for target, overload in self._overloads:
            is_met = inspect.isfunction(target) and self._is_open(target.__module__)
            if not is_met and getattr(target, "__name__", target) in names:
                self._visit(overload, ())

    def _enters(self, module_name: str | None, key: Any) -> bool:
        """Whether to look inside something from that module: not if its package is opaque, and only once."""
        if not self._is_open(module_name) or key in self._seen:
            return False
        self._seen.add(key)
        return True

    def _is_open(self, module_name: str | None) -> bool:
        return str(module_name).partition(".")[0] not in self._opaque

    def _note(self, *facts: Any) -> None:
        self.facts.append(_stable_repr(facts))


def _names_in(code: CodeType) -> list[str]:
    """The global and attribute names that the code mentions, those of its inner functions included."""
    names = list(code.co_names)
    for constant in code.co_consts:
        if inspect.iscode(constant):
            names += _names_in(constant)
    return names


def _stable_repr(value: Any) -> str:
    """A `repr` that is the same in every process, which a set's is not."""
    if isinstance(value, dict):
        value = list(value.items())
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=repr)
    if isinstance(value, tuple | list):
        return f"({', '.join(_stable_repr(item) for item in value)})"
    return repr(value)
