"""The disk cache of compiled code."""

import importlib
import sys

import numba
import pytest

import ballyhoo
from ballyhoo.envs import jit

CALLEE = """
from ballyhoo.envs.jit import rule

@rule
def price():
    return {price}
"""
CALLER = """
from ballyhoo.envs.jit import compiled
from ballyhoo.toy_callee import price

@compiled()
def total(count):
    return count * price()
"""


def forget():
    """Drop what a new process would not have."""
    for name in ("toy_caller", "toy_callee"):
        sys.modules.pop(f"ballyhoo.{name}", None)
        vars(ballyhoo).pop(name, None)
    jit._source.cache_clear()
    jit._folder.cache_clear()
    importlib.invalidate_caches()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports afresh a kernel whose callee, in another file, returns the given price."""
    monkeypatch.setattr(ballyhoo, "__path__", [*ballyhoo.__path__, str(tmp_path)])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("BALLYHOO_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "toy_caller.py").write_text(CALLER)

    def load(price):
        (tmp_path / "toy_callee.py").write_text(CALLEE.format(price=price))
        forget()
        return importlib.import_module("ballyhoo.toy_caller").total

    yield load
    forget()


def test_the_cache_is_used_until_a_callee_in_another_file_changes(load):
    assert load(2)(10) == 20
    unchanged = load(2)
    assert unchanged(10) == 20
    assert unchanged.stats.cache_hits.total() == 1
    assert load(3)(10) == 30


def test_a_kernel_runs_uncached_if_the_folder_cannot_be_made(load, tmp_path):
    # A file in the way stops even a user whom permissions do not.
    (tmp_path / "cache").touch()
    total = load(2)
    assert total(10) == 20
    assert total.stats.cache_path is None


def test_bounds_checked_code_is_cached_apart(load, monkeypatch):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK", raising=False)
    plain = load(2).stats.cache_path
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    assert load(2).stats.cache_path != plain


def test_the_users_own_numba_cache_is_left_alone(load, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", users := str(tmp_path / "mine"))
    assert load(2).stats.cache_path.startswith(str(tmp_path / "cache"))
    assert users == numba.config.CACHE_DIR
