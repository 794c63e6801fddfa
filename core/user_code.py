"""What can be seen of a user's code: its arguments, and the text of their files.

Neither shows every edit, since code can also read a config file, a notebook's global or an environment variable. So
they can prove that code has changed, but never that it has not.
"""

import hashlib
import inspect
import os
import re
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from math import isfinite
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ballyhoo.core.errors import InputError
from ballyhoo.core.importing import import_name
from ballyhoo.core.options import plain_value

# The text of some files, by their paths from where they were imported, such as `nets/conv.py`.
Files = dict[str, bytes]

_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
# A larger or deeper value is data, not a setting, and is recorded by its type alone.
_MOST_ITEMS, _MOST_DEPTH = 200, 5
_text_when_first_seen: dict[Path, bytes] = {}


def stated_identity(code: object) -> str | None:
    """The `identity` that its author gave it: text that changes whenever its behaviour does."""
    stated = getattr(code, "identity", None)
    return stated if isinstance(stated, str) and stated else None


def bound_arguments(code: Callable[..., Any]) -> dict[str, Any]:
    """The arguments that a `partial` holds, as plain values. Positional ones are under `*`."""
    if not isinstance(code, partial):
        return {}
    positional = {"*": code.args} if code.args else {}
    return bound_arguments(code.func) | {key: _recorded(value) for key, value in (positional | code.keywords).items()}


def all_arguments(code: Callable[..., Any], given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Every argument of a call with the `given` ones, as plain values: defaults and a `partial`'s are included."""
    defaults = {}
    with suppress(ValueError):  # A built-in class may have no signature.
        parameters = inspect.signature(code).parameters.values()
        defaults = {it.name: _recorded(it.default) for it in parameters if it.default is not it.empty}
    return defaults | bound_arguments(code) | {key: _recorded(value) for key, value in (given or {}).items()}


def _recorded(value: Any, depth: int = 0) -> Any:
    if isinstance(value, float) and not isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float | os.PathLike):
        return plain_value(value)
    if inspect.isroutine(value) or inspect.isclass(value):
        return import_name(value).rpartition(":")[2]
    if depth < _MOST_DEPTH:
        if isinstance(value, partial):
            return {"call": _recorded(value.func), **bound_arguments(value)}
        if is_dataclass(value) or isinstance(value, Namespace | SimpleNamespace):
            return _recorded(getattr(value, "__dict__", {}), depth + 1)
        if hasattr(value, "tolist"):
            return _recorded(value.tolist(), depth + 1)
        if isinstance(value, Mapping) and len(value) <= _MOST_ITEMS:
            return {str(key): _recorded(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list | tuple | range) and len(value) <= _MOST_ITEMS:
            return [_recorded(item, depth + 1) for item in value]
    return f"<{type(value).__name__}>"


def users_files(code: Iterable[Callable[..., Any]] = ()) -> Files:
    """Every loaded file that is not a library's, and the source of this `code` wherever it is."""
    files = {name: path.read_bytes() for name, path in _loaded_files().items()}
    for each in code:
        files |= source_of(each)
    return files


def source_of(code: Callable[..., Any]) -> Files:
    """The file that defines it; or, as in a notebook, its own source; or nothing."""
    while isinstance(code, partial):
        code = code.func
    code = inspect.unwrap(code if inspect.isroutine(code) or inspect.isclass(code) else type(code))
    if found := _file_of(sys.modules.get(code.__module__)):
        name, path = found
        return {name: path.read_bytes()}
    with suppress(OSError, TypeError):
        return {f"{re.sub(r'[^0-9A-Za-z_]', '', code.__name__)}-from-notebook.py": inspect.getsource(code).encode()}
    return {}


def text_identity(text: bytes) -> str:
    """The same for the same source. Line ends do not count, and nor does the `resume=True` that a script must gain."""
    text = re.sub(rb",\s*resume\s*=\s*(True|False)", b"", text.replace(b"\r\n", b"\n"))
    return hashlib.sha256(text).hexdigest()[:16]


def edited_among(copies: Files) -> list[str]:
    """The names of the copies whose originals now have other text. A file that cannot be found is passed over."""
    loaded, edited = _loaded_files(), []
    for name, copy in copies.items():
        places = [loaded[name]] if name in loaded else [Path(folder, name) for folder in sys.path]
        original = next((place for place in places if place.is_file()), None)
        if original and text_identity(original.read_bytes()) != text_identity(copy):
            edited.append(name)
    return edited


def check_worker_has(files: Files) -> None:
    """Refuse, in a worker, to run other text than the caller's. A worker goes on with the code that it first loaded."""
    for name, path in _loaded_files().items():
        text = _text_when_first_seen.setdefault(path, path.read_bytes())
        if name in files and text_identity(text) != text_identity(files[name]):
            raise InputError(
                f"A worker loaded another version of {name} than this command did. Give every worker the same file, "
                "restart any that are still running, and do not edit it while they start."
            )


def _loaded_files() -> dict[str, Path]:
    found = {}
    for module in list(sys.modules.values()):
        if not _is_library(module) and (file := _file_of(module)):
            found[file[0]] = file[1]
    return found


def _is_library(module: object) -> bool:
    if not isinstance(module, ModuleType):
        return True
    # `vars`, since asking a lazy module for an attribute would load it.
    path = str(vars(module).get("__file__"))
    is_installed = "site-packages" in path or "dist-packages" in path or path.startswith(_STANDARD_LIBRARY)
    return is_installed or _imported_as(module).partition(".")[0] == "ballyhoo"


def _imported_as(module: ModuleType) -> str:
    """Its full name, which for `python -m` is not its `__name__`."""
    return getattr(vars(module).get("__spec__"), "name", "")


def _file_of(module: ModuleType | None) -> tuple[str, Path] | None:
    """Its name among `Files`, and its path, if it is Python source."""
    path = Path(str(vars(module).get("__file__"))) if module else Path()
    if module is None or path.suffix != ".py" or not path.is_file():
        return None
    depth = _imported_as(module).count(".") + (2 if path.name == "__init__.py" else 1)
    return "/".join(path.resolve().parts[1:][-depth:]), path
