"""What pandas and pyarrow functions get, and what they may give back."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_values import DENVER, SIMPLE_TYPES, UTC, same, struct_of

from udfbridge import types as t
from udfbridge._values import Misfit, Session, clock, pandas_internals
from udfbridge._values.arrow import list_writer, snapshot
from udfbridge._values.pandas_arguments import value_slicer
from udfbridge._values.pandas_container import PandasContainer
from udfbridge._values.pandas_internals import PANDAS_3, Public
from udfbridge._values.pyarrow_container import PyarrowContainer

pytestmark = pytest.mark.filterwarnings("error")

INT, LONG, DOUBLE, TEXT = t.IntegerType(), t.LongType(), t.DoubleType(), t.StringType()
INSTANT, INTERVAL, POINT = t.TimestampType(), t.DayTimeIntervalType(), struct_of(x=LONG, y=DOUBLE)
PANDAS, PYARROW = PandasContainer(UTC), PyarrowContainer(UTC)
BIG = 2**60 + 77


def array_of(dtype, raw, session=UTC):
    return list_writer(dtype, session)(raw)


def series_of(dtype, raw, session=UTC):
    return PandasContainer(session).column(dtype)(array_of(dtype, raw, session))


@pytest.mark.parametrize(
    ("dtype", "raw", "usual", "exact"),
    [
        (t.ByteType(), [1], "int8", "Int8"),
        (INT, [1, None], "float64", "Int32"),
        (LONG, [BIG], "int64", "Int64"),
        (LONG, [2**53, None], "float64", "Int64"),
        (LONG, [-BIG, None], "Int64", "Int64"),
        (t.FloatType(), [1.0, None], "float32", "float32"),
        (t.BooleanType(), [True], "bool", "boolean"),
        (t.BooleanType(), [True, None], "object", "boolean"),
        (TEXT, [None], *["str" if PANDAS_3 else "object"] * 2),
        (t.DateType(), [1], "object", "object"),
        (INSTANT, [1, None], "datetime64[ns]", "datetime64[us, America/Denver]"),
        (t.TimestampNTZType(), [clock.LAST_MICROS], "datetime64[us]", "datetime64[us]"),
        (INTERVAL, [1], "timedelta64[us]" if PANDAS_3 else "timedelta64[ns]", "timedelta64[us]"),
        (INTERVAL, [2**62], "timedelta64[us]", "timedelta64[us]"),
    ],
)
def test_dtypes(dtype, raw, usual, exact):
    assert str(series_of(dtype, raw, DENVER).dtype) == usual
    assert str(series_of(dtype, raw, Session(DENVER.zone, True)).dtype) == exact


def test_nested_values_are_arrays_and_dicts():
    cells = series_of(t.ArrayType(LONG), [[BIG, None], [1], None]).tolist()
    assert same(cells, [np.array([BIG, None]), np.array([1]), None])
    dtype = t.MapType(TEXT, struct_of(at=INSTANT, n=INT))
    due = {"k": {"at": pd.Timestamp("1969-12-31 17:00"), "n": None}}
    assert same(series_of(dtype, [{"k": (0, None)}], DENVER)[0], due)


def test_a_struct_argument_is_a_frame():
    due = pd.DataFrame({"x": [1, None], "y": [2.5, None]})
    pd.testing.assert_frame_equal(series_of(POINT, [(1, 2.5), None]), due, check_index_type=True)


@pytest.mark.parametrize(("dtype", "raw"), [(INSTANT, -(10**17)), (INTERVAL, -(2**63))])
def test_an_argument_that_pandas_cannot_hold_names_its_column_and_row(dtype, raw):
    with pytest.raises(Misfit, match="Column 'when'") as caught:
        PANDAS.frame(struct_of(when=dtype), True)([array_of(dtype, [0, None, raw])], 3)
    assert caught.value.row == 2


def test_a_nested_argument_that_cannot_cross_names_its_row_in_the_batch():
    dtype = t.ArrayType(t.DateType())
    slicer = PANDAS.column_slicer(dtype)(array_of(dtype, [[1], [1, 2], [3, -(10**6)]]))
    with pytest.raises(Misfit) as caught:
        slicer(1, 3)
    assert caught.value.row == 2


def test_slices_are_the_functions_own():
    struct = struct_of(n=LONG, text=TEXT, at=INSTANT, items=t.ArrayType(t.ArrayType(DOUBLE)))
    columns = array_of(struct, [(n, "a", n, [[2.0, 1.0]]) for n in range(3)]).flatten()
    slicer = PANDAS.frame_slicer(struct, True)(columns, 3)
    before = repr(slicer(0, 3))
    frame = slicer(1, 3)
    frame["items"][0][0].sort()
    frame.loc[0, ["n", "text", "at"]] = [-1, "changed", pd.NaT]
    frame["added"] = 0
    slicer(0, 1).columns.name = "columns"
    slicer(0, 1).index.name = "rows"
    if not PANDAS_3:
        slicer(0, 1).columns.values[0] = "renamed"
    assert repr(slicer(0, 3)) == before
    assert columns[0].to_pylist() == [0, 1, 2]


def test_a_wide_frame_takes_new_columns_without_a_warning():
    struct = struct_of(**{f"c{n}": LONG for n in range(150)})
    frame = PANDAS.frame(struct, True)([pa.array([1])] * 150, 1)
    frame["total"] = frame.sum(axis=1)
    assert frame["total"].tolist() == [150]


def test_frames_with_no_columns_keep_their_rows():
    for container in (PANDAS, PYARROW):
        assert len(container.frame(struct_of(), False)([], 5)) == 5


def test_pyarrow_frames_and_slices():
    columns = [pa.array([1, 2, 3]), pa.array([0.5, None, 1.5])]
    assert isinstance(PYARROW.frame(POINT, False)(columns, 3), pa.RecordBatch)
    assert PYARROW.frame_slicer(POINT, True)(columns, 3)(1, 2).equals(
        pa.table({"x": [2], "y": pa.array([None], pa.float64())})
    )
    assert PYARROW.column_slicer(LONG)(columns[0])(1, 3).to_pylist() == [2, 3]


def test_keys():
    types = [LONG, DOUBLE, TEXT, t.DateType(), INSTANT]
    raw = [BIG, float("nan"), "a", 0, 0]
    columns = [array_of(dtype, [value, None]) for dtype, value in zip(types, raw, strict=True)]
    due = (np.int64(BIG), np.float64("nan"), "a", date(1970, 1, 1), pd.Timestamp(0))
    assert same(PANDAS.keys(types)(columns), [due, (None,) * 5])
    assert PYARROW.keys(types[:1])(columns[:1]) == [(columns[0][0],), (columns[0][1],)]


@pytest.mark.parametrize(
    ("dtype", "result", "words", "row"),
    [
        (LONG, pd.Series([1, 2]), "got 3 rows and returned 2", None),
        (LONG, pd.Series([0.5]), "got 3 rows and returned 1", None),
        (LONG, pd.Series([5, 7, 6]).sort_values(), "index", None),
        (LONG, pd.Series([5, 7, 6])[::-1], "index", None),
        (LONG, 3, "where a column of bigint is due", None),
        (LONG, np.array(3), "where a column", None),
        (LONG, pd.Timestamp(1), "where a column", None),
        (TEXT, "abc", "where a column", None),
        (LONG, pd.DataFrame({"x": [1, 2, 3]}), "DataFrame only for a struct", None),
        (POINT, (pd.Series([1, 2]),) * 3, "where a column", None),
        (POINT, pd.DataFrame({"x": [1, 2.5, 3], "y": 0}), "Column 'x': The value 2.5", 1),
        (INT, pd.Series([1, 2, 5_000_000_123]), "5000000123", 2),
        (INSTANT, pd.to_datetime([None, "2025-11-02 01:30", None]), "--pandas-types exact", 1),
    ],
)
def test_a_scalar_result_that_does_not_fit(dtype, result, words, row):
    with pytest.raises(Misfit, match=words) as caught:
        PandasContainer(DENVER).column_result(dtype)(result, 3)
    assert caught.value.row == row


def test_any_other_index_is_matched_by_position():
    for index in ([9, 8, 7], [1, 0, 0], list("cba")):
        assert PANDAS.column_result(LONG)(pd.Series([1, 2, 3], index), 3).to_pylist() == [1, 2, 3]


def collect(container, struct, *frames):
    collector = container.frame_collector(struct)
    for frame in frames:
        collector.add(frame)
    return [array.to_pylist() for array in collector.finish()]


def test_frames_of_different_dtypes_and_shapes_keep_their_values():
    frames = [
        pd.DataFrame({"y": [1], "x": [BIG]}),
        pd.DataFrame(),
        pd.DataFrame([(np.nan, Decimal("0.5"))]),
        pd.DataFrame({"X": np.ones(100), "Y": np.nan}),
        pa.table({"x": [3], "y": [float("nan")]}),
    ]
    assert collect(PANDAS, POINT, *frames) == [[BIG, None, *[1] * 100, 3], [1, 0.5, *[None] * 101]]
    assert collect(PANDAS, POINT) == [[], []]


def test_numbers_that_spell_the_declared_names_are_names():
    years = struct_of(**{"2030": LONG, "2031": LONG})
    assert collect(PANDAS, years, pd.DataFrame({2031: [1], 2030: [0]})) == [[0], [1]]


@pytest.mark.parametrize(
    ("frame", "words", "row"),
    [
        (pd.DataFrame({"x": [1], "y": 1, "scratch": 1}), "undeclared 'scratch'", None),
        (pd.DataFrame({"x": [], "why": []}), "lacks 'y' and has the undeclared 'why'", None),
        (pd.DataFrame([(1, 2, 3)], columns=list("xyy")), "lacks 'y'", None),
        (pd.DataFrame({("y", "sum"): [1], ("x", "sum"): [1]}), "lacks 'x', 'y'", None),
        (pd.DataFrame([(1, 2, 3)]), "3 unnamed columns", None),
        (None, "where a frame is due", None),
        (pd.DataFrame({"x": 1, "y": [1.5, "2"]}), "Column 'y'", 1),
    ],
)
def test_a_frame_that_does_not_fit_names_its_item(frame, words, row):
    collector = PANDAS.frame_collector(POINT)
    collector.add(pd.DataFrame({"x": [1], "y": [2]}))
    with pytest.raises(Misfit, match=words) as caught:
        collector.add(frame)
    assert (caught.value.item, caught.value.row) == (1, row)
    assert [array.to_pylist() for array in collector.finish()] == [[1], [2]]


@pytest.mark.parametrize("rows", [1, 100])
def test_a_collector_takes_snapshots(rows):
    struct = struct_of(n=LONG, items=t.ArrayType(LONG))
    numbers, items = np.zeros(rows, np.int64), [0]
    offsets = np.arange(rows + 1, dtype=np.int32)
    frames = {
        PANDAS: pd.DataFrame({"n": numbers, "items": [items] * rows}, copy=False),
        PYARROW: pa.table({"n": numbers, "items": pa.ListArray.from_arrays(offsets, numbers)}),
    }
    collectors = [container.frame_collector(struct) for container in frames]
    for collector, frame in zip(collectors, frames.values(), strict=True):
        collector.add(frame)
    copy = snapshot(pa.array(numbers))
    numbers[:] = items[0] = 9
    assert copy.to_pylist() == [0] * rows
    for collector in collectors:
        assert [array.to_pylist() for array in collector.finish()] == [[0] * rows, [[0]] * rows]


def test_collectors_count_bytes_until_they_finish():
    text = "x" * 10_000
    values, frames = PANDAS.value_collector(TEXT), PANDAS.frame_collector(struct_of(a=TEXT))
    values.add(text)
    frames.add(pd.DataFrame({"a": [text]}))
    for collector in (values, frames):
        assert 10_000 <= collector.nbytes < 20_000
        assert collector.finish()[0].to_pylist() == [text]
        assert (collector.nbytes, len(collector.finish()[0])) == (0, 0)


def test_an_aggregate_that_does_not_fit_names_its_item():
    collector = PYARROW.value_collector(INT)
    collector.add(pa.scalar(1))
    with pytest.raises(Misfit, match="fraction") as caught:
        collector.add(pa.scalar(1.5))
    assert caught.value.item == 1


@pytest.mark.parametrize("exact", [False, True])
def test_the_private_parts_of_pandas_agree_with_the_public_ones(exact):
    assert pandas_internals.API is not Public
    session = Session(DENVER.zone, exact)
    samples = {t.BooleanType: True, t.StringType: "a", t.BinaryType: b"a", t.NullType: None}
    samples[t.DecimalType] = Decimal(0)
    columns = [
        value_slicer(dtype, session)(array_of(dtype, [samples.get(type(dtype), 0), last]))(0, 2)
        for dtype in SIMPLE_TYPES
        for last in (None, samples.get(type(dtype), 0))
    ]
    names = [f"c{n}" for n in range(len(columns))]
    due = Public.FrameMaker(names).make(columns, 2)
    pd.testing.assert_frame_equal(pandas_internals.FrameMaker(names).make(columns, 2), due)
    for api in (pandas_internals.API, Public):
        labels, parts, rows = api.split_frame(due.copy())
        assert (labels, rows) == (names, 2)
        for name, part in zip(names, parts, strict=True):
            series = api.make_series(api.values_of(api.make_series(part, 2)), 2)
            pd.testing.assert_series_equal(series, due[name].rename(None))
