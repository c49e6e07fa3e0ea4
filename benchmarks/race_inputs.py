"""A cell's input as files, and what is asked of an engine."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import race_data
from race_cells import Cell

Run = Callable[[], float]  # Does the job once, and gives its seconds.


class Input:
    """One table, written in each format when that is first asked for."""

    def __init__(self, cell: Cell, rows: int, seed: int, folder: Path, parts: int) -> None:
        self.table = race_data.table(cell.columns, rows, seed)
        self.ddl = race_data.ddl(*cell.columns)
        self.folder = folder / f"{rows}-{seed}"
        self._parts = min(parts, rows)
        self.folder.mkdir(exist_ok=True)

    def arrow(self) -> Path:
        path = self.folder / "input.arrow"
        if not path.exists():
            # Arrow's offsets have 32 bits, so batches must stay far below 2 GiB.
            rows = min(100_000, max(len(self.table) * 2**26 // self.table.nbytes, 1))
            with pa.ipc.new_file(path, self.table.schema) as writer:
                writer.write_table(self.table, rows)
        return path

    def files(self, extension: str) -> Path:
        """A folder of Parquet or CSV files, with one for each worker."""
        folder = self.folder / extension
        if not folder.exists():
            folder.mkdir()
            rows = -(-len(self.table) // self._parts)
            for part in range(self._parts):
                path = folder / f"{part}.{extension}"
                _WRITERS[extension](self.table.slice(part * rows, rows), path)
        return folder


def _write_parquet(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)


_WRITERS = {"parquet": _write_parquet, "csv": pyarrow.csv.write_csv}


def read_files(path: Path, extension: str) -> pa.Table:
    """The column "result" of a file that an engine wrote, or of a folder of them."""
    files = sorted(path.glob(f"*.{extension}")) if path.is_dir() else [path]
    read = pyarrow.csv.read_csv if extension == "csv" else pq.read_table
    return pa.concat_tables(read(file) for file in files).select(["result"])


class Job(Protocol):
    """A cell on an engine, with its input ready."""

    def run(self) -> float:
        """Does the job once, and gives its seconds."""

    def result(self) -> pa.Table:
        """Does the job once, and gives the columns that the function made."""


class Engine(Protocol):
    def open(self, cell: Cell, inputs: list[Input]) -> AbstractContextManager[Job]: ...


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def warm_seconds(run: Run, patience: float) -> float:
    """Runs at least twice, and for `patience` seconds. Gives the median of the later half."""
    deadline = time.perf_counter() + patience
    seconds = [run(), run()]
    while time.perf_counter() < deadline:
        seconds.append(run())
    return statistics.median(seconds[len(seconds) // 2 :])
