"""Checks what a function returned against its declared type, at any depth, and makes it raw."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from udfbridge import types
from udfbridge._values.misfit import Convert, Unfit, convert_rows, show
from udfbridge._values.names import match_names
from udfbridge._values.rules import INTEGER_BITS, Rules, simple_rules
from udfbridge._values.session import Session
from udfbridge._values.unwrap import Attributes, Labelled, Members, Named, unwrap

_PLAIN: dict[type, type] = {
    **dict.fromkeys(INTEGER_BITS, int),
    types.DoubleType: float,
    types.StringType: str,
    types.BinaryType: bytes,
    types.BooleanType: bool,
}


def plain_type(dtype: types.DataType) -> type | None:
    """The builtin type whose exact instances are already raw.

    Whoever lets those skip the converter must still catch integers out of range and lone
    surrogates, and must not do so where NaN is NULL.
    """
    return _PLAIN.get(type(dtype))


def result_converter(dtype: types.DataType, session: Session, nan_is_null: bool = False) -> Convert:
    """From one returned value to its raw form, which shares nothing mutable with it, or Misfit.

    ``nan_is_null`` marks the results of a pandas function, whose wall times have no fold either.
    """
    convert = _converter(dtype, session, nan_is_null)

    def convert_result(value: Any) -> Any:
        try:
            return convert(value)
        except Unfit as unfit:
            raise unfit.misfit(dtype) from None

    return convert_result


def list_converter(
    dtype: types.DataType, session: Session, nan_is_null: bool
) -> Callable[[Sequence[Any]], list[Any]]:
    """``result_converter`` for a column of values. A Misfit has its row."""
    convert = result_converter(dtype, session, nan_is_null)
    all_raw = _raw_test(dtype, nan_is_null)
    return lambda values: list(values) if all_raw(values) else convert_rows(convert, values)


def _raw_test(dtype: types.DataType, nan_is_null: bool) -> Callable[[Sequence[Any]], bool]:
    """A test, with no Python code for each value, that proves that no value needs its rule."""
    plain = plain_type(dtype)
    code = {8: "b", 16: "h", 32: "i", 64: "q"}.get(INTEGER_BITS.get(type(dtype), 0))
    only = {plain}

    def all_raw(values: Sequence[Any]) -> bool:
        if {*map(type, values)} != only:
            return False
        if plain is int:
            try:  # Packing checks the range in a fifth of the time that min and max take.
                return bool(struct.Struct(f"={len(values)}{code}").pack(*values))
            except struct.error:
                return False
        if plain is float and nan_is_null:
            total = sum(values)
            return bool(total == total)
        return plain is not str or "".join(values).isascii()

    return all_raw if plain else lambda values: False


def _converter(dtype: types.DataType, session: Session, nan_is_null: bool) -> Convert:
    rules = _rules(dtype, session, nan_is_null)
    rules[type(None)] = lambda value: None

    def refuse(value: Any) -> Any:
        raise Unfit(_refusal(value, dtype))

    if nan_is_null:
        rules[float] = _unless_nan(rules.get(float, refuse), lambda value: value != value)
        rules[Decimal] = _unless_nan(rules.get(Decimal, refuse), Decimal.is_nan)
    find = rules.get

    def convert(value: Any) -> Any:
        try:
            if rule := find(type(value)):
                return rule(value)
            plain = unwrap(value)
            return find(type(plain), refuse)(plain)
        except Unfit as unfit:
            unfit.about(value, dtype)
            raise

    return convert


def _unless_nan(rule: Convert, is_nan: Callable[[Any], bool]) -> Convert:
    return lambda value: None if is_nan(value) else rule(value)


def _rules(dtype: types.DataType, session: Session, nan_is_null: bool) -> Rules:
    def child(member: types.DataType) -> Convert:
        return _converter(member, session, nan_is_null)

    match dtype:
        case types.ArrayType():
            return _array_rules(child(dtype.elementType), _raw_test(dtype.elementType, nan_is_null))
        case types.MapType():
            return _map_rules(child(dtype.keyType), child(dtype.valueType))
        case types.StructType():
            return _struct_rules(dtype.fieldNames(), [child(field.dataType) for field in dtype])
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


def _array_rules(element: Convert, all_raw: Callable[[Sequence[Any]], bool]) -> Rules:
    def from_items(items: Any) -> list[Any]:
        if all_raw(items):
            return list(items)
        done: list[Any] = []
        try:
            done.extend(map(element, items))
        except Unfit as unfit:
            unfit.inside(f"[{len(done)}]")
            raise
        return done

    return {
        **dict.fromkeys((list, tuple, Members), from_items),
        **dict.fromkeys((Named, Labelled), lambda named: from_items(named.values)),
    }


def _map_rules(key_of: Convert, value_of: Convert) -> Rules:
    def from_pairs(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
        done: dict[Any, Any] = {}
        for key, value in pairs:
            try:
                raw_key, raw_value = key_of(key), value_of(value)
            except Unfit as unfit:
                unfit.inside(f"[{show(key)}]")
                raise
            _check_key(key, raw_key, done)
            done[raw_key] = raw_value
        return done

    def from_list(items: Sequence[Any]) -> dict[Any, Any]:
        if not all(isinstance(item, tuple) and len(item) == 2 for item in items):
            raise Unfit("it is neither a dict nor a list of (key, value) tuples. Return a dict.")
        return from_pairs(items)

    return {
        dict: lambda value: from_pairs(value.items()),
        list: from_list,
        Members: from_list,
        Named: lambda named: from_pairs(zip(named.names, named.values, strict=True)),
    }


def _check_key(key: Any, raw_key: Any, earlier: dict[Any, Any]) -> None:
    if raw_key is None:
        raise Unfit(f"its key {show(key)} is NULL, which no map key may be. Leave that entry out.")
    try:
        is_repeated = raw_key in earlier
    except TypeError:
        raise Unfit(
            "a map whose keys hold arrays or maps cannot cross. Declare an array of structs."
        ) from None
    if is_repeated:
        raise Unfit(
            f"its key {show(key)} equals an earlier one in the declared key type."
            " Merge those entries, or declare a key type that keeps them apart."
        )


def _struct_rules(names: list[str], fields: list[Convert]) -> Rules:
    def by_position(values: Sequence[Any]) -> tuple[Any, ...]:
        if len(values) != len(fields):
            raise Unfit(
                f"it has {len(values)} values for {len(fields)} fields."
                " Return one value for each field, or a dict."
            )
        done: list[Any] = []
        try:
            for field, value in zip(fields, values):  # noqa: B905 (checked above; strict is slow)
                done.append(field(value))
        except Unfit as unfit:
            unfit.inside(f".{names[len(done)]}")
            raise
        return tuple(done)

    @lru_cache(maxsize=16)
    def positions(found: tuple[Any, ...]) -> list[int]:
        return match_names(found, names, "field")

    def by_name(named: Named) -> tuple[Any, ...]:
        if len(named.values) != len(named.names):
            return by_position(named.values)
        return by_position([named.values[at] for at in positions(tuple(named.names))])

    def by_label(named: Labelled) -> tuple[Any, ...]:
        # Position would put a value under another field's name.
        pairs = zip(named.names, names, strict=False)
        is_shuffled = any(label != name and label in names for label, name in pairs)
        return by_name(named) if is_shuffled else by_position(named.values)

    def by_attribute(attributes: Attributes) -> tuple[Any, ...]:
        if missing := [name for name in names if name not in attributes]:
            raise Unfit(f"it has no attribute {missing[0]!r}. Add it, or return a dict or tuple.")
        return by_position([attributes[name] for name in names])

    return {
        tuple: by_position,
        list: by_position,
        dict: lambda value: by_position([*map(value.get, names)]),
        Named: by_name,
        Labelled: by_label,
        Attributes: by_attribute,
    }
