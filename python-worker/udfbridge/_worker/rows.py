"""Row functions, on either serializer."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, Protocol

from udfbridge import _values
from udfbridge._values.call_loops import failed_row
from udfbridge._values.row_results import row_results
from udfbridge._worker.awaiting import MOST_AT_ONCE, Awaited
from udfbridge._worker.clock import DECODE, ENCODE, FUNCTION
from udfbridge._worker.outcomes import Outcomes, by_row
from udfbridge._worker.pieces import Pace
from udfbridge._worker.task import Function, Task
from udfbridge.types import (
    ArrayType,
    BinaryType,
    DataType,
    MapType,
    StringType,
    StructType,
)

NESTED = (ArrayType, MapType, StructType)


class RowSerializer(Protocol):
    """Carries columns of raw values, as lists."""

    is_arrow: bool  # If so, it also writes canonical arrays.

    def batches(self) -> Iterator[tuple[int, list[list[Any]]]]: ...

    def start(self, types: Sequence[DataType], in_struct: bool) -> None: ...

    def write(self, columns: Sequence[list[Any]]) -> int:
        """Gives the number of bytes written."""

    def finish(self) -> None: ...


def run_rows(task: Task, serializer: RowSerializer) -> None:
    if task.conf.get("udfbridge.outcomes") == "true":
        _run_outcomes(task, serializer)
        return
    returns = [function.returns for function in task.functions]
    calls = [
        _AsyncCall(task, function)
        if isinstance(function.target, Awaited)
        else _RowCall(task, function, serializer.is_arrow)
        for function in task.functions
    ]

    def compute(columns: list[list[Any]], rows: int) -> Sequence[list[Any]]:
        for index, call in enumerate(calls):
            task.switch_to(index)
            columns.append(call.results(columns, rows))
        return columns[-len(calls) :]

    serializer.start(returns, in_struct=False)
    _serve(task, serializer, compute)


def _run_outcomes(task: Task, serializer: RowSerializer) -> None:
    """One function, and after its results a column of errors."""
    (function,) = task.functions
    serializer.start([function.returns, StringType()], in_struct=False)
    _serve(task, serializer, Outcomes(task, function, argument_reader(task, function)).columns)


def _serve(
    task: Task,
    serializer: RowSerializer,
    compute: Callable[[list[list[Any]], int], Sequence[list[Any]]],
) -> None:
    unbounded = any(
        isinstance(function.returns, (StringType, BinaryType, *NESTED))
        for function in task.functions
    )
    pace = Pace(1 << 31, cautious=unbounded)
    if any(isinstance(function.target, Awaited) for function in task.functions):
        pace.rows = max(pace.rows, MOST_AT_ONCE)
    first = 0
    for count, batch in serializer.batches():
        start = 0
        while start < count:
            rows = min(pace.rows, count - start)
            columns = batch if rows == count else [c[start : start + rows] for c in batch]
            task.at_rows(first + start, rows)
            results = compute(columns, rows)
            task.clock.enter(ENCODE)
            pace.wrote(rows, serializer.write(results))
            del columns, results
            start += rows
        batch.clear()  # So that the next batch reuses its memory.
        first += count
    serializer.finish()


def argument_reader(task: Task, function: Function) -> Callable[[Sequence[list[Any]]], list[Any]]:
    """From the raw columns to the function's own argument columns."""
    types = task.column_types
    uses = [column for each in task.functions for column in each.columns]

    def reader(column: int) -> Callable[[list[Any]], list[Any]]:
        convert = _values.arguments(types[column], task.session)
        shared = uses.count(column) > 1 or column >= len(task.inputs[0])
        if shared and isinstance(types[column], NESTED):
            return lambda values: convert(_deep_copy(values))
        return convert

    readers = [(column, reader(column)) for column in function.columns]
    return lambda columns: [read(columns[column]) for column, read in readers]


def _deep_copy(raw: list[Any]) -> list[Any]:
    copy: list[Any] = pickle.loads(pickle.dumps(raw, 5))
    return copy


class _AsyncCall:
    def __init__(self, task: Task, function: Function) -> None:
        self._task = task
        self._outcomes = Outcomes(task, function, argument_reader(task, function))

    def results(self, columns: Sequence[list[Any]], rows: int) -> list[Any]:
        values, failures = self._outcomes.attempt(columns, rows, keep_going=False)
        if not failures:
            return values
        row = min(failures)
        self._task.at_rows(self._task.first_row + row, 1)
        if isinstance(error := failures[row], _values.Misfit):
            error.row = None
        raise error


class _RowCall:
    def __init__(self, task: Task, function: Function, is_arrow: bool) -> None:
        self._task = task
        self._call = function.positional()
        self._arguments = argument_reader(task, function)
        is_last = function is task.functions[-1]
        self._call_each, self._finish = row_results(
            function.returns, task.session, len(function.columns), is_last, is_arrow
        )
        self._are_nested = [isinstance(task.column_types[at], NESTED) for at in function.columns]

    def results(self, columns: Sequence[list[Any]], rows: int) -> list[Any]:
        task = self._task
        task.clock.enter(DECODE)
        arguments = [
            _draining(column) if is_nested else column
            for column, is_nested in zip(self._arguments(columns), self._are_nested, strict=True)
        ]
        every = iter(arguments[0] if len(arguments) == 1 else by_row(arguments, rows))
        task.clock.enter(FUNCTION)
        try:
            done = self._call_each(self._call, every)
        except BaseException as error:
            task.at_rows(task.first_row + failed_row(every, rows), 1)
            if isinstance(error, _values.Misfit):
                error.row = None
            raise
        return self._finish(done)


def _draining(column: list[Any]) -> Iterator[Any]:
    """Lets go of each value as it is read, which spares the garbage collector and the cache."""
    column.reverse()
    return map(list.pop, repeat(column, len(column)))
