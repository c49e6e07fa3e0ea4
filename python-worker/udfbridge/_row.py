"""The value of a struct: a tuple whose fields have names."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any


def _field_or_method(name: str) -> Any:
    """Lets a field hide the tuple method of the same name."""

    def get(row: Row) -> Any:
        return row[name] if name in getattr(row, "__fields__", ()) else getattr(tuple(row), name)

    return property(get)


class Row(tuple[Any, ...]):
    """A tuple whose fields can also be read by name or as attributes, as in PySpark.

    ``Row(a=1, b=2)`` has named fields. ``Row("a", "b")`` has none, and so no ``__fields__``;
    calling it, as in ``Row("a", "b")(1, 2)``, makes a row with those names.
    """

    __fields__: list[str]

    count = _field_or_method("count")
    index = _field_or_method("index")

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Row:
        if not kwargs:
            return tuple.__new__(cls, args)
        if args:
            raise ValueError("A Row takes its values by position or by name, not both.")
        row = tuple.__new__(cls, kwargs.values())
        row.__dict__["__fields__"] = list(kwargs)
        return row

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise ValueError(f"{self!r} has {len(self)} fields, but got {len(values)} values.")
        return _named_row(self, values)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        """The fields by name. With ``recursive``, nested rows become dicts too."""
        if not hasattr(self, "__fields__"):
            raise TypeError("This Row has no field names. Make it as Row(name=value).")
        values = map(_without_rows, self) if recursive else self
        return dict(zip(self.__fields__, values, strict=False))

    def __contains__(self, item: object) -> bool:
        if hasattr(self, "__fields__"):
            return item in self.__fields__
        return tuple.__contains__(self, item)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, str):
            try:
                item = self.__fields__.index(item)
            except (AttributeError, ValueError):
                raise _NoSuchField(_no_field(self, item)) from None
        return tuple.__getitem__(self, item)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return self[name]
        except LookupError:
            raise AttributeError(_no_field(self, name)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "__fields__":
            raise RuntimeError("A Row is read-only. Change the dict that asDict() returns.")
        self.__dict__[name] = value

    def __reduce__(self) -> tuple[Any, ...]:
        if hasattr(self, "__fields__"):
            return _named_row, (self.__fields__, tuple(self))
        return Row, tuple(self)

    def __repr__(self) -> str:
        if not hasattr(self, "__fields__"):
            return f"<Row({', '.join(map(repr, self))})>"
        fields = zip(self.__fields__, self, strict=False)
        return f"Row({', '.join(f'{name}={value!r}' for name, value in fields)})"


class _NoSuchField(ValueError, KeyError):
    """PySpark raises ValueError for an unknown name, where most code expects KeyError."""

    __str__ = ValueError.__str__


def row_factory(names: Iterable[str]) -> Callable[[Iterable[Any]], Row]:
    """Returns a function that makes a Row from one value for each of ``names``.

    It runs no Python code and checks nothing, as it is called for every struct value.
    """
    return partial(tuple.__new__, row_class(tuple(names)))


@lru_cache(maxsize=1024)
def row_class(names: tuple[str, ...]) -> type[Row]:
    # A namedtuple's accessors read any tuple, and do so in C.
    accessors = namedtuple("accessors", ["_"] * len(names), rename=True)  # type: ignore[misc]
    members: dict[str, Any] = {"__fields__": list(names), "__slots__": (), "__module__": __name__}
    for position, name in enumerate(names):
        if not name.startswith("__") and name != "asDict":
            members.setdefault(name, getattr(accessors, f"_{position}"))
    return type("Row", (Row,), members)


def _named_row(names: Iterable[str], values: Iterable[Any]) -> Row:
    row = tuple.__new__(Row, values)
    row.__dict__["__fields__"] = list(names)
    return row


def _no_field(row: Row, name: str) -> str:
    return f"The Row has no field {name!r}. Its fields are {getattr(row, '__fields__', [])}."


def _without_rows(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, list):
        return [_without_rows(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_rows(item) for key, item in value.items()}
    return value
