import gc
import sys
import weakref
from types import SimpleNamespace

import pytest

from udfbridge import types as t
from udfbridge._worker.heap import settled_heap

TASK = SimpleNamespace(column_types=[t.ArrayType(t.LongType())], conf={})

pytestmark = pytest.mark.skipif(sys.version_info >= (3, 14), reason="It may collect in increments.")


class Cycle:
    def __init__(self):
        self.itself = self


def is_frozen():
    return gc.get_freeze_count() > 5000  # Python 3.12 keeps its immortal objects there.


def allocate_until_frozen():
    held = []
    while not is_frozen():
        held.append([[] for _ in range(10_000)])
        assert len(held) < 1000


def test_the_garbage_of_one_task_is_not_frozen_by_the_next():
    callbacks = list(gc.callbacks)
    with settled_heap(TASK):
        model = Cycle()
        watch = weakref.ref(model)
        allocate_until_frozen()
        del model
    with settled_heap(TASK):
        allocate_until_frozen()
        assert watch() is None
    assert (is_frozen(), gc.callbacks) == (False, callbacks)


def test_a_function_can_collect_what_was_frozen():
    with settled_heap(TASK):
        model = Cycle()
        watch = weakref.ref(model)
        allocate_until_frozen()
        del model
        gc.collect()
        assert watch() is None
