"""Functions that take whole batches: scalar, iterator, map, and the pyarrow table function."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from udfbridge import SkipRestOfInputTableException
from udfbridge._values import Misfit
from udfbridge._values.arrow import snapshot
from udfbridge._values.container import Container
from udfbridge._worker.arrow_io import ArrowOutput, Batch, read_stream
from udfbridge._worker.clock import DECODE, ENCODE, FUNCTION
from udfbridge._worker.feed import Feed, results_of
from udfbridge._worker.frames import FrameOutput
from udfbridge._worker.tables import table_instance
from udfbridge._worker.task import Function, Task


def run_scalar(task: Task, container: Container) -> None:
    clock, functions = task.clock, task.functions
    calls = [
        (_arguments(task, container, f), f.positional(), container.column_result(f.returns))
        for f in functions
    ]
    output = ArrowOutput(task, [function.returns for function in functions], in_struct=False)
    for batch in _numbered(task):
        for index, (arguments, call, result) in enumerate(calls):
            task.switch_to(index)
            if index:  # Reading the batch has entered it for the first.
                clock.enter(DECODE)
            args = arguments(batch)
            clock.enter(FUNCTION)
            returned = call(*args)
            clock.enter(ENCODE)
            column = result(returned, batch.rows)
            batch.columns.append(column if index == len(calls) - 1 else snapshot(column))
        output.write(batch.columns[-len(calls) :])
    output.finish()


def run_iterator(task: Task, container: Container) -> None:
    (function,) = task.functions
    arguments = _arguments(task, container, function)
    result = container.column_result(function.returns)
    output = ArrowOutput(task, [function.returns], in_struct=False)
    feed = Feed(task, _numbered(task), lambda batch: one_or_tuple(arguments(batch)))
    written = 0
    for yielded in results_of(task, function.target, feed):
        suspects = task.first_row, task.row_count
        task.at_rows(written, feed.rows - written)
        column = result(yielded, None)
        if written + len(column) > feed.rows:
            raise _miscount(feed.rows, written + len(column))
        output.write([column])
        written += len(column)
        task.at_rows(*suspects)
    feed.check()
    next(feed, None)  # A function that returns early owes rows for what it did not read.
    task.at_rows(0, 0)
    if written != feed.rows:
        raise _miscount(feed.rows, written)
    output.finish()


def run_map(task: Task, container: Container) -> None:
    (function,) = task.functions
    frame = container.frame(task.inputs[0], False)
    output = FrameOutput(task, container)
    feed = Feed(task, _numbered(task, in_struct=True), lambda batch: frame(*batch))
    output.write_each(results_of(task, function.target, feed))
    feed.check()
    output.finish()


def run_batch_table(task: Task, container: Container) -> None:
    (function,) = task.functions
    arguments = _arguments(task, container, function)
    output = FrameOutput(task, container)
    with table_instance(task) as instance:
        evaluate = _or_nothing(function.positional(instance.eval))
        with suppress(SkipRestOfInputTableException):
            for batch in _numbered(task):
                output.write_each(results_of(task, evaluate, *arguments(batch)))
        task.at_rows(0, 0)
        if hasattr(instance, "terminate"):
            output.write_each(results_of(task, _or_nothing(instance.terminate)))
    output.finish()


def one_or_tuple(columns: list[Any]) -> Any:
    """What an iterator of columns holds: the column itself if there is only one."""
    return columns[0] if len(columns) == 1 else tuple(columns)


def _or_nothing(method: Callable[..., Any]) -> Callable[..., Iterable[Any]]:
    return lambda *args: () if (frames := method(*args)) is None else frames


def _numbered(task: Task, in_struct: bool = False) -> Iterator[Batch]:
    first = 0
    for batch in read_stream(task, in_struct):
        task.at_rows(first, batch.rows)
        first += batch.rows
        yield batch
    task.at_rows(first, 0)


def _arguments(task: Task, container: Container, f: Function) -> Callable[[Batch], list[Any]]:
    types = task.column_types
    readers = [(column, container.column(types[column])) for column in f.columns]
    return lambda batch: [read(batch.columns[column]) for column, read in readers]


def _miscount(read: int, written: int) -> Misfit:
    return Misfit(
        f"it yielded {written} rows for the {read} that its worker got. An iterator function "
        "yields one row for each row of input; to add or drop rows, use the mode map."
    )
