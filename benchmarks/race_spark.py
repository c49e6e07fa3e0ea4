"""A cell on PySpark. Run as a script, it is the whole program of a cold start."""

import contextlib
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import race_functions
from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as sf
from race_cells import CELLS, Cell
from race_inputs import Input, Job, read_files, timed


def _session(workers: int, more: dict[str, Any]) -> Any:
    """A session tuned for one machine, so that Spark is not timed at a handicap."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    warnings.filterwarnings("ignore", module="pyspark")
    settings = {
        "spark.python.unix.domain.socket.enabled": True,
        # One task for each core. Adaptive execution would merge small ones into fewer.
        "spark.sql.shuffle.partitions": workers,
        "spark.sql.adaptive.enabled": False,
        "spark.sql.files.maxPartitionBytes": "8g",
        "spark.sql.files.openCostInBytes": "8g",
        "spark.sql.inMemoryColumnarStorage.compressed": False,
        "spark.sql.parquet.columnarReaderBatchSize": 1024,  # Or a batch of images is 600 MB.
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.timeType.enabled": True,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.executorEnv.PYTHONWARNINGS": "ignore",
        "spark.executorEnv.PYTHONPATH": str(Path(race_functions.__file__).parent),
        "spark.log.level": "ERROR",
    }
    return (
        SparkSession.builder.master(f"local[{workers}]").config(map=settings | more).getOrCreate()
    )


class Spark:
    """One session for all cells. Its workers are reused, as they are by default."""

    def __init__(self, workers: int, heap: str, jdbc_driver: Path) -> None:
        settings = {"spark.driver.memory": heap, "spark.driver.extraClassPath": str(jdbc_driver)}
        self.session = _session(workers, settings)
        self._workers = workers

    def close(self) -> None:
        self.session.stop()

    @contextlib.contextmanager
    def open(self, cell: Cell, inputs: list[Input]) -> Iterator[Job]:
        try:
            yield self._job(cell, inputs)
        finally:
            self.session.catalog.clearCache()

    def _job(self, cell: Cell, inputs: list[Input]) -> Job:
        first = inputs[0]
        output = first.folder / "from-spark"
        match cell.interface:
            case "cold":
                return _ColdStart(cell, first.files("parquet"), output, self._workers)
            case "parquet" | "csv":
                rows = self._read(first, cell.interface).withColumn("result", _call(cell))
                return _ToFiles(rows, output, cell.interface)
            case "sql":
                self.session.udf.register("f", _udf(cell))
                query = f"SELECT f({', '.join(cell.arguments)}) AS result FROM {{rows}}"
                return _Counted(self.session.sql(query, rows=self._read(first, "parquet")))
            case "jdbc":
                table = f"(FROM '{first.files('parquet')}/*.parquet')"
                driver = {"driver": "org.duckdb.DuckDBDriver"}
                rows = self.session.read.jdbc("jdbc:duckdb:", table, properties=driver)
                return _ToNothing(_query(cell, rows))
        tables = [self._read(each, "parquet").cache() for each in inputs]
        for table in tables:
            table.count()
        query = _query(cell, *tables)
        return _ToJava(query) if cell.interface in ("records", "call") else _ToNothing(query)

    def _read(self, rows: Input, extension: str) -> Any:
        path = str(rows.files(extension))
        return self.session.read.load(path, extension, rows.ddl, header=True)


class _ToNothing:
    def __init__(self, query: Any) -> None:
        self._query = query

    def run(self) -> float:
        return timed(lambda: self._query.write.save(format="noop", mode="append"))

    def result(self) -> pa.Table:
        return self._query.toArrow()


class _ToJava(_ToNothing):
    def run(self) -> float:
        return timed(self._query._jdf.collectAsList)


class _Counted(_ToNothing):
    def run(self) -> float:
        return timed(self._query.agg(sf.count("result")).collect)


class _ToFiles:
    def __init__(self, query: Any, output: Path, extension: str) -> None:
        self._query, self._output, self._extension = query, output, extension

    def run(self) -> float:
        save = self._query.write.save
        return timed(lambda: save(str(self._output), self._extension, "overwrite", header=True))

    def result(self) -> pa.Table:
        self.run()
        return read_files(self._output, self._extension)


class _ColdStart:
    def __init__(self, cell: Cell, source: Path, output: Path, workers: int) -> None:
        self._command = [
            sys.executable,
            __file__,
            cell.name,
            str(source),
            str(output),
            str(workers),
        ]
        self._output = output

    def run(self) -> float:
        return timed(lambda: subprocess.run(self._command, check=True, capture_output=True))

    def result(self) -> pa.Table:
        self.run()
        return read_files(self._output, "parquet")


def _cold_start(name: str, source: str, output: str, workers: str) -> None:
    cell = next(cell for cell in CELLS if cell.name == name)
    rows = _session(int(workers), {}).read.parquet(source)
    rows.withColumn("result", _call(cell)).write.parquet(output, "overwrite")


def _query(cell: Cell, table: Any, other: Any = None) -> Any:
    library = "Arrow" if cell.form == "pyarrow" else "Pandas"
    keys = list(cell.keys)
    match cell.mode:
        case "row" | "scalar" | "iterator":
            return table.select(_call(cell).alias("result"))
        case "map":
            return getattr(table, f"mapIn{library}")(cell.function, cell.returns)
        case "grouped-map" | "cogrouped-map":
            groups = table.groupBy(keys)
            if other is not None:
                groups = groups.cogroup(other.groupBy(keys))
            return getattr(groups, f"applyIn{library}")(cell.function, cell.returns)
        case "grouped-agg":
            return table.groupBy(keys).agg(_call(cell).alias("result"))
        case "window":
            window = Window.partitionBy(keys)
            if cell.frame:
                window = window.orderBy("id").rowsBetween(*cell.frame)
            return table.select(_call(cell).over(window).alias("result"))
        case "table":
            handler: Any = cell.function
            udtf = sf.udtf(handler, returnType=cell.returns, useArrow=cell.form == "arrow")
            return table.lateralJoin(udtf(*(sf.col(name).outer() for name in cell.arguments)))
    raise ValueError(f"{cell.mode} is no mode. Use one of those of `udf-bridge run --mode`.")


def _udf(cell: Cell) -> Any:
    if cell.mode == "row":
        return sf.udf(cell.function, cell.returns, useArrow=cell.form == "arrow")
    decorator: Any = sf.arrow_udf if cell.form == "pyarrow" else sf.pandas_udf
    return decorator(cell.function, cell.returns)


def _call(cell: Cell) -> Any:
    return _udf(cell)(*cell.arguments)


if __name__ == "__main__":
    _cold_start(*sys.argv[1:])
