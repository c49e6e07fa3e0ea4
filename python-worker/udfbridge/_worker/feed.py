"""Iterators that go into a function, and those that come out of it."""

from collections.abc import Callable, Iterator
from typing import Any

from udfbridge._values import Misfit
from udfbridge._worker.arrow_io import Batch
from udfbridge._worker.clock import ENCODE, FUNCTION
from udfbridge._worker.task import Task


class Feed(Iterator[Any]):
    """The input of a function that pulls it. A failure in here is ours to report, so it stands
    even if the function catches it."""

    def __init__(self, task: Task, batches: Iterator[Batch], make: Callable[[Batch], Any]) -> None:
        self.rows = 0
        self._clock = task.clock
        self._reading = task.channel.reading
        self._batches = batches
        self._make = make
        self._failure: BaseException | None = None

    def __next__(self) -> Any:
        self.check()
        try:
            with self._reading:
                batch = next(self._batches)
                self.rows += batch.rows
            return self._make(batch)
        except StopIteration:
            raise
        except BaseException as failure:
            self._failure = failure
            raise
        finally:
            self._clock.enter(FUNCTION)

    def check(self) -> None:
        if self._failure is not None:
            raise self._failure


def results_of(task: Task, function: Callable[..., Any], *args: Any) -> Iterator[Any]:
    """Calls a function that should return an iterator, and charges it for each step of that."""
    clock = task.clock
    clock.enter(FUNCTION)
    results = function(*args)
    # Frames and columns can be iterated too, but not into frames or columns.
    if not hasattr(results, "__iter__") or hasattr(results, "shape") or hasattr(results, "nbytes"):
        raise Misfit(
            f"it returned a {type(results).__name__}, not an iterator. Yield each result in turn."
        )
    for result in results:
        clock.enter(ENCODE)
        yield result
        task.channel.flush_if_stale()
        clock.enter(FUNCTION)
