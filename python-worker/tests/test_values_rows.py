"""The table of conversions, and the arguments of row functions."""

import decimal
import enum
import subprocess
import sys
from collections import Counter, namedtuple
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from math import inf, nan
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_values import DENVER, UTC, same, struct_of

from udfbridge import types as t
from udfbridge._values import Misfit, Session, arguments, clock, plain_type, result_converter
from udfbridge._values.arrow import list_reader, list_writer
from udfbridge.types import Row

pytestmark = pytest.mark.filterwarnings("error")

INT, LONG, DOUBLE, TEXT = t.IntegerType(), t.LongType(), t.DoubleType(), t.StringType()
MONEY, INSTANT, WALL = t.DecimalType(5, 2), t.TimestampType(), t.TimestampNTZType()
INTS, COUNTS, POINT = t.ArrayType(INT), t.MapType(TEXT, INT), struct_of(x=INT, y=INT)
HOUR = 3_600_000_000
FIRST_HALF_PAST_ONE = 1_762_068_600_000_000  # Denver's clocks showed 01:30 twice on 2025-11-02.


@dataclass
class Point:
    y: int
    x: int


class Colour(str, enum.Enum):
    RED = "red"


FITS = [
    (INT, True, 1),
    (INT, -12.0, -12),
    (INT, Decimal("7.00"), 7),
    (INT, np.uint64(7), 7),
    (INT, pa.scalar(7, pa.int8()), 7),
    (INT, np.array(7), 7),
    (INT, enum.IntEnum("Level", "LOW").LOW, 1),
    (LONG, 2.0**53, 2**53),
    (DOUBLE, 2**60, 2.0**60),
    (DOUBLE, Decimal("0.1"), 0.1),
    (DOUBLE, np.float64("nan"), nan),
    (t.FloatType(), 0.1, 0.10000000149011612),
    (t.FloatType(), -inf, -inf),
    (t.BooleanType(), 0, False),
    (t.BooleanType(), np.True_, True),
    (MONEY, Decimal("-0.625"), Decimal("-0.63")),
    (MONEY, Decimal("-0.001"), Decimal("0.00")),
    (MONEY, 2.675, Decimal("2.68")),
    (MONEY, 999, Decimal("999.00")),
    (TEXT, -812, "-812"),
    (TEXT, True, "true"),
    (TEXT, Decimal("0E-8"), "0.00000000"),
    (TEXT, date(2031, 3, 10), "2031-03-10"),
    (TEXT, pd.Timestamp("2031-03-10 04:05"), "2031-03-10 04:05:00"),
    (TEXT, UUID(int=1), "00000000-0000-0000-0000-000000000001"),
    (TEXT, Colour.RED, "red"),
    (TEXT, np.str_("a\0"), "a\0"),
    (t.BinaryType(), "é", b"\xc3\xa9"),
    (t.BinaryType(), bytearray(b"\0"), b"\0"),
    (t.DateType(), datetime(1970, 1, 3), 2),
    (t.DateType(), np.datetime64("1970-02"), 31),
    (t.TimeType(), time(0, 0, 1, 5), 1_000_005_000),
    (INSTANT, datetime(1970, 1, 1), 7 * HOUR),
    (INSTANT, date(1970, 1, 1), 7 * HOUR),
    (INSTANT, pd.Timestamp("1970-01-01 02:00+01:00"), HOUR),
    (INSTANT, datetime(2025, 11, 2, 1, 30), FIRST_HALF_PAST_ONE),
    (INSTANT, datetime(2025, 11, 2, 1, 30, fold=1), FIRST_HALF_PAST_ONE + HOUR),
    (WALL, np.datetime64(5000, "ns"), 5),
    (t.DayTimeIntervalType(), pd.Timedelta(hours=-1), -HOUR),
    (INTS, (1, None, 2.0), [1, None, 2]),
    (INTS, {5}, [5]),
    (INTS, dict.fromkeys([9, 1, 5]).keys(), [9, 1, 5]),
    (INTS, np.ma.array([1, 2], mask=[False, True]), [1, None]),
    (INTS, pd.Series([1, None], dtype="Int64"), [1, None]),
    (t.ArrayType(WALL), np.array([1000, "NaT"], "datetime64[ns]"), [1, None]),
    (t.ArrayType(INTS), np.eye(2), [[1, 0], [0, 1]]),
    (t.ArrayType(POINT), pd.DataFrame({"y": [1], "x": [2]}), [(2, 1)]),
    (COUNTS, Counter("aba"), {"a": 2, "b": 1}),
    (COUNTS, [("a", 1)], {"a": 1}),
    (COUNTS, pd.Series(["a", "a"]).value_counts(), {"a": 2}),
    (POINT, [1, 2], (1, 2)),
    (POINT, {"y": 2, "other": "kept out"}, (None, 2)),
    (POINT, Row(y=2, x=1), (1, 2)),
    (POINT, Row(1, 2), (1, 2)),
    (POINT, Point(y=2, x=1), (1, 2)),
    (POINT, namedtuple("Pair", "y x")(2, 1), (1, 2)),
    (POINT, namedtuple("Pair", "left right")(1, 2), (1, 2)),
    (POINT, pd.Series({"y": 2, "x": 1}), (1, 2)),
    (POINT, pa.scalar({"y": 2, "x": 1}), (1, 2)),
    *((POINT, null, None) for null in (None, pd.NA, pd.NaT, pa.scalar(None, pa.int8()))),
]

MISFITS = [
    (INT, 3.5, "fraction"),
    (INT, 2**40, "1099511627776 (Python type int) does not fit int"),
    (INT, nan, "not a finite"),
    (INT, Decimal("1e999999999"), "outside"),
    (INT, "12", "never parsed"),
    (LONG, 2.0**53 + 2, "lost digits"),
    (DOUBLE, 2**60 + 77, "lose some of its digits"),
    (DOUBLE, Decimal("1e400"), "out of range"),
    (DOUBLE, np.array([1.0]), "numpy.ndarray"),
    (t.FloatType(), 1e39, "out of range"),
    (t.BooleanType(), 2, "0 and 1"),
    (MONEY, Decimal("999.995"), "3 digits before the point"),
    (MONEY, inf, "not a finite"),
    (TEXT, ["quince"], "['quince'] (Python type list) does not fit string"),
    (TEXT, b"a", "Decode"),
    (TEXT, object(), "only text"),
    (TEXT, "a\ud800", "surrogate"),
    (t.BinaryType(), 3, "another kind"),
    (t.DateType(), datetime(2031, 3, 10, 0, 0, 1), "time of day"),
    (t.DateType(), "2031-03-10", "never parsed"),
    (t.TimeType(), time(tzinfo=timezone.utc), "zone"),
    (t.TimeType(), pa.scalar(1, pa.time64("ns")), "below a microsecond"),
    (INSTANT, datetime(2025, 3, 9, 2, 41), "skipped"),
    (INSTANT, datetime(2025, 3, 9, 2, 41, fold=1), "skipped"),
    (INSTANT, np.datetime64("2025-11-02T01:30"), "twice"),
    (INSTANT, 1_700_000_000, "another kind"),
    (WALL, pd.Timestamp(1), "below a microsecond"),
    (WALL, datetime(2031, 1, 1, tzinfo=timezone.utc), "zone"),
    (t.DayTimeIntervalType(), timedelta.max, "longer"),
    (t.NullType(), 0, "only NULL"),
    (INTS, "12", "not a list"),
    (INTS, {1: 2}, "not a list"),
    (COUNTS, {None: 1}, "NULL"),
    (COUNTS, {1: 1, "1": 2}, "equals an earlier"),
    (t.MapType(DOUBLE, INT), {float("nan"): 1, 0.5: 2, float("nan"): 3}, "equals an earlier"),
    (t.MapType(t.FloatType(), INT), {float("nan"): 1, float("nan"): 2}, "equals an earlier"),
    (t.MapType(INTS, INT), {(1,): 2}, "array of structs"),
    (POINT, (1, 2, 3), "3 values for 2 fields"),
    (POINT, {1, 2}, "not a tuple"),
    (POINT, Row(x=1, z=2), "lacks 'y' and has the undeclared 'z'"),
    (POINT, namedtuple("Pair", "y z")(1, 2), "lacks 'x'"),
    (struct_of(x=INT, z=INT), Point(1, 2), "no attribute 'z'"),
    (t.ArrayType(struct_of(m=COUNTS)), [None, ({"k": 0.5},)], "at result[1].m['k'] in array<"),
]


@pytest.mark.parametrize(("dtype", "value", "raw"), FITS)
def test_a_value_that_fits(dtype, value, raw):
    assert same(result_converter(dtype, DENVER)(value), raw)


@pytest.mark.parametrize(("dtype", "value", "words"), MISFITS)
def test_a_value_that_does_not_fit(dtype, value, words):
    with pytest.raises(Misfit) as caught:
        result_converter(dtype, DENVER)(value)
    assert words in caught.value.problem


def test_a_huge_value_is_shortened():
    for value in ("x" * 10**6, list(range(10**5)), 10**5000):
        with pytest.raises(Misfit) as caught:
            result_converter(INT, UTC)(value)
        assert len(caught.value.problem) < 400


def test_nan_from_pandas_is_null_at_any_depth_and_for_any_type():
    dtype = struct_of(a=TEXT, b=t.ArrayType(DOUBLE), c=POINT, d=MONEY)
    value = (nan, [1.0, nan], np.float32("nan"), Decimal("NaN"))
    assert result_converter(dtype, UTC, True)(value) == (None, [1.0, None], None, None)


def test_a_result_is_a_snapshot():
    seen = [[1]]
    raw = result_converter(t.ArrayType(INTS), UTC)(seen)
    seen[0].append(2)
    assert raw == [[1]]


def test_the_functions_decimal_context_changes_nothing():
    with decimal.localcontext(decimal.Context(prec=1, rounding=decimal.ROUND_DOWN)):
        raw = result_converter(MONEY, UTC)(Decimal("123.455"))
        assert list_writer(MONEY, UTC)([raw]).to_pylist() == [Decimal("123.46")]


def test_only_types_that_need_no_rounding_are_plain():
    found = map(plain_type, (INT, DOUBLE, TEXT, t.FloatType(), MONEY, t.DateType()))
    assert list(found) == [int, float, str, None, None, None]


@pytest.mark.parametrize(
    ("dtype", "values"), [(t.ByteType(), [1, None, 128]), (TEXT, ["é", None, "\ud800"])]
)
def test_the_writer_catches_plain_values_that_do_not_fit(dtype, values):
    with pytest.raises(Misfit) as caught:
        list_writer(dtype, UTC)(values)
    assert caught.value.row == 2


def test_arguments_are_rows_and_wall_times_at_every_depth():
    dtype = t.ArrayType(struct_of(at=INSTANT, days=t.MapType(TEXT, t.DateType())))
    [[row, null]] = arguments(dtype, DENVER)([[(FIRST_HALF_PAST_ONE + HOUR, {"a": 1}), None]])
    assert same(row.at, datetime(2025, 11, 2, 1, 30, fold=1))
    assert (row["days"], null) == ({"a": date(1970, 1, 2)}, None)


def test_the_last_wall_time_crosses_though_its_instant_is_in_year_10000():
    raw = clock.LAST_MICROS + 8 * HOUR
    assert arguments(INSTANT, Session("-08:00", False))([raw]) == [datetime.max]


@pytest.mark.parametrize(
    ("dtype", "raw", "words"),
    [
        (t.DateType(), -719_200, "year 0"),
        (INSTANT, clock.FIRST_MICROS, "years 1 to 9999"),
        (t.TimeType(), 1, "whole microseconds"),
        (t.MapType(INSTANT, INT), {FIRST_HALF_PAST_ONE: 1, FIRST_HALF_PAST_ONE + HOUR: 2}, "equal"),
    ],
)
def test_an_argument_that_python_cannot_hold(dtype, raw, words):
    with pytest.raises(Misfit, match=words) as caught:
        arguments(dtype, DENVER)([None, raw])
    assert caught.value.row == 1


def test_a_repeated_map_key_names_the_outer_row():
    maps = pa.array([[[], []], [[("a", 1), ("a", 2)]]], pa.list_(pa.map_(pa.string(), pa.int32())))
    with pytest.raises(Misfit, match="equal") as caught:
        list_reader(t.ArrayType(COUNTS))(maps)
    assert caught.value.row == 1


IMPORTS = """
import random, sys
from random_values import *
assert not {"numpy", "pandas", "pyarrow"} & set(sys.modules)
from udfbridge._values.arrow import list_reader, list_writer
from udfbridge._values.pyarrow_container import PyarrowContainer
rng = random.Random(0)
for _ in range(200):
    dtype = random_type(rng)
    array = list_writer(dtype, UTC)(random_column(rng, dtype))
    list_reader(dtype)(PyarrowContainer(UTC).column_result(dtype)(array, None))
assert "pandas" not in sys.modules
"""


def test_libraries_are_imported_only_where_needed():
    tests = Path(__file__).parent
    paths = f"import sys; sys.path[:0] = {[str(tests), str(tests.parent)]!r}"
    subprocess.run([sys.executable, "-c", paths + IMPORTS], check=True)


@pytest.mark.parametrize("nested", [False, True])
def test_text_that_is_not_utf8_is_a_misfit_in_its_row(nested):
    texts = pa.array([b"a", None, b"b", b"a\xff"]).view(pa.string())
    array = pa.ListArray.from_arrays([0, 2, 2, 4], texts) if nested else texts
    with pytest.raises(Misfit, match="'a\ufffd' is not valid UTF-8") as caught:
        list_reader(t.ArrayType(TEXT) if nested else TEXT)(array)
    assert caught.value.row == len(array) - 1
