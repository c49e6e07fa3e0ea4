"""From the Series, frames and NumPy arrays that pandas functions return to canonical arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import reduce
from operator import attrgetter, iconcat
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_fit import fitter
from udfbridge._values.clock import NANOS_PER_UNIT
from udfbridge._values.columns import ColumnWriter, Frame, Piece
from udfbridge._values.misfit import Misfit, show
from udfbridge._values.numpy_arrow import packed, to_arrow, with_offsets_of
from udfbridge._values.pandas_internals import split_frame, values_of
from udfbridge._values.session import Session
from udfbridge._values.zone_table import in_calendar

# Up to this many rows, the table of conversions is faster than a call into Arrow.
_FEW_ROWS = 32

_MASKED = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
_ARROW_TYPES = {
    np.dtype(code): pa.from_numpy_dtype(np.dtype(code))
    for code in (*"?bhiqBHIQfd", *(f"{kind}8[{unit}]" for kind in "mM" for unit in NANOS_PER_UNIT))
}
_OWN_DTYPES = {_ARROW_TYPES[np.dtype(code)]: np.dtype(np.dtype(code).name) for code in "?bhiqfd"}


class PandasColumnWriter(ColumnWriter):
    nan_is_null = True
    column_kinds = "a pandas Series (a DataFrame only for a struct)"
    frame_kinds = "a pandas DataFrame"

    def __init__(self, dtype: types.DataType, session: Session) -> None:
        super().__init__(dtype, session)
        # What comes from NumPy has had its NaNs made NULL on the way.
        self._fit_without_nan = fitter(dtype, session, nan_is_null=False)
        self._is_text = isinstance(dtype, types.StringType)
        self._own_dtype = _OWN_DTYPES.get(self.kind)
        self._objects = _native_objects(dtype)
        self._elements = None
        if isinstance(dtype, types.ArrayType):
            self._elements = PandasColumnWriter(dtype.elementType, session)

    @staticmethod
    def split(result: Any) -> Frame | None:
        if not isinstance(result, pd.DataFrame):
            return ColumnWriter.split(result)
        frame: Frame = split_frame(result)
        return frame

    @staticmethod
    def check_order(result: Any) -> None:
        if isinstance(result, (pd.Series, pd.DataFrame)) and _is_shuffled(result.index):
            raise Misfit(
                f"The result's index, {show(result.index[:7].tolist())}, is a reordering of its"
                " argument's, and rows are matched by position. Return .sort_index() to give each"
                " value to its own row, or .to_numpy() if the new order is meant."
            )

    def hold(self, column: Any) -> Piece:
        if type(column) is np.ndarray and column.dtype is self._own_dtype and column.ndim == 1:
            return column.copy()  # It cannot fail, so ``join`` converts many of them at once.
        if len(column) <= _FEW_ROWS:
            if type(column) is np.ndarray and column.dtype.kind in "biufO":
                return self._to_raw(column.tolist())
            if isinstance(column, pd.arrays.ArrowStringArray):
                return self._to_raw(column.__arrow_array__().to_pylist())
        return super().hold(column)

    def join(self, pieces: list[Piece]) -> list[pa.Array]:
        if type(pieces[0]) is np.ndarray:
            return [self.write(np.concatenate(pieces))]
        return super().join(pieces)

    def _write_fast(self, column: Any) -> pa.Array | None:
        if isinstance(column, pd.Series):
            column = values_of(column)
        elif isinstance(column, pd.Index) and column.nlevels == 1:
            column = column.array
        if isinstance(column, pd.arrays.ArrowExtensionArray):
            return self._write_chunks(column.__arrow_array__())
        if isinstance(column, pd.Categorical):
            return self._write_categories(column)
        if (array := _from_numbers(column)) is not None:
            return self._fit_without_nan(array)
        if type(column) is not np.ndarray and type(column) is not list:
            return super()._write_fast(column)
        if self._elements:
            return self._write_vectors(self._elements, column)
        return self._write_objects(column)

    def _write_objects(self, column: Any) -> pa.Array | None:
        if self._objects is None or not (type(column) is list or _holds_objects(column)):
            return None
        exact, need_no_rule = self._objects
        cells = column if type(column) is list else column.tolist()
        found = {*map(type, cells)}
        present = (cell for cell in cells if cell is not None) if NoneType in found else cells
        if found <= {exact, NoneType} and need_no_rule(present):
            with suppress(pa.ArrowInvalid):  # A decimal with too many digits.
                return pa.array(cells, self.kind)
        return None

    def _write_vectors(self, elements: ColumnWriter, column: Any) -> pa.Array | None:
        flat = _flatten(column)
        if flat is None or len(flat[0]) >= 2**31:
            return None
        values, lengths, nulls = flat
        try:
            children = [elements.write(values)]
        except Misfit:  # The table says which value it is, and where.
            return None
        offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
        buffers = [None if nulls is None else packed(~nulls), pa.py_buffer(offsets)]
        return pa.Array.from_buffers(self.kind, len(lengths), buffers, children=children)

    def _write_chunks(self, chunks: pa.ChunkedArray) -> pa.Array | None:
        if self._is_text and chunks.num_chunks == 1:
            text = chunks.chunk(0)
            if type(text) is pa.LargeStringArray:
                narrow = with_offsets_of(self.kind, text)
                if narrow is not None:
                    return narrow
        return super()._write_fast(chunks)

    def _write_categories(self, column: pd.Categorical) -> pa.Array | None:
        try:
            categories = self.write(column.categories)
        except Misfit:  # Only a category that some row has is an error.
            return None
        return categories.take(pa.array(column.codes, mask=column.codes < 0))

    def _values(self, column: Any) -> Sequence[Any]:
        return super()._values(values_of(column) if isinstance(column, pd.Series) else column)


def _native_objects(dtype: types.DataType) -> tuple[type, Callable[[Any], bool]] | None:
    """The class that pyarrow takes as the table would, only faster, and a test for a column."""
    match dtype:
        case types.DateType():
            return date, lambda cells: True
        case types.TimeType():
            return time, lambda cells: not any(map(attrgetter("tzinfo"), cells))
        case types.DecimalType():
            has_scale = Decimal((0, (1,), -dtype.scale)).same_quantum
            return Decimal, lambda cells: all(map(has_scale, cells))
    return None


def _holds_objects(column: np.ndarray) -> bool:
    return bool(column.ndim == 1 and column.dtype.kind == "O")


def _is_shuffled(index: pd.Index) -> bool:
    if index.dtype.kind not in "iu" or index.is_monotonic_increasing or index.hasnans:
        return False
    return bool(np.array_equal(np.sort(index.to_numpy()), np.arange(len(index))))


def _from_numbers(column: Any) -> pa.Array | None:
    """An array of the column's own type, with NULL for NaN and NaT, if it holds numbers."""
    if type(column) is np.ndarray:
        return _from_numpy(column) if column.ndim == 1 else None
    if isinstance(column, _MASKED):
        return _from_numpy(column.to_numpy(column.dtype.numpy_dtype, na_value=0), column.isna())
    if isinstance(column, pd.arrays.DatetimeArray) and column.tz is not None:
        array = _from_numpy(column.asi8.view(f"datetime64[{column.unit}]"))
        return None if array is None else array.view(pa.timestamp(column.unit, "UTC"))
    if isinstance(
        column, (pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray, pd.arrays.NumpyExtensionArray)
    ):
        return _from_numpy(np.asarray(column))
    return None


def _from_numpy(values: np.ndarray, nulls: np.ndarray | None = None) -> pa.Array | None:
    kind = _ARROW_TYPES.get(values.dtype)
    if kind is None:
        return None
    if values.dtype.kind == "f":
        nulls = np.isnan(values) if nulls is None else nulls | np.isnan(values)
    elif values.dtype.kind in "mM":
        nulls, values = np.isnat(values), values.view(np.int64)
        # A fitter trusts an array of the canonical type, but NumPy holds far more years.
        if kind == pa.timestamp("us") and not in_calendar(values[~nulls]):
            return None
    return to_arrow(values, kind, nulls)


def _flatten(column: Any) -> tuple[Any, np.ndarray, np.ndarray | None] | None:
    """The elements, lengths and NULLs of a matrix, of lists, or of vectors of one dtype."""
    dimensions = getattr(column, "ndim", 1)
    if dimensions != 1:
        is_matrix = dimensions == 2
        return (column.ravel(), np.full(len(column), column.shape[1]), None) if is_matrix else None
    cells = list(column)
    nulls, found = None, {*map(type, cells)}
    if NoneType in found:
        nulls = np.array([cell is None for cell in cells])
        cells = [cell for cell in cells if cell is not None]
        found.remove(NoneType)
    if found == {list}:
        elements: Any = reduce(iconcat, cells, [])
    elif found == {np.ndarray} and _are_like_vectors(cells):
        elements = np.concatenate(cells)
    else:
        return None
    lengths = np.zeros(len(column), np.int64)
    lengths[slice(None) if nulls is None else ~nulls] = np.fromiter(map(len, cells), np.int64)
    return elements, lengths, nulls


def _are_like_vectors(cells: list[np.ndarray]) -> bool:
    kinds = [*map(attrgetter("dtype"), cells)]
    return kinds.count(kinds[0]) == len(kinds) and {*map(attrgetter("ndim"), cells)} == {1}
