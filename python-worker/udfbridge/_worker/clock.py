"""Splits a task's time into phases."""

from time import perf_counter_ns

DECODE, FUNCTION, ENCODE, SOCKET, IDLE = range(5)


class Clock:
    """At any moment one phase is running, so the phases add up to the task's time."""

    __slots__ = ("_since", "phase", "totals")

    def __init__(self) -> None:
        self.totals = [0] * 5
        self.phase = IDLE
        self._since = perf_counter_ns()

    def enter(self, phase: int) -> None:
        now = perf_counter_ns()
        self.totals[self.phase] += now - self._since
        self._since = now
        self.phase = phase

    def stop(self) -> None:
        self.enter(IDLE)
