"""What stands for a Column, a DataFrame or anything else that only Spark can compute.

While a module loads, placeholders combine into further placeholders, as Spark's lazy plans do.
Asking for a value always fails, and so does any use once the module has loaded.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_refusals: ContextVar[list[NeedsSparkError] | None] = ContextVar("refusals", default=None)


class NeedsSparkError(RuntimeError):
    """The code asked for something that only a Spark cluster can give."""


def refusal(what: str) -> NeedsSparkError:
    """The error to raise for a use of ``what``."""
    error = NeedsSparkError(
        f"{what} needs Spark, and UDF Bridge runs functions without it. "
        "Compute this in plain Python, or pass the value to the function as an argument."
    )
    if (refusals := _refusals.get()) is not None:
        refusals.append(error)
    return error


@contextmanager
def planning() -> Iterator[list[NeedsSparkError]]:
    """Marks code as written for Spark's driver. Collects its refusals, caught or not."""
    refusals: list[NeedsSparkError] = []
    token = _refusals.set(refusals)
    try:
        yield refusals
    finally:
        _refusals.reset(token)


def loading_modules() -> Iterator[dict[str, Any]]:
    """The namespaces of the modules whose top-level code led to this call."""
    frame: Any = sys._getframe()
    while frame is not None:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
            yield frame.f_globals
        frame = frame.f_back


def are_columns(arguments: tuple[Any, ...]) -> bool:
    """Whether a UDF that gets these is being applied to columns, and so must not run."""
    if Placeholder in map(type, arguments):
        return True
    if _refusals.get() is None or "pyspark" not in sys.modules:
        return False
    return all(isinstance(argument, str) for argument in arguments)


def derive(what: str) -> Placeholder:
    """A placeholder for the result of ``what``, if a module is loading."""
    if _refusals.get() is None and next(loading_modules(), None) is None:
        raise refusal(what)
    return Placeholder(what)


class Placeholder:
    """Stands for ``what``, the expression that made it."""

    def __init__(self, what: str) -> None:
        self._what = what if len(what) <= 120 else f"{what[:60]}...{what[-57:]}"

    def __getattr__(self, name: str) -> Placeholder:
        if name.startswith("__"):
            raise AttributeError(name)
        return derive(f"{self._what}.{name}")

    def __call__(self, /, *args: Any, **kwargs: Any) -> Placeholder:
        return derive(f"{self._what}()")

    def __repr__(self) -> str:
        return f"<{self._what}, which needs Spark>"


def _combining(self: Placeholder, *operands: object) -> Placeholder:
    return derive(self._what)


def _refusing(self: Placeholder, *operands: object, **options: object) -> Any:
    raise refusal(self._what)


def _define(names: str, method: Callable[..., Any]) -> None:
    for name in names.split():
        setattr(Placeholder, f"__{name}__", method)


_define("add sub mul truediv floordiv mod pow and or xor neg invert getitem", _combining)
_define("radd rsub rmul rtruediv rfloordiv rmod rpow rand ror rxor", _combining)
_define("eq ne lt le gt ge", _combining)
_define("bool int float index round abs str format fspath len iter contains hash", _refusing)
_define("setitem array reduce_ex", _refusing)
