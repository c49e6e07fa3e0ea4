"""The stand-in's modules. Any name can be imported from any of them."""

from __future__ import annotations

import importlib
from functools import cache, partial
from importlib.abc import Loader
from types import ModuleType
from typing import Any

import udfbridge
from udfbridge import types
from udfbridge._decorators import UserDefinedFunction
from udfbridge._standin import session
from udfbridge._standin.function_names import FUNCTION_NAMES
from udfbridge._standin.placeholder import Placeholder, derive
from udfbridge._standin.task_context import TaskContext

_TYPES = [name for name in types.__all__ if name[0].isupper()]

_WORKING: dict[str, Any] = {
    **{name: getattr(types, name) for name in _TYPES},
    **{name: getattr(udfbridge, name) for name in udfbridge.__all__},
    "Accumulator": session.Accumulator,
    "Broadcast": session.Broadcast,
    "HiveContext": session.SparkSession,
    "SQLContext": session.SparkSession,
    "SparkConf": session.SparkConf,
    "SparkContext": session.SparkContext,
    "SparkFiles": session.SparkFiles,
    "SparkSession": session.SparkSession,
    "TaskContext": TaskContext,
    "UDFRegistration": session.UDFRegistration,
    "UserDefinedFunction": UserDefinedFunction,
    "__version__": session.SPARK_VERSION,
}

_STAR_IMPORTS = {
    "pyspark": "Accumulator AccumulatorParam Broadcast RDD Row SQLContext SparkConf SparkContext "
    "SparkFiles StorageLevel TaskContext",
    "pyspark.sql": "Column DataFrame DataFrameReader DataFrameWriter GroupedData HiveContext "
    "Observation Row SQLContext SparkSession UDFRegistration Window WindowSpec",
    "pyspark.sql.functions": FUNCTION_NAMES,
    "pyspark.sql.types": " ".join(_TYPES) + " CalendarIntervalType CharType VarcharType "
    "VariantType YearMonthIntervalType",
    "pyspark.sql.window": "Window WindowSpec",
}

# Modules that code reaches as attributes. Others come into being when they are imported.
_SUBMODULES = {
    "pyspark": {"broadcast", "conf", "context", "errors", "ml", "mllib", "pandas", "sql"},
    "pyspark.sql": {"column", "dataframe", "functions", "session", "types", "utils", "window"},
    "pyspark.ml": {"functions", "linalg"},
}


class StandInLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(
            __all__=_STAR_IMPORTS.get(module.__name__, "").split(),
            __getattr__=partial(_member, module.__name__),
        )


def _member(module: str, name: str) -> Any:
    if name in _WORKING:
        return _WORKING[name]
    if name.startswith("__"):
        raise AttributeError(name)
    if name in _SUBMODULES.get(module, ()):
        return importlib.import_module(f"{module}.{name}")
    return _class_named(name) if name[0].isupper() else Placeholder(f"{module}.{name}")


@cache
def _class_named(name: str) -> type:
    """A real class, so that it serves in hints, ``isinstance``, ``except`` and as a base."""
    members = {"__module__": "pyspark"}
    if name.endswith(("Exception", "Error")):
        return type(name, (Exception,), members)
    if name.endswith(("Type", "UDT")):
        return type(name, (_OtherType,), members)
    return _SparkClass(name, (_SparkObject,), members)


class _OtherType(types.DataType):
    """May stand in a schema. As a return type it is refused by name, like any unknown type."""

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def simpleString(self) -> str:
        return type(self).__name__


class _SparkClass(type):
    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        if cls.__module__ == "pyspark":
            return derive(f"{cls.__name__}()")
        return super().__call__(*args, **kwargs)  # The user's own subclass.

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_") or cls.__module__ != "pyspark":
            raise AttributeError(name)
        return Placeholder(f"{cls.__name__}.{name}")

    def __getitem__(cls, item: object) -> type:
        return cls


class _SparkObject:
    def __init__(self, /, *args: Any, **kwargs: Any) -> None:
        """Takes whatever a subclass passes up."""
