"""Reduces subclasses, and NumPy, pandas and pyarrow objects, to the plain values they hold.

No library is imported here: whoever made such an object has imported its library already.
"""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Mapping, Sequence, Set, ValuesView
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from udfbridge._values.clock import EPOCH, NANOS_PER_UNIT, FoldlessTime
from udfbridge._values.misfit import Convert, Unfit
from udfbridge.types import Row


class Named(NamedTuple):
    """Values with names: a Row, a Series or an Arrow struct."""

    names: Sequence[Any]
    values: Sequence[Any]


class Labelled(Named):
    """A named tuple: matched by name if it uses the declared names, else by position."""


class Attributes(dict[str, Any]):
    """The attributes of a dataclass or other object."""


class Members(list[Any]):
    """The members of a set or of a dict's view, whose positions mean nothing to a struct."""


def unwrap(value: Any) -> Any:
    """The plain value, one level deep; None if it stands for NULL; itself if there is none."""
    return _unwrapper(type(value))(value)  # type: ignore[arg-type]


@lru_cache(maxsize=512)
def _unwrapper(kind: type) -> Convert:
    if issubclass(kind, Row):
        return _row
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return lambda value: Labelled(value._fields, value)
    for base in kind.__mro__:
        library = _LIBRARIES.get(base.__module__.partition(".")[0])
        if library and not issubclass(kind, (str, bytes)):  # NumPy would cut their trailing NULs.
            return library(kind)
    for bases, plain in _BUILTINS:
        if issubclass(kind, bases):
            return plain
    return _dataclass if dataclasses.is_dataclass(kind) else _object


def _itself(value: Any) -> Any:
    return value


def _null(value: Any) -> None:
    return None


def _row(value: Row) -> Any:
    names = getattr(value, "__fields__", None)
    return tuple(value) if names is None else Named(names, tuple(value))


def _dataclass(value: Any) -> Attributes:
    return Attributes(
        {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    )


def _object(value: Any) -> Any:
    return Attributes(vars(value)) if hasattr(value, "__dict__") else value


def _datetime(value: datetime) -> datetime:
    return datetime.combine(datetime.date(value), datetime.timetz(value))


# The base class's own method, since a subclass such as an enum may print or convert differently.
_BUILTINS: list[tuple[Any, Convert]] = [
    (bool, _itself),
    (int, int.__int__),
    (float, float.__float__),
    (str, str.__str__),
    ((bytes, bytearray, memoryview), lambda value: bytes(memoryview(value))),
    (Decimal, Decimal),
    (UUID, lambda value: UUID(int=value.int)),
    (datetime, _datetime),
    (date, lambda value: date.fromordinal(value.toordinal())),
    (time, lambda value: datetime.combine(EPOCH, value).timetz()),
    (timedelta, timedelta.__pos__),
    (Mapping, dict),
    (Set, Members),
    ((Sequence, ValuesView), list),
]


def _interval(nanos: int) -> timedelta:
    if nanos % 1000:
        raise Unfit("it has digits below a microsecond. Round it first, as with .round('us').")
    try:
        return timedelta(0, 0, nanos // 1000)
    except OverflowError:
        raise Unfit("it is out of range. Return NULL for such values.") from None


def _moment(nanos: int, zone: Any = None) -> datetime:
    try:
        if zone is None:
            return FoldlessTime(1970, 1, 1) + _interval(nanos)
        return (EPOCH + _interval(nanos)).replace(tzinfo=timezone.utc).astimezone(zone)
    except OverflowError:
        raise Unfit("it is outside the years 1 to 9999. Return NULL for such values.") from None


def _from_numpy(kind: type) -> Convert:
    numpy = sys.modules["numpy"]
    if issubclass(kind, numpy.ndarray):
        return _numpy_array
    if issubclass(kind, (numpy.datetime64, numpy.timedelta64)):
        return _numpy_time
    if issubclass(kind, numpy.floating):
        return float
    if issubclass(kind, numpy.integer):
        return int
    if issubclass(kind, numpy.void):
        return lambda value: (
            Labelled(value.dtype.names, list(value)) if value.dtype.names else value
        )
    return kind.item if issubclass(kind, numpy.generic) else _itself  # type: ignore[attr-defined]


def _numpy_array(value: Any) -> Any:
    # tolist would turn nanoseconds into integers, and drop the names of a record's fields.
    if value.dtype.kind in "mMV":
        return list(value) if value.ndim else unwrap(value[()])
    return value.tolist() if value.ndim else unwrap(value.tolist())


_NUMPY_NANOS = {"W": 604_800 * 10**9, "D": 86_400 * 10**9, "h": 3_600 * 10**9, "m": 60 * 10**9}
_NUMPY_NANOS.update(NANOS_PER_UNIT)


def _numpy_time(value: Any) -> Any:
    numpy = sys.modules["numpy"]
    if numpy.isnat(value):
        return None
    is_moment = value.dtype.kind == "M"
    unit, step = numpy.datetime_data(value.dtype)
    if is_moment and unit in "YM":
        return _numpy_time(value.astype("datetime64[D]"))
    if unit not in _NUMPY_NANOS:
        raise Unfit(f"its unit, {unit}, is no whole number of nanoseconds. Cast it to 'us' first.")
    nanos = int(value.astype("int64")) * step * _NUMPY_NANOS[unit]
    if not is_moment:
        return _interval(nanos)
    return _moment(nanos).date() if unit in "WD" else _moment(nanos)


def _from_pandas(kind: type) -> Convert:
    pandas = sys.modules["pandas"]
    table: list[tuple[Any, Convert]] = [
        ((type(pandas.NA), type(pandas.NaT)), _null),
        (pandas.Timestamp, _pandas_timestamp),
        (pandas.Timedelta, lambda value: _numpy_time(value.asm8)),
        (pandas.Series, lambda value: Named(list(value.index), _pandas_array(value.array))),
        (pandas.DataFrame, _pandas_rows),
        (pandas.MultiIndex, list),
        (pandas.Index, lambda value: _pandas_array(value.array)),
        (pandas.api.extensions.ExtensionArray, _pandas_array),
    ]
    return next((plain for bases, plain in table if issubclass(kind, bases)), _itself)


def _pandas_timestamp(value: Any) -> datetime:
    ticks = value.asm8
    nanos = int(ticks.astype("int64")) * NANOS_PER_UNIT[value.unit]
    moment = _moment(nanos, value.tzinfo)
    return moment if value.tzinfo else _datetime(moment).replace(fold=value.fold)


def _pandas_array(array: Any) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(array.dtype, pandas.ArrowDtype):
        return _arrow_array(array.__arrow_array__())
    if type(array) is pandas.arrays.NumpyExtensionArray:
        return _numpy_array(array.to_numpy())
    # These arrays know which of their values are missing, whatever they show in their place.
    return [None if missing else item for item, missing in zip(array, array.isna(), strict=True)]


def _pandas_rows(frame: Any) -> list[Named]:
    names = list(frame.columns)
    columns = [_pandas_array(column.array) for _, column in frame.items()]
    return [Named(names, values) for values in zip(*columns, strict=True)]


def _from_pyarrow(kind: type) -> Convert:
    pa = sys.modules["pyarrow"]
    if issubclass(kind, (pa.Array, pa.ChunkedArray)):
        return _arrow_array
    if issubclass(kind, (pa.Table, pa.RecordBatch)):
        return lambda value: _arrow_array(value.to_struct_array())
    if not issubclass(kind, pa.Scalar):
        return _itself
    # as_py would cut nanoseconds, import pandas, or merge fields of one name.
    table: list[tuple[Any, Convert]] = [
        (pa.TimestampScalar, _arrow_timestamp),
        (pa.DurationScalar, lambda value: _interval(_arrow_nanos(value))),
        (pa.Time64Scalar, lambda value: (EPOCH + _interval(_arrow_nanos(value))).time()),
        (pa.Date32Scalar, lambda value: _moment(value.value * _NUMPY_NANOS["D"]).date()),
        (pa.StructScalar, _arrow_struct),
        (pa.MapScalar, _arrow_pairs),
        (pa.ListScalar, lambda value: _arrow_array(value.values)),
        (pa.DictionaryScalar, lambda value: unwrap(value.value)),
    ]
    plain = next((plain for base, plain in table if issubclass(kind, base)), _arrow_leaf)
    return lambda value: plain(value) if value.is_valid else None


def _arrow_array(array: Any) -> Any:
    types = sys.modules["pyarrow"].types
    is_simple = (types.is_integer, types.is_floating, types.is_string, types.is_decimal)
    return array.to_pylist() if any(test(array.type) for test in is_simple) else list(array)


def _arrow_leaf(value: Any) -> Any:
    return unwrap(value.as_py())


def _arrow_nanos(value: Any) -> int:
    return int(value.value) * NANOS_PER_UNIT[value.type.unit]


def _arrow_timestamp(value: Any) -> datetime:
    zone = value.type.tz and sys.modules["pyarrow"].lib.string_to_tzinfo(value.type.tz)
    return _moment(_arrow_nanos(value), zone)


def _arrow_struct(value: Any) -> Named:
    names = [field.name for field in value.type]
    return Named(names, [value[position] for position in range(len(names))])


def _arrow_pairs(value: Any) -> list[tuple[Any, Any]]:
    return list(zip(*map(_arrow_array, value.values.flatten()), strict=True))


_LIBRARIES = {"numpy": _from_numpy, "pandas": _from_pandas, "pyarrow": _from_pyarrow}
