"""From the Series, frames and NumPy arrays that pandas functions return to canonical arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_fit import fitter
from udfbridge._values.clock import NANOS_PER_UNIT
from udfbridge._values.columns import ColumnWriter, Frame, Piece
from udfbridge._values.misfit import Misfit, show
from udfbridge._values.numpy_arrow import to_arrow, with_offsets_of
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


class PandasColumnWriter(ColumnWriter):
    nan_is_null = True
    column_kinds = "a pandas Series (a DataFrame only for a struct)"
    frame_kinds = "a pandas DataFrame"

    def __init__(self, dtype: types.DataType, session: Session) -> None:
        super().__init__(dtype, session)
        # What comes from NumPy has had its NaNs made NULL on the way.
        self._fit_without_nan = fitter(dtype, session, nan_is_null=False)
        self._is_array = isinstance(dtype, types.ArrayType)
        self._is_text = isinstance(dtype, types.StringType)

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
        if len(column) <= _FEW_ROWS:
            if type(column) is np.ndarray and column.dtype.kind in "biufO":
                return self._to_raw(column.tolist())
            if isinstance(column, pd.arrays.ArrowStringArray):
                return self._to_raw(column.__arrow_array__().to_pylist())
        return super().hold(column)

    def _write_fast(self, column: Any) -> pa.Array | None:
        if isinstance(column, pd.Series):
            column = values_of(column)
        elif isinstance(column, pd.Index) and column.nlevels == 1:
            column = column.array
        if isinstance(column, pd.arrays.ArrowExtensionArray):
            return self._write_chunks(column.__arrow_array__())
        if isinstance(column, pd.Categorical):
            return self._write_categories(column)
        array = _from_numbers(column)
        if array is None and self._is_array:
            array = _from_vectors(column)
        if array is None:
            return super()._write_fast(column)
        return self._fit_without_nan(array)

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


def _from_vectors(column: Any) -> pa.Array | None:
    """A list array from a matrix, or from cells that are all None or vectors of one dtype."""
    dimensions = column.ndim if type(column) is np.ndarray else int(type(column) is list)
    if dimensions == 2:
        rows, width = column.shape
        return _lists(column.ravel(), np.full(rows, width), None)
    vectors = [cell for cell in column if cell is not None] if dimensions == 1 else []
    if {*map(type, vectors)} != {np.ndarray}:
        return None
    if {(vector.dtype, vector.ndim) for vector in vectors} != {(vectors[0].dtype, 1)}:
        return None
    nulls = np.array([cell is None for cell in column])
    lengths = np.zeros(len(column), np.int64)
    lengths[~nulls] = list(map(len, vectors))
    return _lists(np.concatenate(vectors), lengths, nulls)


def _lists(values: np.ndarray, lengths: np.ndarray, nulls: np.ndarray | None) -> pa.Array | None:
    elements = _from_numpy(values) if len(values) < 2**31 else None
    if elements is None:
        return None
    offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    mask = None if nulls is None else to_arrow(nulls, pa.bool_())
    return pa.ListArray.from_arrays(to_arrow(offsets, pa.int32()), elements, mask=mask)
