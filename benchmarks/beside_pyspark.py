"""Times UDF Bridge beside PySpark, and beside the function alone, on a grid of cases.

Run it on an idle machine, with a Python that has pyspark 4.3, pandas and pyarrow. Progress goes to
standard error, and the tables, in Markdown, to standard output. README.md has the method.
"""

import argparse
import contextlib
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
from race_bridge import LIBRARIES, Bridge
from race_cells import CELLS, LARGE, Cell
from race_data import kind
from race_inputs import Engine, Input, warm_seconds
from race_plain import Plain
from race_report import Figures, line, report
from race_spark import Spark

CHECKED_ROWS = 300


class Grid:
    def __init__(self, options: argparse.Namespace, stack: contextlib.ExitStack) -> None:
        self._options = options
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="udf-bridge-")))
        self._bridge = Bridge(options.workers, self._folder, options.default_jvm_flags)
        stack.callback(self._bridge.close)
        if not options.against:
            driver = next(LIBRARIES.glob("duckdb_jdbc*"))
            self._spark = Spark(options.workers, options.spark_heap, driver)
            stack.callback(self._spark.close)
            self._plain = Plain(options.workers)
            stack.callback(self._plain.close)

    def check(self, cell: Cell) -> None:
        """Also the first warm-up of both engines."""
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            inputs = self._inputs(cell, min(cell.rows, CHECKED_ROWS), folder)
            with self._spark.open(cell, inputs) as job:
                theirs = job.result()
            with self._bridge.open(cell, inputs) as job:
                ours = job.result().select(theirs.column_names)
        if not len(theirs) or _comparable(ours) != _comparable(theirs):
            sys.exit(f"{cell.name}: the results differ.\nPySpark: {theirs}\nUDF Bridge: {ours}")

    def measure(self, cell: Cell) -> Figures:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            inputs = self._inputs(cell, cell.rows, folder)
            alone = self._plain.function_seconds(cell, inputs)
            theirs = self._seconds(self._spark, cell, inputs)
            ours = self._seconds(self._bridge, cell, inputs)
            figures = Figures(cell.name, cell.rows, alone, theirs, ours)
            if cell.family != LARGE:
                return figures
            echo = cell.returns == kind(cell.arguments[0]).ddl
            return figures._replace(
                bytes_moved=inputs[0].table.nbytes * (2 if echo else 1),
                socket=self._plain.socket_seconds(inputs[0], echo),
            )

    def measure_ours(self, cell: Cell, saved: Figures) -> Figures:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            inputs = self._inputs(cell, saved.rows, folder)
            return saved._replace(bridge=self._seconds(self._bridge, cell, inputs))

    def _inputs(self, cell: Cell, rows: int, folder: str) -> list[Input]:
        parts = self._options.workers
        return [Input(cell, rows, seed, Path(folder), parts) for seed in range(cell.tables)]

    def _seconds(self, engine: Engine, cell: Cell, inputs: list[Input]) -> float:
        with engine.open(cell, inputs) as job:
            if cell.interface == "cold":
                return job.run()
            patience = self._options.seconds * (3 if cell.family == LARGE else 1)
            seconds = warm_seconds(job.run, patience)
        if engine is self._bridge and self._options.bill:
            print(self._bridge.ask("bill"), file=sys.stderr)
        return seconds


def _comparable(table: pa.Table) -> list[str]:
    """Rows and map entries in a fixed order. A sum depends on its order, so floats are rounded."""

    def rounded(value: Any) -> Any:
        return float(f"{value:.9g}") if isinstance(value, float) else value

    rows = ([*map(rounded, row.values())] for row in table.to_pylist(maps_as_pydicts="strict"))
    return sorted(json.dumps(row, sort_keys=True, default=str) for row in rows)


def _load(path: Path) -> dict[str, Figures]:
    return {cell["name"]: Figures(**cell) for cell in json.loads(path.read_text())}


def _save(path: Path, figures: Figures) -> None:
    """Keeps the file's other cells, so that a grid can be timed in pieces."""
    cells = (_load(path) if path.exists() else {}) | {figures.name: figures}
    path.write_text(json.dumps([cell._asdict() for cell in cells.values()], indent=1) + "\n")


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", default=".", metavar="REGEX", help="the cells whose name holds a match")
    add("--save", type=Path, metavar="FILE", help="put each cell's figures into this JSON file")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--against", type=Path, metavar="FILE", help="time our side only, beside saved figures")
    instead("--show", type=Path, metavar="FILE", help="print saved figures, and time nothing")
    instead("--check", action="store_true", help="compare the results, and time nothing")
    add("--bill", action="store_true", help="print the phases of our last run of each cell")
    add("--seconds", type=float, default=1, help="least time for a side's runs of a cell (1)")
    add("--workers", type=int, default=2, help="Python processes on each side (2)")
    add("--spark-heap", default="6g", metavar="SIZE", help="must hold Spark's cached input (6g)")
    add("--default-jvm-flags", action="store_true", help="run our JVM without the command's flags")
    options = parser.parse_args()
    if options.workers < 1:
        parser.error("--workers must be at least 1")
    saved = options.against or options.show
    try:
        options.saved = _load(saved) if saved else {}
        cells = [cell for cell in CELLS if not saved or cell.name in options.saved]
        options.cells = [cell for cell in cells if re.search(options.only, cell.name)]
    except re.error as error:
        parser.error(f"--only is no regular expression: {error}")
    except (OSError, ValueError, TypeError, KeyError) as error:
        parser.error(f"cannot read {saved}: {error}. Name a file that --save wrote")
    if not options.cells:
        parser.error("--only matches none of these:\n  " + "\n  ".join(c.name for c in cells))
    return options


def _time_cells(options: argparse.Namespace) -> list[Figures]:
    results = []
    with contextlib.ExitStack() as stack:
        grid = Grid(options, stack)
        for cell in options.cells:
            if options.against:
                figures = grid.measure_ours(cell, options.saved[cell.name])
            else:
                grid.check(cell)
                if options.check:
                    print(f"{cell.name}: the same result", file=sys.stderr)
                    continue
                figures = grid.measure(cell)
            print(line(figures), file=sys.stderr)
            if options.save:
                _save(options.save, figures)
            results.append(figures)
    return results


def main() -> None:
    options = _parse_options()
    os.environ.update(OMP_NUM_THREADS="1", TZ="UTC")  # For each process, whoever starts it.
    time.tzset()
    if options.show:
        results = [options.saved[cell.name] for cell in options.cells]
    else:
        results = _time_cells(options)
    if results:
        print(report(results))


if __name__ == "__main__":
    main()
