"""PySpark's decorators. They only record what was declared; ``_loading`` reads it."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial, update_wrapper
from types import MethodType
from typing import Any, TypeAlias, overload

from udfbridge._standin.placeholder import Placeholder, are_columns
from udfbridge.types import DataType, StringType, from_json

Function: TypeAlias = Callable[..., Any]
ReturnType: TypeAlias = DataType | str
Decorator: TypeAlias = Callable[[Function], "UserDefinedFunction"]

# Spark's eval types.
ROW, ARROW_ROW = 100, 101
TABLE, ARROW_ROW_TABLE, ARROW_TABLE = 300, 301, 302

_STRING = StringType()


class SkipRestOfInputTableException(Exception):
    """Raised by a table function's ``eval`` to get no more rows; ``terminate`` still runs."""


class PandasUDFType:
    """The kinds of ``pandas_udf``, for functions that have no type hints."""

    SCALAR = 200
    SCALAR_ITER = 204
    GROUPED_MAP = 201
    GROUPED_AGG = 202
    GROUPED_AGG_ITER = 217


class ArrowUDFType:
    """The kinds of ``arrow_udf``, for functions that have no type hints."""

    SCALAR = 250
    SCALAR_ITER = 251
    GROUPED_AGG = 252
    GROUPED_AGG_ITER = 254


class UserDefinedFunction:
    """A function or table class with its declared return type. Calling it calls ``func``.

    ``evalType`` is None where the type hints decide. ``container`` is then what the decorator
    says of the arguments: "pandas", "pyarrow" or nothing.
    """

    def __init__(
        self,
        func: Function,
        returnType: ReturnType | None = _STRING,
        name: str | None = None,
        evalType: int | None = None,
        deterministic: bool = True,
        *,
        container: str | None = None,
    ) -> None:
        if not callable(func):
            raise TypeError(f"{func!r} is not callable. Give a function, then its return type.")
        if isinstance(func, UserDefinedFunction):
            func = func.func
        update_wrapper(self, func, updated=())
        self.__name__: str = name or getattr(func, "__name__", None) or type(func).__name__
        self.func: Function = func
        self.returnType = None if returnType is None else _own_type(returnType)
        self.evalType = evalType
        self.deterministic = deterministic
        self.container = container

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if are_columns((*args, *kwargs.values())):
            return Placeholder(f"{self.__name__}(column)")
        return self.func(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None or isinstance(self.func, type):
            return self
        return MethodType(self, instance)

    def __reduce_ex__(self, protocol: Any) -> Any:
        # Under a decorator the function's name leads here, so it cannot be pickled on its own.
        if getattr(sys.modules.get(self.__module__), self.__name__, None) is self:
            return self.__name__
        return super().__reduce_ex__(protocol)

    def asNondeterministic(self) -> UserDefinedFunction:
        """Changes nothing that runs: a call is never repeated or shared to save work."""
        self.deterministic = False
        return self

    def asDeterministic(self) -> UserDefinedFunction:
        self.deterministic = True
        return self

    def __repr__(self) -> str:
        return f"<udf {self.__name__}>"


@overload
def udf(
    f: ReturnType | None = ..., returnType: ReturnType = ..., *, useArrow: bool | None = ...
) -> Decorator: ...
@overload
def udf(
    f: Function, returnType: ReturnType = ..., *, useArrow: bool | None = ...
) -> UserDefinedFunction: ...
def udf(f: Any = None, returnType: ReturnType = _STRING, *, useArrow: bool | None = None) -> Any:
    """Declares a function that is called once per row. It returns ``string`` unless told.

    ``useArrow`` picks the serializer. Without it, a function whose hints name Series or Arrow
    arrays is a batch function, as in PySpark.
    """
    eval_type = None if useArrow is None else ARROW_ROW if useArrow else ROW
    return _declare(f, returnType, evalType=eval_type)


@overload
def pandas_udf(
    f: ReturnType | None = ...,
    returnType: ReturnType | int | None = ...,
    functionType: int | None = ...,
) -> Decorator: ...
@overload
def pandas_udf(
    f: Function, returnType: ReturnType, functionType: int | None = ...
) -> UserDefinedFunction: ...
def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    """Declares a function of pandas Series. Its hints, or a ``PandasUDFType``, give the mode."""
    return _vectorized(f, returnType, functionType, "pandas", PandasUDFType)


@overload
def arrow_udf(
    f: ReturnType | None = ...,
    returnType: ReturnType | int | None = ...,
    functionType: int | None = ...,
) -> Decorator: ...
@overload
def arrow_udf(
    f: Function, returnType: ReturnType, functionType: int | None = ...
) -> UserDefinedFunction: ...
def arrow_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    """Declares a function of pyarrow arrays. Its hints, or an ``ArrowUDFType``, give the mode."""
    return _vectorized(f, returnType, functionType, "pyarrow", ArrowUDFType)


@overload
def udtf(*, returnType: ReturnType | None = ..., useArrow: bool | None = ...) -> Decorator: ...
@overload
def udtf(
    cls: type, *, returnType: ReturnType | None = ..., useArrow: bool | None = ...
) -> UserDefinedFunction: ...
def udtf(
    cls: type | None = None, *, returnType: ReturnType | None = None, useArrow: bool | None = None
) -> Any:
    """Declares a table function: a class whose ``eval`` yields any number of rows for each row."""
    eval_type = None if useArrow is None else ARROW_ROW_TABLE if useArrow else TABLE
    declare = partial(_table, returns=returnType, eval_type=eval_type)
    return declare if cls is None else declare(cls)


@overload
def arrow_udtf(*, returnType: ReturnType | None = ...) -> Decorator: ...
@overload
def arrow_udtf(cls: type, *, returnType: ReturnType | None = ...) -> UserDefinedFunction: ...
def arrow_udtf(cls: type | None = None, *, returnType: ReturnType | None = None) -> Any:
    """Declares a table function whose ``eval`` takes pyarrow arrays and yields tables."""
    declare = partial(_table, returns=returnType, eval_type=ARROW_TABLE)
    return declare if cls is None else declare(cls)


def is_table_class(thing: object) -> bool:
    return isinstance(thing, type) and any("eval" in vars(base) for base in thing.__mro__)


def _table(cls: type, returns: ReturnType | None, eval_type: int | None) -> UserDefinedFunction:
    if not is_table_class(cls):
        raise TypeError(
            f"{cls!r} is not a class with an eval method. "
            'Write @udtf(returnType="name type, ...") above such a class.'
        )
    return UserDefinedFunction(cls, returns, evalType=eval_type, deterministic=False)


def _vectorized(f: Any, returns: Any, kind: int | None, container: str, kinds: type) -> Any:
    if isinstance(returns, int):  # As in @pandas_udf("double", PandasUDFType.SCALAR).
        returns, kind = None, kind or returns
    if returns is None and (f is None or callable(f)):
        raise TypeError('The return type is missing. Give one, as in @pandas_udf("double").')
    if kind is not None and kind not in vars(kinds).values():
        raise ValueError(f"{kind!r} is no function type. Use a member of {kinds.__name__}.")
    return _declare(f, returns, evalType=kind, container=container)


def _declare(f: Any, returns: Any, **declared: Any) -> Any:
    """Serves both ``udf(f, type)`` and ``udf(type)(f)``."""
    if isinstance(f, type) and issubclass(f, DataType):
        raise TypeError(f"{f.__name__} is a class. Write {f.__name__}() for the type.")
    if callable(f):
        return UserDefinedFunction(f, returns, **declared)
    returns = _own_type(returns if f is None else f)
    return partial(UserDefinedFunction, returnType=returns, **declared)


def _own_type(returns: Any) -> ReturnType:
    if isinstance(returns, (DataType, str)):
        return returns
    if hasattr(returns, "jsonValue") and not isinstance(returns, type):  # The real PySpark's.
        return from_json(returns.json())
    raise TypeError(f'{returns!r} is no return type. Give one such as "double" or DoubleType().')
