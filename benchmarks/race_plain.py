"""Times a cell's function alone: its arguments are ready, and its results are dropped unchecked."""

import collections
import concurrent.futures
import itertools
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from race_cells import Cell

BATCH_ROWS = 10_000  # The default of both engines.

Work = Callable[[], Iterable[Any]]  # Reading the result to its end makes every call.


def time_plain(cell: Cell, files: list[Path], workers: int, runs: int) -> list[float]:
    """The seconds of each run. Like the engines, it splits the rows over `workers` processes."""
    context = multiprocessing.get_context("spawn")
    with (
        context.Manager() as manager,
        concurrent.futures.ProcessPoolExecutor(workers, context) as pool,
    ):
        start = manager.Barrier(workers)
        shares = [
            pool.submit(_time_share, cell, files, share, start, runs) for share in range(workers)
        ]
        # The first to end is the one that failed, if any did.
        seconds = [share.result() for share in concurrent.futures.as_completed(shares)]
    return [max(run) for run in zip(*seconds, strict=True)]


def _time_share(
    cell: Cell, files: list[Path], share: int, start: threading.Barrier, runs: int
) -> list[float]:
    try:
        tables = [_share_of(pq.read_table(file), cell.key, share, start.parties) for file in files]
        seconds = []
        for _ in range(runs):
            work = _PREPARE[cell.mode](cell, *tables)  # Anew: a function may change its arguments.
            start.wait()
            began = time.perf_counter()
            collections.deque(work(), maxlen=0)
            seconds.append(time.perf_counter() - began)
        return seconds
    except BaseException:
        start.abort()  # Or the other processes would wait for ever.
        raise


def _share_of(table: pa.Table, key: str | None, share: int, shares: int) -> pa.Table:
    owners = table[key].to_numpy() if key else np.arange(len(table))
    return table.filter(owners % shares == share).combine_chunks()


def _frame(cell: Cell, rows: Any) -> Any:
    chosen = rows.select(cell.arguments)
    return chosen.to_pandas() if cell.form == "pandas" else chosen


def _columns(cell: Cell, rows: Any) -> tuple[Any, ...]:
    frame = _frame(cell, rows)
    return tuple(frame[name] for name in cell.arguments)


def _groups(cell: Cell, table: pa.Table) -> dict[int, pa.Table]:
    if cell.key is None:
        return {0: table}
    table = table.sort_by(cell.key)
    keys, starts, sizes = np.unique(table[cell.key], return_index=True, return_counts=True)
    return dict(zip(keys.tolist(), map(table.slice, starts, sizes), strict=True))


def _each(cell: Cell, calls: Iterable[tuple[Any, ...]]) -> Work:
    ready = list(calls)
    return lambda: itertools.starmap(cell.function, ready)


def _row(cell: Cell, table: pa.Table) -> Work:
    columns = [table[name].to_pylist() for name in cell.arguments]
    return lambda: map(cell.function, *columns)


def _table(cell: Cell, table: pa.Table) -> Work:
    columns = [table[name].to_pylist() for name in cell.arguments]
    return lambda: itertools.chain.from_iterable(map(cell.function().eval, *columns))


def _scalar(cell: Cell, table: pa.Table) -> Work:
    return _each(cell, (_columns(cell, batch) for batch in table.to_batches(BATCH_ROWS)))


def _iterator(cell: Cell, table: pa.Table) -> Work:
    batches = [_columns(cell, batch) for batch in table.to_batches(BATCH_ROWS)]
    items = [columns[0] if len(columns) == 1 else columns for columns in batches]
    return lambda: cell.function(iter(items))


def _map(cell: Cell, table: pa.Table) -> Work:
    frames = [_frame(cell, batch) for batch in table.to_batches(BATCH_ROWS)]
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
