"""Times the functions of udfs/orders.py through PySpark and through UDF Bridge, on one Spark.

Start it with ./benchmark. Each side of each race has a JVM of its own, on local[2].
"""

import argparse
import inspect
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MODULE = Path(__file__).resolve().parent / "udfs" / "orders.py"
COLUMNS = {
    "id": "id",
    "customer": "id % 50000",
    "items": "id % 9 + 1",
    "amount": "double(pmod(hash(id), 500))",
    "email": "concat('user', id, '@example.com')",
}
FIVE = list(COLUMNS)
KINDS = ["id + {}", "double(id % {})", "int(id % {})", "id * {}", "if(id % {} = 0, 'yes', 'no')"]
COLUMNS |= {f"extra{i}": KINDS[i % 5].format(i) for i in range(5, 50)}
SETTINGS = ["spark.ui.enabled=false", "spark.driver.host=127.0.0.1", "spark.log.level=ERROR"]


@dataclass(frozen=True)
class Race:
    function: str
    kind: str
    returns: str
    rows: int
    columns: Sequence[str]
    runs: int = 4
    id: str = "id"

    def query(self, rows: int) -> str:
        values = COLUMNS | {"id": self.id}
        columns = ", ".join(f"{values[name]} as {name}" for name in self.columns)
        return f"select {columns} from range(0, {rows}, 1, 2)"

    @property
    def warm_up(self) -> str:
        return self.query(2_000 if self.kind == "grouped" else 200_000)


FIT = "customer long, slope double"
RACES = {
    "row": Race("add_one", "row", "long", 12_000_000, ["id"]),
    "row-text": Race("mask_email", "row", "string", 8_000_000, ["id", "email"]),
    "row-50": Race("mask_email", "row", "string", 4_000_000, list(COLUMNS)),
    # A computed argument makes PySpark compute all columns before the call, as the adapter does.
    "row-carried": Race("add_one", "row", "long", 4_000_000, list(COLUMNS), id="id + 1"),
    # PySpark computes the other columns after this call, and so carries none of them past it.
    "row-derived": Race("add_one", "row", "long", 4_000_000, list(COLUMNS)),
    "scalar": Race("with_tax", "scalar", "double", 20_000_000, ["amount"]),
    "scalar-5": Race("price_per_item", "scalar", "double", 10_000_000, FIVE),
    "scalar-50": Race("price_per_item", "scalar", "double", 4_000_000, list(COLUMNS)),
    "groups": Race("fit", "grouped", FIT, 500_000, ["customer", "items", "amount"], runs=1),
}


def run_pyspark(race: Race) -> None:
    """Prints what Race.java prints."""
    from pyspark.sql import DataFrame, SparkSession
    from pyspark.sql.functions import pandas_udf, udf

    spark = SparkSession.builder.getOrCreate()
    function = runpy.run_path(str(MODULE))[race.function]

    def apply(query: str) -> DataFrame:
        rows = spark.sql(query)
        if race.kind == "grouped":
            return rows.groupBy("customer").applyInPandas(function, race.returns)
        wrapped = (udf if race.kind == "row" else pandas_udf)(function, race.returns)
        return rows.withColumn("result", wrapped(*inspect.signature(function).parameters))

    print("digest", apply(race.warm_up).selectExpr("sum(hash(*))").collect()[0][0])
    for _ in range(race.runs):
        start = time.perf_counter()
        apply(race.query(race.rows)).write.format("noop").mode("overwrite").save()
        print("seconds", time.perf_counter() - start)


def submit(*arguments: str) -> tuple[str, float]:
    """A side's digest of its warm-up's result, and its best time."""
    command = [f"{os.environ['SPARK_HOME']}/bin/spark-submit", "--master", "local[2]"]
    command += [part for setting in SETTINGS for part in ("--conf", setting)]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    lines = [line.partition(" ") for line in done.stdout.splitlines()]
    digest = next(value for name, _, value in lines if name == "digest")
    return digest, min(float(value) for name, _, value in lines if name == "seconds")


def compare(name: str, bridge_jar: str, job_jar: str) -> None:
    race = RACES[name]
    key = "customer" if race.kind == "grouped" else ""
    their_digest, theirs = submit(__file__, "--pyspark", name)
    our_digest, ours = submit(
        *("--jars", bridge_jar, "--class", "dev.udfbridge.examples.spark.Race", job_jar),
        *(str(MODULE), race.function, race.returns, key),
        *(race.warm_up, race.query(race.rows), str(race.runs)),
    )
    if our_digest != their_digest:
        sys.exit(f"{name}: the two sides' results differ.")
    times = f"PySpark {theirs:6.2f} s   UDF Bridge {ours:6.2f} s   {theirs / ours:5.2f}x"
    print(f"{name:12}{race.rows:>11,} rows   {times}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmark", description=__doc__)
    parser.add_argument("races", nargs="*", help=f"any of {', '.join(RACES)}; default: all")
    parser.add_argument("--jars", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--pyspark", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.races) - set(RACES):
        parser.error(f"there is no race {min(unknown)}. Choose from {', '.join(RACES)}.")
    for name in options.races or RACES:
        if options.pyspark:
            run_pyspark(RACES[name])
        else:
            compare(name, *options.jars)


if __name__ == "__main__":
    main()
