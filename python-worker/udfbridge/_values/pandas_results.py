"""From the Series, frames and NumPy arrays that pandas functions return to canonical arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_fit import fitter
from udfbridge._values.clock import NANOS_PER_UNIT
from udfbridge._values.columns import ColumnWriter, Frame, Piece
from udfbridge._values.misfit import Misfit, show
from udfbridge._values.numpy_arrow import marked, packed, to_arrow, with_offsets_of, within
from udfbridge._values.numpy_clock import NAT
from udfbridge._values.object_columns import (
    Flat,
    flat_arrays,
    flat_maps,
    flat_matrix,
    short_vectors,
    simple_array,
)
from udfbridge._values.pandas_internals import split_frame, values_of
from udfbridge._values.rules import LARGEST_EXACT_FLOAT
from udfbridge._values.session import Session
from udfbridge._values.zone_table import in_calendar

# Up to this many rows, the table of conversions is faster than a call into Arrow.
_FEW_ROWS = 32

_NANOS = np.dtype("datetime64[ns]")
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
        self._narrow = _narrower(dtype, self.kind, session)
        self._parts: list[PandasColumnWriter] = []
        if isinstance(dtype, types.ArrayType):
            self._parts = [PandasColumnWriter(dtype.elementType, session)]
        elif isinstance(dtype, types.MapType):
            parts = dtype.keyType, dtype.valueType
            self._parts = [PandasColumnWriter(part, session) for part in parts]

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
        if self._narrow and (array := self._narrow(column)) is not None:
            return array
        if (array := _from_numbers(column)) is not None:
            return self._fit_without_nan(array)
        if type(column) is not np.ndarray and type(column) is not list:
            return super()._write_fast(column)
        if type(column) is list:
            return self._write_objects(np.fromiter(column, object, len(column)))
        if column.ndim == 2 and isinstance(self.dtype, types.ArrayType):
            return self._write_flat(flat_matrix(column))
        return self._write_objects(column) if _holds_objects(column) else None

    def _write_objects(self, column: np.ndarray) -> pa.Array | None:
        if not self._parts:
            return simple_array(column, self.dtype, self.kind)
        cells = column.tolist()
        if isinstance(self.dtype, types.MapType):
            return self._write_flat(flat_maps(cells, self.dtype.keyType))
        vectors = short_vectors(cells)
        array = None if vectors is None else self._fit(vectors)
        return self._write_flat(flat_arrays(cells)) if array is None else array

    def _write_flat(self, flat: Flat | None) -> pa.Array | None:
        if flat is None or len(flat.parts[0]) >= 2**31:
            return None
        try:
            children = [w.write(part) for w, part in zip(self._parts, flat.parts, strict=True)]
        except Misfit:  # The table says which value it is, and where.
            return None
        if isinstance(self.dtype, types.MapType):
            fields = [self.kind.key_field, self.kind.item_field]
            children = [pa.StructArray.from_arrays(children, fields=fields)]
        offsets = np.concatenate([[0], flat.lengths.cumsum()]).astype(np.int32)
        buffers = [None if flat.nulls is None else packed(~flat.nulls), pa.py_buffer(offsets)]
        return pa.Array.from_buffers(self.kind, len(flat.lengths), buffers, children=children)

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


def _narrower(
    dtype: types.DataType, kind: pa.DataType, session: Session
) -> Callable[[Any], pa.Array | None] | None:
    """Undoes what pandas did to an argument, faster than a fitter. Gives None for all else."""
    if isinstance(dtype, types.IntegralType):
        return partial(_from_whole_floats, kind)
    is_utc = isinstance(dtype, types.TimestampType) and session.zone == "UTC"
    if is_utc or isinstance(dtype, types.TimestampNTZType):
        return partial(_from_nanos, kind)
    return None


def _from_whole_floats(kind: pa.DataType, column: Any) -> pa.Array | None:
    if type(column) is not np.ndarray or column.dtype != np.float64 or column.ndim != 1:
        return None
    nulls = np.isnan(column)
    floats = marked(column.copy(), nulls, 0)
    if not within(floats, min(2 ** (kind.bit_width - 1) - 1, LARGEST_EXACT_FLOAT)):
        return None
    integers = floats.astype(_OWN_DTYPES[kind])
    return to_arrow(integers, kind, nulls) if (integers == floats).all() else None


def _from_nanos(kind: pa.DataType, column: Any) -> pa.Array | None:
    if type(column) is not pd.arrays.DatetimeArray or column.dtype != _NANOS:
        return None
    nanos = column.asi8
    micros, nulls = nanos // 1000, nanos == NAT
    return to_arrow(micros, kind, nulls) if ((micros * 1000 == nanos) | nulls).all() else None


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
