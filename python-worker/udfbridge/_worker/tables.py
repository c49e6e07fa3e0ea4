"""Table functions that take rows, on either serializer.

Each result row leaves with the number of the input row that made it, or -1 from `terminate`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

from udfbridge import _values
from udfbridge._values import Misfit
from udfbridge._worker.clock import ENCODE, FUNCTION
from udfbridge._worker.pieces import Pace
from udfbridge._worker.rows import RowSerializer, argument_reader
from udfbridge._worker.task import Task, as_struct
from udfbridge.types import LongType


@contextmanager
def table_instance(task: Task) -> Iterator[Any]:
    """One object for the task. As in PySpark, its `cleanup` runs however the task ends."""
    task.clock.enter(FUNCTION)
    instance = task.functions[0].target()
    try:
        yield instance
    finally:
        if hasattr(instance, "cleanup"):
            instance.cleanup()


def run_table(task: Task, serializer: RowSerializer) -> None:
    function = task.functions[0]
    arguments = argument_reader(task, function)
    output = _TableOutput(task, serializer)
    with table_instance(task) as instance:
        evaluate = function.positional(instance.eval)
        first = 0
        for count, batch in serializer.batches():
            task.at_rows(first, count)
            columns = arguments(batch)
            output.run(
                evaluate, zip(*columns, strict=True) if columns else repeat((), count), first
            )
            first += count
        if hasattr(instance, "terminate"):
            output.run(instance.terminate, [()], -1)
    serializer.finish()


class _TableOutput:
    def __init__(self, task: Task, serializer: RowSerializer) -> None:
        returns = as_struct(task.functions[0].returns)
        types = [field.dataType for field in returns]
        self._task = task
        self._serializer = serializer
        self._pace = Pace(20_000, cautious=True)
        self._convert_row = _values.result_converter(returns, task.session)
        self._plains = [_values.plain_type(dtype) for dtype in types]
        # A tuple of plain values cannot change, so its check can wait and run column by column.
        self._deferred = tuple if all(self._plains) and bytes not in self._plains else None
        self._rows: list[Any] = []
        self._owners: list[int] = []
        serializer.start([*types, LongType()], in_struct=True)

    def run(
        self, method: Callable[..., Any], inputs: Iterable[tuple[Any, ...]], first: int
    ) -> None:
        rows, owners, deferred, most = self._rows, self._owners, self._deferred, self._pace.rows
        self._task.clock.enter(FUNCTION)
        position = first
        try:
            for position, args in enumerate(inputs, first):
                for row in _rows_of(method(*args)):
                    rows.append(row if type(row) is deferred else self._convert(row))
                    owners.append(position)
                    if len(rows) >= most:
                        most = self._flush()
            self._flush()
        except BaseException as error:
            if isinstance(error, Misfit) and error.row is not None:
                position, error.row = owners[error.row], None
            self._task.at_rows(max(position, 0), int(position >= 0))
            raise

    def _convert(self, row: Any, index: int | None = None) -> Any:
        try:
            if row is None:
                raise Misfit("it yielded None where a row is due. Yield a tuple, or nothing.")
            return self._convert_row(row)
        except Misfit as misfit:
            misfit.row = index
            raise

    def _flush(self) -> int:
        """Writes the rows held, and gives how many to hold next."""
        rows = self._rows
        if rows:
            self._task.clock.enter(ENCODE)
            columns = _transpose(rows, len(self._plains))
            if columns is None or (self._deferred and not self._are_plain(columns)):
                checked = [self._convert(row, index) for index, row in enumerate(rows)]
                columns = _transpose(checked, len(self._plains)) or []
            self._pace.wrote(len(rows), self._serializer.write([*columns, self._owners]))
            rows.clear()
            self._owners.clear()
            self._task.clock.enter(FUNCTION)
        return self._pace.rows

    def _are_plain(self, columns: list[list[Any]]) -> bool:
        return all(
            set(map(type, column)) <= {plain, type(None)}
            for column, plain in zip(columns, self._plains, strict=True)
        )


def _transpose(rows: list[tuple[Any, ...]], width: int) -> list[list[Any]] | None:
    if set(map(len, rows)) != {width}:
        return None
    return [[row[i] for row in rows] for i in range(width)]


def _rows_of(produced: Any) -> Any:
    try:
        return () if produced is None else iter(produced)
    except TypeError:
        raise Misfit(
            f"it returned {produced!r:.80} ({type(produced).__name__}), not rows. "
            "Yield each row as a tuple."
        ) from None
