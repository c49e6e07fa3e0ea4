"""Brings a returned Arrow array to its canonical type, with no Python code for each value.

A fitter returns None unless it can prove that the table of conversions would give the same
values. The table then decides, and words the error.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udfbridge import types
from udfbridge._values import clock
from udfbridge._values.arrow_types import arrow_type, snapshot
from udfbridge._values.misfit import Unfit
from udfbridge._values.names import match_names
from udfbridge._values.rules import LARGEST_EXACT_FLOAT
from udfbridge._values.session import Session

Fitter = Callable[[pa.Array], "pa.Array | None"]

_FLOATS = (pa.float32(), pa.float64())
_TEXTS = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view(), *_TEXTS)
_LARGEST_FLOAT32 = 3.4028234663852886e38


def fitter(dtype: types.DataType, session: Session, nan_is_null: bool) -> Fitter:
    target = arrow_type(dtype, session)
    change = _changer(dtype, target, session, nan_is_null)
    trusts_type = not (nan_is_null and _holds_floats(target))

    def fit(array: pa.Array) -> pa.Array | None:
        if trusts_type and array.type == target:
            return array
        try:
            if pa.types.is_dictionary(array.type):
                array = array.dictionary_decode()
            if nan_is_null and array.type in _FLOATS:
                array = _without_nan(array)
            if array.null_count == len(array):
                return pa.nulls(len(array), target)
            return array if array.type == target and not target.num_fields else change(array)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, Unfit):
            return None

    return fit


def _holds_floats(kind: pa.DataType) -> bool:
    children = (kind.field(at).type for at in range(kind.num_fields))
    return kind in _FLOATS or any(map(_holds_floats, children))


def _without_nan(array: pa.Array) -> pa.Array:
    is_nan = pc.is_nan(array)
    if not is_nan.true_count:
        return array
    return pc.if_else(is_nan, pa.nulls(len(array), array.type), array)


def _changer(
    dtype: types.DataType, target: pa.DataType, session: Session, nan_is_null: bool
) -> Fitter:
    def child(member: types.DataType) -> Fitter:
        return fitter(member, session, nan_is_null)

    match dtype:
        case types.ArrayType():
            return _list_changer(target, child(dtype.elementType))
        case types.StructType():
            return _struct_changer(target, [child(field.dataType) for field in dtype])
        case types.TimestampType():
            return _instant_changer(target, session)
    is_safe = _CAST_TESTS.get(type(dtype), _never)
    return lambda array: array.cast(target) if is_safe(array, target) else None


def _within(array: pa.Array, low: float, high: float) -> bool:
    least, most = pc.min_max(array).values()
    return bool(low <= least.as_py() and most.as_py() <= high)


def _in_calendar(array: pa.Array, margin: int = 0) -> bool:
    per_tick = clock.NANOS_PER_UNIT[array.type.unit]
    first, last = (clock.FIRST_MICROS + margin) * 1000, (clock.LAST_MICROS - margin) * 1000
    return _within(array.view(pa.int64()), first // per_tick, last // per_tick)


# Each test says whether Arrow's checked cast agrees with the table wherever it succeeds. The cast
# itself refuses overflow, fractions, integers that a float would round, and lost sub-seconds.


def _never(array: pa.Array, target: pa.DataType) -> bool:
    return False


def _to_integer(array: pa.Array, target: pa.DataType) -> bool:
    kind = array.type
    if kind in _FLOATS:
        # The cast misses a float just past the largest integer, which it rounds back to itself.
        limit = 2 ** (target.bit_width - 1)
        return _within(array, -LARGEST_EXACT_FLOAT, min(limit - 1, LARGEST_EXACT_FLOAT))
    return bool(pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _to_float(array: pa.Array, target: pa.DataType) -> bool:
    kind = array.type
    if kind == pa.float64():
        return _within(array, -_LARGEST_FLOAT32, _LARGEST_FLOAT32)
    return bool(kind in _FLOATS or pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _to_boolean(array: pa.Array, target: pa.DataType) -> bool:
    return bool(pa.types.is_integer(array.type)) and _within(array, 0, 1)


def _to_decimal(array: pa.Array, target: pa.DataType) -> bool:
    kind = array.type
    if not pa.types.is_decimal128(kind) or kind.scale > target.scale:
        return False
    limit = 10 ** (target.precision - target.scale) - 1
    return _within(array, -limit, limit)


def _to_text(array: pa.Array, target: pa.DataType) -> bool:
    kind = array.type
    return bool(kind in _TEXTS or pa.types.is_integer(kind) or pa.types.is_boolean(kind))


def _is_wall_time(array: pa.Array, target: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(array.type)) and not array.type.tz and _in_calendar(array)


def _to_date(array: pa.Array, target: pa.DataType) -> bool:
    return _is_wall_time(array, target) and bool(array.cast(target).cast(array.type).equals(array))


_CAST_TESTS: dict[type, Callable[[pa.Array, pa.DataType], bool]] = {
    types.BooleanType: _to_boolean,
    types.ByteType: _to_integer,
    types.ShortType: _to_integer,
    types.IntegerType: _to_integer,
    types.LongType: _to_integer,
    types.FloatType: _to_float,
    types.DoubleType: _to_float,
    types.DecimalType: _to_decimal,
    types.StringType: _to_text,
    types.BinaryType: lambda array, target: array.type in _BYTES,
    types.DateType: _to_date,
    types.TimeType: lambda array, target: pa.types.is_time(array.type),
    types.TimestampNTZType: _is_wall_time,
    types.DayTimeIntervalType: lambda array, target: pa.types.is_duration(array.type),
}


def _instant_changer(target: pa.DataType, session: Session) -> Fitter:
    def change(array: pa.Array) -> pa.Array | None:
        if not pa.types.is_timestamp(array.type):
            return None
        if array.type.tz:
            return array.cast(target) if _in_calendar(array, clock.MICROS_PER_DAY) else None
        if not _in_calendar(array):
            return None
        wall = array.cast(pa.timestamp("us"))
        if session.zone == "UTC":
            return wall.view(target)
        try:
            from udfbridge._values.zone_table import zone_table
        except ImportError:  # pyarrow also runs without NumPy.
            return None
        return zone_table(session).instants(wall, target)

    return change


def _list_changer(target: pa.DataType, fit_elements: Fitter) -> Fitter:
    def change(array: pa.Array) -> pa.Array | None:
        kind = array.type
        if pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
            array = array.cast(pa.list_(kind.value_field))
        elif not pa.types.is_list(kind):
            return None
        if array.offset:
            array = snapshot(array)
        elements = fit_elements(array.values)
        if elements is None:
            return None
        return pa.Array.from_buffers(target, len(array), array.buffers()[:2], children=[elements])

    return change


def _struct_changer(target: pa.DataType, fitters: list[Fitter]) -> Fitter:
    names = [field.name for field in target]

    def change(array: pa.Array) -> pa.Array | None:
        if not pa.types.is_struct(array.type) or not names:
            return None
        positions = match_names([field.name for field in array.type], names, "field")
        found: list[Any] = array.flatten()
        children = [fit(found[at]) for fit, at in zip(fitters, positions, strict=True)]
        if any(child is None for child in children):
            return None
        mask = array.is_null() if array.null_count else None
        return pa.StructArray.from_arrays(children, fields=list(target), mask=mask)

    return change
