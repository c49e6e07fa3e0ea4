"""The functions and data that beside_pyspark.py times. The workers of both sides import this file.

To time something else, write the function and add a Cell to CELLS. A new column needs an entry in
COLUMNS.
"""

import dataclasses
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


@dataclasses.dataclass(frozen=True)
class Cell:
    """One function in one mode, on one table."""

    mode: str  # As for `udf-bridge run --mode`.
    form: str  # "pickle" or "arrow" for row and table functions, else "pandas" or "pyarrow".
    function: Callable[..., Any]
    returns: str
    rows: int  # At scale 1. A cogroup has two tables of this size.
    arguments: tuple[str, ...]  # The function's arguments, or the columns of its frame.
    key: str | None = None  # An integer column to group by.
    frame: tuple[int, int] | None = None  # A window's rows, in the order of the column "id".

    @property
    def name(self) -> str:
        by = f" by {self.key}" if self.key else ""
        return f"{self.mode}/{self.form} {self.function.__name__}{by}"

    def table(self, rows: int, seed: int = 0) -> pa.Table:
        """The same values on every call with the same seed."""
        names = [*self.arguments, self.key, "id" if self.frame else None]
        return pa.table({name: _column(name, rows, seed) for name in names if name})


def _column(name: str, rows: int, seed: int) -> Any:
    return COLUMNS[name](np.random.default_rng([seed, zlib.crc32(name.encode())]), rows)


def _urls(random: np.random.Generator, rows: int) -> list[str]:
    pages = random.integers(1_000_000, size=rows).tolist()
    return [f"https://shop{page % 50}.example.com/items/{page}" for page in pages]


def _baskets(random: np.random.Generator, rows: int) -> pa.Array:
    offsets = np.concatenate([[0], random.integers(8, size=rows).cumsum()])
    return pa.ListArray.from_arrays(offsets, random.random(offsets[-1]))


COLUMNS: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "id": lambda random, rows: np.arange(rows),
    "quantity": lambda random, rows: random.integers(1, 1000, size=rows),
    "price": lambda random, rows: random.lognormal(3, 1, size=rows),
    "url": _urls,
    "basket": _baskets,
    "account": lambda random, rows: random.integers(rows // 50 + 1, size=rows),  # Small groups.
    "region": lambda random, rows: random.integers(100, size=rows),  # Large groups.
}


def increment(quantity: int) -> int:
    return quantity + 1


def host(url: str) -> str:
    return url.split("/", 3)[2]


def total(basket: list[float]) -> float:
    return sum(basket, 0.0)


def revenue(price: pd.Series, quantity: pd.Series) -> pd.Series:
    return price * quantity


def shout(url: pd.Series) -> pd.Series:
    return url.str.upper()


def discount(price: pa.Array) -> pa.Array:
    return pc.multiply(price, 0.9)


def score(prices: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for price in prices:
        yield 1 / (1 + np.exp(-price))


def bulk_orders(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        yield frame[frame["quantity"] >= 500]


def bulk_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.filter(pc.greater_equal(batch["quantity"], 500))


def centre(orders: pd.DataFrame) -> pd.DataFrame:
    return orders.assign(price=orders["price"] - orders["price"].mean())


def first_three(orders: pa.Table) -> pa.Table:
    return orders.slice(0, 3)


def mean(price: pd.Series) -> float:
    return float(price.mean())


def balance(sold: pd.DataFrame, refunded: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"balance": [sold["price"].sum() - refunded["price"].sum()]})


class Segments:
    def eval(self, url: str) -> Iterator[tuple[int, str]]:
        yield from enumerate(url.split("/")[2:])


K, M = 1000, 1_000_000
ORDER, ORDER_DDL = ("id", "quantity", "url"), "id bigint, quantity bigint, url string"
SALE, SALE_DDL = ("account", "price"), "account bigint, price double"

CELLS = [
    Cell("row", "pickle", increment, "bigint", 5 * M, ("quantity",)),
    Cell("row", "pickle", host, "string", 3 * M, ("url",)),
    Cell("row", "pickle", total, "double", 2 * M, ("basket",)),
    Cell("row", "arrow", increment, "bigint", 5 * M, ("quantity",)),
    Cell("row", "arrow", host, "string", 3 * M, ("url",)),
    Cell("row", "arrow", total, "double", 2 * M, ("basket",)),
    Cell("scalar", "pandas", revenue, "double", 16 * M, ("price", "quantity")),
    Cell("scalar", "pandas", shout, "string", 6 * M, ("url",)),
    Cell("scalar", "pyarrow", discount, "double", 16 * M, ("price",)),
    Cell("iterator", "pandas", score, "double", 16 * M, ("price",)),
    Cell("map", "pandas", bulk_orders, ORDER_DDL, 5 * M, ORDER),
    Cell("map", "pyarrow", bulk_batches, ORDER_DDL, 5 * M, ORDER),
    Cell("grouped-map", "pandas", centre, SALE_DDL, 500 * K, SALE, key="account"),
    Cell("grouped-map", "pyarrow", first_three, SALE_DDL, 1 * M, SALE, key="account"),
    Cell("grouped-agg", "pandas", mean, "double", 1 * M, ("price",), key="account"),
    Cell("grouped-agg", "pandas", mean, "double", 5 * M, ("price",), key="region"),
    Cell("cogrouped-map", "pandas", balance, "balance double", 250 * K, SALE, key="account"),
    Cell("window", "pandas", mean, "double", 1 * M, ("price",), key="account"),
    Cell("window", "pandas", mean, "double", 200 * K, ("price",), key="region", frame=(-4, 0)),
    Cell("table", "pickle", Segments, "depth int, segment string", 1 * M, ("url",)),
    Cell("table", "arrow", Segments, "depth int, segment string", 100 * K, ("url",)),
]
