"""Works out a function's mode, container and return type from its decorator and hints."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from udfbridge import _decorators as decorators
from udfbridge._decorators import ArrowUDFType, PandasUDFType, is_table_class
from udfbridge._loading.definition import Definition
from udfbridge._loading.errors import LoadError, users_code
from udfbridge._loading.hints import Hint, ddl_of_hint, ddl_of_type
from udfbridge._loading.signature import Signature, signature_of

if TYPE_CHECKING:
    from udfbridge._decorators import UserDefinedFunction


class _Declared(NamedTuple):
    """What a decorator settles."""

    mode: str | None = None
    container: str | None = None
    serializer: str | None = None
    streams_groups: bool = False


class _Shape(NamedTuple):
    """The batch that a hint describes."""

    container: str
    is_frame: bool
    is_iterator: bool = False


class _Call(NamedTuple):
    """The positional arguments with which a mode calls its function."""

    fewest: int
    most: int | None
    described: str


_EVAL_TYPES: dict[int | None, _Declared] = {
    decorators.ROW: _Declared("row", serializer="pickle"),
    decorators.ARROW_ROW: _Declared("row", serializer="arrow"),
    decorators.TABLE: _Declared("table", serializer="pickle"),
    decorators.ARROW_ROW_TABLE: _Declared("table", serializer="arrow"),
    decorators.ARROW_TABLE: _Declared("table", "pyarrow"),
    PandasUDFType.SCALAR: _Declared("scalar", "pandas"),
    PandasUDFType.SCALAR_ITER: _Declared("iterator", "pandas"),
    PandasUDFType.GROUPED_MAP: _Declared("grouped-map", "pandas"),
    PandasUDFType.GROUPED_AGG: _Declared("grouped-agg", "pandas"),
    PandasUDFType.GROUPED_AGG_ITER: _Declared("grouped-agg", "pandas", streams_groups=True),
    ArrowUDFType.SCALAR: _Declared("scalar", "pyarrow"),
    ArrowUDFType.SCALAR_ITER: _Declared("iterator", "pyarrow"),
    ArrowUDFType.GROUPED_AGG: _Declared("grouped-agg", "pyarrow"),
    ArrowUDFType.GROUPED_AGG_ITER: _Declared("grouped-agg", "pyarrow", streams_groups=True),
}
_CALLS = {
    "row": _Call(0, None, "a value for each argument"),
    "scalar": _Call(0, None, "a column for each argument"),
    "iterator": _Call(1, 1, "one iterator, of columns or of tuples of them"),
    "map": _Call(1, 1, "one iterator of frames"),
    "grouped-map": _Call(1, 2, "a frame, or a key and a frame"),
    "grouped-agg": _Call(0, None, "a column for each argument"),
    "cogrouped-map": _Call(2, 3, "two frames, or a key and two frames"),
    "window": _Call(0, None, "a column for each argument"),
    "table": _Call(0, None, "a value for each argument"),
}
_ITERATORS = {"Iterator", "Iterable", "Generator"}
_FRAMES = {("pandas", "DataFrame"), ("pyarrow", "RecordBatch"), ("pyarrow", "Table")}


def describe(definition: Definition, mode: str | None) -> dict[str, Any]:
    """What Java must know to run the function, as JSON values. ``mode`` is the one asked for.

    Raises LoadError if the function cannot run in that mode.
    """
    with users_code(f"Reading the signature of {definition.name}"):
        signature = signature_of(definition.function)
    declared = _declared(definition.declared)
    shapes = [shape for each in signature.parameters or () if (shape := _shape(each.hint))]
    mode = mode or declared.mode or _inferred_mode(definition, signature, shapes)
    _check_fit(definition, signature, mode)
    streams = declared.streams_groups or any(shape.is_iterator for shape in shapes)
    parameters = [
        {"name": each.name, "has_default": each.has_default, "kind": each.kind}
        for each in signature.parameters or ()
    ]
    return {
        "mode": mode,
        "container": _container(mode, declared, [*shapes, _shape(signature.result)]),
        "streams_groups": streams and mode in ("grouped-map", "grouped-agg"),
        "returns": _returns(definition, signature.result, mode),
        "serializer": declared.serializer,
        "parameters": None if signature.parameters is None else parameters,
        "is_async": signature.is_async,
    }


def _declared(udf: UserDefinedFunction | None) -> _Declared:
    if udf is None:
        return _Declared()
    return _EVAL_TYPES.get(udf.evalType, _Declared(container=udf.container))


def _shape(hint: Hint) -> _Shape | None:
    if (hint.library, hint.name) in _FRAMES:
        return _Shape(hint.library, is_frame=True)
    if hint[:2] == ("pandas", "Series") or (hint.library == "pyarrow" and "Array" in hint.name):
        return _Shape(hint.library, is_frame=False)
    if hint.name == "Union" and hint.arguments:
        options = [shape for option in hint.arguments if (shape := _shape(option))]
        return min(options) if len(options) == len(hint.arguments) else None
    if hint.name in _ITERATORS and hint.arguments:
        item = hint.arguments[0]
        is_tuple = item.name in ("tuple", "Tuple") and bool(item.arguments)
        if shape := _shape(item.arguments[0] if is_tuple else item):
            return _Shape(shape.container, shape.is_frame and not is_tuple, is_iterator=True)
    return None


def _inferred_mode(definition: Definition, signature: Signature, shapes: list[_Shape]) -> str:
    if is_table_class(definition.function):
        return "table"
    if not shapes:
        return "scalar" if _declared(definition.declared).container else "row"
    first, result = shapes[0], _shape(signature.result)
    if result is None and signature.result.name not in ("", "ndarray", "NDArray", *_ITERATORS):
        return "grouped-agg"
    only_frames = all(shape.is_frame for shape in shapes) and (result is None or result.is_frame)
    # Under a decorator a frame is a struct column, not a table.
    if definition.declared is not None or not only_frames:
        return "iterator" if first.is_iterator else "scalar"
    if first.is_iterator:
        takes_key = bool(signature.parameters and _shape(signature.parameters[0].hint) is None)
        return "grouped-map" if takes_key else "map"
    return "grouped-map" if len(shapes) == 1 else "cogrouped-map"


def _container(mode: str, declared: _Declared, shapes: list[_Shape | None]) -> str:
    if mode == "row":
        return "python"
    if mode == "table":
        takes_arrow = any(shape and shape.container == "pyarrow" for shape in shapes[:-1])
        return "pyarrow" if takes_arrow or declared.container == "pyarrow" else "python"
    return declared.container or next((shape.container for shape in shapes if shape), "pandas")


def _returns(definition: Definition, result: Hint, mode: str) -> str | None:
    declared = definition.declared.returnType if definition.declared else None
    if declared is not None:
        return declared if isinstance(declared, str) else ddl_of_type(declared)
    if mode in ("row", "grouped-agg", "window"):
        return ddl_of_hint(result)
    if mode == "table" and result.name in _ITERATORS and result.arguments:
        row = ddl_of_hint(result.arguments[0])
        return row if row and row.startswith("struct<") else None
    return None


def _check_fit(definition: Definition, signature: Signature, mode: str) -> None:
    name = definition.name
    if mode not in _CALLS:
        raise LoadError(f"There is no mode {mode!r}. Use one of {', '.join(_CALLS)}.")
    if mode == "table" and not is_table_class(definition.function):
        raise LoadError(
            f"{name} cannot run in table mode, which needs a class with an eval method. "
            "Write such a class, or choose another mode."
        )
    if mode != "table" and is_table_class(definition.function):
        raise LoadError(f"{name} is a class with eval, not a {mode} function. Use table mode.")
    if signature.is_async and mode != "row":
        raise LoadError(
            f"{name} is async, which {mode} mode cannot run. Use row mode or plain def."
        )
    if not _accepts(signature, _CALLS[mode]):
        takes = ", ".join(each.name for each in signature.parameters or ())
        raise LoadError(
            f"{name}({takes}) cannot run in {mode} mode, which passes {_CALLS[mode].described}. "
            "Change its parameters, or choose another mode."
        )


def _accepts(signature: Signature, call: _Call) -> bool:
    if signature.parameters is None or call.most is None:
        return True
    positional = [each for each in signature.parameters if each.kind == "positional"]
    has_room = len(positional) >= call.fewest or any(
        each.kind == "varargs" for each in signature.parameters
    )
    return has_room and sum(not each.has_default for each in positional) <= call.most
