"""Decorators and types for Python functions that UDF Bridge runs, with PySpark's signatures."""

from udfbridge._decorators import (
    ArrowUDFType,
    PandasUDFType,
    SkipRestOfInputTableException,
    arrow_udf,
    arrow_udtf,
    pandas_udf,
    udf,
    udtf,
)
from udfbridge._row import Row

__version__ = "0.1.0"

__all__ = [
    "ArrowUDFType",
    "PandasUDFType",
    "Row",
    "SkipRestOfInputTableException",
    "arrow_udf",
    "arrow_udtf",
    "pandas_udf",
    "udf",
    "udtf",
]
