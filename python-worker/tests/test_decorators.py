import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from udfbridge import PandasUDFType, arrow_udf, arrow_udtf, pandas_udf, udf, udtf
from udfbridge.types import LongType, StringType, StructType


def double(x):
    """Twice x."""
    return 2 * x


@udf("long")
def triple(x):
    return 3 * x


class Pair:
    def eval(self, x):
        yield x, x


@pytest.mark.parametrize(
    ("made", "returns"),
    [
        (udf(double), StringType()),
        (udf()(double), StringType()),
        (udf(double, "long"), "long"),
        (udf(LongType())(double), LongType()),
        (udf(returnType="long", useArrow=True)(double), "long"),
        (udf(f=double, returnType="long").asNondeterministic(), "long"),
        (udf(StructType())(double), StructType()),
        (pandas_udf("long")(double), "long"),
        (pandas_udf("long", PandasUDFType.SCALAR)(double), "long"),
        (pandas_udf(returnType="long", functionType=PandasUDFType.SCALAR)(double), "long"),
        (pandas_udf(double, LongType(), PandasUDFType.SCALAR), LongType()),
        (arrow_udf(double, "long"), "long"),
    ],
)
def test_every_call_form_gives_a_callable_function(made, returns):
    assert (made(4), made(x="a")) == (8, "aa")
    assert (made.func, made.returnType) == (double, returns)
    assert (made.__name__, made.__doc__) == ("double", "Twice x.")


@pytest.mark.parametrize("decorator", [udtf, arrow_udtf])
def test_a_table_class_can_still_be_made(decorator):
    for made in decorator(Pair, returnType="a int"), decorator(returnType="a int")(Pair):
        assert list(made().eval(1)) == [(1, 1)]


def test_decorated_functions_pickle():
    assert pickle.loads(pickle.dumps(triple)) is triple
    assert pickle.loads(pickle.dumps(udf(double)))(2) == 4


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: pandas_udf(double), "return type is missing"),
        (lambda: pandas_udf("long", 7), "PandasUDFType"),
        (lambda: udf(double, int), "no return type"),
        (lambda: udf(LongType), r"Write LongType\(\)"),
        (lambda: udtf(double), "eval"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()


def test_importing_needs_only_the_standard_library():
    check = (
        "import sys, udfbridge._loading, udfbridge._standin as s; s.install(); "
        "assert 'udfbridge._standin.modules' not in sys.modules; import pyspark.sql.functions"
    )
    subprocess.run([sys.executable, "-S", "-c", check], check=True, cwd=Path(__file__).parents[1])
