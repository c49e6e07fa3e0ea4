"""Arguments and results of pandas functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa

from udfbridge._values.collectors import FrameCollector, ValueCollector
from udfbridge._values.columns import column_result
from udfbridge._values.container import Collector, Frames, Slicer
from udfbridge._values.misfit import Misfit
from udfbridge._values.pandas_arguments import key_reader, value_slicer
from udfbridge._values.pandas_internals import FrameMaker, make_series
from udfbridge._values.pandas_results import PandasColumnWriter
from udfbridge._values.session import Session
from udfbridge.types import DataType, StructType


class PandasContainer:
    """See ``container.Container``. A whole batch is the slice of all its rows."""

    nan_is_null = True

    def __init__(self, session: Session) -> None:
        self._session = session

    def column(self, dtype: DataType) -> Callable[[pa.Array], Any]:
        slicer = self.column_slicer(dtype)
        return lambda array: slicer(array)(0, len(array))

    def frame(self, struct: StructType, whole: bool) -> Callable[[Sequence[pa.Array], int], Any]:
        slicer = self.frame_slicer(struct, whole)
        return lambda columns, rows: slicer(columns, rows)(0, rows)

    def column_slicer(self, dtype: DataType) -> Callable[[pa.Array], Slicer]:
        if isinstance(dtype, StructType):
            fields = self.frame_slicer(dtype, whole=True)
            return lambda array: fields(array.flatten(), len(array))
        prepare = value_slicer(dtype, self._session)

        def slicer(array: pa.Array) -> Slicer:
            values = prepare(array)
            return lambda start, stop: make_series(values(start, stop), stop - start)

        return slicer

    def frame_slicer(
        self, struct: StructType, whole: bool
    ) -> Callable[[Sequence[pa.Array], int], Slicer]:
        preparers = [value_slicer(field.dataType, self._session) for field in struct]
        names = struct.fieldNames()
        make_frame = FrameMaker(names).make

        def slicer(columns: Sequence[pa.Array], rows: int) -> Slicer:
            parts: list[Slicer] = []
            try:
                for prepare, array in zip(preparers, columns, strict=True):
                    parts.append(prepare(array))
            except Misfit as misfit:
                misfit.in_column(names[len(parts)])
                raise
            return lambda start, stop: make_frame(
                [part(start, stop) for part in parts], stop - start
            )

        return slicer

    def keys(
        self, types: Sequence[DataType]
    ) -> Callable[[Sequence[pa.Array]], list[tuple[Any, ...]]]:
        readers = [key_reader(dtype, self._session) for dtype in types]

        def read_keys(columns: Sequence[pa.Array]) -> list[tuple[Any, ...]]:
            values = [read(array) for read, array in zip(readers, columns, strict=True)]
            return list(zip(*values, strict=True))

        return read_keys

    def column_result(self, dtype: DataType) -> Callable[[Any, int | None], pa.Array]:
        return column_result(dtype, self._session, PandasColumnWriter)

    def frame_collector(self, struct: StructType) -> Frames:
        return FrameCollector(struct, self._session, PandasColumnWriter)

    def value_collector(self, dtype: DataType) -> Collector:
        return ValueCollector(dtype, self._session, self.nan_is_null)
