"""From raw values to the arguments of a row function."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from udfbridge import types
from udfbridge._values import clock
from udfbridge._values.misfit import Convert, Misfit, convert_rows, show
from udfbridge._values.session import Session

# Up to this many rows, a call for each is faster than a call into NumPy.
FEW_ROWS = 64


def arguments(dtype: types.DataType, session: Session) -> Callable[[Any], list[Any]]:
    """From a column to what a row function gets.

    The column is raw values, which it takes over, or whatever ``sequence_reader`` gave.
    """
    convert = argument_converter(dtype, session)
    if convert is None:
        return lambda values: values
    from_list = _list_converter(dtype, session, convert)

    @cache
    def from_arrow() -> Callable[[Any], list[Any]]:
        from udfbridge._values.arrow_read import argument_reader, list_reader

        at_once = argument_reader(dtype, session)

        def read(array: Any) -> list[Any]:
            with suppress(Misfit):  # Field by field, it may have passed over an earlier bad row.
                return at_once(array)
            return from_list(list_reader(dtype)(array))

        return read

    return lambda column: from_list(column) if type(column) is list else from_arrow()(column)


def needs_conversion(dtype: types.DataType) -> bool:
    """Whether a row function gets anything but the raw form."""
    return argument_converter(dtype, Session("UTC", False)) is not None


def _list_converter(
    dtype: types.DataType, session: Session, convert: Convert
) -> Callable[[list[Any]], list[Any]]:
    if sys.modules.get("numpy") is None:  # A row function does not wait for it to load.
        return partial(convert_rows, convert)
    from udfbridge._values.numpy_clock import ticks_of

    ticks = ticks_of(dtype, session)

    def convert_column(values: list[Any]) -> list[Any]:
        at_once = ticks and len(values) > FEW_ROWS and ticks.from_list(values)
        return at_once or convert_rows(convert, values)

    return convert_column


def argument_converter(dtype: types.DataType, session: Session) -> Convert | None:
    """The conversion of one value that is not NULL, or None where the raw form serves."""
    match dtype:
        case types.DateType():
            return clock.to_date
        case types.TimeType():
            return clock.to_time
        case types.TimestampType():
            return clock.wall_clock(session)
        case types.TimestampNTZType():
            return clock.to_datetime
        case types.DayTimeIntervalType():
            return clock.to_interval
        case types.ArrayType():
            element = argument_converter(dtype.elementType, session)
            return element and _array_converter(element)
        case types.MapType():
            return _map_converter(dtype, session)
        case types.StructType():
            return _struct_converter(dtype, session)
    return None


def argument_dict(keys: Sequence[Any], values: Sequence[Any]) -> dict[Any, Any]:
    """A map argument as a dict, or Misfit if a dict would lose an entry."""
    try:
        result = dict(zip(keys, values))  # noqa: B905 (equal by construction; strict is slow)
    except TypeError:
        raise Misfit(
            f"A map argument has the keys {show(keys)}, which cannot be keys of a dict."
            " Pass the map as an array of structs."
        ) from None
    if len(result) != len(keys):
        raise Misfit(
            f"A map argument has the keys {show(keys)}, of which some are equal in Python, so a"
            " dict would lose entries. Pass the map as an array of structs."
        )
    return result


def _each(convert: Convert | None, values: Any) -> list[Any]:
    if convert is None:
        return list(values)
    return [None if value is None else convert(value) for value in values]


def _array_converter(convert: Convert) -> Convert:
    return lambda values: _each(convert, values) if None in values else [*map(convert, values)]


def _map_converter(dtype: types.MapType, session: Session) -> Convert | None:
    key = argument_converter(dtype.keyType, session)
    value = argument_converter(dtype.valueType, session)
    if key is None and value is None:
        return None
    return lambda raw: argument_dict(_each(key, raw), _each(value, raw.values()))


def _struct_converter(dtype: types.StructType, session: Session) -> Convert:
    make_row = types.row_factory(dtype.fieldNames())
    converters = [argument_converter(field.dataType, session) for field in dtype]
    changing = [(at, convert) for at, convert in enumerate(converters) if convert]

    def convert_struct(raw: Sequence[Any]) -> types.Row:
        values = list(raw)
        for at, convert in changing:
            if values[at] is not None:
                values[at] = convert(values[at])
        return make_row(values)

    return convert_struct if changing else make_row
