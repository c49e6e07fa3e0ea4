"""Collects the frames that a function returns, and writes them in bounded batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from udfbridge._values import Misfit
from udfbridge._values.arrow_types import TooLarge
from udfbridge._values.container import Container
from udfbridge._worker.arrow_io import ArrowOutput
from udfbridge._worker.clock import ENCODE
from udfbridge._worker.pieces import PIECE_BYTES
from udfbridge._worker.task import Task, as_struct

T = TypeVar("T")


class FrameOutput:
    def __init__(self, task: Task, container: Container) -> None:
        returns = as_struct(task.functions[0].returns)
        self._task = task
        self._collector = container.frame_collector(returns)
        self._output = ArrowOutput(task, [field.dataType for field in returns], in_struct=True)
        self._groups: list[int] = []  # The group mark under which each held frame was made.

    def add(self, frame: Any) -> None:
        """Holds a frame until `flush`: many small ones are checked and sent together."""
        for _ in _halving(self._collector.add, frame):
            self._groups.append(self._task.group_mark[0])
            if self._collector.nbytes > PIECE_BYTES:
                self.flush()

    def write_each(self, frames: Iterable[Any]) -> None:
        """Writes each frame before the function reads on, so that Java can tell its order."""
        self.flush()
        for frame in frames:
            for columns in _halving(self._collector.convert, frame):
                try:
                    self._output.write(columns)
                except Misfit as misfit:
                    misfit.row = None
                    raise

    def flush(self) -> None:
        if not self._groups:
            return
        self._task.clock.enter(ENCODE)
        try:
            self._output.write(self._collector.finish())
        except Misfit as misfit:
            misfit.row = None
            if misfit.item is not None:
                self._task.group_mark[0] = self._groups[misfit.item]
            raise
        self._groups.clear()

    def finish(self) -> None:
        self._output.finish()


def _halving(take: Callable[[Any], T], frame: Any) -> Iterator[T]:
    """What `take` makes of the frame or, if no array can hold that, of its parts."""
    try:
        taken = take(frame)
    except Misfit as misfit:
        if not isinstance(misfit, TooLarge) or len(frame) < 2:
            misfit.row = None  # A row of the result, which is no row of the input.
            raise
        rows, half = getattr(frame, "iloc", frame), len(frame) // 2
        yield from _halving(take, rows[:half])
        yield from _halving(take, rows[half:])
    else:
        yield taken
