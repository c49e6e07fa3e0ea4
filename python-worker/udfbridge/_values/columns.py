"""From the columns and frames that functions return to canonical arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from itertools import chain
from typing import Any

import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_fit import fitter
from udfbridge._values.arrow_types import arrow_type, one_array, snapshot
from udfbridge._values.arrow_write import list_writer
from udfbridge._values.misfit import Misfit, Unfit, describe, type_text
from udfbridge._values.names import match_names
from udfbridge._values.results import list_converter
from udfbridge._values.session import Session
from udfbridge._values.unwrap import Named, unwrap

Frame = tuple[list[Any], Sequence[Any], int]
"""A returned frame's labels, columns and row count."""

Piece = Any
"""Rows that are held until they are sent: a list of raw values, or an Arrow or NumPy array."""


class ColumnWriter:
    """Converts one declared column from Arrow arrays, or from any sequence of values."""

    nan_is_null = False
    column_kinds = "a pyarrow Array"
    frame_kinds = "a pyarrow Table or RecordBatch"

    def __init__(self, dtype: types.DataType, session: Session) -> None:
        self.dtype = dtype
        self.kind = arrow_type(dtype, session)
        self.from_raw = list_writer(dtype, session)
        self._to_raw = list_converter(dtype, session, self.nan_is_null)
        self._fit = fitter(dtype, session, self.nan_is_null)

    @staticmethod
    def split(result: Any) -> Frame | None:
        """The parts of a frame, or None if ``result`` is no frame."""
        if isinstance(result, (pa.Table, pa.RecordBatch)):
            return result.schema.names, result.columns, result.num_rows
        return None

    @staticmethod
    def check_order(result: Any) -> None:
        """Raises Misfit if the result says that its rows are in another order."""

    def write(self, column: Any) -> pa.Array:
        """The canonical array, which may alias ``column``."""
        array = self._write_fast(column)
        return self.from_raw(self._to_raw(self._values(column))) if array is None else array

    def hold(self, column: Any) -> Piece:
        """A snapshot of ``column``."""
        array = self._write_fast(column)
        return self._to_raw(self._values(column)) if array is None else snapshot(array)

    def join(self, pieces: list[Piece]) -> list[pa.Array]:
        """Canonical arrays from one or more pieces of the same class."""
        is_raw = type(pieces[0]) is list
        return [self.from_raw(list(chain.from_iterable(pieces)))] if is_raw else pieces

    def _write_fast(self, column: Any) -> pa.Array | None:
        if isinstance(column, pa.Array):
            return self._fit(column)
        if isinstance(column, pa.ChunkedArray):
            chunks = [self._fit(chunk) for chunk in column.chunks]
            if chunks and all(chunk is not None for chunk in chunks):
                return one_array(chunks)
        return None

    def _values(self, column: Any) -> Sequence[Any]:
        # A tuple is most likely several columns, which must never be taken for rows.
        is_column = self.split(column) is None and not isinstance(column, tuple)
        values = unwrap(column) if is_column and isinstance(column, Sized) else None
        if type(values) is Named and hasattr(column, "iloc"):
            return values.values
        if type(values) is list:
            return values
        raise Misfit(
            f"The function gave {describe(column)} where a column of {type_text(self.dtype)} is"
            f" due. Return {self.column_kinds} with one value for each row."
        )


class FrameWriter:
    """Matches the columns of returned frames to the declared fields."""

    def __init__(self, struct: types.StructType, session: Session, kind: type[ColumnWriter]):
        self.writers = [kind(field.dataType, session) for field in struct]
        self._struct = struct
        self._names = struct.fieldNames()
        self._labels: list[Any] = self._names
        self._positions = list(range(len(struct)))

    def convert(self, frame: Frame, methods: Sequence[Callable[[Any], Any]]) -> list[Any]:
        """Calls each field's method on that field's column."""
        labels, columns, rows = frame
        if not labels and not rows:
            return [method([]) for method in methods]
        if labels != self._labels:
            self._positions, self._labels = self._match(labels), labels
        done: list[Any] = []
        try:
            for method, at in zip(methods, self._positions):  # noqa: B905 (strict is slow)
                done.append(method(columns[at]))
        except Misfit as misfit:
            misfit.in_column(self._names[len(done)])
            raise
        return done

    def _match(self, labels: list[Any]) -> list[int]:
        try:
            return match_names(labels, self._names, "column")
        except Unfit as unfit:
            declared = type_text(self._struct)
            raise Misfit(f"The returned frame does not fit {declared}: {unfit}") from None


def column_result(
    dtype: types.DataType, session: Session, kind: type[ColumnWriter]
) -> Callable[[Any, int | None], pa.Array]:
    writer = kind(dtype, session)
    write = _struct_writer(writer, dtype, session) if isinstance(dtype, types.StructType) else None
    write_column, check_order = write or writer.write, writer.check_order

    def convert(result: Any, rows: int | None) -> pa.Array:
        try:
            array = write_column(result)
        except Misfit as misfit:
            if misfit.row is not None:  # A row means nothing if the rows do not line up.
                _check_length(len(result), rows)
                check_order(result)
            raise
        _check_length(len(array), rows)
        check_order(result)
        return array

    return convert


def _check_length(found: int, due: int | None) -> None:
    if due is not None and found != due:
        raise Misfit(
            f"The function got {due} rows and returned {found}. Return one value for each row,"
            " NULL where there is none, or use a map function to add or drop rows."
        )


def _struct_writer(
    writer: ColumnWriter, struct: types.StructType, session: Session
) -> Callable[[Any], pa.Array]:
    fields = FrameWriter(struct, session, type(writer))
    methods = [field.write for field in fields.writers]

    def write(result: Any) -> pa.Array:
        frame = writer.split(result)
        if frame is None:
            return writer.write(result)
        children = fields.convert(frame, methods)
        return pa.Array.from_buffers(writer.kind, frame[2], [None], children=children)

    return write
