"""The software that a result came from."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version

VERSION = "0.3.0"
_PACKAGES = ("numpy", "numba", "gymnasium", "pettingzoo", "torch", "stable-baselines3")


def versions() -> dict[str, str]:
    """The installed versions of Python and of the packages that a result depends on."""
    found = {"python": platform.python_version(), "ballyhoo": VERSION}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def software(found: Mapping[str, str]) -> str:
    """Versions in a line."""
    return ", ".join(f"{name} {number}" for name, number in found.items())
