"""From the calls of a row function to a column of raw results."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from udfbridge import types
from udfbridge._values.call_loops import CallLoop, Usual, call_loop, usual_call_loop
from udfbridge._values.clock import EPOCH
from udfbridge._values.results import list_converter, member, plain_type, result_converter
from udfbridge._values.rules import decimal_step
from udfbridge._values.session import Session


class RowResults(NamedTuple):
    """``call_each`` converts each result at once, unless it cannot change: ``finish`` does those.

    As with ``plain_type``, whoever writes the column must still catch what ``all_fit`` does.
    """

    call_each: CallLoop
    finish: Callable[[list[Any]], list[Any]]


def row_results(
    dtype: types.DataType, session: Session, arity: int, is_last: bool, is_arrow: bool
) -> RowResults:
    """The results of a task's last function only leave: they are no other's arguments.

    If they leave as Arrow, ``finish`` may give a canonical array.
    """
    usual: Usual | None = None
    finish: Callable[[list[Any]], list[Any]] = _as_they_are
    if plain := plain_type(dtype):
        usual = _keep(plain)
    elif isinstance(dtype, types.FloatType):
        usual = _keep(float)
        if not is_last:  # The serializers round those that only leave.
            finish = list_converter(dtype, session, False)
    elif isinstance(dtype, types.DecimalType):
        usual = _keep(
            Decimal,
            "and has_scale(result) and result.adjusted() < digits and result",  # Zero may be -0.
            has_scale=decimal_step(dtype.scale).same_quantum,
            digits=dtype.precision - dtype.scale,
        )
    # pyarrow reads these several times as fast as Python can, but would import pandas to do so.
    elif (
        sys.modules.get("pandas")
        and sys.modules.get("pyarrow")
        and (usual := _keep_times(dtype, session))
    ):
        from udfbridge._values.arrow_write import tick_counter

        finish = tick_counter(dtype, session, as_array=is_last and is_arrow)
    if usual is None:
        return RowResults(call_loop(member(dtype, session, False), arity), finish)
    return RowResults(usual_call_loop(usual, result_converter(dtype, session), arity), finish)


def _as_they_are(results: list[Any]) -> list[Any]:
    return results


def _keep(exact: type, test: str = "", value: str = "result", **names: Any) -> Usual:
    return Usual(f"type(result) is exact {test}", {"exact": exact, **names}, value)


def _keep_times(dtype: types.DataType, session: Session) -> Usual | None:
    """Keeps the values that are sure to fit; a timestamp as its distance from the epoch."""
    is_naive = "and result.tzinfo is None"
    match dtype:
        case types.DateType():
            return _keep(date)
        case types.TimeType():
            return _keep(time, is_naive)
        case types.DayTimeIntervalType():
            return _keep(timedelta, "and -100_000_000 < result.days < 100_000_000")
        case types.TimestampNTZType():
            return _keep(datetime, is_naive, "result - epoch", epoch=EPOCH)
        case types.TimestampType() if (offset := session.tzinfo().utcoffset(None)) is not None:
            return _keep(datetime, is_naive, "result - epoch", epoch=EPOCH + offset)
    return None
