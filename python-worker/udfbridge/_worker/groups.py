"""Reads grouped input: many small groups packed in one batch, or one large group in several."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import pyarrow as pa

from udfbridge._values import Misfit
from udfbridge._values.arrow import concatenate
from udfbridge._worker.arrow_io import Batch, read_stream
from udfbridge._worker.channel import END_OF_GROUPS, PACKED_GROUPS
from udfbridge._worker.task import Task

T = TypeVar("T")


class Side(NamedTuple):
    """One stream of a pack. Group `i` lies from `bounds[i]` to `bounds[i + 1]`."""

    batch: Batch
    bounds: list[int]


class Pack(NamedTuple):
    """Whole groups. `mark` is the first one's number in the task, plus one."""

    mark: int
    sides: list[Side]

    @property
    def groups(self) -> int:
        return len(self.sides[0].bounds) - 1

    def convert(self, task: Task, side: Side, make: Callable[[Batch], T]) -> T:
        """Converts a side for all its groups at once, and blames the right one for a misfit."""
        try:
            return make(side.batch)
        except Misfit as misfit:
            task.group_mark[0] = self.mark + bisect_right(side.bounds, misfit.row or 0) - 1
            raise


class LargeGroup(NamedTuple):
    """A group whose batches are still to be read."""

    mark: int
    batches: Iterator[Batch]


def read_groups(task: Task, in_struct: bool, streams: bool) -> Iterator[Pack | LargeGroup]:
    """A large group comes as a pack of one, unless the function `streams` it."""
    channel, mark = task.channel, 1
    while (marker := channel.next_marker()) != END_OF_GROUPS:
        task.group_mark[0] = mark
        if marker == PACKED_GROUPS:
            sizes = channel.read_group_sizes()
            yield Pack(mark, [_packed(task, in_struct, side) for side in sizes])
            mark += len(sizes[0])
            continue
        if streams:
            batches = read_stream(task, in_struct)
            yield LargeGroup(mark, batches)
            for _ in batches:  # What the function left unread.
                pass
        else:
            yield Pack(mark, [_whole(list(read_stream(task, in_struct))) for _ in range(marker)])
        mark += 1
    task.group_mark[0] = 0


def _packed(task: Task, in_struct: bool, sizes: Sequence[int]) -> Side:
    (batch,) = read_stream(task, in_struct, report=False)
    return Side(batch, [0, *accumulate(sizes)])


def _whole(batches: list[Batch]) -> Side:
    rows = sum(batch.rows for batch in batches)
    columns: list[pa.Array] = [
        concatenate(pieces) for pieces in zip(*(batch.columns for batch in batches), strict=True)
    ]
    return Side(Batch(columns, rows), [0, rows])
