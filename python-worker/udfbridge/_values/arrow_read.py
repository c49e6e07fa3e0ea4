"""From canonical Arrow arrays to lists, a column at a time."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Context, Decimal, localcontext
from functools import partial
from itertools import islice, pairwise, repeat
from operator import mul, sub
from typing import Any

import pyarrow as pa

from udfbridge import types
from udfbridge._row import row_class
from udfbridge._values.arrow_types import NUMBER_CODES
from udfbridge._values.misfit import Misfit, blame_owner, convert_rows, show
from udfbridge._values.row_arguments import FEW_ROWS, argument_dict, arguments, needs_conversion
from udfbridge._values.rules import decimal_step
from udfbridge._values.session import Session

Reader = Callable[[pa.Array], list[Any]]

# Older releases make a scalar object of each value on the way to a list.
_QUICK_LISTS = int(pa.__version__.partition(".")[0]) >= 26
_AS_PYARROW_READS = (types.IntegralType, types.FloatType, types.DoubleType, types.StringType)

# Arrays of more numbers than this, on average, are made a fifth faster from views of memory.
_LONG_ARRAY = 100

_EXACT = Context(38, Emin=-999, Emax=999, clamp=0, traps=[])

_STORAGE = {
    "b": pa.int8(),
    "h": pa.int16(),
    "i": pa.int32(),
    "q": pa.int64(),
    "f": pa.float32(),
    "d": pa.float64(),
}


def list_reader(dtype: types.DataType) -> Reader:
    """From a canonical array to a fresh list of raw values."""
    match dtype:
        case types.ArrayType():
            return _list_of(dtype.elementType)
        case types.MapType():
            return map_reader(list_reader(dtype.keyType), list_reader(dtype.valueType))
        case types.StructType():
            return struct_reader([list_reader(field.dataType) for field in dtype])
        case types.DecimalType():
            return _read_decimals
    if code := NUMBER_CODES.get(type(dtype)):
        return lambda array: _read_numbers(array, code)
    return _to_list


def _list_of(element: types.DataType) -> Reader:
    is_quick = _QUICK_LISTS and isinstance(element, _AS_PYARROW_READS)
    read = _to_list if is_quick else array_reader(list_reader(element))
    code = NUMBER_CODES.get(type(element))
    if code is None:
        return read
    read_views = array_reader(lambda numbers: _view(numbers, code, len(numbers)))

    def read_numbers(array: pa.Array) -> list[Any]:
        if len(array.values) <= _LONG_ARRAY * len(array) or array.values.null_count:
            return read(array)
        return [None if view is None else view.tolist() for view in read_views(array)]

    return read_numbers


def sequence_reader(dtype: types.DataType) -> Callable[[pa.Array], Any]:
    """From a canonical array to a column that ``arguments`` takes.

    Numbers with no NULL among them are made only as they are read, and an array whose raw values
    would only be converted again stays as it is.
    """
    if needs_conversion(dtype):
        return lambda array: array
    read, code = list_reader(dtype), NUMBER_CODES.get(type(dtype))
    if code is None:
        return read
    return lambda array: (
        read(array) if array.null_count or not len(array) else _view(array, code, len(array))
    )


def argument_reader(dtype: types.DataType, session: Session) -> Reader:
    """From a canonical array to a fresh list of what a row function gets."""
    if not needs_conversion(dtype):
        return list_reader(dtype)
    child = partial(argument_reader, session=session)
    match dtype:
        case types.ArrayType():
            return array_reader(child(dtype.elementType))
        case types.MapType():
            return map_reader(child(dtype.keyType), child(dtype.valueType))
        case types.StructType():
            fields = [child(field.dataType) for field in dtype]
            return struct_reader(fields, row_class(tuple(dtype.fieldNames())))
    read, convert = list_reader(dtype), arguments(dtype, session)
    if sys.modules.get("numpy") is None:  # pyarrow also runs without it.
        return lambda array: convert(read(array))
    from udfbridge._values.numpy_arrow import nulls_of, numbers_of
    from udfbridge._values.numpy_clock import ticks_of

    ticks, code = ticks_of(dtype, session), NUMBER_CODES[type(dtype)]

    def read_times(array: pa.Array) -> list[Any]:
        at_once = None
        if ticks and len(array) > FEW_ROWS:
            at_once = ticks.from_numbers(numbers_of(array, code), nulls_of(array))
        return at_once or convert(read(array))

    return read_times


def array_reader(read_elements: Callable[[pa.Array], Any]) -> Reader:
    """Each cell is a slice of what ``read_elements`` makes of all the elements."""

    def read(array: pa.Array) -> list[Any]:
        offsets, elements = _elements(array)
        try:
            values = read_elements(elements)
        except Misfit as misfit:
            blame_owner(misfit, offsets)
            raise
        return with_nulls(array, [values[start:stop] for start, stop in pairwise(offsets)])

    return read


def map_reader(read_keys: Reader, read_values: Reader) -> Reader:
    keys_of = array_reader(lambda entries: read_keys(entries.field(0)))
    values_of = array_reader(lambda entries: read_values(entries.field(1)))

    def read(array: pa.Array) -> list[Any]:
        offsets, entries = _elements(array)
        with suppress(Misfit, TypeError):
            pairs = zip(read_keys(entries.field(0)), read_values(entries.field(1)), strict=False)
            cells = [*map(dict, map(islice, repeat(pairs), map(sub, offsets[1:], offsets)))]
            if sum(map(len, cells)) == len(entries):
                return with_nulls(array, cells)
        return read_each(array)  # It says what is wrong, and where.

    def read_each(array: pa.Array) -> list[Any]:
        cells = zip(keys_of(array), values_of(array), strict=True)
        entries = [None if cell[0] is None else cell for cell in cells]
        return convert_rows(lambda cell: argument_dict(*cell), entries)

    return read


def struct_reader(fields: Sequence[Reader], kind: type[tuple[Any, ...]] = tuple) -> Reader:
    def read(array: pa.Array) -> list[Any]:
        # flatten, unlike field, hides whatever lies under a NULL struct.
        columns = [field(child) for field, child in zip(fields, array.flatten(), strict=True)]
        rows = zip(*columns, strict=True) if columns else repeat((), len(array))
        cells = rows if kind is tuple else map(tuple.__new__, repeat(kind), rows)
        return with_nulls(array, list(cells))

    return read


def _to_list(array: pa.Array) -> list[Any]:
    try:
        values: list[Any] = array.to_pylist()
    except UnicodeDecodeError:
        return convert_rows(_to_value, array)
    return values


def _to_value(cell: pa.Scalar) -> Any:
    try:
        return cell.as_py()
    except UnicodeDecodeError as error:
        raise Misfit(
            f"The string {show(error.object.decode(errors='replace'))} is not valid UTF-8."
            " Mend its source, or read the column as binary."
        ) from None


def _read_decimals(array: pa.Array) -> list[Any]:
    """By way of integers or text, in a seventh or a third of the time of ``to_pylist``."""
    try:
        unscaled = array.view(pa.decimal128(38)).cast(pa.int64())
    except pa.ArrowInvalid:
        texts = array.cast(pa.string()).to_pylist()
        return [None if text is None else Decimal(text) for text in texts]
    numbers = _numbers(unscaled, "q", len(array)) if len(array) else []
    with localcontext(_EXACT):
        step = decimal_step(array.type.scale)
        return with_nulls(array, [*map(mul, repeat(step), numbers)])


def _read_numbers(array: pa.Array, code: str) -> list[Any]:
    if not len(array) or (array.null_count and _QUICK_LISTS):
        return _to_list(array.view(_STORAGE[code]))
    return with_nulls(array, _numbers(array, code, len(array)))


def _numbers(array: pa.Array, code: str, count: int) -> list[Any]:
    return _view(array, code, count).tolist()


def _view(array: pa.Array, code: Any, count: int) -> memoryview:
    """The first ``count`` numbers in the array's second buffer: its values, or its offsets."""
    width = _STORAGE[code].byte_width
    data = memoryview(array.buffers()[1])[array.offset * width : (array.offset + count) * width]
    return data.cast(code)


def _elements(array: pa.Array) -> tuple[list[int], pa.Array]:
    """The offsets of a list or map array, counted from 0, and the elements that they span."""
    if not len(array):
        return [0], array.values.slice(0, 0)
    offsets = _numbers(array, "i", len(array) + 1)
    first = offsets[0]
    elements = array.values.slice(first, offsets[-1] - first)
    return [offset - first for offset in offsets] if first else offsets, elements


def with_nulls(array: pa.Array, cells: list[Any]) -> list[Any]:
    """Puts None in ``cells`` wherever the array is NULL."""
    if array.null_count:
        bits = int.from_bytes(
            array.buffers()[0][array.offset // 8 :][: len(array) // 8 + 2], "little"
        )
        valid = f"{bits >> array.offset % 8:0{len(array)}b}"[::-1]  # A digit for each row.
        row = -1
        for _ in range(array.null_count):
            row = valid.find("0", row + 1)
            cells[row] = None
    return cells
