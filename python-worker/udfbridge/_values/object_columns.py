"""Takes apart, or hands to pyarrow, the columns of Python objects that pandas functions return.

Each function gives None unless the table of conversions would give the same values.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import reduce
from operator import attrgetter, countOf, iconcat
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pandas.api.types import infer_dtype

from udfbridge import types
from udfbridge._values.arrow_write import MANY_ROWS
from udfbridge._values.results import plain_type
from udfbridge._values.rules import decimal_step, decimal_text

_MOST_DIGITS = 38

# What pandas calls a column in which each cell that is not missing has the type's class.
_INFERRED = {types.StringType: "string", types.BinaryType: "bytes", types.TimeType: "time"}


def simple_array(column: np.ndarray, dtype: types.DataType, kind: pa.DataType) -> pa.Array | None:
    """For a column that holds only the class that stands for the type, and missing values."""
    with suppress(pa.ArrowException, UnicodeEncodeError, AttributeError):
        if isinstance(dtype, types.DecimalType):
            return _decimals(cells, kind) if _are_all(Decimal, cells := column.tolist()) else None
        if _needs_no_rule(column, dtype):
            # pandas marks missing text with NaN. Among dates and times, looking for it is slow.
            array = pa.array(column, kind, from_pandas=not pa.types.is_temporal(kind))
            return array if isinstance(array, pa.Array) else None
    return None


def _needs_no_rule(column: np.ndarray, dtype: types.DataType) -> bool:
    if isinstance(dtype, types.DateType):  # pandas would let a datetime pass for a date.
        return _are_all(date, column.tolist())
    if isinstance(dtype, types.BinaryType) and len(column) < MANY_ROWS:
        return False  # They may be large, and pyarrow copies those more often than we do.
    if type(dtype) not in _INFERRED or infer_dtype(column, skipna=True) != _INFERRED[type(dtype)]:
        return False
    return not isinstance(dtype, types.TimeType) or not [
        cell for cell in column.tolist() if cell is not None and cell.tzinfo is not None
    ]


def _are_all(exact: type, cells: list[Any]) -> bool:
    """Whether each cell is of exactly that class, or None."""
    kinds = [*map(type, cells)]
    return kinds.count(exact) == len(kinds) or {*kinds} <= {exact, NoneType}


def _decimals(cells: list[Any], kind: pa.DataType) -> pa.Array | None:
    """Arrow overflows in silence, so it gets only numbers that are short or need no scaling."""
    texts = pa.array([None if cell is None else decimal_text(cell) for cell in cells], pa.string())
    _, ends, digits = texts.buffers()
    longest = np.diff(np.frombuffer(ends, np.int32, len(cells) + 1)).max(initial=0)
    if longest + kind.scale <= _MOST_DIGITS and b"E" not in bytes(digits or b""):
        return texts.cast(kind)
    has_scale = decimal_step(kind.scale).same_quantum
    present = (cell for cell in cells if cell is not None)
    return pa.array(cells, kind) if all(map(has_scale, present)) else None


def short_vectors(cells: list[Any]) -> pa.Array | None:
    """Many vectors of numbers as a list array of their own dtype. NumPy joins a few faster."""
    if len(cells) < MANY_ROWS or not _are_all(np.ndarray, cells):
        return None
    dtypes = [cell.dtype for cell in cells if cell is not None]
    if not dtypes or dtypes[0] not in _VECTOR_TYPES or dtypes.count(dtypes[0]) < len(dtypes):
        return None
    try:
        array = pa.array(cells, _VECTOR_TYPES[dtypes[0]])
    except pa.ArrowException:  # Some have other dimensions.
        return None
    return array if isinstance(array, pa.Array) else None


_VECTOR_TYPES = {np.dtype(code): pa.list_(pa.from_numpy_dtype(code)) for code in "bhiqfd"}


class Flat(NamedTuple):
    """Arrays or maps, taken apart."""

    parts: list[Any]  # A column of all the elements, or one of the keys and one of the values.
    lengths: np.ndarray
    nulls: np.ndarray | None = None


def flat_matrix(matrix: np.ndarray) -> Flat:
    return Flat([matrix.ravel()], np.full(len(matrix), matrix.shape[1]))


def flat_arrays(cells: list[Any]) -> Flat | None:
    """From lists, or from vectors of one dtype."""
    present = [cell for cell in cells if cell is not None]
    if _are_all(list, present):
        return _flat(cells, present, _joined(present))
    if not _are_all(np.ndarray, present):
        return None
    dtypes = [*map(attrgetter("dtype"), present)]
    if dtypes.count(dtypes[0]) == countOf(map(attrgetter("ndim"), present), 1) == len(present):
        return _flat(cells, present, np.concatenate(present))
    return None


def flat_maps(cells: list[Any], key_type: types.DataType) -> Flat | None:
    """From dicts whose keys need no conversion, and so stay distinct and none is NULL."""
    present, plain = [cell for cell in cells if cell is not None], plain_type(key_type)
    if plain in (None, float) or not _are_all(dict, present):
        return None
    keys = _joined(present)
    if countOf(map(type, keys), plain) < len(keys):
        return None
    return _flat(cells, present, keys, _joined(map(dict.values, present)))


def _joined(cells: Iterable[Any]) -> list[Any]:
    return reduce(iconcat, cells, [])


def _flat(cells: list[Any], present: list[Any], *parts: Any) -> Flat:
    found = np.fromiter(map(len, present), np.int64, len(present))
    if len(present) == len(cells):
        return Flat([*parts], found)
    nulls = np.frombuffer(bytes([cell is None for cell in cells]), np.bool_)
    lengths = np.zeros(len(cells), np.int64)
    lengths[~nulls] = found
    return Flat([*parts], lengths, nulls)
