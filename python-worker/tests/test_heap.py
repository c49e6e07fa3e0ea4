import gc
import weakref
from types import SimpleNamespace

from udfbridge import types as t
from udfbridge._worker.heap import settled_heap


class Cycle:
    def __init__(self):
        self.itself = self


def test_new_cycles_are_collected_in_the_task_and_old_ones_after_it():
    old = Cycle()
    watch_old = weakref.ref(old)
    with settled_heap(SimpleNamespace(column_types=[t.ArrayType(t.LongType())], conf={})):
        del old
        for _ in range(2):
            new = Cycle()
            watch_new = weakref.ref(new)
            gc.collect()
            del new
            gc.collect()
            assert watch_new() is None
        assert watch_old() is not None
    gc.collect()
    assert watch_old() is None
