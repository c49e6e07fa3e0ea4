"""Arrow streams in and out."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NamedTuple

import pyarrow as pa

from udfbridge._values.arrow import arrow_type, list_writer, sequence_reader
from udfbridge._worker.channel import ARROW_OUTPUT, INT
from udfbridge._worker.pieces import PIECE_BYTES, in_pieces
from udfbridge._worker.task import Task
from udfbridge.types import DataType

_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"

# Less than this is copied sooner than it is taken apart.
_LEAST_UNCOPIED_BYTES = 128 << 10


class Batch(NamedTuple):
    columns: list[pa.Array]
    rows: int


def read_stream(task: Task, in_struct: bool = False, report: bool = True) -> Iterator[Batch]:
    """The batches of the next stream. Unless `report` is off, asking for one ends the last."""
    channel = task.channel
    channel.next_marker(report)
    schema = pa.ipc.read_schema(channel.read_arrow_message(pa.allocate_buffer))
    while True:
        channel.next_marker(report)
        message = channel.read_arrow_message(pa.allocate_buffer)
        if message is None:
            return
        batch = pa.ipc.read_record_batch(message, schema)
        yield Batch(batch.column(0).flatten() if in_struct else batch.columns, batch.num_rows)


class ArrowOutput:
    """The task's one stream of results. It starts with its first batch, as Spark's does."""

    def __init__(self, task: Task, types: Sequence[DataType], in_struct: bool) -> None:
        self._channel = task.channel
        self._fields = [pa.field(f"_{i}", arrow_type(t, task.session)) for i, t in enumerate(types)]
        self._in_struct = in_struct
        self._schema = pa.schema([("_0", pa.struct(self._fields))] if in_struct else self._fields)
        self._started = False

    def write(self, columns: Sequence[pa.Array]) -> int:
        """Sends or copies the columns, so that they may change, and gives the number of bytes."""
        rows, total = len(columns[0]), 0
        if not rows:
            return 0
        if not self._started:
            self._started = True
            self._channel.write(INT.pack(ARROW_OUTPUT), self._schema.serialize())
        if self._in_struct:
            columns = [pa.StructArray.from_arrays(columns, fields=self._fields)]
        batch = pa.RecordBatch.from_arrays(columns, schema=self._schema)
        if batch.get_total_buffer_size() >= _LEAST_UNCOPIED_BYTES:
            parts = self._parts_of(batch)
            if (size := sum(map(len, parts))) <= PIECE_BYTES:
                self._channel.write_now(parts)
                return size
        for frame in in_pieces([batch], rows, lambda piece, _: piece[0].serialize()):
            self._channel.write(frame)
            total += len(frame)
        return total

    @cached_property
    def _parts_of(self) -> Callable[[pa.RecordBatch], list[Any]]:
        """From a batch to its message, in parts that share its memory."""
        written: list[Any] = []
        sink = SimpleNamespace(write=written.append, closed=False)
        writer = pa.ipc.new_stream(sink, self._schema)

        def parts_of(batch: pa.RecordBatch) -> list[Any]:
            writer.write_batch(batch)
            parts, written[:] = written[:], []
            return parts

        nothing = [pa.nulls(0, field.type) for field in self._schema]
        parts_of(pa.RecordBatch.from_arrays(nothing, schema=self._schema))  # Takes the schema away.
        return parts_of

    def finish(self) -> None:
        if self._started:
            self._channel.write(_END_OF_STREAM)


class ArrowRows:
    """Columns of raw values, as Arrow batches."""

    is_arrow = True
    _output: ArrowOutput
    _writers: list[Callable[[list[Any]], pa.Array]]

    def __init__(self, task: Task) -> None:
        self._task = task
        self._readers = [sequence_reader(field.dataType) for field in task.inputs[0]]

    def batches(self) -> Iterator[tuple[int, list[list[Any]]]]:
        first = 0
        for columns, rows in read_stream(self._task):
            self._task.at_rows(first, rows)
            yield rows, [read(column) for read, column in zip(self._readers, columns, strict=True)]
            first += rows

    def start(self, types: Sequence[DataType], in_struct: bool) -> None:
        self._output = ArrowOutput(self._task, types, in_struct)
        self._writers = [list_writer(dtype, self._task.session) for dtype in types]

    def write(self, columns: Sequence[list[Any]]) -> int:
        arrays = []
        for index, column in enumerate(columns):
            self._task.blamed = min(index, len(self._task.functions) - 1)
            arrays.append(column if isinstance(column, pa.Array) else self._writers[index](column))
        return self._output.write(arrays)

    def finish(self) -> None:
        self._output.finish()
