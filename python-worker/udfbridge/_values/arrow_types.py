"""The canonical Arrow form of each type, which mirrors ArrowFields on the Java side."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa

from udfbridge import types
from udfbridge._values.misfit import Misfit
from udfbridge._values.session import Session

_SIMPLE = {
    types.NullType: pa.null(),
    types.BooleanType: pa.bool_(),
    types.ByteType: pa.int8(),
    types.ShortType: pa.int16(),
    types.IntegerType: pa.int32(),
    types.LongType: pa.int64(),
    types.FloatType: pa.float32(),
    types.DoubleType: pa.float64(),
    types.StringType: pa.string(),
    types.BinaryType: pa.binary(),
    types.DateType: pa.date32(),
    types.TimeType: pa.time64("ns"),
    types.TimestampNTZType: pa.timestamp("us"),
    types.DayTimeIntervalType: pa.duration("us"),
}

# The types that are stored as one number, with its code in the struct module and in NumPy.
NUMBER_CODES: dict[type, str] = {
    types.ByteType: "b",
    types.ShortType: "h",
    types.IntegerType: "i",
    types.LongType: "q",
    types.FloatType: "f",
    types.DoubleType: "d",
    types.DateType: "i",
    types.TimeType: "q",
    types.TimestampType: "q",
    types.TimestampNTZType: "q",
    types.DayTimeIntervalType: "q",
}


def arrow_type(dtype: types.DataType, session: Session) -> pa.DataType:
    match dtype:
        case types.DecimalType():
            return pa.decimal128(dtype.precision, dtype.scale)
        case types.TimestampType():
            return pa.timestamp("us", session.zone)
        case types.ArrayType():
            return pa.list_(pa.field("element", arrow_type(dtype.elementType, session)))
        case types.MapType():
            return pa.map_(arrow_type(dtype.keyType, session), arrow_type(dtype.valueType, session))
        case types.StructType():
            return pa.struct([(field.name, arrow_type(field.dataType, session)) for field in dtype])
    return _SIMPLE[type(dtype)]


def snapshot(array: pa.Array) -> pa.Array:
    """A copy that shares no memory with ``array``, which may be a view of a NumPy array."""
    return pa.concat_arrays([array])


def concatenate(arrays: Sequence[pa.Array]) -> pa.Array | pa.ChunkedArray:
    """All the rows, in one array unless they pass its 2 GiB. It may be one of ``arrays``."""
    if len(arrays) == 1:
        return arrays[0]
    try:
        return pa.concat_arrays(arrays)
    except (pa.ArrowInvalid, pa.ArrowCapacityError):  # Arrays of one type fail only by their size.
        return pa.chunked_array(arrays)


def one_array(arrays: Sequence[pa.Array]) -> pa.Array:
    """``concatenate`` for a result, which leaves as one array."""
    array = concatenate(arrays)
    if isinstance(array, pa.ChunkedArray):
        raise too_large()
    return array


class TooLarge(Misfit):
    """More than one Arrow array can hold. Fewer rows may fit."""


def too_large() -> Misfit:
    return TooLarge(
        "One column of a result holds more than 2 GiB of text or bytes, or more than 2**31"
        " elements. Send fewer rows per batch, or yield the result in parts."
    )
