"""Import the class that a user names as `module:Class`. Such a name must never come from a file."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError, brief, unknown


def import_class(name: str, role: str, base: str, fits: Callable[[object], bool]) -> Any:
    """The class, if it `fits`. Errors call it a `role`, and say that it must be a subclass of `base`."""
    module, colon, attributes = name.strip().partition(":")
    if not colon:
        raise InputError(f"Name the {role} as module:Class, not {brief(name)}.")
    if module.endswith(".py") and Path(module).is_file():
        module = module.removesuffix(".py")
    # A console script does not look in the current folder, where a user's module most likely is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found: Any = import_module(module)
    except Exception as error:
        raise InputError(f"Cannot import {module} for the {role} {name}: {type(error).__name__}: {error}") from error
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            base_name = base.rpartition(".")[2]
            classes = [key for key, value in vars(found).items() if fits(value) and key != base_name]
            raise unknown(f"class in {module}", attribute, classes or [f"(it has no subclass of {base})"])
        found = getattr(found, attribute)
    if not fits(found):
        raise InputError(f"{name} is {brief(found)}, but the {role} must be a subclass of {base}.")
    return found
