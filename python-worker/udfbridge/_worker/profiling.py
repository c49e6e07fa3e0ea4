"""Python's own profiler, switched on only while the function runs."""

import cProfile
import fcntl
import os
import pstats
from typing import Any

from udfbridge._worker.clock import FUNCTION, Clock
from udfbridge._worker.failure import OUR_FOLDER

_LINES = 30


class ProfilingClock(Clock):
    stride_nanos = 0

    def __init__(self, report: str) -> None:
        super().__init__()
        self._report = report
        self._profile = cProfile.Profile()

    def enter(self, phase: int) -> None:
        if self.phase == FUNCTION:
            self._profile.disable()
        super().enter(phase)
        if phase == FUNCTION:
            self._profile.enable()

    def stop(self) -> None:
        """Merges this task into the report, which all workers share."""
        super().stop()
        if not self._profile.getstats():
            return
        raw = self._report + ".pstats"
        with open(self._report, "a", encoding="utf-8") as text:
            fcntl.flock(text, fcntl.LOCK_EX)
            stats: Any = pstats.Stats(self._profile, *filter(os.path.exists, [raw]), stream=text)
            stats.stats = _without_ours(stats.stats)
            if not stats.stats:
                return
            stats.dump_stats(raw)
            text.truncate(0)
            pstats.Stats(raw, stream=text).sort_stats("cumulative").print_stats(_LINES)


def _without_ours(stats: dict[Any, Any]) -> dict[Any, Any]:
    return {
        place: figures
        for place, figures in stats.items()
        if not place[0].startswith(OUR_FOLDER) and "_lsprof" not in place[2]
    }
