"""Random values cross each path unchanged, and each fast path agrees with the table."""

import random
from datetime import timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from random_values import (
    SIMPLE_TYPES,
    ZONES,
    random_column,
    random_type,
    same,
    struct_of,
)

from udfbridge import types as t
from udfbridge._values import Misfit, Session, arguments, result_converter
from udfbridge._values.arrow import arrow_type, list_reader, list_writer
from udfbridge._values.pandas_container import PandasContainer
from udfbridge._values.pyarrow_container import PyarrowContainer

pytestmark = pytest.mark.filterwarnings("error")


def cases(count, nan=True):
    """Yields a type, a session, raw values, and their array as a slice of a longer one."""
    for seed in range(count):
        rng = random.Random(seed)
        dtype = random_type(rng)
        session = Session(rng.choice(ZONES), rng.random() < 0.3)
        before, raw = random_column(rng, dtype, nan), random_column(rng, dtype, nan)
        array = list_writer(dtype, session)(before + raw + before).slice(len(before), len(raw))
        yield dtype, session, raw, array


def checked_raw(array, dtype, session):
    array.validate(full=True)
    assert isinstance(array, pa.Array)
    assert array.type == arrow_type(dtype, session)
    return list_reader(dtype)(array)


def test_row_identity():
    for dtype, session, raw, array in cases(500):
        assert same(checked_raw(array, dtype, session), raw), dtype
        values = arguments(dtype, session)(list_reader(dtype)(array))
        assert same(list(map(result_converter(dtype, session), values)), raw), dtype


def test_pyarrow_identity_as_an_array_and_as_scalars():
    for dtype, session, raw, array in cases(400):
        container = PyarrowContainer(session)
        for result in (array, pa.chunked_array([array[:1], array[1:]]), list(array)):
            back = container.column_result(dtype)(result, len(raw))
            assert same(checked_raw(back, dtype, session), raw), dtype


def test_pandas_identity():
    for dtype, session, raw, array in cases(600, nan=False):
        container, struct = PandasContainer(session), struct_of(x=dtype)
        frame = container.frame(struct, True)([array], len(raw))
        frames, values = container.frame_collector(struct), container.value_collector(dtype)
        assert frames.add(frame) == len(raw)
        for value in frame["x"]:
            values.add(value)
        column = container.column_result(dtype)(frame["x"], len(raw))
        for back in (column, *frames.finish(), *values.finish()):
            assert same(checked_raw(back, dtype, session), raw), dtype


def test_a_slice_is_what_its_rows_alone_would_give():
    rng = random.Random(0)
    for dtype, session, raw, array in cases(400, nan=False):
        container = PandasContainer(session)
        slicer, column = container.column_slicer(dtype)(array), container.column(dtype)
        for _ in range(3):
            start, stop = sorted(rng.randint(0, len(raw)) for _ in range(2))
            alone = column(list_writer(dtype, session)(raw[start:stop]))
            found, due = pd.DataFrame(slicer(start, stop)), pd.DataFrame(alone)
            assert list(found.dtypes) == list(due.dtypes), dtype
            assert list(found.index) == list(range(stop - start))
            assert same(found.to_dict("list"), due.to_dict("list")), dtype


EDGES = [0, 1, -1, 2, 127, 128, 2**15, 2**24 + 1, 2**31 - 1, 2**31, 2**53, 2**53 + 2, 2**60 + 77]
FLOATS = [*map(float, EDGES), 0.1, -0.0, 2.5, 2.0**63, -(2.0**63), 3.5e38, np.inf, np.nan]
TIMES = ["2025-03-09T02:30", "2025-11-02T01:30", "2050-07-01", "1800-01-01", "1969-12-31T23:59:59"]


def numpy_columns():
    for value in EDGES:
        for code in "bhiqBQ":
            if np.iinfo(code).min <= value <= np.iinfo(code).max:
                yield np.array([1, value], code)
    yield np.array([2**64 - 1], np.uint64)
    yield np.array([True, False])
    yield np.array([1, 2], ">i4")
    yield np.arange(10)[::-3]
    for value in FLOATS:
        yield np.array([1, value])
        if value != 3.5e38:
            yield np.array([value, 0], np.float32)
    for text in TIMES:
        for unit in ("s", "us", "ns"):
            yield np.array([text, "NaT"], f"datetime64[{unit}]")
    for ticks in (-1, 1000, 2**62):
        for unit in ("s", "us", "ns"):
            yield from (np.array([ticks], f"{kind}8[{unit}]") for kind in "mM")


def arrow_columns():
    for values in numpy_columns():
        if values.dtype.isnative:
            yield pa.array(values)
    yield pa.array([1, None, 2]).dictionary_encode()
    yield from (pa.array(["7", None, "é"], kind) for kind in (pa.large_string(), pa.string_view()))
    yield pa.array([b"7", None], pa.large_binary())
    yield pa.array([1000, None], pa.time32("s"))
    yield pa.array([1000, None], pa.time64("us"))
    yield pa.array([10**9, None], pa.timestamp("s", "Asia/Tokyo"))
    yield pa.array([1, None], pa.timestamp("ns", "UTC"))
    yield pa.array([None, None])
    for text in ("1.5", "999.9", "1000.0", "0.125", "-7"):
        yield pa.array([Decimal(text), None])


def pandas_columns():
    yield from numpy_columns()
    for values in numpy_columns():
        if values.dtype.isnative and values.dtype.kind in "iufb":
            yield pd.array(values).take([0, -1, len(values) - 1], allow_fill=True)
    for text in TIMES:
        times = pd.Series(np.array([text, "NaT"], "datetime64[us]")).dt.tz_localize("UTC")
        yield times.dt.tz_convert(timezone(timedelta(hours=3)))
    yield from (
        pd.Series(["7", None], dtype=dtype) for dtype in (None, object, "string", "category")
    )
    yield pd.Categorical([1, None], categories=[1, 2**40])
    yield pd.Index([3, 4])
    yield pd.Series(pd.arrays.ArrowExtensionArray(pa.array([1.0, np.nan, None])))


def outcome(convert, *given):
    try:
        return convert(*given)
    except Misfit as misfit:
        return f"misfit in row {misfit.row}"


def assert_agrees_with_table(container, dtype, session, columns):
    fast = container.column_result(dtype)
    for column in columns:
        found, due = outcome(fast, column, None), outcome(fast, list(column), None)
        if not isinstance(found, str) and not isinstance(due, str):
            found, due = (checked_raw(array, dtype, session) for array in (found, due))
        assert same(found, due), column


@pytest.mark.parametrize("dtype", SIMPLE_TYPES, ids=str)
def test_fast_paths_agree_with_the_table(dtype):
    session = Session("America/Denver", False)
    assert_agrees_with_table(PandasContainer(session), dtype, session, pandas_columns())
    # An array that has the canonical type already is trusted, even past Python's years.
    foreign = [array for array in arrow_columns() if array.type != arrow_type(dtype, session)]
    for container in (PandasContainer(session), PyarrowContainer(session)):
        assert_agrees_with_table(container, dtype, session, foreign)


@pytest.mark.parametrize("element", [t.IntegerType(), t.FloatType(), t.DoubleType()], ids=str)
def test_nested_fast_paths_agree_with_the_table(element):
    session = Session("UTC", False)
    container, vector = PandasContainer(session), t.ArrayType(element)
    for values in numpy_columns():
        if values.dtype.kind in "mM" or not values.dtype.isnative:
            continue
        cells = [values[:0], None, values]
        due = outcome(
            container.column_result(vector), [c if c is None else list(c) for c in cells], 3
        )
        kind = pa.from_numpy_dtype(values.dtype)
        for column in (
            pd.Series(cells),
            pa.array([values, *cells], pa.list_(kind))[1:],
            pa.array(cells, pa.large_list(kind)),
        ):
            assert outcome(container.column_result(vector), column, 3) == due
        matrix = np.stack([values, values])
        fixed = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), len(values))
        assert_agrees_with_table(container, vector, session, [fixed, fixed[1:], matrix, matrix.T])
        pairs = pa.StructArray.from_arrays([pa.array(values)] * 2, ["b", "a"])
        assert_agrees_with_table(container, struct_of(a=element, b=element), session, [pairs])


@pytest.mark.parametrize("zone", [*ZONES, "Pacific/Apia", "Africa/Casablanca"])
def test_pandas_and_row_functions_see_the_same_wall_time(zone):
    session, dtype = Session(zone, False), t.TimestampType()
    years = [np.datetime64(year, "us").astype(np.int64) for year in ("1883", "2011", "2055")]
    step = 4 * 3_600_000_000 + 60_000_000
    raw = [int(year) + count * step for year in years for count in range(2_200)]
    series = PandasContainer(session).column(dtype)(list_writer(dtype, session)(raw))
    walls = arguments(dtype, session)(raw)
    assert series.to_numpy("datetime64[us]").tolist() == walls
    assert list(map(result_converter(dtype, session), walls)) == raw


def test_a_column_in_chunks_gives_what_one_array_would():
    for dtype, session, raw, array in cases(150, nan=False):
        chunks = pa.chunked_array([array[:2], array[2:]])
        column = PandasContainer(session).column(dtype)
        found, due = (pd.DataFrame(column(data)) for data in (chunks, array))
        assert list(found.dtypes) == list(due.dtypes), dtype
        assert same(found.to_dict("list"), due.to_dict("list")), dtype
        table = PyarrowContainer(session).frame(struct_of(x=dtype), True)([chunks], len(raw))
        assert table["x"].equals(chunks)
