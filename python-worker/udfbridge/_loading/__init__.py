"""Finds a user's function in a file or module, and says what kind of function it is."""

from udfbridge._loading.definition import Definition, list_functions, load
from udfbridge._loading.description import describe
from udfbridge._loading.errors import LoadError

__all__ = ["Definition", "LoadError", "describe", "list_functions", "load"]
