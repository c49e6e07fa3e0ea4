"""Splits a task's time into phases."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from time import perf_counter_ns

DECODE, FUNCTION, ENCODE, SOCKET, IDLE = range(5)


class Clock:
    """At any moment one phase is running, so the phases add up to the task's time."""

    __slots__ = ("_since", "phase", "totals")

    # Of quick groups, one is timed phase by phase in about this long.
    stride_nanos = 100_000

    def __init__(self) -> None:
        self.totals = [0] * 5
        self.phase = IDLE
        self._since = perf_counter_ns()

    def enter(self, phase: int) -> None:
        now = perf_counter_ns()
        self.totals[self.phase] += now - self._since
        self._since = now
        self.phase = phase

    def sampled(self, groups: int) -> Iterator[bool]:
        """For each group, whether to enter its FUNCTION and ENCODE. DECODE has been entered.

        Three readings of the clock would cost a tenth of the quickest group. Those between the
        timed ones are taken to decode and encode as the last timed one did, and the rest of their
        time is the function's. Read it to its end.
        """
        return chain.from_iterable(self._strides(groups))

    def _strides(self, left: int) -> Iterator[Iterable[bool]]:
        totals = self.totals
        self.enter(DECODE)
        while left:
            decode, function, encode, _, _ = totals
            yield (True,)
            self.enter(DECODE)
            decode, encode = totals[DECODE] - decode, totals[ENCODE] - encode
            spent = decode + totals[FUNCTION] - function + encode + 1
            untimed = min(left - 1, self.stride_nanos // spent)
            left -= 1 + untimed
            if untimed:
                self.phase, function = FUNCTION, totals[FUNCTION]
                yield repeat(False, untimed)
                self.enter(DECODE)
                times = min(untimed, (totals[FUNCTION] - function) / spent)
                decode, encode = int(times * decode), int(times * encode)
                totals[DECODE] += decode
                totals[ENCODE] += encode
                totals[FUNCTION] -= decode + encode

    def stop(self) -> None:
        self.enter(IDLE)
