"""Quick ways for a kernel to fill or read a vector. Building observations takes as long as playing the game."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils, imputils
from numba.extending import intrinsic

from ballyhoo.envs.jit import rule


def bit_table(width: int, dtype: type) -> np.ndarray:
    """For each number of that many bits, a row of its bits, lowest first."""
    return (np.arange(1 << width)[:, None] >> np.arange(width) & 1).astype(dtype)


@rule
def put(out: np.ndarray, index: int, value: float) -> None:
    """`out[index] = value`, without numba's test for a negative index."""
    out[np.uintp(index)] = value


@intrinsic
def paste(typing_context: Any, out: Any, start: Any, row: Any) -> Any:
    """`out[start : start + len(row)] = row`. For a row of a constant table this compiles to a move or two."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 2))
        if context.enable_boundscheck:
            last = builder.add(arguments[1], builder.sub(source.nitems, source.nitems.type(1)))
            for index in (arguments[1], last):
                cgutils.do_boundscheck(context, builder, index, target.nitems)
        cgutils.raw_memcpy(
            builder, builder.gep(target.data, [arguments[1]]), source.data, source.nitems, source.itemsize
        )

    if out.dtype == row.dtype and out.layout == row.layout == "C":
        return types.void(out, types.intp, row), generate
    return None


@intrinsic
def front(typing_context: Any, vector: Any, count: Any) -> Any:
    """`vector[:count]` for a count within its length. Unlike a slice's, a constant count stays a constant."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(vector)(context, builder, arguments[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, arguments[1], builder.add(view.nitems, view.nitems.type(1)))
        view.nitems, view.shape = arguments[1], cgutils.pack_array(builder, [arguments[1]])
        return imputils.impl_ret_borrowed(context, builder, vector, view._getvalue())

    return (vector(vector, types.intp), generate) if vector.ndim == 1 else None


@intrinsic
def word(typing_context: Any, vector: Any, start: Any) -> Any:
    """The eight bytes from `start` as one little-endian number, in a single load."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, whole = context.make_array(vector)(context, builder, arguments[0]), context.get_value_type(types.uint64)
        if context.enable_boundscheck:
            for index in (arguments[1], builder.add(arguments[1], arguments[1].type(7))):
                cgutils.do_boundscheck(context, builder, index, source.nitems)
        return builder.load(builder.bitcast(builder.gep(source.data, [arguments[1]]), whole.as_pointer()), align=1)

    return (types.uint64(vector, types.intp), generate) if vector.dtype.bitwidth == 8 and vector.layout == "C" else None
