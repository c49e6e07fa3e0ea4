"""Gathers many small results, or one large one, into arrays."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import pyarrow as pa

from udfbridge import types
from udfbridge._values.arrow_types import arrow_type, one_array, too_large
from udfbridge._values.arrow_write import list_writer
from udfbridge._values.columns import ColumnWriter, Frame, FrameWriter, Piece
from udfbridge._values.misfit import Misfit, describe
from udfbridge._values.results import result_converter
from udfbridge._values.session import Session

_BYTES_PER_VALUE = 16
_SIZED = (types.StringType, types.BinaryType, types.ArrayType, types.MapType, types.StructType)


class FrameCollector:
    """Checks each frame as it is added, so that frames of different dtypes never mix."""

    def __init__(self, struct: types.StructType, session: Session, kind: type[ColumnWriter]):
        self.nbytes = 0
        self._kind = kind
        self._fields = FrameWriter(struct, session, kind)
        self._holders = [writer.hold for writer in self._fields.writers]
        self._writers = [writer.write for writer in self._fields.writers]
        self._sized = [at for at, field in enumerate(struct) if isinstance(field.dataType, _SIZED)]
        self._row_bytes = _BYTES_PER_VALUE * len(struct)
        keeps_whole = not kind.nan_is_null and hasattr(pa, "concat_batches")  # From pyarrow 19.
        self._schema = pa.schema(list(arrow_type(struct, session))) if keeps_whole else None
        self._frames: list[list[Piece] | pa.RecordBatch] = []

    def add(self, result: Any, /) -> int:
        try:
            if self._schema and (whole := _snapshot_if_exact(result, self._schema)):
                self._frames.append(whole)
                self.nbytes += whole.get_total_buffer_size()
                return len(whole)
            frame = self._split(result)
            pieces = self._fields.convert(frame, self._holders)
        except Misfit as misfit:
            misfit.item = len(self._frames)
            raise
        self._frames.append(pieces)
        self.nbytes += frame[2] * self._row_bytes
        for at in self._sized:
            piece = pieces[at]
            self.nbytes += _size(piece) if type(piece) is list else piece.get_total_buffer_size()
        return frame[2]

    def convert(self, result: Any, /) -> list[pa.Array]:
        return self._fields.convert(self._split(result), self._writers)

    def _split(self, result: Any) -> Frame:
        frame = self._kind.split(result)
        if frame is None:
            raise Misfit(
                f"The function gave {describe(result)} where a frame is due."
                f" Return {self._kind.frame_kinds} with the declared columns."
            )
        return frame

    def finish(self) -> list[pa.Array]:
        frames, self._frames, self.nbytes = self._frames, [], 0
        try:
            parts: list[list[Piece]] = []
            for kind, run in groupby(frames, type):
                alike = list(run)
                parts += alike if kind is list else [_concatenate(alike).columns]
            return [
                _join(writer, [pieces[at] for pieces in parts])
                for at, writer in enumerate(self._fields.writers)
            ]
        except Misfit as misfit:  # Only the size can be wrong by now, and the last frame tipped it.
            misfit.item = len(frames) - 1
            raise


def _snapshot_if_exact(result: Any, schema: pa.Schema) -> pa.RecordBatch | None:
    """A copy of a pyarrow frame that has rows and just the declared columns, so needs no check."""
    kind = type(result)
    if (kind is pa.Table or kind is pa.RecordBatch) and result.schema.equals(schema):
        batches = result.to_batches() if kind is pa.Table else [result]
        return _concatenate(batches) if batches else None
    return None


def _concatenate(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    try:
        return pa.concat_batches(batches)
    except (pa.ArrowInvalid, pa.ArrowCapacityError):  # One schema, so it is their size.
        raise too_large() from None


def _join(writer: ColumnWriter, pieces: list[Piece]) -> pa.Array:
    runs = groupby(filter(len, pieces), type)
    arrays = [array for _, run in runs for array in writer.join(list(run))]
    return one_array(arrays) if arrays else writer.from_raw([])


class ValueCollector:
    def __init__(self, dtype: types.DataType, session: Session, nan_is_null: bool) -> None:
        self.nbytes = 0
        self._convert = result_converter(dtype, session, nan_is_null)
        self._write = list_writer(dtype, session)
        self._is_sized = isinstance(dtype, _SIZED)
        self._values: list[Any] = []

    def add(self, result: Any, /) -> int:
        try:
            value = self._convert(result)
        except Misfit as misfit:
            misfit.item = len(self._values)
            raise
        self._values.append(value)
        self.nbytes += _size(value) if self._is_sized else _BYTES_PER_VALUE
        return 1

    def finish(self) -> list[pa.Array]:
        values, self._values, self.nbytes = self._values, [], 0
        try:
            return [self._write(values)]
        except Misfit as misfit:
            misfit.item = len(values) - 1
            raise


def _size(raw: Any) -> int:
    """Roughly the bytes of a raw value."""
    kind = type(raw)
    if kind is str or kind is bytes:
        return _BYTES_PER_VALUE + len(raw)
    if kind is dict:
        return sum(map(_size, raw.items()), _BYTES_PER_VALUE)
    if kind is list and raw and type(raw[0]) in (int, float):
        return _BYTES_PER_VALUE * len(raw)
    if kind is list or kind is tuple:
        return sum(map(_size, raw), _BYTES_PER_VALUE)
    return _BYTES_PER_VALUE
