"""Table functions that take rows, on either serializer.

Each result row leaves with the number of the input row that made it, or -1 from `terminate`.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from inspect import isgeneratorfunction
from itertools import repeat, starmap
from typing import Any

from udfbridge import SkipRestOfInputTableException, _values
from udfbridge._values import Misfit
from udfbridge._values.call_loops import rows_loop
from udfbridge._values.misfit import convert_rows
from udfbridge._values.results import all_fit
from udfbridge._worker.channel import STOPPED
from udfbridge._worker.clock import ENCODE, FUNCTION
from udfbridge._worker.pieces import Pace
from udfbridge._worker.rows import RowSerializer, argument_reader
from udfbridge._worker.task import Task, as_struct
from udfbridge.types import LongType, StructField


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
        evaluate = _as_generator(function.positional(instance.eval))
        first = 0
        with suppress(SkipRestOfInputTableException):
            for count, batch in serializer.batches():
                task.at_rows(first, count)
                columns = arguments(batch)
                calls = map(evaluate, *columns) if columns else starmap(evaluate, repeat((), count))
                output.run(calls, first)
                first += count
        if hasattr(instance, "terminate"):
            task.channel.report(STOPPED)  # What follows belongs to no batch, even after a skip.
            output.run([_as_generator(instance.terminate)()], -1)
    serializer.finish()


class _TableOutput:
    """Holds yielded rows as columns of values, which spares the garbage collector."""

    def __init__(self, task: Task, serializer: RowSerializer) -> None:
        returns = as_struct(task.functions[0].returns)
        self._task = task
        self._serializer = serializer
        self._returns = returns
        self._pace = Pace(4_000, cautious=True)
        self._convert_row = _values.result_converter(returns, task.session)
        self._owners: list[int] = []
        self._columns: list[list[Any]] = [*([] for _ in returns), self._owners]
        self._position = 0
        types = [field.dataType for field in returns]
        plains = [_values.plain_type(dtype) for dtype in types]
        self._add = rows_loop(plains, self._raw, self._columns, partial(setattr, self, "_position"))
        serializer.start([*types, LongType()], in_struct=True)

    def run(self, calls: Iterable[Iterator[Any]], first: int) -> None:
        """Takes the rows of each call, the first of which is for the input row `first`."""
        self._task.clock.enter(FUNCTION)
        try:
            try:
                self._add(calls, first, self._pace.rows, self._flush)
            except SkipRestOfInputTableException:
                self._flush()
                raise
            self._flush()
        except BaseException as error:
            position = self._position
            if isinstance(error, Misfit) and error.row is not None:
                position, error.row = self._owners[error.row], None
            self._task.at_rows(max(position, 0), int(position >= 0))
            raise

    def _raw(self, row: Any) -> Any:
        if row is None:
            raise Misfit("it yielded None where a row is due. Yield a tuple, or nothing.")
        try:
            return self._convert_row(row)
        except Misfit as misfit:
            misfit.row = None
            raise

    def _flush(self) -> int:
        """Writes the rows held, and gives how many to hold next."""
        if self._owners:
            self._task.clock.enter(ENCODE)
            for field, column in zip(self._returns, self._columns, strict=False):
                if not all_fit(field.dataType, column):
                    self._refuse(field, column)
            self._pace.wrote(len(self._owners), self._serializer.write(self._columns))
            for column in self._columns:
                column.clear()
            self._task.clock.enter(FUNCTION)
        return self._pace.rows

    def _refuse(self, field: StructField, column: list[Any]) -> None:
        try:
            convert_rows(_values.result_converter(field.dataType, self._task.session), column)
        except Misfit as misfit:
            misfit.in_column(field.name)
            raise


def _as_generator(method: Callable[..., Any]) -> Callable[..., Iterator[Any]]:
    """Calling a generator function runs none of it, so each failure falls inside its own row."""

    def generate(*args: Any) -> Iterator[Any]:
        yield from _rows_of(method(*args))

    return method if isgeneratorfunction(method) else generate


def _rows_of(produced: Any) -> Any:
    try:
        return () if produced is None else iter(produced)
    except TypeError:
        raise Misfit(
            f"it returned {produced!r:.80} ({type(produced).__name__}), not rows. "
            "Yield each row as a tuple."
        ) from None
