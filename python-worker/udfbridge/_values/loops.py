"""The loops that convert results: of each call, of yielded rows, and the members of one value.

They are compiled for each declared type, as ``dataclasses`` compiles its methods, so that a value
which is raw already costs a test and no call. That makes them about three times as fast. Their
source holds nothing but the text in this package and numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from udfbridge import types
from udfbridge._row import row_class
from udfbridge._values.misfit import Convert, Unfit, show
from udfbridge._values.rules import INTEGER_BITS

# An array with more elements is worth a try at converting them all at once.
_FEW_ELEMENTS = 16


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

_PLAIN_ARRAY = """
if type({it}) is list and len({it}) <= {few}:
    for {parts} in {it}:
        if not ({raw}):
            {by_rule}
            break
    else:
        {it} = {it}.copy()
elif {it} is not None:
    {by_rule}
"""

_PLAIN_MAP = """
if type({it}) is dict:
    for {parts} in {it}.items():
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


def _step(member: Member, it: str) -> Step:
    """Calls no rule for a plain value, or for an array, map or struct of them."""
    dtype, nan_is_null = member.dtype, member.nan_is_null
    names: dict[str, Any] = {f"{it}_find": member.find, f"{it}_otherwise": member.otherwise}
    match dtype:
        case types.ArrayType():
            template, kinds = _PLAIN_ARRAY, [dtype.elementType]
        case types.MapType():
            template, kinds = _PLAIN_MAP, [dtype.keyType, dtype.valueType]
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
        if template is _PLAIN_MAP:  # No key is NULL, and a dict may hold several NaN keys.
            tests[0] = _is_raw(kinds[0], parts[0], True)
    source = template.format(
        it=it,
        by_rule=_BY_RULE.format(it=it),
        parts=", ".join(parts),
        raw=" and ".join(tests),
        count=len(parts),
        few=_FEW_ELEMENTS,
    )
    return Step(source, names)


class Usual(NamedTuple):
    """A test of ``result`` that spares it the rules, and the expression that then stands for it."""

    test: str
    names: dict[str, Any]
    value: str = "result"


_CALLS = """
def loop(function, rows, {names}):
    done = []
    for {target} in rows:
        result = {call}
        try:
            {step}
        except Unfit as unfit:
            raise unfit.about(result, dtype).misfit(dtype) from None
        done.append(result)
    return done
"""

_USUAL_CALLS = """
def loop(function, rows):
    return [
        (None if result is None else convert(result)) if not ({test}) else {value}
        for {target} in rows
        for result in [{call}]
    ]
"""

# As default arguments they are local variables, which are the quickest to read.
_BUILTINS = ("type", "len", "list", "dict", "tuple", "int", "float", "str")

CallLoop = Callable[[Any, Iterator[Any]], list[Any]]


def call_loop(result: Member, arity: int | None) -> CallLoop:
    """Calls a function on each row, and gives the raw results. If it fails, see ``failed_row``.

    A row is the argument itself if there is just one, else a tuple. With no ``arity`` there is no
    function, and the rows are the results.
    """
    step = _step(result, "result")
    names = ", ".join(f"{name}={name}" for name in (*_BUILTINS, *step.names))
    source = _CALLS.format(names=names, step=step.at(3), **_call(arity))
    return _define(source, dtype=result.dtype, **step.names)


def usual_call_loop(usual: Usual, convert: Convert, arity: int) -> CallLoop:
    """As ``call_loop``, but quicker, as a comprehension. Other results go to ``convert``."""
    source = _USUAL_CALLS.format(test=usual.test, value=usual.value, **_call(arity))
    return _define(source, convert=convert, **usual.names)


def _call(arity: int | None) -> dict[str, str]:
    arguments = ", ".join(f"argument{at}" for at in range(arity or 0))
    return {
        "target": arguments or "row",
        "call": "row" if arity is None else f"function({arguments})",
    }


def failed_row(rows: Iterator[Any], count: int) -> int:
    """Where a loop over ``count`` rows has failed, by how many it left."""
    return count - sum(1 for _ in rows) - 1


_ARRAY = """
def loop(items):
    if len(items) > {few} and (done := at_once(items)) is not None:
        return done
    done = []
    try:
        for item in items:
            {step}
            done.append(item)
    except Unfit as unfit:
        unfit.about(item, dtype).inside("[%d]" % len(done))
        raise
    return done
"""


def array_loop(element: Member, at_once: Callable[[Sequence[Any]], list[Any] | None]) -> Convert:
    """From a sequence to a list. ``at_once`` gets the first try at a long one."""
    step = _step(element, "item")
    source = _ARRAY.format(few=_FEW_ELEMENTS, step=step.at(3))
    return _define(source, dtype=element.dtype, at_once=at_once, **step.names)


_MAP = """
def loop(pairs):
    done = {{}}
    for given, value in pairs.items() if type(pairs) is dict else pairs:
        key = given
        try:
            {key}
        except Unfit as unfit:
            unfit.about(key, key_type).inside("[%s]" % show(given))
            raise
        try:
            {value}
        except Unfit as unfit:
            unfit.about(value, value_type).inside("[%s]" % show(given))
            raise
        if key is not given or key is None or key != key or key in done:
            check_key(given, key, done)
        done[key] = value
    return done
"""


def map_loop(keys: Member, values: Member) -> Convert:
    """From a dict, or from pairs of a key and a value, to a dict."""
    key, value = _step(keys, "key"), _step(values, "value")
    return _define(
        _MAP.format(key=key.at(3), value=value.at(3)),
        key_type=keys.dtype,
        value_type=values.dtype,
        check_key=_check_key,
        show=show,
        **key.names,
        **value.names,
    )


def _check_key(key: Any, raw_key: Any, earlier: dict[Any, Any]) -> None:
    if raw_key is None:
        raise Unfit(f"its key {show(key)} is NULL, which no map key may be. Leave that entry out.")
    try:
        is_nan = raw_key != raw_key  # To SQL all NaNs are one key.
        is_repeated = any(other != other for other in earlier) if is_nan else raw_key in earlier
    except TypeError:
        raise Unfit(
            "a map whose keys hold arrays or maps cannot cross. Declare an array of structs."
        ) from None
    if is_repeated:
        raise Unfit(
            f"its key {show(key)} equals an earlier one in the declared key type."
            " Merge those entries, or declare a key type that keeps them apart."
        )


_STRUCT = """
def loop(values):
    if len(values) != {count}:
        raise Unfit(
            "it has %d values for {count} fields. Return one value for each field, or a dict."
            % len(values)
        )
    ({variables}) = values
    {fields}
    return ({variables})
"""

_FIELD = """
    try:
        {step}
    except Unfit as unfit:
        unfit.about(field{at}, dtypes[{at}]).inside("." + names[{at}])
        raise
"""


def struct_loop(names: Sequence[str], fields: Sequence[Member]) -> Convert:
    """From a sequence with a value for each field to a tuple."""
    steps = [_step(field, f"field{at}") for at, field in enumerate(fields)]
    source = _STRUCT.format(
        count=len(fields),
        variables="".join(f"field{at}, " for at in range(len(fields))),
        fields="".join(_FIELD.format(at=at, step=step.at(2)) for at, step in enumerate(steps)),
    )
    scope = {name: value for step in steps for name, value in step.names.items()}
    return _define(source, names=names, dtypes=[field.dtype for field in fields], **scope)


_ROWS = """
def loop(calls, position, room, flush):
    try:
        for position, rows in enumerate(calls, position):
            for row in rows:
                if type(row) is tuple and len(row) == {count}:
                    ({variables}) = row
                    if not ({tests}):
                        ({variables}) = convert(row)
                else:
                    ({variables}) = convert(row)
                {appends}
                owners.append(position)
                room -= 1
                if not room:
                    room = flush()
    finally:
        reached(position)
"""


def rows_loop(
    plains: Sequence[type | None],
    convert: Convert,
    columns: Sequence[list[Any]],
    reached: Callable[[int], None],
) -> Callable[[Iterable[Iterable[Any]], int, int, Callable[[], int]], None]:
    """Adds the rows that each call yields to ``columns``, and the call's number to the last.

    The loop takes the calls, the first one's number, how many rows to add before it calls
    ``flush``, and that function, which gives the next such count. A tuple of ``plains`` and NULLs
    skips ``convert``. However the loop ends, ``reached`` is told the number of the last call.
    """
    places = range(len(plains))
    source = _ROWS.format(
        count=len(plains),
        variables="".join(f"field{at}, " for at in places),
        tests=" and ".join(f"(type(field{at}) is plain{at} or field{at} is None)" for at in places),
        appends="; ".join(f"column{at}.append(field{at})" for at in places),
    )
    names = {f"plain{at}": plains[at] for at in places}
    lists = {f"column{at}": columns[at] for at in places}
    return _define(source, convert=convert, owners=columns[-1], reached=reached, **names, **lists)


def _define(source: str, **names: Any) -> Callable[..., Any]:
    scope = {"Unfit": Unfit, **names}
    exec(_compile(source), scope)
    loop: Callable[..., Any] = scope["loop"]
    return loop


@lru_cache(maxsize=256)
def _compile(source: str) -> CodeType:
    # Under this file's name, so that tracebacks take its frames for ours.
    return compile(source, __file__, "exec")
