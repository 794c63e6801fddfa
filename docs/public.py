"""The public functions and classes, read from the source. The reference shows these, and a test checks them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import griffe

import ballyhoo
import ballyhoo.authoring

SOURCE = Path(__file__).parents[1] / "src"
# What the manual reads from a result or gives to a learner, where that is a class of its own.
PARTS_OF_RESULTS = ("Difference", "Estimate", "Regret", "Result", "Table", "Task", "TaskResults")


@cache
def package() -> griffe.Module:
    return griffe.load("ballyhoo", search_paths=[SOURCE], docstring_parser="google", allow_inspection=False)


def sections() -> dict[str, dict[str, griffe.Object]]:
    """For each section of the reference, its functions and classes by the paths that name them."""
    exported = {f"ballyhoo.{name}": package()[name] for name in ballyhoo.__all__}
    functions = {path: it for path, it in exported.items() if it.is_function}
    classes = {path: it for path, it in exported.items() if it.is_class}
    authoring = {
        f"ballyhoo.authoring.{name}": package()[f"authoring.{name}"]
        for name in ballyhoo.authoring.__all__
        if name not in ballyhoo.__all__
    }
    named = {it.canonical_path for it in classes.values()}
    returned = [it for function in functions.values() for it in _classes_in(function.returns)]
    for layer in "evaluation", "experiments", "training":
        returned += [it for it in _classes_under(package()[layer]) if it.name in PARTS_OF_RESULTS]
    results = {it.path: it for it in sorted(returned, key=lambda it: it.name) if it.path not in named}
    return {"functions": functions, "classes": classes, "results": results, "authoring": authoring}


def _classes_in(annotation: griffe.Expr | str | None) -> Iterator[griffe.Class]:
    """Ballyhoo's own classes that an annotation names."""
    for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
        if isinstance(part, griffe.ExprName) and part.canonical_path.startswith("ballyhoo."):
            found = package()[part.canonical_path.removeprefix("ballyhoo.")]
            if found.is_class:
                yield found.final_target if found.is_alias else found


def _classes_under(module: griffe.Module) -> Iterator[griffe.Class]:
    for member in module.members.values():
        if member.is_alias:
            continue
        if member.is_class:
            yield member
        elif member.is_module:
            yield from _classes_under(member)
