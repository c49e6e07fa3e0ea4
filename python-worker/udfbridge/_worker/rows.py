"""Row functions, on either serializer."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from typing import Any, Protocol

from udfbridge import _values
from udfbridge._values.misfit import Unfit
from udfbridge._values.results import dispatch, list_converter
from udfbridge._worker.awaiting import MOST_AT_ONCE, Awaited
from udfbridge._worker.clock import DECODE, ENCODE, FUNCTION
from udfbridge._worker.outcomes import Outcomes
from udfbridge._worker.pieces import Pace
from udfbridge._worker.task import Function, Task
from udfbridge.types import (
    ArrayType,
    BinaryType,
    DataType,
    FloatType,
    MapType,
    StringType,
    StructType,
)

NESTED = (ArrayType, MapType, StructType)


class RowSerializer(Protocol):
    """Carries columns of raw values, as lists."""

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
        (_AsyncCall if isinstance(function.target, Awaited) else _RowCall)(task, function)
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
            start += rows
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
    def __init__(self, task: Task, function: Function) -> None:
        self._task = task
        self._call = function.positional()
        self._arguments = argument_reader(task, function)
        self._returns = function.returns
        self._plain = _values.plain_type(function.returns)
        self._rules = dispatch(function.returns, task.session, False)
        self._round = None
        if isinstance(function.returns, FloatType):  # Floats cannot change, so they can wait.
            self._plain = float
            if function is not task.functions[-1]:  # The serializers round those that only leave.
                self._round = list_converter(function.returns, task.session, False)

    def results(self, columns: Sequence[list[Any]], rows: int) -> list[Any]:
        values = self._call_each(columns, rows)
        return self._round(values) if self._round else values

    def _call_each(self, columns: Sequence[list[Any]], rows: int) -> list[Any]:
        task, f, plain, (find, other) = self._task, self._call, self._plain, self._rules
        task.clock.enter(DECODE)
        first, *others = self._arguments(columns) or [None]
        cursor = iter(repeat((), rows) if first is None else first)
        task.clock.enter(FUNCTION)
        r = None
        # Comprehensions, not map: they are faster, and a StopIteration in them is an error.
        try:
            if first is not None and not others:
                return [
                    r if type(r := f(x)) is plain or r is None else find(type(r), other)(r)
                    for x in cursor
                ]
            every = zip(cursor, *others, strict=False) if others else cursor
            return [
                r if type(r := f(*x)) is plain or r is None else find(type(r), other)(r)
                for x in every
            ]
        except BaseException as error:
            task.at_rows(task.first_row + rows - sum(1 for _ in cursor) - 1, 1)
            if isinstance(error, Unfit):
                raise error.about(r, self._returns).misfit(self._returns) from None
            if isinstance(error, _values.Misfit):
                error.row = None
            raise
