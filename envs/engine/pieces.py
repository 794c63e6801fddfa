"""Compile the pieces of a kernel no further than LLVM's IR.

Numba optimises every function and makes machine code for it, and then does both again within each caller. A piece only
ever runs inside a kernel, so it gets neither the module's passes nor machine code. It keeps the passes over a single
function, without which Step Right Up's step is a quarter slower on some processors.
"""

from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _PieceLibrary(JITCodeLibrary):
    # With no machine code, there is nowhere to put the function's Python environment.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class PieceCompiler(Compiler):
    """A `pipeline_class` for functions that Python never calls."""

    def __init__(self, typing_context: Any, context: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing_context, context, _PieceLibrary(context.codegen(), "piece"), *rest)


def widened(piece: Any) -> Any:
    """The piece, compiled once for all smaller whole numbers and constants, and not once for each."""
    resolve = piece.get_call_template

    def wide(kind: Any) -> Any:
        return types.int64 if isinstance(kind, types.Integer) and kind != types.uint64 else kind

    piece.get_call_template = lambda arguments, keywords: resolve(tuple(map(wide, arguments)), keywords)
    return piece
