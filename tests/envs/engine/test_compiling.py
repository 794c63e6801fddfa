"""The disk cache of compiled code."""

import importlib
import sys
from pathlib import Path

import numba
import pytest

from ballyhoo.envs.engine.identity import identity_of_users_code, machine_code_identity

CALLEE = """
import enum
import numba
import numpy as np
from ballyhoo.authoring import jit_inline

NUMBER, TABLE, Kind = {0}, np.array([{1}]), enum.IntEnum("Kind", {{"ONE": {2}}})

@numba.extending.register_jitable
def plain():
    return {3}

@numba.njit
def deeper(default={4}):
    return default + plain()

@jit_inline
def price():
    return NUMBER + TABLE[0] + Kind.ONE.value + deeper() + {5}
"""

CALLER = """
from ballyhoo.envs.engine.compiling import jit_cached
{importing}

@jit_cached()
def total(count):
    return count * {price}()
"""
IMPORTS = {"price": "from toy_callee import price", "callee.price": "import toy_callee as callee"}


def forget():
    """Drop what a new process would not have."""
    for name in ("toy_caller", "toy_callee", "toy_stub"):
        sys.modules.pop(name, None)
    importlib.invalidate_caches()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports afresh a kernel whose callee, in another file outside Ballyhoo, has the given price in one place."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("BALLYHOO_CACHE_DIR", str(tmp_path / "cache"))

    def load(price, place=5, call="price"):
        source = CALLEE.format(*(price * (each == place) for each in range(6)))
        # A plain function brings its module's whole source into the key, which would hide the other cases.
        (tmp_path / "toy_callee.py").write_text(source if place == 3 else source.replace(" + plain()", ""))
        (tmp_path / "toy_caller.py").write_text(CALLER.format(importing=IMPORTS[call], price=call))
        forget()
        return importlib.import_module("toy_caller").total

    yield load
    forget()


@pytest.mark.parametrize("call", IMPORTS)
@pytest.mark.parametrize("place", range(6), ids=["number", "array", "enum", "jitable", "default", "code"])
def test_the_cache_is_used_until_anything_that_a_callee_reaches_changes(load, place, call):
    assert load(2, place, call)(10) == 20
    unchanged = load(2, place, call)
    assert unchanged(10) == 20
    assert unchanged.stats.cache_hits.total() == 1
    assert load(3, place, call)(10) == 30


ALIASED = """
import enum
Kind = enum.IntEnum("Kind", {{"TWO": 2, "THREE": 3, "USUAL": {0}}})
"""
OVERLOADED = """
from numba.extending import overload
from toy_stub import price

@overload(price)
def compiled_price():
    return lambda: {0}
"""


@pytest.mark.parametrize(
    ("source", "price"), [(ALIASED, "Kind.USUAL.value"), (OVERLOADED, "price()")], ids=["alias", "overload"]
)
def test_the_cache_follows_an_alias_and_an_overload_in_another_file(load, tmp_path, source, price):
    (tmp_path / "toy_stub.py").write_text("def price(): ...")
    caller = CALLER.replace("{price}()", price).format(importing="from toy_callee import *")
    (tmp_path / "toy_caller.py").write_text(caller)
    found, identities = [], []
    for value in (2, 2, 3):
        (tmp_path / "toy_callee.py").write_text(source.format(value))
        forget()
        total = importlib.import_module("toy_caller").total
        found.append((total(10), total.stats.cache_hits.total()))
        identities.append(identity_of_users_code([total]))
    assert found == [(20, 0), (20, 1), (30, 0)]
    assert identities[0] == identities[1] != identities[2]


def test_a_kernel_runs_uncached_if_the_folder_cannot_be_made(load, tmp_path):
    # A file in the way stops even a user whom permissions do not.
    (tmp_path / "cache").touch()
    total = load(2)
    assert total(10) == 20
    assert not Path(total.stats.cache_path).exists()


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[:-1],
    "a hole": lambda data: data[:500] + bytes(16) + data[516:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_is_compiled_again_and_mended(load, tmp_path, damage):
    load(2)(10)
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    for hits in (0, 1):
        total = load(2)
        assert (total(10), total.stats.cache_hits.total()) == (20, hits)


@pytest.fixture
def settings(monkeypatch):
    """A monkeypatch after which numba's settings are read again."""
    with monkeypatch.context() as patch:
        patch.delenv("NUMBA_BOUNDSCHECK", raising=False)
        yield patch
    numba.config.reload_config()


def test_bounds_checked_code_is_cached_apart(load, settings):
    plain = load(2).stats.cache_path
    settings.setenv("NUMBA_BOUNDSCHECK", "1")
    assert load(2).stats.cache_path != plain


@pytest.mark.parametrize("line", ["boundscheck: 1", "opt: '1'", "loop_vectorize: 0"])
def test_a_setting_in_numbas_config_file_is_cached_apart(load, settings, tmp_path, line):
    pytest.importorskip("yaml")
    plain = load(2).stats.cache_path
    (tmp_path / ".numba_config.yaml").write_text(line)
    settings.chdir(tmp_path)
    assert load(2).stats.cache_path != plain


def test_a_constant_that_changes_in_a_running_process_takes_effect(load):
    assert load(2, place=0)(10) == 20
    sys.modules["toy_callee"].NUMBER = 3
    assert importlib.reload(sys.modules["toy_caller"]).total(10) == 30
    in_a_new_process = load(3, place=0)
    assert (in_a_new_process(10), in_a_new_process.stats.cache_hits.total()) == (30, 1)


def half(number):
    return number / 2


def test_a_decorators_arguments_are_in_the_identity():
    decorators = [numba.njit, numba.njit(fastmath=True), numba.njit(locals={"number": numba.float32})]
    decorators += [numba.njit("f4(f4)"), numba.njit("f8(f8)")]
    assert len({machine_code_identity(decorate(half)) for decorate in decorators}) == len(decorators)


def test_the_code_of_a_ufunc_is_in_the_identity():
    assert machine_code_identity(numba.vectorize(lambda x: x + 1)) != machine_code_identity(
        numba.vectorize(lambda x: x + 2)
    )


def test_a_plug_ins_identity_follows_its_own_code_and_not_the_compiler(load, settings):
    before = identity_of_users_code([load(2)])
    settings.setenv("NUMBA_BOUNDSCHECK", "1")
    settings.setattr(numba, "__version__", "99")
    assert identity_of_users_code([load(2)]) == before != identity_of_users_code([load(3)])


def test_the_users_own_numba_cache_is_left_alone(load, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", users := str(tmp_path / "mine"))
    assert load(2).stats.cache_path.startswith(str(tmp_path / "cache"))
    assert users == numba.config.CACHE_DIR
