"""Times a function alone, on arguments that are in memory, with no transport and no checks.

The worker's own code first runs a recorded task from a file, while a spy keeps the arguments of
each call. So they are exactly what the function gets in a job, in every mode.
"""

import copy
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from time import perf_counter_ns
from typing import Any, cast

from udfbridge import SkipRestOfInputTableException
from udfbridge._worker import awaiting
from udfbridge._worker.channel import Channel
from udfbridge._worker.evals import EVALS
from udfbridge._worker.init import TABLE_EVAL_TYPES, Argument, parse_init
from udfbridge._worker.task import Function, Task


class _Unsent(Channel):
    def flush(self) -> None:
        self._pending.clear()


class _Stream(list[Any]):
    """An argument that the function pulls from."""


def _kept(value: Any) -> Any:
    """A copy of whatever a function could change. Arrow's data and plain values are shared."""
    if isinstance(value, _Stream):
        return _Stream(map(_kept, value))
    if type(value) is tuple:
        return tuple(map(_kept, value))
    changeable = isinstance(value, list | dict | tuple | bytearray) or hasattr(value, "iloc")
    return copy.deepcopy(value) if changeable else value


def _given(value: Any) -> Any:
    return iter(value) if isinstance(value, _Stream) else value


class _Calls:
    """The arguments of every call, as a column for each parameter."""

    def __init__(self) -> None:
        self.count = 0
        self.keywords: list[str] = []
        self.columns: list[list[Any]] = []

    def spy(self, target: Callable[..., Any]) -> Any:
        def note(*args: Any, **kwargs: Any) -> Any:
            values = [_Stream(v) if isinstance(v, Iterator) else v for v in args]
            every = [*values, *kwargs.values()]
            if not self.count:
                self.keywords, self.columns = list(kwargs), [[] for _ in every]
            self.count += 1
            for column, value in zip(self.columns, every, strict=True):
                column.append(_kept(value))
            return target(*map(_given, values), **kwargs)

        # The worker counts a group function's parameters to see whether it takes the key.
        members = {"__call__": staticmethod(note), "__code__": getattr(target, "__code__", None)}
        return type("Spy", (), members)()

    def fresh(self) -> list[list[Any]]:
        return [[_given(_kept(value)) for value in column] for column in self.columns]

    def rows(self, columns: Sequence[list[Any]]) -> Iterator[tuple[Any, ...]]:
        return zip(*columns, strict=False) if columns else repeat((), self.count)

    def positional(self, function: Function, target: Callable[..., Any]) -> Callable[..., Any]:
        names = [*repeat(None, len(self.columns) - len(self.keywords)), *self.keywords]
        return function._replace(arguments=[Argument(0, n) for n in names]).positional(target)


_recorded: dict[str, _Calls] = {}


def nanoseconds(recording: str) -> int:
    """The time of one run. The first call for a recording also gathers its arguments."""
    if recording not in _recorded:
        _recorded[recording] = _gather(recording)
    calls = _recorded[recording]
    with _loaded(recording) as (task, eval_type):
        (function,) = task.functions
        columns = calls.fresh()
        run = _run_table if eval_type in TABLE_EVAL_TYPES else _run_batches
        if EVALS[eval_type].runner == "rows:run_rows":
            run = _run_rows
        began = perf_counter_ns()
        run(function, calls, columns)
        return perf_counter_ns() - began


@contextmanager
def _loaded(recording: str) -> Iterator[tuple[Task, int]]:
    with open(recording, "rb") as source:
        channel = _Unsent(cast(Any, source))
        channel.read_int()
        init = parse_init(channel.read(channel.read_int()))
        init.runner_conf.pop("udfbridge.profile", None)
        task = Task(init, channel, memoryview(bytearray(16)).cast("q"))
        try:
            yield task, init.eval_type
        finally:
            task.leave()


def _gather(recording: str) -> _Calls:
    calls = _Calls()
    with _loaded(recording) as (task, eval_type):
        (function,) = task.functions
        target = function.target
        if eval_type in TABLE_EVAL_TYPES:
            spied = _spied_table(cast(type, target), calls)
        elif isinstance(target, awaiting.Awaited):
            spied = awaiting.Awaited(calls.spy(target.start))
        else:
            spied = calls.spy(target)
        task.functions = [function._replace(target=spied)]
        EVALS[eval_type].prepare(task)()
    return calls


def _spied_table(table: type, calls: _Calls) -> Callable[..., Any]:
    def create() -> Any:
        instance = table()
        ends = [name for name in ("terminate", "cleanup") if hasattr(instance, name)]
        members = {name: staticmethod(getattr(instance, name)) for name in ends}
        return type("Spy", (), {"eval": calls.spy(instance.eval), **members})()

    return create


def _run_rows(function: Function, calls: _Calls, columns: list[list[Any]]) -> None:
    if isinstance(function.target, awaiting.Awaited):
        start = calls.positional(function, function.target.start)
        _, failures = awaiting.run_all(start, calls.rows(columns), lambda value: None, False)
        if failures:
            raise failures[min(failures)]
        return
    call = calls.positional(function, function.target)
    if len(columns) == 1:
        for value in columns[0]:
            call(value)
    else:
        for row in calls.rows(columns):
            call(*row)


def _run_batches(function: Function, calls: _Calls, columns: list[list[Any]]) -> None:
    call = calls.positional(function, function.target)
    for arguments in calls.rows(columns):
        if isinstance(result := call(*arguments), Iterator):
            deque(result, maxlen=0)


def _run_table(function: Function, calls: _Calls, columns: list[list[Any]]) -> None:
    instance = function.target()
    evaluate = calls.positional(function, instance.eval)
    try:
        with suppress(SkipRestOfInputTableException):
            for row in calls.rows(columns):
                if (produced := evaluate(*row)) is not None:
                    for _ in produced:
                        pass
        if hasattr(instance, "terminate") and (produced := instance.terminate()) is not None:
            deque(produced, maxlen=0)
    finally:
        if hasattr(instance, "cleanup"):
            instance.cleanup()
