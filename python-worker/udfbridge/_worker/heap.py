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
    """Until the task ends, automatic collections pass over what survived its first full one.

    What is made after that is collected as usual, and the function's own ``gc.collect()`` sees all.
    """
    is_nested = any(isinstance(t, (ArrayType, MapType, StructType)) for t in task.column_types)
    # A task of single calls may last as long as its service, which may replace what it loaded.
    if not is_nested or task.conf.get("udfbridge.outcomes") == "true":
        yield
        return
    is_frozen = is_automatic = False

    def freeze_once(phase: str, collection: dict[str, int]) -> None:
        nonlocal is_frozen, is_automatic
        if collection["generation"] < 2:
            return
        if phase == "start":
            is_automatic = gc.get_count()[0] > gc.get_threshold()[0]
            if not is_automatic:
                is_frozen = False
                gc.unfreeze()
        elif is_automatic and not is_frozen:
            is_frozen = True
            gc.freeze()

    gc.callbacks.append(freeze_once)
    try:
        yield
    finally:
        gc.callbacks.remove(freeze_once)
        if is_frozen:
            gc.unfreeze()
