"""From lists of raw values to canonical Arrow arrays.

Unless pandas is loaded, the buffers are laid out here. ``pyarrow.array`` imports pandas wherever it
is installed, which would cost every worker of a row function 60 MiB and a third of a second.
"""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import reduce
from itertools import accumulate, compress, count, repeat
from operator import iconcat, is_
from typing import Any

import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_read import list_reader
from udfbridge._values.arrow_types import NUMBER_CODES, arrow_type, too_large
from udfbridge._values.misfit import Misfit, blame_owner, convert_rows
from udfbridge._values.results import result_converter
from udfbridge._values.rules import decimal_text
from udfbridge._values.session import Session

Writer = Callable[[list[Any]], pa.Array]

# Lays out values as the buffers after the validity bitmap, and the child arrays.
# It raises TypeError or struct.error if it meets None.
_Layout = Callable[[list[Any]], tuple[list[bytes], list[pa.Array] | None]]

# A batch is bounded in bytes, so one with this many rows has small values.
MANY_ROWS = 1000

# Looking for a NULL in all rows would cost as much as failing on one, so only so many are tried.
_SAMPLE = 32

_BINARY_DIGITS = bytes.maketrans(b"\0\1", b"01")


def list_writer(dtype: types.DataType, session: Session) -> Writer:
    """From raw values to a canonical array.

    A number out of range, or text with a lone surrogate, is a Misfit with its row.
    """
    if isinstance(dtype, types.NullType):
        return lambda values: pa.nulls(len(values))
    kind = arrow_type(dtype, session)
    layout, filler = _layout(dtype, session)

    def build(values: list[Any], validity: pa.Buffer | None) -> pa.Array:
        data, children = layout(values)
        buffers = [validity, *map(pa.py_buffer, data)]
        return pa.Array.from_buffers(kind, len(values), buffers, children=children)

    def write(values: list[Any]) -> pa.Array:
        if None not in values[:_SAMPLE]:
            with suppress(TypeError, struct.error, UnicodeEncodeError, OverflowError):
                return build(values, None)
        filled, validity = _fill_nulls(values, filler)
        try:
            return build(filled, validity)
        except (struct.error, UnicodeEncodeError, OverflowError):
            convert_rows(result_converter(dtype, session), values)
            raise

    def write_natively(values: list[Any]) -> pa.Array:
        with suppress(UnicodeEncodeError, OverflowError, pa.ArrowException):
            if isinstance(array := pa.array(values, kind), pa.Array):
                return array
        return write(values)  # It says what is wrong, and where.

    def write_bytes(values: list[Any]) -> pa.Array:
        return write_natively(values) if len(values) >= MANY_ROWS else write(values)

    def write_numbers(values: list[Any]) -> pa.Array:
        if None not in values[:_SAMPLE]:
            with suppress(struct.error):
                return build(values, None)
        return write_natively(values)

    # Once pandas is loaded, pyarrow's own builder costs nothing more. It is slower only for
    # numbers with no NULL among them, and for large bytes.
    # For a double too large for a float, it gives infinity.
    if "pandas" not in sys.modules or isinstance(dtype, types.FloatType):
        return write
    if isinstance(dtype, types.BinaryType):
        return write_bytes
    return write_numbers if type(dtype) in NUMBER_CODES else write_natively


def tick_counter(dtype: types.DataType, session: Session, as_array: bool) -> Callable[[Any], Any]:
    """From raw values mixed with dates, naive times, or else timedeltas that fit.

    It gives raw values or a canonical array, and imports pandas.
    """
    kind, read = arrow_type(dtype, session), list_reader(dtype)
    given = pa.duration("us") if pa.types.is_timestamp(kind) else kind
    if as_array:
        return lambda values: pa.array(values, given).view(kind)
    return lambda values: read(pa.array(values, given))


def _fill_nulls(values: list[Any], filler: Any) -> tuple[list[Any], pa.Buffer]:
    filled = values.copy()
    valid = bytearray(b"\1") * len(values)
    for row in compress(count(), map(is_, values, repeat(None))):
        filled[row] = filler
        valid[row] = 0
    return filled, pa.py_buffer(_bitmap(valid))


def _bitmap(flags: bytes | bytearray) -> bytes:
    digits = flags.translate(_BINARY_DIGITS)[::-1]
    return int(digits or b"0", 2).to_bytes((len(flags) + 7) // 8, "little")


def _layout(dtype: types.DataType, session: Session) -> tuple[_Layout, Any]:
    """The type's layout, and the value that lies under its NULLs."""
    match dtype:
        case types.BooleanType():
            return lambda values: ([_bitmap(bytes(values))], None), False
        case types.StringType():
            return _text_layout, ""
        case types.BinaryType():
            return _binary_layout, b""
        case types.DecimalType():
            write = list_writer(types.StringType(), session)
            return _decimal_layout(arrow_type(dtype, session), write), Decimal(0)
        case types.ArrayType():
            write = list_writer(dtype.elementType, session)
            return _list_layout(lambda cells: write(reduce(iconcat, cells, []))), ()
        case types.MapType():
            return _list_layout(_entry_writer(dtype, session)), {}
        case types.StructType():
            return _struct_layout(dtype, session), (None,) * len(dtype)
    code = NUMBER_CODES[type(dtype)]
    return lambda values: ([_pack(code, values)], None), 0


def _pack(code: str, numbers: Sequence[Any]) -> bytes:
    return struct.Struct(f"={len(numbers)}{code}").pack(*numbers)


def _offsets(cells: Iterable[Any]) -> list[int]:
    offsets = list(accumulate(map(len, cells), initial=0))
    if offsets[-1] >= 2**31:
        raise too_large()
    return offsets


def _binary_layout(values: list[bytes]) -> tuple[list[bytes], None]:
    return [_pack("i", _offsets(values)), b"".join(values)], None


def _text_layout(values: list[str]) -> tuple[list[bytes], None]:
    text = "".join(values)
    if not text.isascii():
        return _binary_layout(list(map(str.encode, values)))
    return [_pack("i", _offsets(values)), text.encode()], None


def _decimal_layout(kind: pa.DataType, write_text: Writer) -> _Layout:
    """By way of text, which Arrow parses in a third of the time that Python takes to scale."""
    return lambda values: ([write_text([*map(decimal_text, values)]).cast(kind).buffers()[1]], None)


def _list_layout(write_elements: Writer) -> _Layout:
    def layout(cells: list[Any]) -> tuple[list[bytes], list[pa.Array]]:
        offsets = _offsets(cells)
        try:
            return [_pack("i", offsets)], [write_elements(cells)]
        except Misfit as misfit:
            blame_owner(misfit, offsets)
            raise

    return layout


def _entry_writer(dtype: types.MapType, session: Session) -> Writer:
    kind = arrow_type(dtype, session)
    write_keys = list_writer(dtype.keyType, session)
    write_values = list_writer(dtype.valueType, session)

    def write(cells: list[dict[Any, Any]]) -> pa.Array:
        keys = write_keys(reduce(iconcat, cells, []))
        values = write_values(reduce(iconcat, map(dict.values, cells), []))
        return pa.StructArray.from_arrays([keys, values], fields=[kind.key_field, kind.item_field])

    return write


def _struct_layout(dtype: types.StructType, session: Session) -> _Layout:
    writers = [list_writer(field.dataType, session) for field in dtype]

    def layout(rows: list[tuple[Any, ...]]) -> tuple[list[bytes], list[pa.Array]]:
        if None in rows:
            raise TypeError("A NULL has no fields.")
        return [], [write([row[at] for row in rows]) for at, write in enumerate(writers)]

    return layout
