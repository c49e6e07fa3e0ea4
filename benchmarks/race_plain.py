"""Times a cell's function alone: its arguments are ready, and its results are dropped unchecked."""

import collections
import concurrent.futures
import gc
import itertools
import multiprocessing
import statistics
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from race_cells import Cell
from race_inputs import Input, timed, warm_seconds
from race_socket import time_socket

BATCH_ROWS = 10_000  # The default of both engines.
BATCH_BYTES = 64 << 20
SAMPLE_ROWS = 1000
PATIENCE = 0.2

Work = Callable[[], Iterable[Any]]  # Reading the result to its end makes every call.


class Plain:
    """Like the engines, it splits the rows over `workers` processes that run at once."""

    def __init__(self, workers: int) -> None:
        context = multiprocessing.get_context("spawn")
        self._manager = context.Manager()
        self._pool = concurrent.futures.ProcessPoolExecutor(workers, context)
        self._workers = workers

    def close(self) -> None:
        self._pool.shutdown()
        self._manager.shutdown()

    def function_seconds(self, cell: Cell, inputs: list[Input]) -> float:
        return self._on_each(_time_function, cell, [each.arrow() for each in inputs])

    def socket_seconds(self, rows: Input, echo: bool) -> float:
        return self._on_each(time_socket, rows.table.nbytes // self._workers, echo)

    def _on_each(self, measure: Callable[..., float], *arguments: Any) -> float:
        """The mean, as if the work were shared out perfectly."""
        start = self._manager.Barrier(self._workers)
        shares = [
            self._pool.submit(_share, measure, start, *arguments) for _ in range(self._workers)
        ]
        # The first to end is the one that failed, if any did.
        return statistics.fmean(share.result() for share in concurrent.futures.as_completed(shares))


def _share(measure: Callable[..., float], start: threading.Barrier, *arguments: Any) -> float:
    try:
        return measure(start, *arguments)
    except BaseException:
        start.abort()  # Or the other processes would wait for ever.
        raise


def _time_function(start: threading.Barrier, cell: Cell, files: list[Path]) -> float:
    share = start.wait()
    tables = [pa.ipc.open_file(pa.memory_map(str(file))).read_all() for file in files]
    tables = [_share_of(table, cell, share, start.parties) for table in tables]
    scale, sample = 1.0, SAMPLE_ROWS if cell.serializer else BATCH_ROWS
    if not cell.keys and len(tables[0]) > sample:
        # An engine calls the function on arguments that it has just made, and so are in the cache.
        scale = len(tables[0]) / sample
        tables = [tables[0].slice(0, sample)]
    work = _PREPARE[cell.mode](cell, *(table.combine_chunks() for table in tables))
    gc.collect()  # Or the function would pay for looking through the arguments.
    start.wait()
    return scale * warm_seconds(lambda: timed(lambda: collections.deque(work(), 0)), PATIENCE)


def _share_of(table: pa.Table, cell: Cell, share: int, shares: int) -> pa.Table:
    if cell.keys:
        key = table[cell.keys[0]]
        if pa.types.is_string(key.type):
            key = pc.index_in(key, pc.unique(key))
        return table.filter(key.to_numpy() % shares == share)
    rows = -(-len(table) // shares)
    return table.slice(share * rows, rows)


def _batches(table: pa.Table) -> Any:
    return table.to_batches(min(BATCH_ROWS, BATCH_BYTES * len(table) // (table.nbytes + 1) + 1))


def _values(cell: Cell, table: pa.Table) -> list[list[Any]]:
    return [table[name].to_pylist(maps_as_pydicts="strict") for name in cell.arguments]


def _frame(cell: Cell, rows: Any) -> Any:
    chosen = rows.select(cell.arguments)
    return chosen.to_pandas() if cell.form == "pandas" else chosen


def _columns(cell: Cell, rows: Any) -> tuple[Any, ...]:
    frame = _frame(cell, rows)
    return tuple(frame[name] for name in cell.arguments)


def _groups(cell: Cell, table: pa.Table) -> dict[tuple[Any, ...], pa.Table]:
    numbered = table.select(cell.keys).append_column("row", pa.array(np.arange(len(table))))
    groups = numbered.group_by(list(cell.keys), use_threads=False).aggregate([("row", "list")])
    keys = zip(*(groups[key].to_pylist() for key in cell.keys), strict=True)
    return {
        key: table.take(rows.values) for key, rows in zip(keys, groups["row_list"], strict=True)
    }


def _each(cell: Cell, calls: Iterable[tuple[Any, ...]]) -> Work:
    ready = list(calls)
    return lambda: itertools.starmap(cell.function, ready)


def _row(cell: Cell, table: pa.Table) -> Work:
    columns = _values(cell, table)
    return lambda: map(cell.function, *columns)


def _table(cell: Cell, table: pa.Table) -> Work:
    columns = _values(cell, table)
    return lambda: itertools.chain.from_iterable(map(cell.function().eval, *columns))


def _scalar(cell: Cell, table: pa.Table) -> Work:
    return _each(cell, (_columns(cell, batch) for batch in _batches(table)))


def _iterator(cell: Cell, table: pa.Table) -> Work:
    batches = [_columns(cell, batch) for batch in _batches(table)]
    items = [columns[0] if len(columns) == 1 else columns for columns in batches]
    return lambda: cell.function(iter(items))


def _map(cell: Cell, table: pa.Table) -> Work:
    frames = [_frame(cell, batch) for batch in _batches(table)]
    return lambda: cell.function(iter(frames))


def _grouped_map(cell: Cell, *tables: pa.Table) -> Work:
    sides = [_groups(cell, table) for table in tables]
    empty = tables[0].slice(0, 0)
    keys = {key for side in sides for key in side}
    return _each(cell, (tuple(_frame(cell, s.get(key, empty)) for s in sides) for key in keys))


def _aggregate(cell: Cell, table: pa.Table) -> Work:
    groups = (_columns(cell, group) for group in _groups(cell, table).values())
    return _each(cell, (window for group in groups for window in _windows(cell, group)))


def _windows(cell: Cell, columns: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    if cell.frame is None:
        yield columns
        return
    first, last = cell.frame
    for row in range(len(columns[0])):
        yield tuple(column[max(row + first, 0) : max(row + last + 1, 0)] for column in columns)


_PREPARE: dict[str, Callable[..., Work]] = {
    "row": _row,
    "scalar": _scalar,
    "iterator": _iterator,
    "map": _map,
    "grouped-map": _grouped_map,
    "grouped-agg": _aggregate,
    "cogrouped-map": _grouped_map,
    "window": _aggregate,
    "table": _table,
}
