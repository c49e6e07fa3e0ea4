"""The functions that the grid times. The workers of both engines import this file."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def same(value: Any) -> Any:
    return value


def same_series(values: pd.Series) -> pd.Series:
    return values


def same_frame(fields: pd.DataFrame) -> pd.DataFrame:
    return fields


def same_array(values: pa.Array) -> pa.Array:
    return values


def increment(quantity: int) -> int:
    return quantity + 1


def host(url: str) -> str:
    return url.split("/", 3)[2]


def digits(url: str) -> str:
    return "".join(letter for letter in url[-12:] if letter.isdigit())


def size(value: Any) -> int:
    return len(value)


def label(url: str, quantity: int, price: float) -> str:
    return url if quantity * price > 10_000 else "small"


def total(*prices: float) -> float:
    return sum(prices)


def missing(*values: Any) -> int:
    return sum(value is None for value in values)


def revenue(price: pd.Series, quantity: pd.Series) -> pd.Series:
    return price * quantity


def shout(url: pd.Series) -> pd.Series:
    return url.str.upper()


def sizes(values: pd.Series) -> pd.Series:
    return values.map(len)


def largest(*prices: pd.Series) -> pd.Series:
    return pd.Series(np.max([price.to_numpy() for price in prices], axis=0))


def unit_length(embeddings: pd.Series) -> pd.Series:
    matrix = np.stack(embeddings.to_numpy())
    return pd.Series(list(matrix / np.linalg.norm(matrix, axis=1, keepdims=True)))


def discount(price: pa.Array) -> pa.Array:
    return pc.multiply(price, 0.9)


def score(prices: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for price in prices:
        yield 1 / (1 + np.exp(-price))


def lengths(texts: Iterator[pa.Array]) -> Iterator[pa.Array]:
    for text in texts:
        yield pc.utf8_length(text)


def bulk_orders(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        yield frame[frame["quantity"] >= 500]


def bulk_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.filter(pc.greater_equal(batch["quantity"], 500))


def centre(orders: pd.DataFrame) -> pd.DataFrame:
    return orders.assign(price=orders["price"] - orders["price"].mean())


def summary(orders: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"orders": [len(orders)], "top": [orders["price"].max()]})


def dearest(orders: pa.Table) -> pa.Table:
    return orders.sort_by([("price", "descending")]).slice(0, 3)


def mean(price: pd.Series) -> float:
    return float(price.mean())


def highest(price: pa.Array) -> float:
    return float(pc.max(price).as_py())


def balance(sold: pd.DataFrame, refunded: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"balance": [sold["price"].sum() - refunded["price"].sum()]})


def both(sold: pa.Table, refunded: pa.Table) -> pa.Table:
    return pa.concat_tables([sold, refunded])


class Segments:
    def eval(self, url: str) -> Iterator[tuple[int, str]]:
        yield from enumerate(url.split("/")[2:])
