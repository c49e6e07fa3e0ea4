"""Takes apart, or hands to pyarrow, the columns of Python objects that pandas functions return.

Each function gives None unless the table of conversions would give the same values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import reduce
from operator import attrgetter, countOf, iconcat
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_write import MANY_ROWS, Writer
from udfbridge._values.results import plain_type
from udfbridge._values.rules import decimal_text

_MOST_DIGITS = 38


def simple_writer(
    dtype: types.DataType, kind: pa.DataType, from_raw: Writer
) -> Callable[[list[Any]], pa.Array | None]:
    """For a column that holds only None and the class that stands for the type."""

    def write(cells: list[Any]) -> pa.Array | None:
        match dtype:
            case types.StringType() if _are_all(str, cells):
                return from_raw(cells)
            case types.BinaryType() if _are_all(bytes, cells):
                return from_raw(cells)
            case types.DateType() if _are_all(date, cells):
                return pa.array(cells, kind)
            case types.TimeType() if _are_all(time, cells):
                has_zones = any(map(attrgetter("tzinfo"), filter(None, cells)))
                return None if has_zones else pa.array(cells, kind)
            case types.DecimalType() if _are_all(Decimal, cells):
                with suppress(pa.ArrowInvalid):  # Not a number, or one with too many digits.
                    return _decimals(cells, kind)
        return None

    return write


def _are_all(exact: type, cells: list[Any]) -> bool:
    """Whether each cell is of exactly that class, or None."""
    kinds = [*map(type, cells)]
    others = len(kinds) - kinds.count(exact)
    return not others or others == kinds.count(NoneType)


def _decimals(cells: list[Any], kind: pa.DataType) -> pa.Array | None:
    """Arrow overflows in silence, so it gets only numbers that are short or need no scaling."""
    texts = pa.array([None if cell is None else decimal_text(cell) for cell in cells], pa.string())
    _, ends, digits = texts.buffers()
    longest = np.diff(np.frombuffer(ends, np.int32, len(cells) + 1)).max(initial=0)
    if longest + kind.scale <= _MOST_DIGITS and b"E" not in bytes(digits or b""):
        return texts.cast(kind)
    has_scale = Decimal((0, (1,), -kind.scale)).same_quantum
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
