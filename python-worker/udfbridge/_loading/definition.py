"""From a name in a module to the bare function and what its decorator declared."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from types import MethodType
from typing import Any

from udfbridge._decorators import ROW, TABLE, UserDefinedFunction
from udfbridge._loading.errors import LoadError, missing_name, users_code
from udfbridge._loading.modules import UserModule, driver, open_module
from udfbridge._standin.placeholder import Placeholder
from udfbridge._standin.session import REGISTERED

_MISSING: Any = object()
_made_by_factories: dict[tuple[UserModule, str, str], Any] = {}


@dataclass(frozen=True)
class Definition:
    """A function or table class, unwrapped. ``declared`` is its decorator, if it had one."""

    function: Callable[..., Any]
    name: str
    declared: UserDefinedFunction | None = None


def load(code: Mapping[str, Any]) -> Definition:
    """Loads ``code["name"]`` from ``code["file"]`` or ``code["module"]``, or raises LoadError.

    ``code["root"]`` goes on the module path. If ``code["factory"]`` is a dict, the named thing is
    called with those keyword arguments, once, and its result is the function.
    """
    module, name = open_module(code), code["name"]
    found = _find(module, name)
    if found is _MISSING:
        raise _not_found(module, name)
    if not callable(found) or isinstance(found, Placeholder):
        raise LoadError(
            f"{name} in {module.label} is {_kind(found)}, which cannot be called on data. "
            "Name a function, or a class with an eval method."
        )
    if code.get("factory") is not None:
        found = _made(module, name, found, code["factory"])
    with users_code(f"Reading the decorator of {name}"):
        return _unwrapped(found, name)


def list_functions(code: Mapping[str, Any]) -> list[str]:
    """The public functions and UDFs that the module itself defines or registers, in its order."""
    return open_module(code).loadable_functions()


def _find(module: UserModule, name: str) -> Any:
    module.prepare(name)
    with users_code(f"Looking up {name} in {module.label}"):
        try:
            found = reduce(getattr, name.split("."), module.module)
        except AttributeError:
            found = _MISSING
    # A plain function is often registered under its own name, and only that gives its type.
    registered = vars(module.module).get(REGISTERED, {})
    return found if _is_udf(found) else registered.get(name, found)


def _not_found(module: UserModule, name: str) -> LoadError:
    from udfbridge._loading.script import defines_out_of_reach

    if defines_out_of_reach(module.source, name):
        return LoadError(
            f"{module.label} defines {name} only inside a function, a class or a block that an "
            'import does not run, such as `if __name__ == "__main__":`. Move it to the top level.'
        )
    return missing_name(name, module.label, module.function_names())


def _made(module: UserModule, name: str, factory: Any, arguments: Mapping[str, Any]) -> Any:
    key = (module, name, json.dumps(dict(arguments), sort_keys=True, default=repr))
    if key not in _made_by_factories:
        with users_code(f"Calling the factory {name} in {module.label}"), driver(module.source):
            made = factory(**arguments)
        if not callable(made) or isinstance(made, Placeholder):
            raise LoadError(f"The factory {name} returned {_kind(made)}. Return a function.")
        _made_by_factories[key] = made
    return _made_by_factories[key]


def _unwrapped(found: Any, name: str) -> Definition:
    if isinstance(found, MethodType) and _is_udf(found.__func__):
        unbound = _unwrapped(found.__func__, name)
        return replace(unbound, function=MethodType(unbound.function, found.__self__))
    if not _is_udf(found):
        return Definition(found, name)
    declared = found if isinstance(found, UserDefinedFunction) else _from_pyspark(found)
    return Definition(declared.func, name, declared)


def _from_pyspark(udf: Any) -> UserDefinedFunction:
    udf = getattr(udf, "_unwrapped", udf)
    # With no session PySpark gives these eval types whether or not useArrow was False.
    eval_type = None if udf.evalType in (ROW, TABLE) else udf.evalType
    return UserDefinedFunction(udf.func, udf._returnType, evalType=eval_type)


def _is_udf(thing: object) -> bool:
    """True of our decorators' results, and of the real PySpark's."""
    if isinstance(thing, MethodType):
        thing = thing.__func__
    return {"func", "evalType"} <= getattr(thing, "__dict__", {}).keys()


def _kind(thing: object) -> str:
    return repr(thing) if isinstance(thing, Placeholder) else f"a {type(thing).__name__} object"
