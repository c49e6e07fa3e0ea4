"""What the pickled commands call, in our worker and in the stock one."""

import copy
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from udfbridge import _loading, _values, types
from udfbridge._loading.signature import signature_of
from udfbridge._worker.awaiting import Awaited
from udfbridge._worker.failure import explain_load_failure


class Command(NamedTuple):
    """A function ready to call with its columns alone, and its return type as Spark's JSON."""

    function: Callable[..., Any]
    returns: str


def load(spec: Mapping[str, Any]) -> Command:
    """`spec` has the function's `code`, its `returns`, its `constants` as (position or keyword,
    value) pairs, and the number of `frames` that it takes if it may also take a key."""
    function = bare = _loading.load(spec["code"]).function
    if constants := spec["constants"]:
        function = (_table_with if spec["table"] else _with)(function, constants)
    if signature_of(bare).is_async:
        function = Awaited(function)
    if frames := spec["frames"]:
        function = _exact_arity(function, frames + _takes_key(bare, frames, constants))
    return Command(function, spec["returns"])


def describe(code: Mapping[str, Any], mode: str | None, serializer: str | None) -> Command:
    """A row function that answers, in JSON, what only Python knows about a function.

    The work is done here, as the command loads, so that it counts as start-up. That includes
    importing the libraries that the function's first batch would otherwise wait for.
    """
    try:
        answer = _loading.describe(_loading.load(code), mode)
    except _loading.LoadError as error:
        answer = {"error": explain_load_failure(error)}
    else:
        answer["packages"] = [name for name in ("pandas", "pyarrow") if _is_installed(name)]
        pickled = (
            answer["container"] == "python" and (serializer or answer["serializer"]) == "pickle"
        )
        for name in [] if pickled else {"pyarrow", answer["container"]} & {*answer["packages"]}:
            importlib.import_module(name)
    return Command(lambda: json.dumps(answer), '"string"')


def functions(code: Mapping[str, Any]) -> Command:
    """As `describe`, for the names of a module's functions."""
    answer: object
    try:
        answer = _loading.list_functions(code)
    except _loading.LoadError as error:
        answer = {"error": explain_load_failure(error)}
    return Command(lambda: json.dumps(answer), '"string"')


def revive(type_json: str, raw: Any) -> Any:
    """A constant, from its raw form to what a row function would get."""
    session = _values.Session(os.environ.get("UDF_BRIDGE_TIME_ZONE", "UTC"), False)
    return _values.arguments(types.from_json(type_json), session)([raw])[0]


def _is_installed(name: str) -> bool:
    return name in sys.modules or importlib.util.find_spec(name) is not None


def _with(
    function: Callable[..., Any], constants: Sequence[tuple[int | str, Any]], skip: int = 0
) -> Callable[..., Any]:
    # Arguments are the function's own, so each call gets its own copy of a list or a dict.
    mutable = any(isinstance(value, list | dict | tuple) for _, value in constants)

    def bound(*args: Any, **kwargs: Any) -> Any:
        positional = list(args)
        for place, value in copy.deepcopy(constants) if mutable else constants:
            if isinstance(place, str):
                kwargs[place] = value
            else:
                positional.insert(place + skip, value)
        return function(*positional, **kwargs)

    return bound


def _table_with(table: Any, constants: Sequence[tuple[int | str, Any]]) -> Any:
    return type(table.__name__, (table,), {"eval": _with(table.eval, constants, skip=1)})


def _takes_key(function: Callable[..., Any], frames: int, constants: Sequence[Any]) -> bool:
    """A spare parameter with a default is the function's own, unless the first is named key."""
    bound = {place for place, _ in constants}
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return False
    free = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD and p.name not in bound]
    free = free[: len(free) - sum(isinstance(place, int) for place, _ in constants)]
    if len(free) <= frames:
        return False
    return free[frames].default is inspect.Parameter.empty or free[0].name in ("key", "keys")


def _exact_arity(function: Callable[..., Any], count: int) -> Callable[..., Any]:
    """Both workers count a group function's parameters to see whether it takes the key."""
    forms: list[Callable[..., Any]] = [
        lambda a: function(a),
        lambda a, b: function(a, b),
        lambda a, b, c: function(a, b, c),
    ]
    return forms[count - 1]
