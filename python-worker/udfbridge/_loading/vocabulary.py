"""What the analysis of a script knows about calls, by the name of what is called.

A call that is not named here may change its receiver and its arguments.
"""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SESSION_NAMES = _words("spark sc sqlContext")
"""What notebooks and shells predefine, and what functions call the parameter."""

DECLARES_UDF = _words("udf pandas_udf arrow_udf udtf arrow_udtf UserDefinedFunction")
REGISTERS_UDF = _words("register registerFunction")

SHARES_VALUE = _words("broadcast accumulator")
"""Spark's calls that return an ordinary object."""

TAKES_VALUES = SHARES_VALUE | _words("createDataFrame parallelize lit")
"""Spark's calls whose arguments are computed in Python."""

OPENS_DATA = _words(
    "read readStream sql range table catalog textFile wholeTextFiles binaryFiles emptyRDD"
)
"""A session's attributes that start a job."""

RUNS_JOB = _words(
    "createDataFrame parallelize show printSchema toPandas toDF withColumn selectExpr "
    "createOrReplaceTempView saveAsTable"
)
"""Methods that belong to a job, whatever is known of their receiver."""

ONLY_READS = _words(
    "print display len str repr int float bool type isinstance format range round abs dict "
    "get items keys values copy count index join split strip lower upper replace startswith "
    "endswith match fullmatch search findall sub head tail describe predict predict_proba "
    "info debug warning error"
)

CHANGES_RECEIVER = _words(
    "add append extend insert update set setAll config setdefault pop popitem clear fit"
)
"""These count even where the receiver is imported or is Spark's, and the result is used."""

CHANGES_PROCESS = _words(
    "seed manual_seed set_seed chdir putenv load_dotenv setlocale tzset setcontext set_option "
    "seterr filterwarnings simplefilter setrecursionlimit addsitedir addFile addPyFile exec"
)

PROCESS_STATE = re.compile(r"\b(environ|sys\.path|sys\.modules)\b")
RETURNS_PROCESS_STATE = _words("getcontext globals locals vars")

HOUSEKEEPING = re.compile(r"(\w+\.)?(_?exit|sleep|rmtree|rmdir|unlink|system)|os\.remove")
"""A library's functions that end a job or clear up for it. They prepare nothing for a UDF."""

FILE_NAME = re.compile(r"[\w./~-]*\w\.[A-Za-z]\w{0,7}")
