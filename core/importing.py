"""Import the class or function that a user names as `module:Name`. Such a name must never come from a file."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from ballyhoo.core.errors import InputError, brief, unknown


def import_name(code: object) -> str:
    """What a class or a function is called, as `module:Name`."""
    inner = getattr(code, "func", code)
    return f"{getattr(inner, '__module__', '')}:{getattr(inner, '__qualname__', type(inner).__name__)}"


def is_importable(code: object) -> bool:
    """Whether its `import_name` would give this very object in another process."""
    module, _, name = import_name(code).partition(":")
    with suppress(KeyError, AttributeError):
        return module != "__main__" and attrgetter(name)(sys.modules[module]) is code
    return False


def import_class(name: str, role: str, base: str, fits: Callable[[object], bool]) -> Any:
    """The class, if it `fits`. Errors call it a `role`, and say that it must be a subclass of `base`."""
    base_name = base.rpartition(".")[2]

    def is_candidate(value: Any) -> bool:
        return fits(value) and value.__name__ != base_name

    found = _imported(name, role, "class", is_candidate, f"subclass of {base}")
    if not fits(found):
        raise InputError(f"{name} is {brief(found)}, but the {role} must be a subclass of {base}.")
    return found


def import_function(name: str, role: str) -> Any:
    """The function. Errors call it a `role`."""
    return _imported(name, role, "function", inspect.isfunction, "function")


def _imported(name: str, role: str, kind: str, is_candidate: Callable[[Any], bool], wanted: str) -> Any:
    module, colon, attributes = name.strip().partition(":")
    if not colon:
        raise InputError(f"Name the {role} as module:{'Class' if kind == 'class' else kind}, not {brief(name)}.")
    if module.endswith(".py") and Path(module).is_file():
        module = module.removesuffix(".py")
    # A console script does not look in the current folder, where a user's module most likely is.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found: Any = import_module(module)
    except SystemExit as error:
        raise InputError(
            f"Importing {module} for the {role} {name} ran it as a script, which then exited. "
            'Put that part of it under `if __name__ == "__main__":`.'
        ) from error
    except Exception as error:
        raise InputError(f"Cannot import {module} for the {role} {name}: {type(error).__name__}: {error}") from error
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            candidates = [key for key, value in getattr(found, "__dict__", {}).items() if is_candidate(value)]
            raise unknown(f"{kind} in {module}", attribute, candidates or [f"(it has no {wanted})"])
        found = getattr(found, attribute)
    return found
