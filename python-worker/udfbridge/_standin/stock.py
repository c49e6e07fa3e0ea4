"""Loading beside the real PySpark, in its own worker, where there is no JVM to ask."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from udfbridge._standin.session import SparkContext, SparkSession


@contextmanager
def without_jvm() -> Iterator[None]:
    """Lets the real decorators keep their type strings unparsed, and gives out our session."""
    with ExitStack() as undo:

        def replace(owner: Any, name: str, value: object) -> None:
            undo.callback(setattr, owner, name, vars(owner)[name])
            setattr(owner, name, value)

        if udf := sys.modules.get("pyspark.sql.udf"):
            replace(udf.UserDefinedFunction, "returnType", property(lambda self: self._returnType))
        if sql := sys.modules.get("pyspark.sql"):
            replace(sql.SparkSession, "builder", SparkSession.builder)
            replace(sys.modules["pyspark"], "SparkContext", SparkContext)
        yield
