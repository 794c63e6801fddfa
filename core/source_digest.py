"""A digest of a user's function, by which a result that it made can be told from one that an earlier version made."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

_PLAIN = (bool, int, float, str, tuple, type(None))


def source_digest(function: Callable[..., Any]) -> str | None:
    """A digest of its code, of all that it uses from the user's files, and of the plain values that it was given.

    Comments, layout, libraries and the rest of its own file do not count. It is None if there is no source.
    """
    given: list[Any] = []
    while isinstance(function, partial):
        given += [*function.args, *sorted(function.keywords.items())]
        function = function.func
    if not inspect.isroutine(function) and not inspect.isclass(function):
        given += sorted(getattr(function, "__dict__", {}).items())
        function = type(function)
    given += sorted(getattr(getattr(function, "__self__", None), "__dict__", {}).items())
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # an empty cell
            given.append(cell.cell_contents)
    try:
        # Within an `if`, so that the source of a nested function parses as it is indented.
        text = inspect.getsource(function)
        own = ast.parse(f"if True:\n{text}" if text[0].isspace() else text)
    except (OSError, TypeError, SyntaxError):
        return None
    used = _definitions_used_by(own, function)
    package = getattr(inspect.getmodule(function), "__package__", None)
    definitions = (it for it in used if not isinstance(it, ast.Import | ast.ImportFrom))
    code = [own, *definitions, *_users_files([own, *used], package, {function.__module__})]
    return hashlib.sha256(repr([*map(ast.dump, code), *filter(_is_plain, given)]).encode()).hexdigest()[:16]


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, _PLAIN)


def _definitions_used_by(own: ast.AST, function: Callable[..., Any]) -> list[ast.stmt]:
    """The statements at the top of its file that define a name which it uses, directly or through one of them."""
    try:
        statements = ast.parse(inspect.getsource(inspect.getmodule(function))).body  # type: ignore[arg-type]
    except (OSError, TypeError, SyntaxError):
        # A notebook has the source of each function, but of no module.
        return []
    wanted = _names(own, ast.Load) - _own_names(own)
    while True:
        used = [statement for statement in statements if _defined_by(statement) & wanted]
        reached = wanted.union(*(_names(statement, ast.Load) - _own_names(statement) for statement in used))
        if reached == wanted:
            return used
        wanted = reached


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    return _names(statement, ast.Store) if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) else set()


def _users_files(trees: Iterable[ast.AST], package: str | None, seen: set[str]) -> Iterator[ast.Module]:
    """The code of each module that these import, directly or not, and that is not a library's."""
    for name in _imported(trees):
        with suppress(ImportError, ValueError, AttributeError, OSError, SyntaxError):
            name = resolve_name(name, package)
            if name not in seen and _is_users(name.partition(".")[0]) and (spec := find_spec(name)) and spec.origin:
                seen.add(name)
                yield (module := ast.parse(Path(spec.origin).read_bytes()))
                yield from _users_files([module], spec.parent, seen)


def _imported(trees: Iterable[ast.AST]) -> Iterator[str]:
    """The names in their imports that may be those of modules."""
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (module := "." * node.level + (node.module or ""))
            yield from (f"{module.removesuffix('.')}.{alias.name}" for alias in node.names)


def _is_users(top_package: str) -> bool:
    if top_package == "ballyhoo" or top_package in sys.stdlib_module_names or not (spec := find_spec(top_package)):
        return False
    return not {"site-packages", "dist-packages"} & set(Path(spec.origin or "").parts)


def _own_names(tree: ast.AST) -> set[str]:
    """Its arguments and variables, which hide any of the file's that have the same names."""
    return _names(tree, ast.Store) | {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}


def _names(tree: ast.AST, use: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}
