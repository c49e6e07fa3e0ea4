"""Arguments and results of pyarrow functions. Arrow arrays are immutable, so slices are views."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from udfbridge._values.arrow_types import arrow_type
from udfbridge._values.collectors import FrameCollector, ValueCollector
from udfbridge._values.columns import ColumnWriter, column_result
from udfbridge._values.container import Collector, Frames, Slicer
from udfbridge._values.session import Session
from udfbridge.types import DataType, StructType


class PyarrowContainer:
    """See ``container.Container``."""

    nan_is_null = False

    def __init__(self, session: Session) -> None:
        self._session = session

    def column(self, dtype: DataType) -> Callable[[pa.Array], Any]:
        return lambda array: array

    def frame(self, struct: StructType, whole: bool) -> Callable[[Sequence[pa.Array], int], Any]:
        kind = arrow_type(struct, self._session)
        schema = pa.schema(list(kind))

        def make_frame(columns: Sequence[pa.Array], rows: int) -> Any:
            if whole and columns:
                return pa.Table.from_arrays(list(columns), schema=schema)
            # By way of a struct, which keeps the row count even with no columns.
            fields = pa.Array.from_buffers(kind, rows, [None], children=list(columns))
            batch = pa.RecordBatch.from_struct_array(fields)
            return pa.Table.from_batches([batch]) if whole else batch

        return make_frame

    def column_slicer(self, dtype: DataType) -> Callable[[pa.Array], Slicer]:
        return _slicer

    def frame_slicer(
        self, struct: StructType, whole: bool
    ) -> Callable[[Sequence[pa.Array], int], Slicer]:
        make_frame = self.frame(struct, whole)
        return lambda columns, rows: _slicer(make_frame(columns, rows))

    def keys(
        self, types: Sequence[DataType]
    ) -> Callable[[Sequence[pa.Array]], list[tuple[Any, ...]]]:
        return lambda columns: list(zip(*columns, strict=True))

    def column_result(self, dtype: DataType) -> Callable[[Any, int | None], pa.Array]:
        return column_result(dtype, self._session, ColumnWriter)

    def frame_collector(self, struct: StructType) -> Frames:
        return FrameCollector(struct, self._session, ColumnWriter)

    def value_collector(self, dtype: DataType) -> Collector:
        return ValueCollector(dtype, self._session, self.nan_is_null)


def _slicer(data: Any) -> Slicer:
    return lambda start, stop: data.slice(start, stop - start)
