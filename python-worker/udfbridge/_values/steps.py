"""Python source that converts one result, for the loops that are compiled for each declared type.

They are compiled as ``dataclasses`` compiles its methods, so that a value which is raw already
costs a test and no call. That makes them about three times as fast. Their source holds nothing but
the text in this package and numbers.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from udfbridge import types
from udfbridge._row import row_class
from udfbridge._values.misfit import Convert, Unfit
from udfbridge._values.rules import INTEGER_BITS

# An array with more elements is worth a try at converting them all at once.
FEW_ELEMENTS = 16


class Member(NamedTuple):
    """A result, an array's elements, a map's keys or values, or a struct's field."""

    dtype: types.DataType
    find: Callable[[type, Convert], Convert]  # The rule for an exact Python type.
    otherwise: Convert  # The rule for all other types.
    nan_is_null: bool


class Step(NamedTuple):
    """Statements that make one variable raw or raise Unfit, and the other names that they use."""

    source: str
    names: dict[str, Any]

    def at(self, depth: int) -> str:
        return self.source.strip().replace("\n", "\n" + "    " * depth)


_RAW_TESTS: dict[type, str] = {
    **{
        kind: f"type({{0}}) is int and -{2**bits // 2} <= {{0}} < {2**bits // 2}"
        for kind, bits in INTEGER_BITS.items()
    },
    types.DoubleType: "type({0}) is float",
    types.StringType: "type({0}) is str and {0}.isascii()",
    types.BinaryType: "type({0}) is bytes",
    types.BooleanType: "type({0}) is bool",
}


def _is_raw(dtype: types.DataType, name: str, nan_is_null: bool) -> str:
    """An expression that holds only if the rules would leave the variable ``name`` as it is."""
    test = _RAW_TESTS[type(dtype)]
    if nan_is_null and isinstance(dtype, types.DoubleType):
        test += " and {0} == {0}"
    return test.format(name)


_BY_RULE = "{it} = {it}_find(type({it}), {it}_otherwise)({it})"

_ANY = """
if {it} is not None:
    {by_rule}
"""

_PLAIN = """
if not ({raw}) and {it} is not None:
    {by_rule}
"""

_PLAIN_MEMBERS = """
if {is_usual}:
    for {parts} in {members}:
        if not ({raw}):
            {by_rule}
            break
    else:
        {it} = {it}.copy()
elif {it} is not None:
    {by_rule}
"""

_PLAIN_STRUCT = """
if (type({it}) is tuple or type({it}) is {it}_row) and len({it}) == {count}:
    {parts}, = {it}
    if {raw}:
        {it} = {parts},
    else:
        {by_rule}
elif {it} is not None:
    {by_rule}
"""


def step_of(member: Member, it: str) -> Step:
    """Calls no rule for a plain value, or for an array, map or struct of them."""
    dtype, nan_is_null = member.dtype, member.nan_is_null
    names: dict[str, Any] = {f"{it}_find": member.find, f"{it}_otherwise": member.otherwise}
    is_usual, members = "", it
    match dtype:
        case types.ArrayType():
            template, kinds = _PLAIN_MEMBERS, [dtype.elementType]
            is_usual = f"type({it}) is list and len({it}) <= {FEW_ELEMENTS}"
        case types.MapType():
            template, kinds = _PLAIN_MEMBERS, [dtype.keyType, dtype.valueType]
            is_usual, members = f"type({it}) is dict", f"{it}.items()"
        case types.StructType():
            template, kinds = _PLAIN_STRUCT, [field.dataType for field in dtype]
            names[f"{it}_row"] = row_class(tuple(dtype.fieldNames()))
        case _:
            template, kinds = _PLAIN, [dtype]
    parts = [f"{it}_{at}" for at in range(len(kinds))]
    if not kinds or any(type(kind) not in _RAW_TESTS for kind in kinds):
        template, tests = _ANY, []
    elif template is _PLAIN:
        tests = [_is_raw(dtype, it, nan_is_null)]
    else:
        pairs = zip(kinds, parts, strict=True)
        tests = [f"({_is_raw(*pair, nan_is_null)} or {pair[1]} is None)" for pair in pairs]
        if isinstance(dtype, types.MapType):  # No key is NULL, and a dict may hold several NaNs.
            tests[0] = _is_raw(kinds[0], parts[0], True)
    source = template.format(
        it=it,
        by_rule=_BY_RULE.format(it=it),
        parts=", ".join(parts),
        raw=" and ".join(tests),
        count=len(parts),
        is_usual=is_usual,
        members=members,
    )
    return Step(source, names)


def define(source: str, **names: Any) -> Callable[..., Any]:
    scope = {"Unfit": Unfit, **names}
    exec(_compile(source), scope)
    loop: Callable[..., Any] = scope["loop"]
    return loop


@lru_cache(maxsize=256)
def _compile(source: str) -> CodeType:
    # Under this file's name, so that tracebacks take its frames for ours.
    return compile(source, __file__, "exec")
