"""Row functions whose failures are data: each row gets a value or an error of its own."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from udfbridge import _values
from udfbridge._values.results import all_fit
from udfbridge._worker import awaiting
from udfbridge._worker.clock import DECODE, FUNCTION
from udfbridge._worker.failure import user_traceback
from udfbridge._worker.task import Function, Task

Failures = dict[int, BaseException]


class Outcomes:
    """Calls the function once for each row, whatever the rows before it did."""

    def __init__(
        self, task: Task, function: Function, arguments: Callable[[Sequence[list[Any]]], list[Any]]
    ) -> None:
        target = function.target
        self._clock = task.clock
        self._is_async = isinstance(target, awaiting.Awaited)
        self._call = function.positional(
            target.start if isinstance(target, awaiting.Awaited) else None
        )
        self._arguments = arguments
        self._plain = _values.plain_type(function.returns)
        self._returns = function.returns
        self._convert = _values.result_converter(function.returns, task.session)

    def columns(self, columns: Sequence[list[Any]], rows: int) -> tuple[list[Any], list[Any]]:
        """The values, and beside them the errors as JSON. A row has None in at least one."""
        values, failures = self.attempt(columns, rows, keep_going=True)
        errors: list[str | None] = [None] * rows
        for row, error in failures.items():
            values[row], errors[row] = None, _as_json(error)
        return values, errors

    def attempt(
        self, columns: Sequence[list[Any]], rows: int, keep_going: bool
    ) -> tuple[list[Any], Failures]:
        """Only an async function can be told to stop at its first failure."""
        self._clock.enter(DECODE)
        try:
            arguments = self._arguments(columns)
        except _values.Misfit as misfit:
            if not keep_going:
                raise
            return ([None], {0: misfit}) if rows == 1 else self._in_halves(columns, rows)
        self._clock.enter(FUNCTION)
        if self._is_async:
            every = by_row(arguments, rows)
            return awaiting.run_all(self._call, every, self._convert, keep_going)
        values, failures = self._call_each(arguments, rows)
        if not all_fit(self._returns, values):
            self._check_each(values, failures)
        return values, failures

    def _in_halves(self, columns: Sequence[list[Any]], rows: int) -> tuple[list[Any], Failures]:
        """Finds the arguments that have no Python form. The function has not run on these rows."""
        half = rows // 2
        left, failures = self.attempt([column[:half] for column in columns], half, True)
        right, more = self.attempt([column[half:] for column in columns], rows - half, True)
        return left + right, failures | {half + row: error for row, error in more.items()}

    def _call_each(self, arguments: list[Any], rows: int) -> tuple[list[Any], Failures]:
        f, plain, convert = self._call, self._plain, self._convert
        values: list[Any] = []
        failures: Failures = {}
        lone = len(arguments) == 1
        for x in arguments[0] if lone else by_row(arguments, rows):
            try:
                r = f(x) if lone else f(*x)
                values.append(r if type(r) is plain or r is None else convert(r))
            except BaseException as error:
                failures[len(values)] = error
                values.append(None)
        return values, failures

    def _check_each(self, values: list[Any], failures: Failures) -> None:
        for row, value in enumerate(values):
            try:
                self._convert(value)
            except _values.Misfit as misfit:
                failures[row] = misfit


def by_row(arguments: list[Any], rows: int) -> Iterable[Any]:
    return zip(*arguments, strict=False) if arguments else repeat((), rows)


def _as_json(error: BaseException) -> str:
    if isinstance(error, _values.Misfit):
        return json.dumps({"problem": error.problem})
    return json.dumps({"type": type(error).__name__, "traceback": user_traceback(error)})
