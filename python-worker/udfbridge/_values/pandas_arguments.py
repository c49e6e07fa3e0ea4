"""From Arrow arrays to the arrays inside the Series and frames that pandas functions get.

An array is prepared once and then sliced. Each slice is a copy, with the dtype that its own rows
call for.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_read import (
    Reader,
    argument_reader,
    array_reader,
    map_reader,
    with_nulls,
)
from udfbridge._values.arrow_types import NUMBER_CODES
from udfbridge._values.container import Slicer
from udfbridge._values.misfit import Misfit, type_text
from udfbridge._values.numpy_arrow import (
    bits_of,
    filled,
    marked,
    nulls_of,
    numbers_of,
    with_offsets_of,
    within,
)
from udfbridge._values.numpy_clock import NAT, ticks_of
from udfbridge._values.pandas_internals import PANDAS_3, text_maker
from udfbridge._values.rules import LARGEST_EXACT_FLOAT
from udfbridge._values.session import Session
from udfbridge._values.zone_table import zone_table

Prepare = Callable[[pa.Array], Slicer]

_UTC = Session("UTC", exact_pandas=False)
_LARGE_TEXT = pa.large_string()
_MOST_MICROS_IN_NANOS = np.iinfo(np.int64).max // 1000
_NESTED = (types.ArrayType, types.MapType, types.StructType)
_TEMPORAL = (types.TimestampType, types.TimestampNTZType, types.DayTimeIntervalType)
_NUMERIC = (types.IntegralType, types.FloatType, types.DoubleType, types.BooleanType)


def value_slicer(dtype: types.DataType, session: Session) -> Prepare:
    """From a canonical array to a slicer of NumPy or pandas arrays."""
    prepare = _array_slicer(dtype, session)
    return lambda array: (
        prepare(array) if isinstance(array, pa.Array) else _chunk_slicer(dtype, session, array)
    )


def _chunk_slicer(dtype: types.DataType, session: Session, column: pa.ChunkedArray) -> Slicer:
    """For a group that no one array holds, or a field of its structs."""
    if isinstance(dtype, types.StringType) and PANDAS_3:
        return _texts(text_maker(), column)
    if isinstance(dtype, (*_NUMERIC, *_TEMPORAL)):
        return _array_slicer(dtype, session)(column.combine_chunks())
    read = _cell_reader(dtype, session)

    def read_chunks(part: pa.ChunkedArray) -> list[Any]:
        cells: list[Any] = []
        try:
            for chunk in part.chunks:
                cells += read(chunk)
        except Misfit as misfit:
            misfit.shift(len(cells))
            raise
        return cells

    return _mutable_cells(read_chunks, column)


def _array_slicer(dtype: types.DataType, session: Session) -> Prepare:
    exact = session.exact_pandas
    match dtype:
        case types.FloatType() | types.DoubleType():
            return partial(_floats, _numpy_type(dtype))
        case types.IntegralType():
            return partial(_nullable if exact else _integers, _numpy_type(dtype))
        case types.BooleanType():
            return partial(_nullable if exact else _objects_if_null, _numpy_type(dtype))
        case types.StringType() if PANDAS_3:
            return partial(_texts, text_maker())
        case types.TimestampType() | types.TimestampNTZType():
            return partial(_timestamps, isinstance(dtype, types.TimestampType), session)
        case types.DayTimeIntervalType():
            return partial(_intervals, exact or PANDAS_3)
    if isinstance(dtype, _NESTED):
        return partial(_mutable_cells, _cell_reader(dtype, session))
    read = _flat_object_reader(dtype, session)
    return lambda array: _copier(read(array))


def _flat_object_reader(dtype: types.DataType, session: Session) -> Callable[[pa.Array], Any]:
    """As ``_cell_reader``, but to an array, which pyarrow fills where that is exact and quick."""
    read, ticks = _cell_reader(dtype, session), ticks_of(dtype, session)

    def read_objects(array: pa.Array) -> Any:
        if isinstance(dtype, (types.DecimalType, types.DateType)):
            return _objects(read(array))
        if ticks and not ticks.holds(filled(array, _numpy_type(dtype), nulls_of(array))):
            return read(array)  # It says what is wrong, and where.
        try:
            return array.to_numpy(zero_copy_only=False)
        except pa.ArrowException:
            return _objects(read(array))  # It says what is wrong, and where.

    return read_objects


def key_reader(dtype: types.DataType, session: Session) -> Reader:
    """To the values of a key column: NumPy scalars for numbers, and None for NULL."""
    if isinstance(dtype, _TEMPORAL):
        return _time_reader(dtype, session, None)
    if not isinstance(dtype, _NUMERIC):
        return _cell_reader(dtype, session)
    kind = _numpy_type(dtype)
    return lambda array: _with_none(list(_numbers(kind, array)), nulls_of(array))


def _numpy_type(dtype: types.DataType) -> np.dtype:
    code = NUMBER_CODES.get(type(dtype), "?")
    return np.dtype(np.dtype(code).name)  # By name, as "q" is an alias that pandas mistrusts.


def _numbers(kind: np.dtype, array: pa.Array) -> np.ndarray:
    return bits_of(array, 1) if kind.kind == "b" else numbers_of(array, kind)


def _objects(cells: Sequence[Any]) -> np.ndarray:
    return np.fromiter(cells, object, len(cells))


def _with_none(cells: Any, nulls: np.ndarray | None) -> Any:
    if nulls is not None:
        for row in np.flatnonzero(nulls).tolist():
            cells[row] = None
    return cells


def _copier(values: Any) -> Slicer:
    return lambda start, stop: values[start:stop].copy()


def _either(flags: np.ndarray, flagged: Slicer, other: Slicer) -> Slicer:
    """Takes a slice from ``flagged`` if any of its rows has its flag set."""
    find = flags.tobytes().find
    return lambda start, stop: (flagged if find(1, start, stop) >= 0 else other)(start, stop)


def _marker(values: np.ndarray, nulls: np.ndarray | None, kind: Any, mark: Any) -> Slicer:
    """If there are NULLs, to the dtype ``kind`` with ``mark`` for each."""
    return _copier(values if nulls is None else marked(values.astype(kind), nulls, mark))


def _floats(kind: np.dtype, array: pa.Array) -> Slicer:
    return _marker(numbers_of(array, kind), nulls_of(array), kind, np.nan)


def _integers(kind: np.dtype, array: pa.Array) -> Slicer:
    values, nulls = numbers_of(array, kind), nulls_of(array)
    if nulls is None:
        return _copier(values)
    beside_nulls = _marker(values, nulls, np.float64, np.nan)
    if kind.itemsize == 8 and not within(values, LARGEST_EXACT_FLOAT):
        values = filled(array, kind, nulls)
        is_large = (values > LARGEST_EXACT_FLOAT) | (values < -LARGEST_EXACT_FLOAT)
        beside_nulls = _either(is_large, _masked(values, nulls), beside_nulls)
    return _either(nulls, beside_nulls, _copier(values))


def _nullable(kind: np.dtype, array: pa.Array) -> Slicer:
    nulls = nulls_of(array)
    return _masked(
        _numbers(kind, array), np.zeros(len(array), np.bool_) if nulls is None else nulls
    )


def _masked(values: np.ndarray, nulls: np.ndarray) -> Slicer:
    make = pd.arrays.BooleanArray if values.dtype.kind == "b" else pd.arrays.IntegerArray
    return lambda start, stop: make(values[start:stop].copy(), nulls[start:stop].copy())


def _objects_if_null(kind: np.dtype, array: pa.Array) -> Slicer:
    values, nulls = _numbers(kind, array), nulls_of(array)
    if nulls is None:
        return _copier(values)
    return _either(nulls, _marker(values, nulls, object, None), _copier(values))


def _texts(make: Callable[[pa.ChunkedArray], Any], array: pa.Array) -> Slicer:
    # Arrow memory is immutable: pandas replaces it when the function writes to the Series.
    large = with_offsets_of(_LARGE_TEXT, array) if isinstance(array, pa.Array) else None
    large = array.cast(_LARGE_TEXT) if large is None else large
    chunks = pa.chunked_array([large]) if isinstance(large, pa.Array) else large
    return lambda start, stop: make(chunks.slice(start, stop - start))


def _timestamps(has_zone: bool, session: Session, array: pa.Array) -> Slicer:
    nulls = nulls_of(array)
    micros = filled(array, np.int64, nulls)
    is_shifted = has_zone and session.zone != "UTC"
    if not (is_shifted or session.exact_pandas) and within(micros, _MOST_MICROS_IN_NANOS):
        return _nanos("datetime64", micros, nulls)
    table = zone_table(session if has_zone else _UTC)
    wall = table.wall_times(micros)  # Also refuses the years that Python cannot hold.
    if not session.exact_pandas:
        return _nanos_if_they_fit("datetime64", wall, nulls)
    values = _ticks("datetime64[us]", micros, nulls)
    if has_zone:
        values = pd.array(values).tz_localize("UTC").tz_convert(session.tzinfo())
    return _copier(values)


def _intervals(as_micros: bool, array: pa.Array) -> Slicer:
    nulls = nulls_of(array)
    micros = filled(array, np.int64, nulls)
    if len(micros) and micros.min() == NAT:
        raise Misfit(
            f"An interval argument is {NAT} microseconds, which pandas would take for a missing"
            " value. Filter such rows out, or use a row or pyarrow function.",
            int(micros.argmin()),
        )
    if as_micros:
        return _copier(_ticks("timedelta64[us]", micros, nulls))
    return _nanos_if_they_fit("timedelta64", micros, nulls)


def _ticks(kind: str, ticks: np.ndarray, nulls: np.ndarray | None) -> np.ndarray:
    return (ticks if nulls is None else marked(ticks.copy(), nulls, NAT)).view(kind)


def _nanos(kind: str, micros: np.ndarray, nulls: np.ndarray | None) -> Slicer:
    return _copier(marked(micros * 1000, nulls, NAT).view(f"{kind}[ns]"))


def _nanos_if_they_fit(kind: str, micros: np.ndarray, nulls: np.ndarray | None) -> Slicer:
    if within(micros, _MOST_MICROS_IN_NANOS):
        return _nanos(kind, micros, nulls)
    return _either(
        np.abs(micros) > _MOST_MICROS_IN_NANOS,
        _copier(_ticks(f"{kind}[us]", micros, nulls)),
        _nanos(kind, micros, nulls),
    )


def _mutable_cells(read: Reader, array: pa.Array) -> Slicer:
    """Reads each slice anew, as overlapping slices must share no list, dict or array."""

    def take(start: int, stop: int) -> np.ndarray:
        try:
            return _objects(read(array.slice(start, stop - start)))
        except Misfit as misfit:
            misfit.shift(start)
            raise

    return take


def _cell_reader(dtype: types.DataType, session: Session) -> Reader:
    """To the objects that stand in an object column, or inside a nested value."""
    match dtype:
        case types.ArrayType():
            return array_reader(_element_reader(dtype.elementType, session))
        case types.MapType():
            keys, values = (
                _cell_reader(part, session) for part in (dtype.keyType, dtype.valueType)
            )
            return map_reader(keys, values)
        case types.StructType():
            return _dict_reader(dtype, session)
        case types.TimestampType() | types.TimestampNTZType():
            return _time_reader(dtype, session, None)
    return argument_reader(dtype, session)


def _time_reader(dtype: types.DataType, session: Session, missing: Any) -> Reader:
    """To pandas's Timestamp or Timedelta objects, with ``missing`` for NULL."""
    prepare = _array_slicer(dtype, session)

    def read(array: pa.Array) -> list[Any]:
        times = pd.array(prepare(array)(0, len(array)))
        return [missing if time is pd.NaT else time for time in times]

    return read


def _element_reader(dtype: types.DataType, session: Session) -> Callable[[pa.Array], Any]:
    """Each array cell is a NumPy array, whose dtype depends on its own elements alone.

    The cells are views of one fresh array. They do not overlap, so each is its function's own.
    """
    match dtype:
        case types.FloatType() | types.DoubleType():
            return partial(_whole, partial(_floats, _numpy_type(dtype)))
        case types.IntegralType() | types.BooleanType():
            prepare = partial(_objects_if_null, _numpy_type(dtype))
            return lambda array: (
                _Sliceable(prepare(array)) if array.null_count else _whole(prepare, array)
            )
        case types.DayTimeIntervalType():
            return partial(_whole, partial(_intervals, True))
        case types.TimestampType() | types.TimestampNTZType():
            read = _time_reader(dtype, session, pd.NaT)
        case _:
            read = _cell_reader(dtype, session)
    return lambda array: _objects(read(array))


def _whole(prepare: Prepare, array: pa.Array) -> Any:
    return prepare(array)(0, len(array))


class _Sliceable:
    def __init__(self, slicer: Slicer) -> None:
        self._slicer = slicer

    def __getitem__(self, rows: slice) -> Any:
        return self._slicer(rows.start, rows.stop)


def _dict_reader(dtype: types.StructType, session: Session) -> Reader:
    names = dtype.fieldNames()
    fields = [_cell_reader(field.dataType, session) for field in dtype]

    def read(array: pa.Array) -> list[Any]:
        if len({*names}) < len(names) and array.null_count < len(array):
            raise Misfit(
                f"An argument holds {type_text(dtype)}, in which a field name repeats, so a dict"
                " would lose a field. Rename the fields first.",
                array.is_valid().to_pylist().index(True),
            )
        cells: list[dict[str, Any]] = [{} for _ in range(len(array))]
        for name, field, child in zip(names, fields, array.flatten(), strict=True):
            for cell, value in zip(cells, field(child), strict=True):
                cell[name] = value
        return with_nulls(array, cells)

    return read
