"""Whole columns and compiled loops give what the rule for each single value gives."""

import random
import sys
from collections.abc import Hashable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_values import (
    SIMPLE_TYPES,
    UTC,
    ZONES,
    random_column,
    random_type,
    random_value,
    same,
    struct_of,
)

from udfbridge import Row
from udfbridge import types as t
from udfbridge._values import Misfit, Session, arguments, clock, plain_type, result_converter
from udfbridge._values.arrow import arrow_type, list_reader, list_writer, sequence_reader
from udfbridge._values.call_loops import rows_loop
from udfbridge._values.misfit import convert_rows
from udfbridge._values.pandas_container import PandasContainer
from udfbridge._values.pyarrow_container import PyarrowContainer
from udfbridge._values.results import all_fit, list_converter
from udfbridge._values.row_arguments import argument_converter
from udfbridge._values.row_results import row_results

pytestmark = pytest.mark.filterwarnings("error")

ODD_VALUES = [
    *(None, True, 0, 127, 128, -129, 2**31, 2**63, -(2**63), 0.1, -0.0, 3.5e38, np.nan, np.inf),
    *("", "a", "é", "\ud800", b"a", bytearray(b"a"), np.int8(3), np.float32(0.5), pd.NA, pd.NaT),
    *map(Decimal, ("1.25", "-0.00", "1.005", "1000.00", "NaN", "0E+500", f"{2**128 + 1}.00")),
    *(Decimal(f"{2**128}"), Decimal(f"{2**256 + 5}E-18"), Decimal("1E-18")),
    *(date.min, datetime.max, datetime(2020, 1, 1), timedelta.max, timedelta(-1)),
    *(datetime.min, datetime(2020, 1, 1, tzinfo=timezone.utc), timedelta(99_999_999, 1, 1)),
    *(timedelta(-99_999_999, 1, 1), timedelta(106_751_991), timedelta(106_751_992)),
    *(
        np.str_("a\0"),
        np.bytes_(b"a\0"),
        np.float32("nan"),
        complex("nan"),
        np.datetime64("NaT", "s"),
    ),
    *(time(0), time(1, 2, 3, 4), time(0, tzinfo=timezone.utc), [1], {"a": 1}),
]


def outcome(convert, *given):
    try:
        return convert(*given)
    except Misfit as misfit:
        return f"misfit in row {misfit.row}"


def fits(convert, value):
    try:
        return convert(value)
    except Misfit:
        return "misfit"


def usual_values(rng, dtype, count):
    return arguments(dtype, UTC)([random_value(rng, dtype, 0, False) for _ in range(count)])


def objects(cells):
    return np.fromiter(cells, object, len(cells))


@pytest.mark.parametrize("nan_is_null", [False, True])
@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_a_member_is_converted_as_a_lone_value_is(dtype, nan_is_null):
    def converter(declared):
        return result_converter(declared, UTC, nan_is_null)

    lone, array = converter(dtype), converter(t.ArrayType(dtype))
    struct, entry = converter(struct_of(a=dtype)), converter(t.MapType(t.LongType(), dtype))
    key, column = converter(t.MapType(dtype, t.LongType())), list_converter(dtype, UTC, nan_is_null)
    usual = usual_values(random.Random(0), dtype, 20)
    before = list(map(lone, usual))
    for value in (*usual, *ODD_VALUES):
        raw = fits(lone, value)
        cases = [
            (array, [value], [raw]),
            (array, [*usual, value], [*before, raw]),
            (column, [*usual, None, value], [*before, None, raw]),
            (entry, {1: value}, {1: raw}),
            (key, [(value, 1)], "misfit" if raw is None else {raw: 1}),
            *((struct, row, (raw,)) for row in ((value,), Row(a=value), {"a": value})),
        ]
        for convert, given, due in cases:
            assert same(fits(convert, given), "misfit" if same(raw, "misfit") else due), given


def called(dtype, session, values):
    call_each, finish = row_results(dtype, session, arity=1, is_last=False, is_arrow=False)
    return finish(call_each(lambda value: value, iter(values)))


@pytest.mark.parametrize("has_pandas", [False, True])
@pytest.mark.parametrize("zone", ZONES[:4])
@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_a_calls_result_is_converted_as_a_lone_value_is(dtype, zone, has_pandas, monkeypatch):
    session = Session(zone, False)
    lone, usual = result_converter(dtype, session), usual_values(random.Random(0), dtype, 20)
    if not has_pandas:
        monkeypatch.delitem(sys.modules, "pandas")
    for value in (*usual, *ODD_VALUES):
        column = [*usual[:3], None, value]
        found = fits(partial(called, dtype, session), column)
        found = found if found == "misfit" or all_fit(dtype, found) else "misfit"
        assert same(found, fits(lambda values: [*map(lone, values)], column)), value


@pytest.mark.parametrize("zone", ZONES[:4])
@pytest.mark.parametrize("dtype", SIMPLE_TYPES[-6:-1], ids=str)
def test_times_that_leave_as_an_array_are_what_raw_values_would_be(dtype, zone):
    rng, session = random.Random(0), Session(zone, False)
    raw = [random_value(rng, dtype, 0.2, False) for _ in range(100)]
    call_each, finish = row_results(dtype, session, arity=1, is_last=True, is_arrow=True)
    found = finish(call_each(lambda value: value, iter(arguments(dtype, session)(list(raw)))))
    assert found == (raw if type(found) is list else list_writer(dtype, session)(raw))


def worded(convert, value):
    try:
        return convert(value)
    except Misfit as misfit:
        return misfit.problem


@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_a_calls_container_is_converted_and_copied_as_a_lone_one_is(dtype):
    make_row = t.row_factory(["a"])
    for value in (*usual_values(random.Random(0), dtype, 5), *ODD_VALUES):
        cases = [
            (t.ArrayType(dtype), [None, value]),
            (t.MapType(t.StringType(), dtype), {"a": None, "b": value}),
            (t.ArrayType(struct_of(a=dtype)), [make_row([value]), None, (value,), (value, 1)]),
            *((struct_of(a=dtype), row) for row in ((value,), make_row([value]), Row(b=value))),
        ]
        if isinstance(value, Hashable):
            cases.append((t.MapType(dtype, t.LongType()), {value: 1}))
        for declared, given in cases:
            found = worded(lambda one, kind=declared: called(kind, UTC, [one])[0], given)
            assert same(found, worded(result_converter(declared, UTC), given)), given
            assert found is not given


def held_columns(struct, rows):
    columns = [*([] for _ in struct), []]
    plains = [plain_type(field.dataType) for field in struct]
    add = rows_loop(plains, result_converter(struct, UTC), columns, lambda position: None)
    add([rows], 7, 100, None)
    return columns


@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_a_yielded_value_is_converted_as_a_lone_value_is(dtype):
    struct = struct_of(a=t.LongType(), b=dtype)
    for value in (*usual_values(random.Random(0), dtype, 20), *ODD_VALUES):
        raw = fits(result_converter(dtype, UTC), value)
        for row in ((1, value), [1, value], Row(b=value, a=1)):
            held = fits(lambda rows: held_columns(struct, rows), [(None, None), row])
            found = held if held == "misfit" or all_fit(dtype, held[1]) else "misfit"
            due = "misfit" if same(raw, "misfit") else [[None, 1], [None, raw], [7, 7]]
            assert same(found, due), row


def test_a_yielded_array_is_read_before_it_changes():
    def running_total():
        total = np.zeros(())
        for step in (1, 2, 3):
            total += step
            yield (total,)

    assert held_columns(struct_of(total=t.DoubleType()), running_total())[0] == [1, 3, 6]


@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_object_columns_agree_with_the_table(dtype):
    vector = t.ArrayType(dtype)
    key = t.StringType() if dtype == t.NullType() else dtype
    usual = usual_values(random.Random(1), dtype, 3)
    for value in ODD_VALUES:
        cells = [*usual, None, value]
        keys = [*usual, value] if isinstance(value, Hashable) else usual
        for declared, column in (
            (dtype, cells),
            (dtype, [*usual, value]),
            (vector, [usual, None, [], cells]),
            (vector, [objects(usual), None, objects(cells)]),
            (t.MapType(t.StringType(), dtype), [{"a": usual[0]}, None, {}, {"b": value, "": None}]),
            (t.MapType(key, t.LongType()), [dict.fromkeys(keys, 1), None]),
        ):
            assert same(*written(declared, column)), column


def written(declared, column):
    """What a pandas function's column becomes, and what the table makes of each of its values."""
    due = outcome(convert_rows, result_converter(declared, UTC, True), column)
    write = PandasContainer(UTC).column_result(declared)
    found = outcome(write, pd.Series(objects(column), dtype=object), None)
    if not isinstance(found, str):
        found.validate(full=True)
        found = list_reader(declared)(found)
    return found, due


@pytest.mark.parametrize("dtype", SIMPLE_TYPES[:7], ids=str)
def test_many_vectors_agree_with_the_table(dtype):
    odd = [np.zeros((1, 1)), np.zeros(()), np.arange(9.0)[::-4], np.array([np.nan, 0.5]), [1]]
    odd += [np.array([2**53 + 1]), np.ones(1, ">f8"), np.ma.masked_all(1), np.nan]
    for code in "bqfd?":
        usual = [np.arange(at % 3).astype(code) for at in range(1000)]
        for last in (None, *odd):
            assert same(*written(t.ArrayType(dtype), [*usual, None, last])), (code, last)


@pytest.mark.parametrize(
    "dtype", [t.DecimalType(38, 18), t.DecimalType(38, 0), t.DecimalType(5, 2)]
)
def test_columns_of_decimals_agree_with_the_table(dtype):
    rng = random.Random(5)
    for _ in range(2000):
        digits = rng.randrange(10 ** rng.randrange(45)) * rng.choice([1, -1])
        value = Decimal(f"{digits}E{rng.choice([0, -dtype.scale, rng.randint(-45, 5)])}")
        assert same(*written(dtype, [None, value])), value


CLOCK_EDGES = {
    t.DateType(): [-719_163, -719_162, 2_932_896, 2_932_897, 2**31 - 1, -(2**31)],
    t.TimeType(): [-1000, 0, 1, clock.MICROS_PER_DAY * 1000 - 1000, clock.MICROS_PER_DAY * 1000],
    t.DayTimeIntervalType(): [-(2**63), 1 - 2**63, 2**63 - 1],
    **{
        kind(): [
            *(-(2**63), 2**63 - 1),
            *(
                end + minutes * 60_000_000 + step
                for end in (clock.FIRST_MICROS, clock.LAST_MICROS)
                for minutes in (0, -330, 480)
                for step in (-1, 0, 1)
            ),
        ]
        for kind in (t.TimestampType, t.TimestampNTZType)
    },
}


@pytest.mark.parametrize("zone", ZONES[:4])
@pytest.mark.parametrize("dtype", CLOCK_EDGES, ids=str)
def test_a_long_column_of_times_is_made_as_each_one_is(dtype, zone):
    rng, session = random.Random(2), Session(zone, False)
    for edge in CLOCK_EDGES[dtype]:
        for nulls in (0, 0.2):
            raw = [*(random_value(rng, dtype, nulls, False) for _ in range(70)), edge]
            due = outcome(convert_rows, argument_converter(dtype, session), raw)
            array = list_writer(dtype, session)([edge, *raw])[1:]
            for column in (list(raw), sequence_reader(dtype)(array)):
                assert same(outcome(arguments(dtype, session), column), due)
            if isinstance(dtype, (t.DateType, t.TimeType)):
                found = outcome(PandasContainer(session).column(dtype), array)
                assert same(found if isinstance(found, str) else found.tolist(), due)


@pytest.mark.parametrize("dtype", [t.DecimalType(38, 18), t.DecimalType(5, 2), t.BinaryType()])
def test_pandas_gets_the_objects_that_a_row_function_gets(dtype):
    rng = random.Random(3)
    for _ in range(30):
        raw = random_column(rng, dtype)
        assert same(PandasContainer(UTC).column(dtype)(list_writer(dtype, UTC)(raw)).tolist(), raw)


@pytest.mark.parametrize("dtype", [*SIMPLE_TYPES[:4], t.TimestampType(), t.TimestampNTZType()])
def test_floats_and_nanoseconds_narrow_as_each_value_would(dtype):
    edges = [
        sign * 2.0**bits + step
        for bits in (7, 15, 31, 53, 63)
        for sign in (1, -1)
        for step in (-2, -1, 0, 1, 2)
    ]
    columns = [pd.Series([1, np.nan, last]) for last in (*edges, 0.5, -0.0, np.inf)]
    for last in (0, 1, -1, -1000, 1 - 2**63, 808 - 2**63, 2**63 - 808):
        columns.append(pd.Series(np.array([1000, -(2**63), last]).view("datetime64[ns]")))
    for column in columns:
        found = outcome(PandasContainer(UTC).column_result(dtype), column, None)
        due = outcome(convert_rows, result_converter(dtype, UTC, True), list(column))
        assert same(found if isinstance(found, str) else list_reader(dtype)(found), due), column


@pytest.mark.parametrize("element", [*SIMPLE_TYPES[:7], t.DateType()], ids=str)
def test_long_arrays_are_read_as_short_ones_are(element):
    rng, dtype = random.Random(6), t.ArrayType(element)
    for nulls in (0, 0.1):
        raw = [
            [random_value(rng, element, nulls, True) for _ in range(n)] for n in (900, 0, 1, 300)
        ]
        raw.insert(1, None)
        array = list_writer(dtype, UTC)(raw)
        for start, stop in combinations_with_replacement(range(6), 2):
            assert same(list_reader(dtype)(array[start:stop]), raw[start:stop])


def test_arguments_are_the_same_from_arrow_and_from_raw_values():
    for seed in range(300):
        rng = random.Random(seed)
        dtype, session = random_type(rng), Session(rng.choice(ZONES), False)
        raw = [value for _ in range(6) for value in random_column(rng, dtype, nan=False)]
        start, convert = rng.randint(0, min(20, len(raw))), argument_converter(dtype, session)
        column = sequence_reader(dtype)(list_writer(dtype, session)(raw)[start:])
        due = convert_rows(convert, raw[start:]) if convert else raw[start:]
        assert same(list(arguments(dtype, session)(column)), due), dtype


def test_arrays_are_the_same_whether_or_not_pandas_is_loaded(monkeypatch):
    for seed in range(300):
        rng = random.Random(seed)
        dtype = random_type(rng)
        raw = random_column(rng, dtype, nan=False)
        with monkeypatch.context() as patch:
            patch.delitem(sys.modules, "pandas")
            write = list_writer(dtype, UTC)
        array = write(raw)
        array.validate(full=True)
        assert array.equals(pa.array(raw, arrow_type(dtype, UTC))), dtype
        assert array.equals(list_writer(dtype, UTC)(raw)), dtype


@pytest.mark.parametrize("element", [t.DoubleType(), t.LongType(), t.BooleanType(), t.StringType()])
def test_changing_one_vector_changes_no_other(element):
    one, other = {t.StringType(): "ab", t.BooleanType(): (True, False)}.get(element, (1, 2))
    dtype = t.ArrayType(element)
    take = PandasContainer(UTC).column_slicer(dtype)(list_writer(dtype, UTC)([[one], [one]]))
    cells = take(0, 2)
    cells[0][:] = other
    assert [cell.tolist() for cell in (*cells, *take(0, 2))] == [[other], [one], [one], [one]]


@pytest.mark.parametrize("dtype", [t.DoubleType(), t.FloatType(), t.LongType(), t.BooleanType()])
def test_held_frames_of_many_dtypes_join_as_each_would_convert(dtype):
    rng, container = np.random.default_rng(4), PandasContainer(UTC)
    collector, due = container.frame_collector(struct_of(x=dtype)), []
    for _ in range(60):
        values = rng.integers(2, size=rng.choice([0, 3, 50]))
        own = arrow_type(dtype, UTC).to_pandas_dtype()
        values = values.astype(own if rng.random() < 0.7 else np.int8)
        if values.dtype.kind == "f":
            values[::2] = np.nan
        due += convert_rows(result_converter(dtype, UTC, True), values.tolist())
        collector.add(pd.DataFrame({"x": values}, copy=False))
        values[:] = 1
    assert same(list_reader(dtype)(collector.finish()[0]), due)


def test_pyarrow_frames_held_whole_join_with_those_that_need_a_check():
    rng, struct = np.random.default_rng(5), struct_of(n=t.LongType(), text=t.StringType())
    collector, due = PyarrowContainer(UTC).frame_collector(struct), []
    for _ in range(80):
        numbers = rng.integers(100, size=rng.choice([0, 3, 50]))
        exact = pa.table({"n": numbers, "text": pa.array([str(n) for n in numbers], pa.string())})
        frame = [
            exact.slice(1),
            pa.concat_tables([exact, exact.replace_schema_metadata({"a": "b"})]),
            pa.record_batch([column.combine_chunks() for column in exact.columns], exact.schema),
            exact.select(["text", "n"]),
            exact.cast(pa.schema({"n": pa.int8(), "text": pa.large_string()})),
            exact.schema.empty_table(),
        ][rng.integers(6)]
        due += frame.to_pylist()
        assert collector.add(frame) == len(frame)
        numbers[:] = -1
    assert pa.table(collector.finish(), struct.fieldNames()).to_pylist() == due


def test_the_first_bad_argument_is_blamed_whichever_member_holds_it():
    far, date_type = 4_000_000, t.DateType()
    for dtype, raw in (
        (struct_of(a=date_type, b=date_type), [(0, 0), (0, far), (far, 0)]),
        (t.MapType(date_type, date_type), [{0: 0}, {0: far}, {far: 0}]),
    ):
        column = sequence_reader(dtype)(list_writer(dtype, UTC)(raw))
        with pytest.raises(Misfit) as caught:
            arguments(dtype, UTC)(column)
        assert caught.value.row == 1
