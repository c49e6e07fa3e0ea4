"""Columns of raw values, as flat pickles. Needs only the standard library."""

import pickle
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

from udfbridge._values.rules import decimal_text
from udfbridge._worker.channel import END_OF_DATA, INT
from udfbridge._worker.pieces import in_pieces
from udfbridge._worker.task import Task
from udfbridge.types import DataType, DecimalType


class PickledRows:
    is_arrow = False
    _are_decimals: list[bool]

    def __init__(self, task: Task) -> None:
        self._channel = task.channel

    def batches(self) -> Iterator[tuple[int, list[list[Any]]]]:
        while (size := self._channel.next_marker()) != END_OF_DATA:
            rows, *columns = pickle.loads(self._channel.read_frame(size))
            yield rows, columns

    def start(self, types: Sequence[DataType], in_struct: bool) -> None:
        self._are_decimals = [isinstance(dtype, DecimalType) for dtype in types]

    def write(self, columns: Sequence[list[Any]]) -> int:
        columns = [
            _as_text(column) if is_decimal else column
            for column, is_decimal in zip(columns, self._are_decimals, strict=True)
        ]
        total = 0
        for frame in in_pieces(columns, len(columns[0]), _dump):
            self._channel.write(INT.pack(len(frame)), frame)
            total += len(frame)
        return total

    def finish(self) -> None:
        pass


def _as_text(decimals: list[Any]) -> list[str | None]:
    """A Decimal takes ten times as long to pickle as its text."""
    return [None if number is None else decimal_text(number) for number in decimals]


def _dump(columns: Sequence[list[Any]], rows: int) -> memoryview:
    out = BytesIO()
    pickler = pickle.Pickler(out, protocol=5)
    pickler.fast = True  # No memo: raw values have no cycles, and it costs more than the rest.
    pickler.dump(tuple(columns))
    return out.getbuffer()
