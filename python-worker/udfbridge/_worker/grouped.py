"""Functions from a group's frame, or a cogroup's two, to a frame."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udfbridge._values.container import Container
from udfbridge._worker.arrow_io import Batch
from udfbridge._worker.clock import DECODE, ENCODE, FUNCTION
from udfbridge._worker.feed import Feed, results_of
from udfbridge._worker.frames import FrameOutput
from udfbridge._worker.groups import LargeGroup, Pack, read_groups
from udfbridge._worker.task import Task
from udfbridge.types import StructType


class _Layout:
    """Which of a stream's columns are its keys, and which make the function's frame."""

    def __init__(
        self, numbers: Iterator[int], columns: StructType, container: Container, whole: bool
    ) -> None:
        key_count, *positions = (next(numbers) for _ in range(next(numbers)))
        self._keys, self._values = positions[:key_count], positions[key_count:]
        fields = StructType([columns.fields[i] for i in self._values])
        self._frame = container.frame(fields, whole)
        self._slicer = container.frame_slicer(fields, whole)
        self._key_tuples = container.keys([columns.fields[i].dataType for i in self._keys])

    def frame(self, batch: Batch) -> Any:
        return self._frame([batch.columns[i] for i in self._values], batch.rows)

    def slicer(self, batch: Batch) -> Any:
        return self._slicer([batch.columns[i] for i in self._values], batch.rows)

    def keys_at(self, batch: Batch, rows: list[int]) -> list[tuple[Any, ...]]:
        if not self._keys:
            return [()] * len(rows)
        indices = pa.array(rows, pa.int64())
        return self._key_tuples([_one_zero(batch.columns[i].take(indices)) for i in self._keys])


def _one_zero(keys: pa.Array) -> pa.Array:
    """-0.0 is in the group of 0.0, and adding zero makes it so."""
    return pc.add(keys, pa.scalar(0, keys.type)) if pa.types.is_floating(keys.type) else keys


def run_grouped_map(
    task: Task, container: Container, streams: bool = False, in_struct: bool = False
) -> None:
    runner = _GroupedMap(task, container, streams)
    for groups in read_groups(task, in_struct, streams):
        if isinstance(groups, Pack):
            runner.run_pack(groups)
        else:
            runner.run_large(groups)
    runner.output.finish()


class _GroupedMap:
    def __init__(self, task: Task, container: Container, streams: bool) -> None:
        (function,) = task.functions
        numbers = iter(function.columns)
        self.output = FrameOutput(task, container)
        self._task = task
        self._streams = streams
        self._call = function.target
        self._layouts = [_Layout(numbers, side, container, not streams) for side in task.inputs]
        self._takes_key = function.target.__code__.co_argcount > len(task.inputs)

    def run_pack(self, pack: Pack) -> None:
        task, call, add = self._task, self._call, self.output.add
        enter, mark = task.clock.enter, task.group_mark
        sides = [
            (pack.convert(task, side, layout.slicer), side.bounds)
            for layout, side in zip(self._layouts, pack.sides, strict=True)
        ]
        keys = self._keys(pack) if self._takes_key else None
        timing = repeat(True, pack.groups) if self._streams else task.clock.sampled(pack.groups)
        for i, timed in enumerate(timing):
            mark[0] = pack.mark + i
            args = [slicer(bounds[i], bounds[i + 1]) for slicer, bounds in sides]
            key = [keys[i]] if keys else []
            if self._streams:
                for frame in results_of(task, call, *key, iter(args)):
                    add(frame)
                enter(DECODE)
            elif timed:
                enter(FUNCTION)
                frame = call(*key, *args)
                enter(ENCODE)
                add(frame)
            else:
                add(call(*key, *args))
        self.output.flush()

    def run_large(self, group: LargeGroup) -> None:
        (layout,) = self._layouts
        first = next(group.batches)
        key = layout.keys_at(first, [0]) if self._takes_key else []
        feed = Feed(self._task, chain([first], group.batches), layout.frame)
        self.output.write_each(results_of(self._task, self._call, *key, feed))
        feed.check()

    def _keys(self, pack: Pack) -> list[tuple[Any, ...]]:
        """Each group's key, from the first side that has rows in it."""
        keys: dict[int, tuple[Any, ...]] = {}
        for layout, (batch, bounds) in zip(self._layouts, pack.sides, strict=True):
            found = [i for i in range(pack.groups) if bounds[i] < bounds[i + 1] and i not in keys]
            keys.update(zip(found, layout.keys_at(batch, [bounds[i] for i in found]), strict=True))
        return [keys[i] for i in range(pack.groups)]
