"""Spares the garbage collector a walk through every loaded library for each few batches.

A batch of nested values is many thousand lists that live long enough to count as old, and so it
sets off full collections. With pandas loaded, those take longer than making the values.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from udfbridge._worker.task import Task
from udfbridge.types import ArrayType, MapType, StructType


@contextmanager
def settled_heap(task: Task) -> Iterator[None]:
    """Until the task ends, collections pass over what was loaded before it.

    Everything that the task makes is collected as usual.
    """
    is_nested = any(isinstance(t, (ArrayType, MapType, StructType)) for t in task.column_types)
    # A task of single calls may last as long as its service, which may replace what it loaded.
    if not is_nested or task.conf.get("udfbridge.outcomes") == "true":
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
