"""The grid's seeded data.

A column is named for its kind, such as `price`. `price_7` is another column of that kind, and in
`price_or_null` a tenth of the rows are NULL.
"""

import re
import zlib
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator as Random

Maker = Callable[[Random, int], Any]

# Values that are slow to make repeat after this many rows, which is more than any batch holds.
PERIOD = 30_011
DAY = 86_400_000_000
ENGLISH = "the order was sent late and its box came open but every part of it works well"
FOREIGN = "größe café año Москва заказ 東京 注文 配送 서울 طلب 📦 👍"


class Kind(NamedTuple):
    ddl: str
    make: Maker


def table(names: Iterable[str], rows: int, seed: int = 0) -> pa.Table:
    """The same values on every call with the same seed."""
    return pa.table({name: _column(name, rows, seed) for name in names})


def ddl(*names: str) -> str:
    return ", ".join(f"{name} {kind(name).ddl}" for name in names)


def kind(name: str) -> Kind:
    return KINDS[re.sub(r"(_\d+)?(_or_null)?$", "", name)]


def _column(name: str, rows: int, seed: int) -> pa.Array:
    random = np.random.default_rng([seed, zlib.crc32(name.encode())])
    values = pa.array(kind(name).make(random, rows))
    if name.endswith("_or_null"):
        return values.take(pa.array(np.arange(rows), mask=random.random(rows) < 0.1))
    return values


def _repeating(make: Maker) -> Maker:
    def repeated(random: Random, rows: int) -> pa.Array:
        period = pa.array(make(random, min(rows, PERIOD)))
        return pa.concat_arrays([period[: rows - start] for start in range(0, rows, PERIOD)])

    return repeated


def _integers(low: int, high: int, arrow: pa.DataType) -> Maker:
    dtype = f"int{arrow.bit_width}"
    return lambda random, rows: pa.array(random.integers(low, high, rows, dtype)).view(arrow)


def _text(vocabulary: str, count: int) -> Maker:
    words = vocabulary.split()

    def sentences(random: Random, rows: int) -> list[str]:
        picks = random.integers(len(words), size=(rows, count)).tolist()
        return [" ".join(map(words.__getitem__, row)) for row in picks]

    return _repeating(sentences)


@_repeating
def _urls(random: Random, rows: int) -> list[str]:
    pages = random.integers(1_000_000, size=rows).tolist()
    return [f"https://shop{page % 50}.example.com/items/{page}" for page in pages]


@_repeating
def _amounts(random: Random, rows: int) -> pa.Array:
    cents = random.integers(-(10**7), 10**9, rows).tolist()
    return pa.array([Decimal(each).scaleb(-2) for each in cents], pa.decimal128(12, 2))


def _bytes(width: int) -> Maker:
    def blobs(random: Random, rows: int) -> pa.Array:
        data = pa.py_buffer(random.integers(2**63, size=rows * width // 8))
        return pa.Array.from_buffers(pa.binary(width), rows, [None, data]).cast(pa.binary())

    return blobs


def _offsets(lengths: Any) -> Any:
    return np.concatenate([[0], lengths.cumsum()]).astype(np.int32)


def _arrays(element: str) -> Maker:
    def lists(random: Random, rows: int) -> pa.Array:
        offsets = _offsets(random.integers(8, size=rows))
        return pa.ListArray.from_arrays(offsets, KINDS[element].make(random, int(offsets[-1])))

    return lists


def _maps(random: Random, rows: int) -> pa.Array:
    offsets = _offsets(random.integers(6, size=rows))
    entries = int(offsets[-1])
    keys = pa.array(["red", "green", "blue", "black", "white"]).take(np.arange(entries) % 5)
    return pa.MapArray.from_arrays(offsets, keys, random.integers(1000, size=entries))


def _items(random: Random, rows: int) -> pa.Array:
    names = ["word", "quantity", "price"]
    return pa.StructArray.from_arrays([KINDS[name].make(random, rows) for name in names], names)


def _embeddings(random: Random, rows: int) -> pa.Array:
    offsets = _offsets(np.full(rows, 768))
    return pa.ListArray.from_arrays(offsets, random.random(rows * 768, np.float32))


def _named(numbers: Maker) -> Maker:
    def names(random: Random, rows: int) -> pa.Array:
        text = pa.array(numbers(random, rows)).cast(pa.string())
        return pc.binary_join_element_wise("customer", text, "-")

    return names


def _groups_of(size: int) -> Maker:
    return lambda random, rows: random.integers(rows // size + 1, size=rows)


def _skewed(random: Random, rows: int) -> Any:
    """A Zipf law: the largest group has a third of the rows, and most have a handful."""
    return random.zipf(1.4, rows) % (rows // 200 + 1)


ITEM = "struct<word:string,quantity:bigint,price:double>"

KINDS = {
    "flag": Kind("boolean", lambda random, rows: random.random(rows) < 0.5),
    "age": Kind("tinyint", _integers(0, 100, pa.int8())),
    "year": Kind("smallint", _integers(1900, 2100, pa.int16())),
    "views": Kind("int", _integers(0, 10**9, pa.int32())),
    "serial": Kind("bigint", _integers(0, 10**12, pa.int64())),
    "quantity": Kind("bigint", _integers(1, 1000, pa.int64())),
    "weight": Kind("float", lambda random, rows: random.random(rows, np.float32)),
    "price": Kind("double", lambda random, rows: random.random(rows) * 100),
    "amount": Kind("decimal(12,2)", _amounts),
    "word": Kind("string", _text(ENGLISH, 2)),
    "url": Kind("string", _urls),
    "review": Kind("string", _text(ENGLISH, 240)),
    "foreign_text": Kind("string", _text(FOREIGN, 6)),
    "digest": Kind("binary", _bytes(32)),
    "day": Kind("date", _integers(0, 22_000, pa.date32())),
    "clock": Kind("time", _integers(0, DAY, pa.time64("us"))),
    "instant": Kind("timestamp", _integers(0, 22_000 * DAY, pa.timestamp("us", "UTC"))),
    "wall_time": Kind("timestamp_ntz", _integers(0, 22_000 * DAY, pa.timestamp("us"))),
    "delay": Kind("interval day to second", _integers(0, 30 * DAY, pa.duration("us"))),
    "basket": Kind("array<double>", _arrays("price")),
    "tags": Kind("array<string>", _arrays("word")),
    "stock": Kind("map<string,bigint>", _maps),
    "item": Kind(ITEM, _items),
    "items": Kind(f"array<{ITEM}>", _arrays("item")),
    "image": Kind("binary", _bytes(224 * 224 * 3)),
    "embedding": Kind("array<float>", _embeddings),
    # Keys, and a window's order.
    "id": Kind("bigint", lambda random, rows: np.arange(rows)),
    "account": Kind("bigint", _groups_of(50)),
    "region": Kind("bigint", _integers(0, 100, pa.int64())),
    "tiny": Kind("string", _named(_groups_of(2))),
    "customer": Kind("string", _named(_groups_of(50))),
    "skewed": Kind("string", _named(_skewed)),
    "huge": Kind("string", _named(_integers(0, 4, pa.int64()))),
}
