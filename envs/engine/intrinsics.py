"""SIMD, copy and prefetch intrinsics. Each saves a tenth or more of the time where it is used."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ballyhoo.envs.engine.compiling import jit_inline
from ballyhoo.envs.engine.numba_internals import borrowed_array, cgutils

_INT = ir.IntType(32)
_MOST_LANES, _CACHE_LINE = 6, 64
LANES = 64


def bit_table(width: int, dtype: type) -> np.ndarray:
    """For each number of that many bits, a row of its bits, lowest first."""
    return (np.arange(1 << width)[:, None] >> np.arange(width) & 1).astype(dtype)


def aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line. A wide load that straddles two lines costs twice as much."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    copy = room[-room.ctypes.data % _CACHE_LINE :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@jit_inline
def put(out: np.ndarray, index: int, value: float) -> None:
    """`out[index] = value`, without numba's test for a negative index."""
    out[np.uintp(index)] = value


@intrinsic
def paste(typing_context: Any, out: Any, start: Any, row: Any) -> Any:
    """`out[start : start + len(row)] = row`. For a row of a constant table this compiles to a move or two."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = _arrays(context, builder, signature, arguments)
        _check_span(context, builder, target, arguments[1], source.nitems)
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
        return borrowed_array(context, builder, vector, view)

    return (vector(vector, types.intp), generate) if vector.ndim == 1 else None


@intrinsic
def prefetch(typing_context: Any, array: Any, row: Any, size: Any) -> Any:
    """Start to bring `size` bytes from the start of that row into the cache. A row past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source = context.make_array(array)(context, builder, arguments[0])
        first = builder.mul(arguments[1], builder.extract_value(source.strides, 0))
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for_writing, nearest_cache, data = _INT(1), _INT(3), _INT(1)
        with cgutils.for_range_slice(builder, first.type(0), arguments[2], first.type(_CACHE_LINE)) as (offset, _):
            address = cgutils.pointer_add(builder, source.data, builder.add(first, offset), cgutils.voidptr_t)
            builder.call(hint, [address, for_writing, nearest_cache, data])

    return types.void(array, types.intp, types.intp), generate


@intrinsic
def widen(typing_context: Any, out: Any, start: Any, row: Any, count: Any, scale: Any) -> Any:
    """`out[start : start + count] = row[:count] * scale`, from up to six bytes below 128 to float32, all at once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = _arrays(context, builder, signature, arguments)
        _, start, _, count, scale = arguments
        _check_span(context, builder, target, start, count)
        _check_span(context, builder, source, start.type(0), count)
        place, end = builder.gep(target.data, [start]), builder.append_basic_block()
        # A case for each count, of which a constant count keeps one. Masked moves are slow on some processors.
        cases = builder.switch(count, end)
        for lanes in range(1, _MOST_LANES + 1):
            case = builder.append_basic_block()
            cases.add_case(lanes, case)
            builder.position_at_end(case)
            small, large = ir.VectorType(ir.IntType(8), lanes), ir.VectorType(ir.FloatType(), lanes)
            values = builder.sitofp(builder.load(builder.bitcast(source.data, small.as_pointer()), align=1), large)
            scales = _spread(builder, large, scale)
            builder.store(builder.fmul(values, scales), builder.bitcast(place, large.as_pointer()), align=4)
            builder.branch(end)
        builder.position_at_end(end)

    if out.dtype == types.float32 and row.dtype.bitwidth == 8 and out.layout == row.layout == "C":
        return types.void(out, types.intp, row, types.intp, types.float32), generate
    return None


@intrinsic
def sum_rows(typing_context: Any, table: Any, scales: Any, rows: Any, count: Any, start: Any, out: Any, at: Any) -> Any:
    """`out = start + scales[r] @ table[r]` for `r = rows[:count]`, in LANES columns from `at`, in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, scales, rows, start, out = _arrays(context, builder, signature, arguments)
        _, _, _, count, _, _, at = arguments
        wide, width = ir.VectorType(ir.FloatType(), LANES), builder.extract_value(table.shape, 1)
        _check_span(context, builder, out, at, at.type(LANES))

        def lanes(array: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [index]), wide.as_pointer())

        total = cgutils.alloca_once_value(builder, builder.load(lanes(start, at), align=4))
        with cgutils.for_range(builder, count) as loop:
            row = builder.zext(builder.load(builder.gep(rows.data, [loop.index])), at.type)
            scale = _spread(builder, wide, builder.load(builder.gep(scales.data, [row])))
            term = builder.load(lanes(table, builder.add(builder.mul(row, width), at)), align=4)
            product = builder.fmul(term, scale, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), lanes(out, at), align=4)

    if all(it.dtype == types.float32 and it.layout == "C" for it in (table, scales, start, out)):
        return types.void(table, scales, rows, types.intp, start, out, types.intp), generate
    return None


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arrays among an intrinsic's arguments, as structures with `data`, `shape` and `nitems`."""
    typed = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, value) for kind, value in typed if isinstance(kind, types.Array)]


def _spread(builder: Any, vector: Any, value: Any) -> Any:
    """A vector with the value in every lane."""
    first = builder.insert_element(vector(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, vector.count)(None))


def _check_span(context: Any, builder: Any, vector: Any, start: Any, count: Any) -> None:
    if context.enable_boundscheck:
        for index in (start, builder.add(start, builder.sub(count, count.type(1)))):
            cgutils.do_boundscheck(context, builder, index, vector.nitems)
