"""Checks what a function returned against its declared type, at any depth, and makes it raw."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from types import NoneType
from typing import Any

from udfbridge import types
from udfbridge._row import row_class
from udfbridge._values.call_loops import call_loop, failed_row
from udfbridge._values.member_loops import array_loop, map_loop, struct_loop
from udfbridge._values.misfit import Convert, Misfit, Unfit
from udfbridge._values.names import match_names
from udfbridge._values.rules import INTEGER_BITS, Rules, simple_rules
from udfbridge._values.session import Session
from udfbridge._values.steps import Member
from udfbridge._values.unwrap import Attributes, Labelled, Members, Named, unwrap

_PLAIN: dict[type, type] = {
    **dict.fromkeys(INTEGER_BITS, int),
    types.DoubleType: float,
    types.StringType: str,
    types.BinaryType: bytes,
    types.BooleanType: bool,
}

_INTEGER_CODES = {8: "b", 16: "h", 32: "i", 64: "q"}


def plain_type(dtype: types.DataType) -> type | None:
    """The builtin type whose exact instances are already raw.

    Whoever lets those skip the converter must still catch what ``all_fit`` does, and must not do
    so where NaN is NULL.
    """
    return _PLAIN.get(type(dtype))


def all_fit(dtype: types.DataType, values: Sequence[Any]) -> bool:
    """Whether plain or raw values hold no integer out of range and no lone surrogate."""
    code = _INTEGER_CODES.get(INTEGER_BITS.get(type(dtype), 0))
    try:
        if code:  # Packing checks the range in a fifth of the time that min and max take.
            struct.Struct(f"={len(values)}{code}").pack(*values)
        elif isinstance(dtype, types.StringType) and not (text := "".join(values)).isascii():
            text.encode()
    except (struct.error, TypeError, UnicodeEncodeError):
        # Zeros always fit, so they can go with the NULLs.
        return None in values and all_fit(dtype, [*filter(None, values)])
    return True


def result_converter(dtype: types.DataType, session: Session, nan_is_null: bool = False) -> Convert:
    """From one returned value to its raw form, which shares nothing mutable with it, or Misfit.

    ``nan_is_null`` marks the results of a pandas function, whose wall times have no fold either.
    """
    _, find, otherwise, _ = member(dtype, session, nan_is_null)

    def convert_result(value: Any) -> Any:
        try:
            return find(type(value), otherwise)(value)
        except Unfit as unfit:
            raise unfit.about(value, dtype).misfit(dtype) from None

    return convert_result


def list_converter(
    dtype: types.DataType, session: Session, nan_is_null: bool
) -> Callable[[Sequence[Any]], list[Any]]:
    """``result_converter`` for a column of values. A Misfit has its row."""
    at_once = _list_shortcut(dtype, nan_is_null)
    loop = cache(lambda: call_loop(member(dtype, session, nan_is_null), None))

    def convert_each(values: Sequence[Any]) -> list[Any]:
        rows = iter(values)
        try:
            return loop()(None, rows)
        except Misfit as misfit:
            misfit.row = failed_row(rows, len(values))
            raise

    return lambda values: at_once(values) or convert_each(values)


def _list_shortcut(
    dtype: types.DataType, nan_is_null: bool
) -> Callable[[Sequence[Any]], list[Any] | None]:
    """Converts plain values with no Python code for each, or gives None if some needs its rule."""
    is_float32 = isinstance(dtype, types.FloatType)
    plain = float if is_float32 else plain_type(dtype)

    def at_once(values: Sequence[Any]) -> list[Any] | None:
        found = {*map(type, values)}
        if not found <= {plain, NoneType} or not all_fit(dtype, values):
            return None
        has_nulls = NoneType in found
        present = filter(None, values) if has_nulls else values
        if plain is float and nan_is_null and math.isnan(sum(present)):
            return None
        try:
            return _round_floats(values, has_nulls) if is_float32 else list(values)
        except OverflowError:
            return None

    return at_once if plain else lambda values: None


def _round_floats(values: Sequence[Any], has_nulls: bool) -> list[Any]:
    present = [value for value in values if value is not None] if has_nulls else values
    floats = struct.Struct(f"={len(present)}f")
    rounded = iter(floats.unpack(floats.pack(*present)))
    if not has_nulls:
        return list(rounded)
    return [None if value is None else next(rounded) for value in values]


def member(dtype: types.DataType, session: Session, nan_is_null: bool) -> Member:
    """The rules of a declared type."""
    rules = _rules(dtype, session, nan_is_null)
    rules[NoneType] = lambda value: None

    def refuse(value: Any) -> Any:
        raise Unfit(_refusal(value, dtype))

    if nan_is_null:
        rules[float] = _unless_nan(rules.get(float, refuse), lambda value: value != value)
        rules[Decimal] = _unless_nan(rules.get(Decimal, refuse), Decimal.is_nan)

    def unwrapped(value: Any) -> Any:
        plain = unwrap(value)
        return rules.get(type(plain), refuse)(plain)

    return Member(dtype, rules.get, unwrapped, nan_is_null)


def _unless_nan(rule: Convert, is_nan: Callable[[Any], bool]) -> Convert:
    return lambda value: None if is_nan(value) else rule(value)


def _rules(dtype: types.DataType, session: Session, nan_is_null: bool) -> Rules:
    def child(part: types.DataType) -> Member:
        return member(part, session, nan_is_null)

    match dtype:
        case types.ArrayType():
            at_once = _list_shortcut(dtype.elementType, nan_is_null)
            return _array_rules(array_loop(child(dtype.elementType), at_once))
        case types.MapType():
            return _map_rules(map_loop(child(dtype.keyType), child(dtype.valueType)))
        case types.StructType():
            names = dtype.fieldNames()
            return _struct_rules(names, struct_loop(names, [child(f.dataType) for f in dtype]))
    return simple_rules(dtype, session, nan_is_null)


def _refusal(value: Any, dtype: types.DataType) -> str:
    match dtype:
        case types.NullType():
            return "void holds only NULL. Return None, or declare another type."
        case types.ArrayType():
            return "it is not a list, tuple, set or array. Return one, or declare another type."
        case types.MapType():
            return "it is not a dict. Return one, or declare another type."
        case types.StructType():
            return "it is not a tuple, dict, Row or dataclass. Return one, or declare another type."
        case types.StringType() if isinstance(value, bytes):
            return "bytes are not text. Decode them, or declare binary."
        case types.StringType():
            return (
                "only text, numbers, booleans, dates, times and UUIDs become text."
                " Declare the type that it has, or return str(x) or json.dumps(x)."
            )
    if isinstance(value, str):
        return "text is never parsed. Convert it in the function, or declare string."
    return "it is another kind of value. Convert it in the function, or declare another type."


def _array_rules(from_items: Convert) -> Rules:
    return {
        **dict.fromkeys((list, tuple, Members), from_items),
        **dict.fromkeys((Named, Labelled), lambda named: from_items(named.values)),
    }


def _map_rules(from_pairs: Convert) -> Rules:
    def from_list(items: Sequence[Any]) -> Any:
        if not all(isinstance(item, tuple) and len(item) == 2 for item in items):
            raise Unfit("it is neither a dict nor a list of (key, value) tuples. Return a dict.")
        return from_pairs(items)

    return {
        dict: from_pairs,
        list: from_list,
        Members: from_list,
        Named: lambda named: from_pairs(zip(named.names, named.values, strict=True)),
    }


def _struct_rules(names: list[str], by_position: Convert) -> Rules:
    @lru_cache(maxsize=16)
    def positions(found: tuple[Any, ...]) -> list[int]:
        return match_names(found, names, "field")

    def by_name(named: Named) -> Any:
        if len(named.values) != len(named.names):
            return by_position(named.values)
        return by_position([named.values[at] for at in positions(tuple(named.names))])

    def by_label(named: Labelled) -> Any:
        # Position would put a value under another field's name.
        pairs = zip(named.names, names, strict=False)
        is_shuffled = any(label != name and label in names for label, name in pairs)
        return by_name(named) if is_shuffled else by_position(named.values)

    def by_attribute(attributes: Attributes) -> Any:
        if missing := [name for name in names if name not in attributes]:
            raise Unfit(f"it has no attribute {missing[0]!r}. Add it, or return a dict or tuple.")
        return by_position([attributes[name] for name in names])

    def by_fields(row: types.Row) -> Any:
        found = getattr(row, "__fields__", names)
        return by_position(row) if found == names else by_name(Named(found, tuple(row)))

    return {
        types.Row: by_fields,
        row_class(tuple(names)): by_fields,  # The class of a struct argument.
        tuple: by_position,
        list: by_position,
        dict: lambda value: by_position([*map(value.get, names)]),
        Named: by_name,
        Labelled: by_label,
        Attributes: by_attribute,
    }
