"""A function's parameters and hints, seen through partials, wrappers and callable objects."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from udfbridge._decorators import is_table_class
from udfbridge._loading.hints import Hint, read

_KINDS = {
    inspect.Parameter.POSITIONAL_ONLY: "positional",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "positional",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_POSITIONAL: "varargs",
    inspect.Parameter.VAR_KEYWORD: "varkw",
}
# From 3.14 on, annotations are evaluated when read. Format 3 leaves unknown names as references.
_LENIENT: dict[str, Any] = {"annotation_format": 3} if sys.version_info >= (3, 14) else {}


class Parameter(NamedTuple):
    name: str
    has_default: bool
    kind: str
    hint: Hint


class Signature(NamedTuple):
    """``parameters`` is None where Python gives no signature, as for some built-ins."""

    parameters: list[Parameter] | None
    result: Hint
    is_async: bool


def signature_of(function: Callable[..., Any]) -> Signature:
    """For a table class, the signature of ``eval`` without ``self``."""
    if is_table_class(function):
        function = _bound_eval(function)
    layers = _layers(function)
    is_async = any(map(inspect.iscoroutinefunction, layers))
    try:
        signature = inspect.signature(function, **_LENIENT)
    except (TypeError, ValueError):
        return Signature(None, Hint(), is_async)
    namespace = getattr(inspect.unwrap(layers[-1]), "__globals__", {})

    def hint(annotation: Any) -> Hint:
        return Hint() if annotation is signature.empty else read(annotation, namespace)

    parameters = [
        Parameter(
            each.name, each.default is not each.empty, _KINDS[each.kind], hint(each.annotation)
        )
        for each in signature.parameters.values()
    ]
    result = function if isinstance(function, type) else signature.return_annotation
    return Signature(parameters, hint(result), is_async)


def _bound_eval(cls: Any) -> Callable[..., Any]:
    unbound = inspect.isfunction(inspect.getattr_static(cls, "eval"))
    method: Callable[..., Any] = cls.eval
    return method.__get__(object()) if unbound else method


def _layers(function: Any) -> list[Any]:
    """The callable, then what it passes the call on to, down to the code that runs."""
    if isinstance(function, partial):
        return [function, *_layers(function.func)]
    if inspect.isroutine(function) or hasattr(function, "__wrapped__"):
        return [function]
    return [function, type(function).__call__]
