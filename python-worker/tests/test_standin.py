import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest

from udfbridge._loading import LoadError

HAS_PYSPARK = importlib.util.find_spec("pyspark") is not None


def test_a_library_module_loads_whatever_it_imports(project):
    project.write("""
        from typing import Optional
        import pyspark
        import udfbridge
        from pyspark import *
        from pyspark.ml import Transformer
        from pyspark.ml.linalg import VectorUDT
        from pyspark.sql import *
        from pyspark.sql.functions import *
        from pyspark.sql.types import *
        from pyspark.sql.utils import AnalysisException

        assert pyspark.sql.functions.udf is udf is udfbridge.udf and Row is udfbridge.Row
        SCHEMA = StructType([StructField("v", VectorUDT()), StructField("s", VarcharType(3))])
        RECENT = (col("year") > 2000) & ~isnull("name")
        LATEST = row_number().over(Window.partitionBy("id").orderBy(desc("year")))

        class Cleaner(Transformer):
            def __init__(self):
                super().__init__()
                self.ready = True

        def report(df: Optional[DataFrame], by: Column | str) -> DataFrame: ...

        @udf(DoubleType())
        def f(values):
            try:
                assert Cleaner().ready and not isinstance(values, Column)
                return round(sum(values), 1)
            except AnalysisException:
                return None

        TOTAL = f("values").alias("total")
        """)
    assert project.function()([1.0, 0.26]) == 1.3
    assert project.describe("report")["mode"] == "row"


def test_a_session_gives_broadcasts_accumulators_settings_and_files(project):
    project.write("7", "rate.txt").write("""
        from pyspark import SparkConf, SparkContext, SparkFiles
        from pyspark.sql import SparkSession
        sc = SparkContext(conf=SparkConf().setAppName("fees").set("shop.unit", "p"))
        sc.setLogLevel("ERROR")
        sc.addFile("rate.txt")
        spark = SparkSession.builder.master("local").config("shop.open", True).getOrCreate()
        prices = {"tea": 2}
        shared, calls = spark.sparkContext.broadcast(prices), sc.accumulator(0)
        prices["tea"] = 99
        def f(item):
            global calls
            calls += 1
            with open(SparkFiles.get("rate.txt")) as rate:
                price = shared.value[item] * int(rate.read())
            return price, calls.value, spark.conf.get("shop.unit"), spark.conf.get("shop.open")
        shared.unpersist()
        spark.stop()
        """)
    assert project.function()("tea") == (14, 1, "p", "true")


@pytest.mark.parametrize(
    "use",
    ["F.upper(x)", "spark.sql(x)", "RDD.collect()", "KEY + 1", "f'{KEY}'", "x in KEY"],
)
def test_what_needs_spark_fails_when_used(project, use):
    project.write(f"""
        from pyspark import RDD
        from pyspark.sql import SparkSession, functions as F
        spark, KEY = SparkSession.builder.getOrCreate(), F.col("key")
        def f(x):
            return {use}
        """)
    function = project.function()
    with pytest.raises(RuntimeError, match="needs Spark"):
        function("a")


def test_a_column_is_no_function(project):
    project.write("from pyspark.sql.functions import col\nf = col('a')")
    with pytest.raises(LoadError, match="needs Spark"):
        project.load()


def test_registered_functions(project):
    project.write("""
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.getOrCreate()
        def cube(n): return n ** 3
        spark.udf.register("cube", cube, "long")
        spark.udf.register("text.length", lambda s: len(s))
        """)
    assert project.describe("cube")["returns"] == "long"
    assert project.describe("text.length")["returns"] == "string"


def test_a_sibling_may_run_a_job(project):
    sibling = """
        from pyspark.sql import SparkSession
        SparkSession.builder.getOrCreate().range(3).show()
        def clean(s): return s.strip()
        """
    project.write(sibling, "cleaning.py").write("from cleaning import clean as f")
    assert project.function()(" a ") == "a"


IN_STOCK_WORKER = """
import json, sys
import pyspark.worker
from udfbridge._loading import describe, load
for name in sys.argv[2:]:
    definition = load({"file": sys.argv[1], "name": name})
    found = describe(definition, None)
    print(json.dumps([found["mode"], found["returns"], type(definition.function).__name__]))
assert type(pyspark.sql.SparkSession.builder).__module__.startswith("pyspark")
"""


@pytest.mark.skipif(not HAS_PYSPARK, reason="needs the real pyspark")
def test_the_real_decorators_load_with_no_jvm(project):
    project.write("""
        import pandas as pd
        import udfbridge
        from pyspark.sql import SparkSession, functions as F, types as T
        spark = SparkSession.builder.appName("a").getOrCreate()
        rate = spark.sparkContext.broadcast(2)
        @F.udf("array<int>")
        def row(x): return [x]
        @F.pandas_udf("double")
        def mean(x: pd.Series) -> float: return x.mean() * rate.value
        @F.pandas_udf("a int", F.PandasUDFType.GROUPED_MAP)
        def group(frame): return frame
        @F.udtf(returnType="a int")
        class Table:
            def eval(self): yield (1,)
        ours = udfbridge.udf(lambda x: x, T.StructType().add("a b", T.LongType()))
        spark.udf.register("named", F.udf(lambda x: x, T.DateType()).asNondeterministic())
        spark.range(3).select(row("id")).show()
        """)
    expected = {
        "row": ["row", "array<int>", "function"],
        "mean": ["grouped-agg", "double", "function"],
        "group": ["grouped-map", "a int", "function"],
        "Table": ["table", "a int", "type"],
        "ours": ["row", "struct<`a b`:bigint>", "function"],
        "named": ["row", "date", "function"],
    }
    command = [sys.executable, "-c", IN_STOCK_WORKER, project.code()["file"], *expected]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    assert list(map(json.loads, output.splitlines())) == list(expected.values())
