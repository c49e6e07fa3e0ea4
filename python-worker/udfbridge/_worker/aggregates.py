"""Functions from columns to one value: over each group, or over each row's window."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice, tee
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from udfbridge._values import Misfit
from udfbridge._values.container import Container
from udfbridge._worker.arrow_io import ArrowOutput, Batch
from udfbridge._worker.batches import one_or_tuple
from udfbridge._worker.clock import ENCODE, FUNCTION
from udfbridge._worker.feed import Feed
from udfbridge._worker.groups import LargeGroup, Pack, read_groups
from udfbridge._worker.task import Task

# The mark of a group, and the rows to call the function on.
Span = tuple[int, int, int]


def run_aggregates(task: Task, container: Container, streams: bool = False) -> None:
    calls = [_Aggregate(task, container, i, streams) for i in range(len(task.functions))]
    output = ArrowOutput(task, [f.returns for f in task.functions], in_struct=False)
    for groups in read_groups(task, False, streams):
        if isinstance(groups, LargeGroup):
            copies = tee(groups.batches, len(calls)) if len(calls) > 1 else [groups.batches]
            output.write([call.over_stream(copy) for call, copy in zip(calls, copies, strict=True)])
        else:
            output.write([call.over(groups) for call in calls])
    output.finish()


def run_windows(task: Task, container: Container) -> None:
    """A bounded function's first two arguments are each row's frame, counted within its group."""
    bounded = [kind == "bounded" for kind in task.conf["window_bound_types"].split(",")]
    frames = [f.columns[:2] for f in task.functions]
    task.functions = [
        f._replace(arguments=f.arguments[2:]) if is_bounded else f
        for f, is_bounded in zip(task.functions, bounded, strict=True)
    ]
    calls = [_Aggregate(task, container, i, False) for i in range(len(task.functions))]
    output = ArrowOutput(task, [f.returns for f in task.functions], in_struct=False)
    for pack in read_groups(task, False, False):
        assert isinstance(pack, Pack)
        output.write(
            [
                call.over(pack, frame)
                if is_bounded
                else call.over(pack).take(_group_of_each_row(pack))
                for call, is_bounded, frame in zip(calls, bounded, frames, strict=True)
            ]
        )
    output.finish()


def _whole_groups(pack: Pack) -> Iterator[Span]:
    bounds = pack.sides[0].bounds
    return zip(count(pack.mark), bounds, bounds[1:], strict=False)


def _row_frames(pack: Pack, columns: Sequence[int]) -> Iterator[Span]:
    starts, stops = (pack.sides[0].batch.columns[i].to_pylist() for i in columns)
    for mark, first, end in _whole_groups(pack):
        for row in range(first, end):
            start, stop = first + starts[row], first + stops[row]
            yield mark, start if start < end else end, stop if stop < end else end


def _group_of_each_row(pack: Pack) -> pa.Array:
    batch, bounds = pack.sides[0]
    return pc.list_parent_indices(pa.LargeListArray.from_arrays(bounds, pa.nulls(batch.rows)))


class _Aggregate:
    def __init__(self, task: Task, container: Container, index: int, streams: bool) -> None:
        function, types = task.functions[index], task.column_types
        self._task = task
        self._index = index
        self._columns = function.columns
        self._readers = [container.column(types[column]) for column in function.columns]
        self._slicers = [container.column_slicer(types[column]) for column in function.columns]
        self._collector = container.value_collector(function.returns)
        self._target = function.target
        self._call = function.positional()
        if streams:
            self._call = lambda *args: function.target(iter([one_or_tuple(list(args))]))

    def over(self, pack: Pack, frame: Sequence[int] = ()) -> pa.Array:
        """A value for each group or, given the columns of the rows' `frame`, for each row."""
        spans = partial(_row_frames, pack, frame) if frame else partial(_whole_groups, pack)
        timing = self._task.clock.sampled(pack.sides[0].batch.rows if frame else pack.groups)
        task, call, add = self._task, self._call, self._collector.add
        enter, group_mark = task.clock.enter, task.group_mark
        task.switch_to(self._index)
        slicers = pack.convert(task, pack.sides[0], lambda batch: self._each(self._slicers, batch))
        only = slicers[0] if len(slicers) == 1 else None
        for timed, (mark, start, stop) in zip(timing, spans(), strict=True):
            group_mark[0] = mark
            args = (only(start, stop),) if only else [slicer(start, stop) for slicer in slicers]
            if timed:
                enter(FUNCTION)
                value = call(*args)
                enter(ENCODE)
                add(value)
            else:
                add(call(*args))
        enter(ENCODE)
        return self._finish(lambda item: next(islice(spans(), item, None))[0])

    def over_stream(self, batches: Iterator[Batch]) -> pa.Array:
        task = self._task
        task.switch_to(self._index)
        feed = Feed(task, batches, lambda batch: one_or_tuple(self._each(self._readers, batch)))
        task.clock.enter(FUNCTION)
        value = self._target(feed)
        feed.check()
        task.clock.enter(ENCODE)
        self._collector.add(value)
        return self._finish(lambda item: task.group_mark[0])

    def _each(self, makers: Sequence[Any], batch: Batch) -> list[Any]:
        return [make(batch.columns[i]) for make, i in zip(makers, self._columns, strict=True)]

    def _finish(self, mark_of: Callable[[int], int]) -> pa.Array:
        try:
            return self._collector.finish()[0]
        except Misfit as misfit:
            self._task.group_mark[0] = mark_of(misfit.item or 0)
            raise
