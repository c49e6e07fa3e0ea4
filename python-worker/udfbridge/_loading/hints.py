"""Reads type hints by name, so that none is imported and one that cannot resolve does no harm."""

from __future__ import annotations

import ast
import builtins
import dataclasses
import sys
import types
import typing
from collections.abc import Mapping
from typing import Any, NamedTuple

from udfbridge.types import ArrayType, DataType, MapType, StructField, StructType

_ALIASES = {"pd": "pandas", "pa": "pyarrow", "np": "numpy"}
_BARE_NAMES = {"Series": "pandas", "DataFrame": "pandas", "RecordBatch": "pyarrow"}
_WRAPPERS = {"Annotated", "Final", "NotRequired", "Optional", "ReadOnly", "Required"}
_SEQUENCES = {"list", "List", "Sequence", "set", "Set", "frozenset", "FrozenSet"}
_MAPPINGS = {"dict", "Dict", "Mapping"}
_STANDARD = {"", "builtins", "collections", "datetime", "decimal", "numpy", "typing"}
_MAX_DEPTH = 64
_SCALARS = {
    "Decimal": "decimal(38,18)",
    "bool": "boolean",
    "bytearray": "binary",
    "bytes": "binary",
    "date": "date",
    "datetime": "timestamp",
    "float": "double",
    "float32": "float",
    "float64": "double",
    "int": "bigint",
    "int32": "int",
    "int64": "bigint",
    "str": "string",
    "time": "time",
    "timedelta": "interval day to second",
}


class Hint(NamedTuple):
    """``pandas.Series`` has the library "pandas" and the name "Series". No hint has no name."""

    library: str = ""
    name: str = ""
    arguments: tuple[Hint, ...] = ()
    cls: Any = None


def read(annotation: Any, namespace: Mapping[str, Any], depth: int = 0) -> Hint:
    """Reads an annotation, or its text. ``Optional[X]`` and ``Annotated[X, ...]`` are ``X``."""
    if depth > _MAX_DEPTH:  # An alias that names itself.
        return Hint()
    if isinstance(annotation, typing.ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        try:
            return _read_node(ast.parse(annotation.strip(), mode="eval").body, namespace, depth + 1)
        except SyntaxError:
            return Hint()
    if annotation is None or annotation is types.NoneType:
        return Hint(name="None")
    if annotation is Ellipsis:
        return Hint(name="...")
    if isinstance(annotation, typing.NewType):
        return read(annotation.__supertype__, namespace, depth + 1)
    origin = typing.get_origin(annotation) or annotation
    library = str(getattr(origin, "__module__", "")).partition(".")[0]
    name = "Union" if origin is types.UnionType else str(getattr(origin, "__name__", "unknown"))
    arguments = tuple(read(item, namespace, depth + 1) for item in typing.get_args(annotation))
    return _simplified(Hint(library, name, arguments, origin))


def _read_node(node: ast.expr, namespace: Mapping[str, Any], depth: int) -> Hint:
    match node:
        case ast.Constant(value):
            return read(value, namespace, depth)
        case ast.BinOp(left, ast.BitOr(), right):
            sides = (_read_node(left, namespace, depth), _read_node(right, namespace, depth))
            return _simplified(Hint(name="Union", arguments=sides))
        case ast.Subscript(base, inside):
            items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            arguments = tuple(_read_node(item, namespace, depth) for item in items)
            return _simplified(_read_node(base, namespace, depth)._replace(arguments=arguments))
    first, *rest = ast.unparse(node).split(".")
    try:
        value = namespace[first] if first in namespace else getattr(builtins, first)
        for part in rest:
            value = getattr(value, part)
    except (AttributeError, RuntimeError):  # Imported only for type checkers, or needs Spark.
        if rest:
            return Hint(_ALIASES.get(first, first), rest[-1])
        return Hint(_BARE_NAMES.get(first, ""), first)
    return read(value, namespace, depth)


def _simplified(hint: Hint) -> Hint:
    if hint.name in _WRAPPERS and hint.arguments:
        return hint.arguments[0]
    if hint.name == "Union":
        options = tuple(option for option in hint.arguments if option.name != "None")
        return options[0] if len(options) == 1 else hint._replace(arguments=options)
    return hint


def ddl_of_hint(hint: Hint, enclosing: tuple[Any, ...] = ()) -> str | None:
    """The type of the values that a hint describes, or None if it names no single type."""
    if fields := _fields(hint.cls):
        if hint.cls in enclosing:
            return None
        members = {name: ddl_of_hint(field, (*enclosing, hint.cls)) for name, field in fields}
        return None if None in members.values() else _struct(members)
    if hint.library not in _STANDARD:
        return None
    match hint.name, [ddl_of_hint(argument, enclosing) for argument in hint.arguments]:
        case name, [str(element)] if name in _SEQUENCES:
            return f"array<{element}>"
        case "tuple" | "Tuple", [str(element), None] if hint.arguments[1].name == "...":
            return f"array<{element}>"
        case name, [str(key), str(value)] if name in _MAPPINGS:
            return f"map<{key},{value}>"
    return _SCALARS.get(hint.name)


def ddl_of_type(data_type: DataType) -> str:
    """Unlike ``simpleString``, this can be parsed whatever the fields are called."""
    if isinstance(data_type, ArrayType):
        return f"array<{ddl_of_type(data_type.elementType)}>"
    if isinstance(data_type, MapType):
        return f"map<{ddl_of_type(data_type.keyType)},{ddl_of_type(data_type.valueType)}>"
    if isinstance(data_type, StructType):
        return f"struct<{','.join(map(ddl_of_type, data_type))}>"
    if isinstance(data_type, StructField):
        return _member(data_type.name, ddl_of_type(data_type.dataType))
    return data_type.simpleString()


def _struct(members: Mapping[str, str | None]) -> str:
    return f"struct<{','.join(_member(name, ddl) for name, ddl in members.items())}>"


def _member(name: str, ddl: str | None) -> str:
    return f"`{name.replace('`', '``')}`:{ddl}"


def _fields(cls: Any) -> list[tuple[str, Hint]]:
    """The fields of a dataclass, NamedTuple or TypedDict. Anything else has none."""
    if not isinstance(cls, type):
        return []
    if dataclasses.is_dataclass(cls):
        annotations = {field.name: field.type for field in dataclasses.fields(cls)}
    elif issubclass(cls, (tuple, dict)):
        annotations = getattr(cls, "__annotations__", {})
    else:
        return []
    namespace = getattr(sys.modules.get(cls.__module__), "__dict__", {})
    return [(name, read(annotation, namespace)) for name, annotation in annotations.items()]
