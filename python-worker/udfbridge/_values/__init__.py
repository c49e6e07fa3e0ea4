"""Conversions between the values that cross and the values that functions see.

The *raw form* of a value is Spark's internal one, which pickles carry: None, bool, int, float,
Decimal, str and bytes; a date as days, a time as nanoseconds, a timestamp or interval as
microseconds; an array as a list, a map as a dict, a struct as a tuple. It holds no subclasses.

This module needs only the standard library. ``arrow`` and ``pyarrow_container`` need pyarrow, and
``pandas_container`` needs pandas too.
"""

from udfbridge._values.misfit import Misfit
from udfbridge._values.results import plain_type, result_converter
from udfbridge._values.row_arguments import arguments
from udfbridge._values.session import Session

__all__ = ["Misfit", "Session", "arguments", "plain_type", "result_converter"]
