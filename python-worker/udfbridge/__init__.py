"""Decorators and types for Python functions that UDF Bridge runs, with PySpark's signatures."""

from udfbridge.types import Row

__version__ = "0.1.0"

__all__ = ["Row"]
