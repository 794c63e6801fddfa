"""Every public function and class has a docstring, and a function's describes each argument."""

import griffe
import pytest

from docs.public import sections

PUBLIC = {path: it for section in sections().values() for path, it in section.items()}
FUNCTIONS = {path: it for path, it in PUBLIC.items() if it.is_function}


def documented(thing, kind):
    return [section.value for section in thing.docstring.parsed if section.kind is kind]


@pytest.mark.parametrize("path", PUBLIC)
def test_it_has_a_docstring(path):
    assert PUBLIC[path].has_docstring


@pytest.mark.parametrize("path", FUNCTIONS)
def test_a_function_documents_each_argument(path):
    function, kinds = FUNCTIONS[path], griffe.DocstringSectionKind
    described = {it.name.lstrip("*") for section in documented(function, kinds.parameters) for it in section}
    assert described == {parameter.name for parameter in function.parameters}
