"""The table of conversions: which Python values fit each simple type, and their raw form."""

from __future__ import annotations

import math
import struct
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from typing import Any
from uuid import UUID

from udfbridge import types
from udfbridge._values import clock
from udfbridge._values.clock import EPOCH, MICROSECOND, FoldlessTime
from udfbridge._values.misfit import Convert, Unfit
from udfbridge._values.session import Session

Rules = dict[type, Convert]

INTEGER_BITS: dict[type, int] = {
    types.ByteType: 8,
    types.ShortType: 16,
    types.IntegerType: 32,
    types.LongType: 64,
}
LARGEST_EXACT_FLOAT = 2**53

# As str, in half the time, and whatever the function has done to its thread's context.
decimal_text = Context(capitals=1).to_sci_string

_FLOAT32 = struct.Struct("<f")
_OUT_OF_RANGE = "it is out of range. Declare a wider type."


def simple_rules(dtype: types.DataType, session: Session, from_pandas: bool) -> Rules:
    """The rule for each exact Python type that may fit ``dtype``. A rule may raise Unfit."""
    match dtype:
        case types.BooleanType():
            return {bool: bool, int: _boolean, float: _boolean}
        case types.IntegralType():
            return _integer_rules(INTEGER_BITS[type(dtype)])
        case types.FloatType():
            return {float: _float32, **dict.fromkeys((int, bool, Decimal), _nearest_float32)}
        case types.DoubleType():
            return {float: float, int: _exact_double, bool: float, Decimal: _nearest_double}
        case types.DecimalType():
            return _decimal_rules(dtype)
        case types.StringType():
            return dict(_TEXT_RULES)
        case types.BinaryType():
            return {bytes: bytes, str: _utf8}
        case types.DateType():
            return {date: clock.days_of, datetime: _midnight, FoldlessTime: _midnight}
        case types.TimeType():
            return {time: _time_of_day}
        case types.TimestampType():
            return _timestamp_rules(clock.instant_reader(session, from_pandas))
        case types.TimestampNTZType():
            return _timestamp_rules(_wall_time)
        case types.DayTimeIntervalType():
            return {timedelta: _interval}
        case types.NullType():
            return {}
    raise TypeError(f"{dtype!r} is not a simple type.")


def _boolean(value: float) -> bool:
    if value not in (0, 1):
        raise Unfit("only the numbers 0 and 1 are booleans. Return a comparison, such as x != 0.")
    return bool(value)


def _integer_rules(bits: int) -> Rules:
    low, high = -(1 << bits - 1), (1 << bits - 1) - 1
    wider = "decimal(38,0)" if bits == 64 else "bigint"

    def in_range(value: Any) -> Any:
        if low <= value <= high:
            return value
        raise Unfit(f"it is outside {low} to {high}. Declare a wider type, such as {wider}.")

    def whole(value: Any) -> int:
        number = int(in_range(value))
        if number != value:
            raise Unfit("it has a fraction. Round it first, or declare double.")
        return number

    def from_float(value: float) -> int:
        if not math.isfinite(value):
            raise Unfit("it is not a finite number. Return None in its place, or declare double.")
        number = whole(value)
        if abs(number) > LARGEST_EXACT_FLOAT:
            raise Unfit(
                "a float past 2**53 has probably lost digits."
                " Compute it with integers (in pandas, the Int64 dtype), or declare double."
            )
        return number

    def from_decimal(value: Decimal) -> int:
        return whole(value) if value.is_finite() else from_float(math.nan)

    return {int: in_range, bool: int, float: from_float, Decimal: from_decimal}


def _nearest_double(value: Any) -> float:
    try:
        number = float(value)
    except (OverflowError, ValueError):
        raise Unfit(_OUT_OF_RANGE) from None
    if math.isinf(number) and isinstance(value, Decimal) and value.is_finite():
        raise Unfit("it is out of range. Declare string to keep it.")
    return number


def _exact_double(value: int) -> float:
    number = _nearest_double(value)
    if number != value:
        raise Unfit(
            "a double would lose some of its digits."
            " Declare bigint or a decimal, or return float(x) to accept the loss."
        )
    return number


def _nearest_float32(value: Any) -> Any:
    return _float32(_nearest_double(value))


def _float32(value: float) -> Any:
    try:
        return _FLOAT32.unpack(_FLOAT32.pack(value))[0]
    except OverflowError:
        raise Unfit("it is out of range. Declare double.") from None


def decimal_step(scale: int) -> Decimal:
    """The least positive number with that many digits after the point."""
    return Decimal((0, (1,), -scale))


def _decimal_rules(dtype: types.DecimalType) -> Rules:
    # A context of our own, as the function may have changed the thread's.
    context = Context(dtype.precision, ROUND_HALF_UP, -999, 999, traps=[InvalidOperation])
    step = decimal_step(dtype.scale)

    def rounded(value: Decimal) -> Decimal:
        if not value.is_finite():
            raise Unfit("it is not a finite number. Return None in its place, or declare double.")
        try:
            result = context.quantize(value, step)
        except InvalidOperation:
            raise Unfit(
                f"it has more than {dtype.precision - dtype.scale} digits before the point."
                " Declare a larger precision."
            ) from None
        return result or result.copy_abs()  # SQL has no negative zero.

    def from_integer(value: int) -> Decimal:
        return rounded(Decimal(value))

    def from_float(value: float) -> Decimal:
        return rounded(Decimal(repr(value)))

    return {Decimal: rounded, int: from_integer, bool: from_integer, float: from_float}


def _utf8(value: str) -> bytes:
    try:
        return value.encode()
    except UnicodeEncodeError as error:
        raise Unfit(
            f"it has a lone surrogate at position {error.start}, which UTF-8 cannot hold."
            " Decode the text with errors='replace', or return its bytes as binary."
        ) from None


def _text(value: str) -> str:
    if not value.isascii():
        _utf8(value)
    return value


def _integer_text(value: int) -> str:
    try:
        return str(value)
    except ValueError:  # Python limits the digits that it prints of an int, but not of a Decimal.
        return str(Decimal(value))


def _decimal_text(value: Decimal) -> str:
    return format(value, "f") if abs(value.adjusted()) <= 100 else str(value)


_TEXT_RULES: Rules = {
    str: _text,
    bool: lambda value: "true" if value else "false",
    int: _integer_text,
    Decimal: _decimal_text,
    **dict.fromkeys((float, date, datetime, FoldlessTime, time, UUID), str),
}


def _midnight(value: datetime) -> int:
    if value.hour or value.minute or value.second or value.microsecond:
        raise Unfit("it has a time of day. Return its .date(), or declare timestamp.")
    return clock.days_of(value)


def _time_of_day(value: time) -> int:
    if value.tzinfo is not None:
        raise Unfit("it has a zone, which time cannot keep. Return .replace(tzinfo=None).")
    seconds = value.hour * 3600 + value.minute * 60 + value.second
    return seconds * 10**9 + value.microsecond * 1000


def _timestamp_rules(micros: Convert) -> Rules:
    def from_date(value: date) -> Any:
        return micros(FoldlessTime(value.year, value.month, value.day))

    return {datetime: micros, FoldlessTime: micros, date: from_date}


def _wall_time(value: datetime) -> int:
    if value.tzinfo is not None:
        raise Unfit(
            "it has a zone, which timestamp_ntz cannot keep. Drop the zone, or declare timestamp."
        )
    return (value - EPOCH) // MICROSECOND


def _interval(value: timedelta) -> int:
    micros = value // MICROSECOND
    if not -(2**63) <= micros < 2**63:
        raise Unfit("it is longer than 106,751,991 days. Return a number of days instead.")
    return micros
