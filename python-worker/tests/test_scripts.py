"""Files that run a whole Spark job when imported."""

import decimal
import os
import random
import traceback
from textwrap import dedent

import pytest

from udfbridge._loading import LoadError

START = """\
import findspark
findspark.init()
from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.config("spark.ui.port", 0).getOrCreate()
df = spark.createDataFrame(open("absent.csv").readlines())
"""
JOB = """
df.select(F.udf(f)("a")).show()
print("rows:", df.count())
raise SystemExit("the job ran")
"""


def script(project, middle):
    return project.write(START + dedent(middle) + JOB)


# In each of these, f() is 1 only if every statement that bears on it has run.
CHANGES = [
    "T = {}\ndef f(): return T['k']\nT['k'] = 1",
    "T = {}\nT.update(k=1)\ndef f(): return T['k']",
    "T = {}\nfor k, v in [('k', 1)]:\n  T[k] = v\n  df.show()\ndef f(): return T['k']",
    "T = {}\nalias = T\nalias['k'] = 1\ndef f(): return T['k']",
    "T = {}\nalias = T\ndef f(): return alias['k']\nT['k'] = 1",
    "A, B = {}, {}\nfor t in A, B:\n  t['k'] = 1\ndef f(): return B['k']",
    "T = {'in': []}\ninner = T.get('in')\ninner += [1]\ndef f(): return T['in'][0]",
    "T, inner = {}, []\nT['in'] = inner\ninner.append(1)\ndef f(): return T['in'][0]",
    "T = {}\ndef fill(t): t['k'] = 1\nfill(T)\ndef f(): return T['k']",
    "T = {}\ndef fill(): put()\ndef put(): T['k'] = 1\nx = fill()\ndef f(): return T['k']",
    "T = {}\ndef table(): return T\ntable()['k'] = 1\ndef f(): return T['k']",
    "T = {}\ndef fill():\n  t = T\n  t['k'] = 1\nfill()\ndef f(): return T['k']",
    "T = {}\ndef fill(t=T): t['k'] = 1\nfill()\ndef f(): return T['k']",
    "T = []\nadd = T.append\nadd(1)\ndef f(): return T[0]",
    "T = []\n[T.append(n) for n in [1]]\ndef f(): return T[0]",
    "T = []\nlist(map(lambda n: T.append(n), [1]))\ndef f(): return T[0]",
    "T = [1, 2]\nlast = T.pop()\ndef f(): return T[-1]",
    "T = {'k': 1, 'x': 2}\ndel T['x']\ndef f(): return len(T)",
    "T = iter([0, 1])\nheader = next(T)\ndef f(): return next(T)",
    "N = 0\ndef set_up():\n  global N\n  N = 1\nset_up()\ndef f(): return N",
    "def f(): return N\nN = 0\nN += 1",
    "N = df.count()\nN = 1\ndef f(): return N",
    "try:\n  import absent\nexcept ImportError:\n  absent = 1\ndef f(): return absent",
    "T = []\ndef rule(g): T.append(g)\n@rule\ndef one(): return N\nN = 1\ndef f(): return T[0]()",
    "class C:\n  n = 0\nC.n = 1\ndef f(): return C.n",
    "class C:\n  def train(self): self.n = N\nN = 1\nc = C()\nx = c.train()\ndef f(): return c.n",
    "T = []\nclass C:\n  def __init__(self): T.append(1)\nC()\ndef f(): return T[0]",
    "class B: ...\nclass C(B): ...\ndef f(): return len(B.__subclasses__())",
    "def f(): return f.n\nf.n = 1",
    "def make():\n  t = []\n  return t.append, lambda: t[0]\nput, f = make()\nput(1)",
    "def make():\n  n = 0\n  def f():\n    nonlocal n\n    n += 1\n    return n - 1\n  return f\n"
    "f = make()\nf()",
    "T = {}\nfor k in 'k':\n  T[k] = 1\n  print(df.count())\ndef f(): return T['k']",
    "A = B = []\nA.append(1)\ndef f(): return B[0]",
    "A, B = [0], [1]\nA, B = B, A\ndef f(): return A[0]",
    "import heapq\nT = [2]\nheapq.heappush(T, 1)\ndef f(): return T[0]",
    "import os\nos.environ['UDF_TEST'] = '1'\nfrom os import getenv\n"
    "def f(): return int(getenv('UDF_TEST'))",
    "import decimal\nc = decimal.getcontext()\nc.prec = 1\n"
    "def f(): return decimal.Decimal('1.1') + 0",
    "import random\nrandom.seed(1)\ndef f(): return random.random() == 0.13436424411240122",
    "with open('n.txt', 'w') as out:\n  out.write('1')\n"
    "def f():\n  with open('n.txt') as n: return int(n.read())",
    "from pathlib import Path\nP = Path('n')\nP.write_text('1')\n"
    "def f(): return int(P.read_text())",
    "import settings\nfrom rules import f\nsettings.N = 1",
    "from settings import set_up\nfrom rules import f\nset_up()",
    "from settings import T\nT['k'] = 1\ndef f(): return T['k']",
    "from settings import set_up\nfrom rules import f\nresult = set_up()",
    "from rules import f\nimport plugin",
    "from rules import f\ndf.select(f('a')).show()\ndf = df.select(f('a'))\nimport plugin",
    "import random\nrandom.seed(1)\nsample = random.random()\nN = random.random()\n"
    "def f(): return N == 0.8474337369372327",
    "from math import *\ndef f(): return floor(1.5)",
    "globals()['N'] = 1\ndef f(): return N",
    "T = {}\nT['k'] = 1\nb = spark.sparkContext.broadcast(T)\ndef f(): return b.value['k']",
    "spark.conf.set('n', 1)\ndef f(): return int(spark.conf.get('n'))",
    "T = [0, 1]\ndef f(): return [T for T in T][1]",
    "T = []\ndef f(): return T[0]\nif T.append(1): pass",
    "T = []\ndef f(): return T[0]\nspark.createDataFrame([T.append(1)])",
]


@pytest.mark.parametrize("middle", CHANGES)
def test_no_statement_that_the_function_depends_on_is_dropped(project, monkeypatch, middle):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    project.write("N, T = 0, {}\ndef set_up():\n  global N\n  N = 1", "settings.py")
    project.write("import settings\ndef f(): return settings.N", "rules.py")
    project.write("import settings\nsettings.N = 1", "plugin.py")
    with decimal.localcontext():
        assert script(project, middle).function()() == 1


def test_a_tutorial_loads_without_its_job(project, capsys):
    project.write("kept", "out/part-0").write("""
        from __future__ import annotations
        import os, re, shutil, sys
        import matplotlib_that_is_absent as plt
        from pyspark.sql import SparkSession
        from pyspark.sql.functions import col, udf
        from pyspark.sql.types import IntegerType

        spark = SparkSession.builder.appName(sys.argv[99]).getOrCreate()
        WORD, LIMIT, seen = re.compile(r"\\w+"), 2, []
        data = [("1", "john jones")]
        df = spark.createDataFrame(data=data, schema=["id", "name"])
        df.show(truncate=False)

        def words(text: Undefined):
            seen.append(os.fspath(text))
            return min(LIMIT, len(WORD.findall(text)))

        count = udf(lambda z: words(z), IntegerType())
        df = df.withColumn("n", count("name")).filter(col("n") > LIMIT)
        for row in df.collect():
            print(row, LIMIT)
        def report(frame, limit):
            print(frame.count(), limit)
        report(df, LIMIT)
        plt.plot(df.toPandas()["n"])
        shutil.rmtree("out")
        os.remove("out/part-0")
        spark.stop()
        sys.exit(0)
        """)
    assert project.function("count")("a b c") == 2
    assert project.function("words").__globals__["seen"] == ["a b c"]
    assert project.names() == ["words", "count", "report"]
    assert (project.root / "out/part-0").exists()
    assert capsys.readouterr().out == ""


def test_a_script_trains_the_model_that_its_function_uses(project):
    pytest.importorskip("sklearn")
    project.write("""
        import numpy as np, pandas as pd
        from pyspark.sql import SparkSession
        from pyspark.sql.functions import pandas_udf
        from sklearn.linear_model import LinearRegression

        spark = SparkSession.builder.getOrCreate()
        train = pd.DataFrame({"x": np.arange(9.0)})
        train["y"] = 2 * train.x
        model = LinearRegression()
        model.fit(train[["x"]], train["y"])
        shared = spark.sparkContext.broadcast(model)

        @pandas_udf("double")
        def f(x: pd.Series) -> pd.Series:
            return pd.Series(shared.value.predict(pd.DataFrame({"x": x})))

        df = spark.createDataFrame(pd.read_csv("absent.csv"))
        scored = df.withColumn("y", f("x")).toPandas()
        print(np.mean(scored["y"]))
        scored.to_csv("scored.csv")
        """)
    assert project.function()([21.0])[0] == pytest.approx(42)


@pytest.mark.parametrize(
    "source",
    [
        # A notebook, where the session is given.
        """
        def cube(n): return n ** 3
        spark.udf.register("f", cube, "long")
        display(spark.sql("select f(id) from range(3)"))
        dbutils.notebook.exit("done")
        """,
        """
        from pyspark.sql import SparkSession
        with SparkSession.builder.getOrCreate() as session:
            session.udf.register("f", lambda n: n ** 3, "long")
            print(session.sql("select f(2)").first()[0])
        """,
        """
        from pyspark.sql import SparkSession, functions as F
        spark = SparkSession.builder.getOrCreate()
        try:
            f = F.udf(lambda n: n ** 3, "long")
            print(spark.range(3).select(f("id")).count())
        finally:
            spark.stop()
        """,
        """
        from pyspark.sql import SparkSession, functions as F
        spark = SparkSession.builder.getOrCreate()
        try:
            f = F.udf(lambda n: n ** 3, "long")
            print(spark.range(3).select(f("id")).count())
        except Exception as error:
            print("failed", error)
        """,
        """
        from pyspark.sql import SparkSession, functions as F
        @F.udf("long")
        def f(n): return n ** 3
        def main():
            spark = SparkSession.builder.getOrCreate()
            print(spark.read.csv("a.csv").select(f("id")).count())
        main()
        """,
        """
        from pyspark import SparkContext
        from pyspark.sql import SQLContext
        sc = SparkContext("local", "old")
        sqlContext = SQLContext(sc)
        for name, power in {"square": 2, "f": 3}.items():
            sqlContext.registerFunction(name, lambda n, power=power: n ** power, "long")
        print(sc.parallelize([1]).sum())
        """,
        "from pyspark.sql.functions import udf\nf = udf(lambda n: n ** 3, 'long')\n"
        + "spark.range(3)"
        + ".withColumn('a', f('id'))" * 250,
    ],
    ids=["notebook", "with", "finally", "except", "main", "contexts", "long chain"],
)
def test_styles_of_script(project, source):
    assert project.write(source).function()(2) == 8
    assert project.describe()["returns"] == "long"
    assert "f" in project.names()


@pytest.mark.parametrize(
    "middle",
    [
        "T = {}\nfor row in spark.table('t').collect():\n  T[row.k] = row.v",
        "T = {}\nT.update(spark.table('t').collect())",
        "T = spark.sparkContext.broadcast(spark.table('t').collect())",
        "try:\n  T = dict(spark.table('t').collect())\nexcept Exception:\n  T = {}",
        "T = {}\ndef fill():\n  T.update(spark.table('t').first())\nfill()",
    ],
)
def test_a_function_that_needs_the_jobs_result_does_not_load(project, middle):
    script(project, middle + "\ndef f(): return T\ndef g(): return 1")
    for _ in range(2):
        with pytest.raises(LoadError, match=r"table\(\).*needs Spark"):
            project.load()
    assert project.function("g")() == 1


def test_a_number_from_the_job_fails_when_used(project):
    function = script(project, "N = spark.range(3).count()\ndef f(x): return x / N").function()
    with pytest.raises(RuntimeError, match=r"count\(\) needs Spark"):
        function(1)


def test_a_module_that_only_defines_its_job_runs_whole(project, capsys):
    project.write("""
        import functools
        from pyspark.sql import DataFrame
        @functools.cache
        def report(df: DataFrame): df.show()
        def f(): ...
        print("imported")
        """).load()
    assert capsys.readouterr().out == "imported\n"


def test_line_numbers_are_kept(project):
    with pytest.raises(LoadError) as failure:
        script(project, "N = 1 / 0\ndef f(): return N").load()
    frame = traceback.extract_tb(failure.value.__cause__.__traceback__)[-1]
    assert (frame.lineno, frame.line) == (6, "N = 1 / 0")


def test_a_missing_name_lists_the_scripts_functions(project):
    with pytest.raises(LoadError, match=r"It defines f, total\. Did you mean total"):
        script(project, "def f(): ...\ndef total(): ...").load("totals")


def random_statement(rng):
    a, b = rng.sample("ABCD", 2)
    return rng.choice(
        [
            f"{a} = [{rng.randrange(99)}]",
            f"{a} = {b}",
            f"{a} = {a} + {b}",
            f"{a} += {b}[:2]",
            f"{a}.append(len({b}))",
            f"{a}[0] = sum({b})",
            f"grow({a})",
            f"for each in {a}, {b}: each.append(7)",
            f"{a} = list({b})",
        ]
    )


def test_functions_loaded_in_any_order_see_what_a_whole_run_gives(project):
    for seed in range(150):
        rng = random.Random(seed)
        lines = ["def grow(items): items.append(len(items))"]
        lines += [f"{name} = [0]\ndef get_{name}(): return {name}" for name in "ABCD"]
        source = "\n".join(lines + [random_statement(rng) for _ in range(rng.randrange(12))])
        whole = {}
        exec(source, whole)
        file = f"script{seed}.py"
        project.write(source + "\nspark.range(1).show()\n1 / 0", file)
        for name in rng.sample("ABCD", 4):
            assert project.function(f"get_{name}", file=file)() == whole[name], source
