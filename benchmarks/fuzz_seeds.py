"""Writes the fuzzers' first inputs, with Python's own pickler and pyarrow.

Usage: python fuzz_seeds.py FOLDER

A decoder takes every file whose name starts with "valid", and refuses the rest.
"""

import collections
import datetime
import pickle
import struct
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

# The protocol's markers, as in Marker.java.
END_OF_DATA, ERROR, TRAILER, END_OF_TASK, ARROW_OUTPUT, PROGRESS = -1, -2, -3, -4, -6, -20


class Column(NamedTuple):
    ddl: str
    arrow: pa.DataType
    values: list[Any]


POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
SHARED = ["same", "list"]  # Pickled once, then fetched from the memo.
COLUMNS = [
    Column("boolean", pa.bool_(), [True, False]),
    Column("tinyint", pa.int8(), [-128, 127]),
    Column("smallint", pa.int16(), [-300, 300]),
    Column("int", pa.int32(), [-1, 70_000]),
    Column("bigint", pa.int64(), [-(2**63), 2**40]),
    Column("float", pa.float32(), [0.5, float("inf")]),
    Column("double", pa.float64(), [-0.0, float("nan")]),
    Column("decimal(10,2)", pa.decimal128(10, 2), [Decimal("1.25"), Decimal("-1E+3")]),
    Column("string", pa.string(), ["", "caf\xe9 \U0001f600"]),
    Column("binary", pa.binary(), [b"\x00\xff", bytearray(b"abc")]),
    Column("date", pa.date32(), [-1, 20_000]),
    Column("time", pa.time64("ns"), [0, 10**12]),
    Column("timestamp", pa.timestamp("us", "UTC"), [-1, 10**15]),
    Column("timestamp_ntz", pa.timestamp("us"), [0, 10**15]),
    Column("interval day to second", pa.duration("us"), [-1, 10**12]),
    Column("void", pa.null(), [None, None]),
    Column("array<string>", pa.list_(pa.string()), [SHARED, SHARED]),
    Column("array<array<void>>", pa.list_(pa.list_(pa.null())), [[[None], []], []]),
    Column("map<string,int>", pa.map_(pa.string(), pa.int32()), [{"a": 1, "b": None}, {}]),
    Column("array<struct<x:int,tags:array<string>>>", pa.list_(POINT), [[(1, SHARED)], [None]]),
]
MISFITS = [
    2**70,
    {1, 2},
    frozenset("a"),
    Decimal("NaN"),
    datetime.date(2024, 2, 29),
    collections.OrderedDict(a=1),
    collections.Counter("aab"),
    np.float64(1.5),
    np.arange(2),
]

Seed = tuple[str, str, bytes]  # The target, the kind of input, and its bytes.


def ints(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)


def framed(data: bytes) -> bytes:
    return ints(len(data)) + data


def arrow_output(batch: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as writer:
        writer.write_batch(batch)
    return ints(ARROW_OUTPUT) + bytes(sink.getvalue())


def frames() -> Iterator[Seed]:
    trailer = ints(TRAILER) + bytes(48) + ints(END_OF_DATA, 1) + framed(b"sum") + ints(END_OF_TASK)
    progress = ints(PROGRESS) + bytes(40)
    for output in (framed(pickle.dumps([1])), arrow_output(pa.record_batch({"a": [1]}))):
        yield "frames", "valid", b"\0" + output + trailer
        yield "frames", "valid", b"\1" + progress + output + trailer
    yield "frames", "failure", b"\0" + ints(ERROR) + framed(b"Traceback")
    yield "frames", "failure", b"\1" + ints(ERROR) + framed(b"Traceback") + framed(b"{}")


def types() -> Iterator[Seed]:
    unusual = ["`a ``b` INT NOT NULL COMMENT 'it\\'s', c: time(6)", "struct<>", "numeric(5)"]
    for ddl in [column.ddl for column in COLUMNS] + unusual:
        yield "types", "valid", ddl.encode()


def pickles(kind: str, ddl: bytes, columns: list[list[Any]]) -> Iterator[Seed]:
    rows = list(zip(*columns, strict=True))
    values = columns[0] if len(columns) == 1 else rows
    yield "pickle_columns", kind, ddl + pickle.dumps(tuple(columns), 5)
    yield "pickle_values", kind, ddl + pickle.dumps(values, 5)
    yield "pickle_table", kind, ddl + pickle.dumps([(*rows, None)], 5)


def results(*columns: Column) -> Iterator[Seed]:
    names = [f"c{index}" for index in range(len(columns))]
    ddl = ",".join(f"c{index} {column.ddl}" for index, column in enumerate(columns)).encode()
    ddl += b"\n"
    yield from pickles("valid", ddl, [[*column.values, None] for column in columns])
    arrays = [pa.array([*column.values, None], column.arrow) for column in columns]
    batch = pa.record_batch(arrays, names=names)
    yield "arrow", "valid", ddl + b"\0" + arrow_output(batch)
    yield (
        "arrow",
        "valid",
        ddl + b"\1" + arrow_output(pa.record_batch({"s": batch.to_struct_array()})),
    )


def seeds() -> Iterator[Seed]:
    yield from frames()
    yield from types()
    for column in COLUMNS:
        yield from results(column)
    yield from results(*COLUMNS[::4])
    for misfit in MISFITS:
        yield from pickles("misfit", b"c int\n", [[misfit]])


def main(folder: Path) -> None:
    for number, (target, kind, data) in enumerate(seeds()):
        path = folder / target / f"{kind}-{number}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
