"""Times UDF Bridge beside PySpark, and beside the function alone, in every mode.

Run it on an idle machine, with a Python that has pyspark 4.3, pandas and pyarrow. All three use
that interpreter and the same functions and data, which are in race_cells.py.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
from pyspark.sql import SparkSession
from race_cells import CELLS, Cell
from race_engines import local_spark, time_bridge, time_spark
from race_plain import time_plain

LINE = "{:<46} {:>10} {:>10} {:>10} {:>9} {:>9}"


class Figures(NamedTuple):
    """Nanoseconds for each input row, and the two ratios."""

    plain: float
    pyspark: float
    bridge: float
    speed_up: float
    # What we add to the function's own time, over what PySpark adds. None if either adds nothing.
    boundary: float | None

    @classmethod
    def of(cls, plain: float, pyspark: float, bridge: float) -> "Figures":
        measurable = plain < min(pyspark, bridge)
        boundary = (bridge - plain) / (pyspark - plain) if measurable else None
        return cls(plain, pyspark, bridge, pyspark / bridge, boundary)

    def line(self, name: str) -> str:
        times = (f"{time:,.1f}" for time in (self.plain, self.pyspark, self.bridge))
        boundary = "-" if self.boundary is None else f"{self.boundary:.1%}"
        return LINE.format(name, *times, f"{self.speed_up:.1f}x", boundary)


def geometric_means(cells: list[Figures]) -> Figures:
    plain, pyspark, bridge, speed_up = (
        statistics.geometric_mean(column) for column in zip(*(c[:4] for c in cells), strict=True)
    )
    shares = [cell.boundary for cell in cells if cell.boundary is not None]
    boundary = statistics.geometric_mean(shares) if shares else None
    return Figures(plain, pyspark, bridge, speed_up, boundary)


def measure(cell: Cell, spark: SparkSession, options: argparse.Namespace) -> Figures:
    rows = max(round(cell.rows * options.scale), 1)
    runs = options.runs + 1  # The first starts the workers and warms the JIT, and does not count.
    with tempfile.TemporaryDirectory(prefix="udf-bridge-race-") as folder:
        tables = 2 if cell.mode == "cogrouped-map" else 1
        files = [Path(folder, f"{seed}.parquet") for seed in range(tables)]
        for seed, file in enumerate(files):
            pq.write_table(cell.table(rows, seed), file)
        ours = time_bridge(cell, files, options.workers, runs)
        theirs = time_spark(spark, cell, files, runs)
        plain = time_plain(cell, files, options.workers, runs)
    if ours.rows_out != theirs.rows_out:
        sys.exit(
            f"{cell.name}: PySpark gave {theirs.rows_out} rows and UDF Bridge {ours.rows_out}, so "
            "they did not do the same work. Use a function whose rows do not depend on batching."
        )
    best = (min(seconds[1:]) for seconds in (plain, theirs.seconds, ours.seconds))
    return Figures.of(*(seconds * 1e9 / (rows * tables) for seconds in best))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--only", default=".", metavar="REGEX", help="time the cells whose name holds a match")
    add("--scale", type=float, default=1.0, help="multiply every cell's rows by this")
    add("--workers", type=int, default=usable_cores(), help="Python processes on each side")
    add("--runs", type=int, default=4, help="runs after the first, of which the best counts")
    add("--spark-heap", default="6g", metavar="SIZE", help="must hold Spark's cached input")
    options = parser.parse_args()
    if not (0 < options.scale < float("inf") and options.workers > 0 and options.runs > 0):
        parser.error("--scale, --workers and --runs must be numbers above zero")
    try:
        options.cells = [cell for cell in CELLS if re.search(options.only, cell.name)]
    except re.error as error:
        parser.error(f"--only is no regular expression: {error}")
    if not options.cells:
        parser.error("--only matches none of these:\n  " + "\n  ".join(c.name for c in CELLS))
    return options


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def main() -> None:
    options = parse_options()
    os.environ["OMP_NUM_THREADS"] = "1"  # One core for each process, whoever starts it.
    warnings.filterwarnings("ignore", module="pyspark")
    with local_spark(options.workers, options.spark_heap) as spark:
        print(f"PySpark {spark.version}, {options.workers} workers, scale {options.scale:g}")
        print(LINE.format("ns a row", "function", "PySpark", "UDF Bridge", "speed-up", "boundary"))
        results = []
        for cell in options.cells:
            results.append(measure(cell, spark, options))
            print(results[-1].line(cell.name), flush=True)
    print(geometric_means(results).line("geometric mean"))


if __name__ == "__main__":
    main()
