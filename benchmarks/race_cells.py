"""The grid. To time something else, add its function to race_functions.py and a Cell here.

Each cell has the rows that keep PySpark busy for a second or two on two cores, so that its fixed
cost for a job counts for little. The family "small" is about that fixed cost.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import race_functions as f
from race_data import ddl, kind

K, M = 1000, 1_000_000
SMALL, LARGE = "small", "large"


@dataclasses.dataclass(frozen=True)
class Cell:
    """One function in one mode, on one table."""

    topic: str  # The family, a colon, and what this cell is about.
    way: str  # As for `--mode`, a slash, and "pickle", "arrow", "pandas" or "pyarrow".
    function: Callable[..., Any]
    returns: str
    rows: int  # A cogroup has two tables of this size.
    arguments: tuple[str, ...]  # The function's arguments, or the columns of its frame.
    keys: tuple[str, ...] = ()
    frame: tuple[int, int] | None = None  # A window's rows, in the order of the column "id".
    interface: str = "table"  # Where the rows come from and go; README.md lists them.

    @property
    def name(self) -> str:
        return f"{self.topic}, {self.way}"

    @property
    def family(self) -> str:
        return self.topic.partition(":")[0]

    @property
    def mode(self) -> str:
        return self.way.partition("/")[0]

    @property
    def form(self) -> str:
        return self.way.partition("/")[2]

    @property
    def serializer(self) -> str | None:
        return self.form if self.mode in ("row", "table") else None

    @property
    def tables(self) -> int:
        return 2 if self.mode == "cogrouped-map" else 1

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.arguments, *self.keys, *(["id"] if self.frame else [])]))


PICKLE, ARROW, PANDAS, PYARROW = "row/pickle", "row/arrow", "scalar/pandas", "scalar/pyarrow"
AGGREGATE, APPLY = "grouped-agg/pandas", "grouped-map/pandas"
PRICE, QUANTITY, URL = ("price",), ("quantity",), ("url",)
ORDER, SALE, ACCOUNT = ("url", "quantity", "price"), ("account", "price"), ("account",)
SUMMARY, SEGMENT = "orders bigint, top double", "depth int, segment string"


def _modes() -> Iterator[Cell]:
    def cell(topic: str, *rest: Any) -> Cell:
        return Cell(f"mode: {topic}", *rest)

    yield cell("add one", PICKLE, f.increment, "bigint", 4 * M, QUANTITY)
    yield cell("add one", ARROW, f.increment, "bigint", 7 * M, QUANTITY)
    yield cell("a URL's host", PICKLE, f.host, "string", 2500 * K, URL)
    yield cell("a URL's digits", ARROW, f.digits, "string", 2 * M, URL)
    yield cell("multiply", PANDAS, f.revenue, "double", 10 * M, ("price", "quantity"))
    yield cell("upper case", PANDAS, f.shout, "string", 7 * M, URL)
    yield cell("multiply", PYARROW, f.discount, "double", 15 * M, PRICE)
    yield cell("logistic", "iterator/pandas", f.score, "double", 13 * M, PRICE)
    yield cell("text length", "iterator/pyarrow", f.lengths, "int", 9 * M, URL)
    yield cell("filter", "map/pandas", f.bulk_orders, ddl(*ORDER), 3500 * K, ORDER)
    yield cell("filter", "map/pyarrow", f.bulk_batches, ddl(*ORDER), 6 * M, ORDER)
    yield cell("centre", APPLY, f.centre, ddl(*SALE), 150 * K, SALE, ACCOUNT)
    yield cell("top three", "grouped-map/pyarrow", f.dearest, ddl(*SALE), 750 * K, SALE, ACCOUNT)
    yield cell("mean", AGGREGATE, f.mean, "double", 700 * K, PRICE, ACCOUNT)
    yield cell("maximum", "grouped-agg/pyarrow", f.highest, "double", 1800 * K, PRICE, ACCOUNT)
    yield cell(
        "balance", "cogrouped-map/pandas", f.balance, "balance double", 100 * K, SALE, ACCOUNT
    )
    yield cell("union", "cogrouped-map/pyarrow", f.both, ddl(*SALE), 750 * K, SALE, ACCOUNT)
    yield cell("group mean", "window/pandas", f.mean, "double", 600 * K, PRICE, ACCOUNT)
    yield cell(
        "moving mean", "window/pandas", f.mean, "double", 150 * K, PRICE, ("region",), (-4, 0)
    )
    yield cell("split", "table/pickle", f.Segments, SEGMENT, 400 * K, URL)
    yield cell("split", "table/arrow", f.Segments, SEGMENT, 70 * K, URL)


# A column of each type, and thousands of rows for it without NULLs and with them.
TYPES = [
    ("boolean", "flag", 4000, 7000),
    ("tinyint", "age", 14000, 4000),
    ("smallint", "year", 7000, 12000),
    ("int", "views", 4000, 9100),
    ("bigint", "serial", 14000, 4000),
    ("float", "weight", 9300, 12000),
    ("double", "price", 4000, 9100),
    ("decimal", "amount", 2300, 700),
    ("short text", "word", 5100, 8000),
    ("1 KB of text", "review", 640, 820),
    ("non-ASCII text", "foreign_text", 6000, 1500),
    ("binary", "digest", 6000, 7300),
    ("date", "day", 970, 2500),
    ("time", "clock", 10000, 1000),
    ("timestamp", "instant", 600, 12000),
    ("timestamp_ntz", "wall_time", 560, 2100),
    ("interval", "delay", 14000, 900),
    ("array of doubles", "basket", 2200, 1900),
    ("array of text", "tags", 1200, 1100),
    ("map", "stock", 600, 1300),
    ("struct", "item", 560, 2700),
    ("array of structs", "items", 210, 150),
]


def _types() -> Iterator[Cell]:
    """Each value goes there and back. The ways that convert values take the cells in turn."""
    ways = itertools.cycle([PICKLE, ARROW, PANDAS])
    for title, column, plain, with_nulls in TYPES:
        returns = kind(column).ddl
        for_pandas = f.same_frame if returns.startswith("struct") else f.same_series
        for topic, name, rows in (
            (f"type: {title}", column, plain),
            (f"type: {title} with NULLs", f"{column}_or_null", with_nulls),
        ):
            way = next(ways)
            function: Any = for_pandas if way == PANDAS else f.same
            yield Cell(topic, way, function, returns, rows * K, (name,))


def _widths() -> Iterator[Cell]:
    prices = tuple(f"price_{number}" for number in range(100))
    kinds = ("serial", "price", "word", "flag", "views", "weight", "url", "instant", "day")
    mixed = ("quantity", *(f"{name}_{n}_or_null" for n in range(11) for name in kinds))
    sale = (*SALE, *prices[:28])
    yield Cell("width: 10 mixed", PICKLE, f.missing, "int", 400 * K, mixed[:10])
    yield Cell("width: 100 doubles", ARROW, f.total, "double", 200 * K, prices)
    yield Cell("width: 10 doubles", PANDAS, f.largest, "double", 4500 * K, prices[:10])
    yield Cell("width: 100 mixed", "map/pandas", f.bulk_orders, ddl(*mixed), 150 * K, mixed)
    yield Cell("width: 100 mixed", "map/pyarrow", f.bulk_batches, ddl(*mixed), 250 * K, mixed)
    yield Cell("width: 30 numbers", APPLY, f.centre, ddl(*sale), 25 * K, sale, ACCOUNT)


def _groups() -> Iterator[Cell]:
    for key, to_aggregate, to_apply in (
        ("tiny", 30 * K, 8 * K),
        ("skewed", 1500 * K, 500 * K),
        ("huge", 4 * M, 3 * M),
    ):
        topic = f"groups: {key}, text key"
        yield Cell(topic, AGGREGATE, f.mean, "double", to_aggregate, PRICE, (key,))
        yield Cell(topic, APPLY, f.summary, SUMMARY, to_apply, (key, "price"), (key,))
    yield Cell("groups: two keys", AGGREGATE, f.mean, "double", 3 * M, PRICE, ("huge", "region"))


def _sizes() -> Iterator[Cell]:
    yield Cell("small: one call", ARROW, f.increment, "bigint", 1, QUANTITY, interface="call")
    yield Cell("small: 10 rows", PICKLE, f.host, "string", 10, URL)
    yield Cell("small: 1,000 rows", AGGREGATE, f.mean, "double", 1 * K, PRICE, ("customer",))
    yield Cell("small: 100,000 rows", PANDAS, f.shout, "string", 100 * K, URL)
    yield Cell("small: cold start", PANDAS, f.shout, "string", 1 * K, URL, interface="cold")
    yield Cell("size: 100 million rows", PYARROW, f.discount, "double", 100 * M, PRICE)


def _large_values() -> Iterator[Cell]:
    image, embedding, floats = ("image",), ("embedding",), "array<float>"
    yield Cell("large: images in", PICKLE, f.size, "int", 2 * K, image)
    yield Cell("large: images in", PANDAS, f.sizes, "int", 6 * K, image)
    yield Cell("large: images in and out", ARROW, f.same, "binary", 4 * K, image)
    yield Cell("large: embeddings in", ARROW, f.size, "int", 50 * K, embedding)
    yield Cell("large: embeddings in and out", PANDAS, f.unit_length, floats, 35 * K, embedding)
    yield Cell("large: embeddings in and out", PYARROW, f.same_array, floats, 140 * K, embedding)


def _interfaces() -> Iterator[Cell]:
    def cell(topic: str, interface: str, *rest: Any) -> Cell:
        return dataclasses.replace(Cell(f"interface: {topic}", *rest), interface=interface)

    yield cell("Arrow batches", "arrow", PANDAS, f.shout, "string", 7 * M, URL)
    yield cell("records", "records", ARROW, f.label, "string", 2 * M, ORDER)
    yield cell("JDBC", "jdbc", ARROW, f.label, "string", 1500 * K, ORDER)
    yield cell("Parquet files", "parquet", PANDAS, f.shout, "string", 4 * M, URL)
    yield cell("CSV files", "csv", ARROW, f.label, "string", 1500 * K, ORDER)
    yield cell("SQL", "sql", ARROW, f.host, "string", 2 * M, URL)
    yield cell("SQL", "sql", PANDAS, f.revenue, "double", 10 * M, ("price", "quantity"))


FAMILIES = (_modes, _types, _widths, _groups, _sizes, _large_values, _interfaces)
CELLS = [cell for family in FAMILIES for cell in family()]
