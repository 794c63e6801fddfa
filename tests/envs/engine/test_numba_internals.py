"""Each name of numba's that envs/engine/numba_internals.py relies on. After an upgrade, a failure here says which."""

import re
from pathlib import Path
from pkgutil import resolve_name

import numba
import pytest

from ballyhoo.envs.engine import numba_internals

ROOT = Path(__file__).parents[3]
HELPERS = "alloca_once_value do_boundscheck for_range for_range_slice pack_array pointer_add raw_memcpy voidptr_t"
NAMES = [
    "numba.core.caching:NullCache.load_overload",
    "numba.core.caching:NullCache.save_overload",
    "numba.core.codegen:CodeLibrary.has_dynamic_globals",
    "numba.core.codegen:CPUCodegen.magic_tuple",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.config:reload_config",
    "numba.core.cpu:CPUContext.refresh",
    "numba.core.imputils:impl_ret_borrowed",
    "numba.core.serialize:dumps",
    "numba.core.typing.templates:builtin_registry.attributes",
    "numba.core.typing.templates:builtin_registry.functions",
    "numba.core.cgutils:_StructProxy._getvalue",
    *(f"numba.core.cgutils:{name}" for name in HELPERS.split()),
]


@pytest.mark.parametrize("name", NAMES)
def test_numba_has(name):
    assert resolve_name(name) is not None


@pytest.mark.parametrize("name", ["_cache", "_can_compile", "compile", "nopython_signatures", "typeof_pyval"])
def test_a_dispatcher_has(name):
    assert hasattr(numba.njit(lambda: 0), name)


@pytest.mark.parametrize("option", ["_nrt", "no_cpython_wrapper", "no_cfunc_wrapper"])
def test_njit_takes(option):
    assert hasattr(resolve_name("numba.core.cpu:CPUTargetOptions"), option)


def test_no_other_module_imports_numbas_core():
    folders = ["agents", "configs", "core", "envs", "evaluation", "experiments", "solvers", "src", "training"]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    # Its `event` module is in numba's reference.
    private = r"(from|import) numba\.core(?! import event\n)"
    users = [file.name for file in files if re.search(private, file.read_text())]
    assert users == [Path(numba_internals.__file__).name]
