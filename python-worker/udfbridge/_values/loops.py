"""The loops that convert the members of one returned array, map or struct, or of yielded rows.

They are compiled for each declared type, as ``dataclasses`` compiles its methods, so that a member
which is raw already costs a test and no call. That makes them about three times as fast. Their
source holds nothing but the text in this file and numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from udfbridge import types
from udfbridge._values.misfit import Convert, Unfit, show
from udfbridge._values.rules import INTEGER_BITS


class Member(NamedTuple):
    """An array's elements, a map's keys or values, or a struct's field."""

    dtype: types.DataType
    convert: Convert
    nan_is_null: bool


def _is_raw(member: Member, name: str) -> str:
    """An expression that holds only if the rules would leave the variable ``name`` as it is."""
    if bits := INTEGER_BITS.get(type(member.dtype), 0):
        test = "type({0}) is int and -{1} <= {0} < {1}"
    else:
        test = _RAW_TESTS.get(type(member.dtype), "False")
    if member.nan_is_null and isinstance(member.dtype, types.DoubleType):
        test += " and {0} == {0}"
    return f"({test.format(name, 2**bits // 2)} or {name} is None)"


_RAW_TESTS: dict[type, str] = {
    types.DoubleType: "type({0}) is float",
    types.StringType: "type({0}) is str and {0}.isascii()",
    types.BinaryType: "type({0}) is bytes",
    types.BooleanType: "type({0}) is bool",
}

_ARRAY = """
def loop(items):
    if len(items) > 16 and (done := at_once(items)) is not None:
        return done
    for item in items:
        if not {item}:
            break
    else:
        return [*items]
    done = []
    try:
        for item in items:
            done.append(item if {item} else convert(item))
    except Unfit as unfit:
        unfit.inside("[%d]" % len(done))
        raise
    return done
"""


def array_loop(element: Member, at_once: Callable[[Sequence[Any]], list[Any] | None]) -> Convert:
    """From a sequence to a list. ``at_once`` gets the first try at a long one."""
    source = _ARRAY.format(item=_is_raw(element, "item"))
    return _define(source, convert=element.convert, at_once=at_once)


_MAP = """
def loop(pairs):
    if type(pairs) is dict:
        for key, value in pairs.items():
            if key is None or not {key} or not {value}:
                break
        else:
            return pairs.copy()
        pairs = pairs.items()
    done = {{}}
    for key, value in pairs:
        try:
            raw_key = key if {key} else convert_key(key)
            raw_value = value if {value} else convert_value(value)
        except Unfit as unfit:
            unfit.inside("[%s]" % show(key))
            raise
        if raw_key is not key or key is None or key != key or key in done:
            check_key(key, raw_key, done)
        done[raw_key] = raw_value
    return done
"""


def map_loop(keys: Member, values: Member) -> Convert:
    """From a dict, or from pairs of a key and a value, to a dict."""
    key = _is_raw(keys._replace(nan_is_null=True), "key")  # A dict may hold several NaN keys.
    source = _MAP.format(key=key, value=_is_raw(values, "value"))
    return _define(
        source,
        convert_key=keys.convert,
        convert_value=values.convert,
        check_key=_check_key,
        show=show,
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
    if not {test}:
        try:
            field{at} = convert[{at}](field{at})
        except Unfit as unfit:
            unfit.inside("." + names[{at}])
            raise
"""


def struct_loop(names: Sequence[str], fields: Sequence[Member]) -> Convert:
    """From a sequence with a value for each field to a tuple."""
    tests = [_is_raw(field, f"field{at}") for at, field in enumerate(fields)]
    source = _STRUCT.format(
        count=len(fields),
        variables="".join(f"field{at}, " for at in range(len(fields))),
        fields="".join(_FIELD.format(at=at, test=test) for at, test in enumerate(tests)),
    )
    return _define(source, names=names, convert=[field.convert for field in fields])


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
