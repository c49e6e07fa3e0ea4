"""Times a cell on PySpark and on UDF Bridge, with the input in memory and the output dropped."""

import inspect
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import race_cells
from pyspark.sql import DataFrame, Observation, SparkSession, Window
from pyspark.sql import functions as sf
from race_cells import Cell

LAUNCHER = Path(__file__).resolve().parents[1] / "udf-bridge"


class Runs(NamedTuple):
    seconds: list[float]
    rows_out: int


def time_bridge(cell: Cell, files: list[Path], workers: int, runs: int) -> Runs:
    stats = files[0].with_name("stats.json")
    options = {
        "--udf": f"{inspect.getfile(cell.function)}:{cell.function.__name__}",
        "--mode": cell.mode,
        "--serializer": cell.form if cell.mode in ("row", "table") else None,
        "--returns": cell.returns,
        "--args": ",".join(cell.arguments),
        "--group-by": cell.key,
        "--with": files[1] if len(files) > 1 else None,
        "--order-by": cell.frame and "id",
        "--rows": cell.frame and "{}:{}".format(*cell.frame),
        "--python": sys.executable,
        "--workers": workers,
        "--repeat": runs,
        "--stats": stats,
        "--output": "none",
    }
    given = [f"{name}={value}" for name, value in options.items() if value is not None]
    status = subprocess.call([LAUNCHER, "run", files[0], *given])
    if status != 0:
        sys.exit(f"udf-bridge ended with status {status} on {cell.name}. See its message above.")
    report = json.loads(stats.read_text())
    return Runs(report["seconds"], report["rows_out"])


def local_spark(workers: int, heap: str) -> SparkSession:
    """A session tuned for one machine, so that Spark is not timed at a handicap."""
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = (
        SparkSession.builder.master(f"local[{workers}]")
        .config("spark.driver.memory", heap)
        .config("spark.python.unix.domain.socket.enabled", True)
        # One task for each core. Adaptive execution would merge small ones into fewer.
        .config("spark.sql.shuffle.partitions", workers)
        .config("spark.sql.adaptive.enabled", False)
        .config("spark.sql.inMemoryColumnarStorage.compressed", False)
        .config("spark.ui.enabled", False)
        .config("spark.ui.showConsoleProgress", False)
        .config("spark.executorEnv.PYTHONWARNINGS", "ignore")
        .config("spark.log.level", "ERROR")
        .getOrCreate()
    )
    spark.sparkContext.addPyFile(race_cells.__file__)
    return spark


def time_spark(spark: SparkSession, cell: Cell, files: list[Path], runs: int) -> Runs:
    cores = spark.sparkContext.defaultParallelism
    tables = [spark.read.parquet(str(file)).repartition(cores).cache() for file in files]
    for table in tables:
        table.count()
    # Only the first run, which warms up, pays for counting.
    counted = Observation()
    query = _query(cell, *tables)
    seconds = [_drain(query.observe(counted, sf.count(sf.lit(1)).alias("rows")))]
    seconds += [_drain(query) for _ in range(runs - 1)]
    for table in tables:
        table.unpersist(blocking=True)
    return Runs(seconds, counted.get["rows"])


def _drain(query: DataFrame) -> float:
    began = time.perf_counter()
    query.write.save(format="noop", mode="append")
    return time.perf_counter() - began


def _query(cell: Cell, table: Any, other: Any = None) -> Any:
    library = "Arrow" if cell.form == "pyarrow" else "Pandas"
    keys = [cell.key] if cell.key else []
    match cell.mode:
        case "row" | "scalar" | "iterator":
            return table.select(_call(cell))
        case "map":
            return getattr(table, f"mapIn{library}")(cell.function, cell.returns)
        case "grouped-map" | "cogrouped-map":
            groups = table.groupBy(keys)
            if other is not None:
                groups = groups.cogroup(other.groupBy(keys))
            return getattr(groups, f"applyIn{library}")(cell.function, cell.returns)
        case "grouped-agg":
            return table.groupBy(keys).agg(_call(cell))
        case "window":
            window = Window.partitionBy(keys)
            if cell.frame:
                window = window.orderBy("id").rowsBetween(*cell.frame)
            return table.select(_call(cell).over(window))
        case "table":
            handler: Any = cell.function
            udtf = sf.udtf(handler, returnType=cell.returns, useArrow=cell.form == "arrow")
            return table.lateralJoin(udtf(*(sf.col(name).outer() for name in cell.arguments)))
    raise ValueError(f"{cell.mode} is no mode. Use one of those of `udf-bridge run --mode`.")


def _call(cell: Cell) -> Any:
    if cell.mode == "row":
        return sf.udf(cell.function, cell.returns, useArrow=cell.form == "arrow")(*cell.arguments)
    decorator: Any = sf.arrow_udf if cell.form == "pyarrow" else sf.pandas_udf
    return decorator(cell.function, cell.returns)(*cell.arguments)
