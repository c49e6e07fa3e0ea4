"""Values that cannot cross, and the words that say why."""

from __future__ import annotations

import reprlib
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from udfbridge.types import DataType

Convert = Callable[[Any], Any]

_LONGEST_TEXT = 200


class Misfit(Exception):
    """A value that cannot cross exactly.

    ``row`` is its position in the data handed to the call that raised. A collector also sets
    ``item``, the position of the guilty ``add`` since the last ``finish``.
    """

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.row = row
        self.item: int | None = None

    def __str__(self) -> str:
        return self.problem

    def shift(self, rows: int) -> None:
        """Counts ``row`` from a start that lies ``rows`` earlier."""
        if self.row is not None:
            self.row += rows

    def in_column(self, name: str) -> None:
        self.problem = f"Column {name!r}: {self.problem}"


class Unfit(Exception):
    """A rule's refusal, which gathers its value, type and path on the way out to a Misfit."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self._reason = reason
        self._subject: tuple[object, DataType] | None = None
        self._path = ""

    def about(self, value: object, dtype: DataType) -> Unfit:
        """Names the value that was refused. The innermost call wins."""
        self._subject = self._subject or (value, dtype)
        return self

    def inside(self, step: str) -> Unfit:
        self._path = step + self._path
        return self

    def misfit(self, declared: DataType) -> Misfit:
        value, dtype = self._subject or (None, declared)
        place = f", at result{self._path} in {type_text(declared)}" if self._path else ""
        return Misfit(
            f"The value {describe(value)} does not fit {type_text(dtype)}{place}: {self._reason}"
        )


def describe(value: object) -> str:
    """The value, shortened if long, and its Python type."""
    return f"{show(value)} (Python type {type_name(value)})"


def show(value: object) -> str:
    printer = reprlib.Repr()
    printer.maxlevel = 3
    printer.maxstring = printer.maxother = printer.maxlong = _LONGEST_TEXT // 2
    try:
        return _shorten(" ".join(printer.repr(value).splitlines()))
    except ValueError:  # Python prints no integer of more than 4,300 digits.
        return "<too long to print>"


def type_name(value: object) -> str:
    kind = type(value)
    package = kind.__module__.partition(".")[0]
    return f"{package}.{kind.__name__}" if package in _LIBRARIES else kind.__name__


_LIBRARIES = ("numpy", "pandas", "pyarrow")


def type_text(dtype: DataType) -> str:
    return _shorten(dtype.simpleString())


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


def convert_rows(convert: Convert, values: Sequence[Any]) -> list[Any]:
    """Converts every value but None, and gives a Misfit its row."""
    done: list[Any] = []
    try:
        for value in values:
            done.append(None if value is None else convert(value))
    except Misfit as misfit:
        misfit.row = len(done)
        raise
    return done


def blame_owner(misfit: Misfit, offsets: Sequence[int]) -> None:
    """Moves a Misfit from an element to the array or map that holds it."""
    if misfit.row is not None:
        misfit.row = bisect_right(offsets, misfit.row) - 1
