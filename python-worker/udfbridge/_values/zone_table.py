"""Shifts whole columns between instants and wall time, by the rules that row functions use.

Arrow and older pandas bring their own zone rules, which stop summer time after 2037 or round old
offsets to minutes. This table asks ``zoneinfo`` once for each day instead.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa

from udfbridge._values import clock
from udfbridge._values.clock import FIRST_MICROS, LAST_MICROS, MICROS_PER_DAY
from udfbridge._values.misfit import Misfit
from udfbridge._values.numpy_arrow import filled, nulls_of, to_arrow
from udfbridge._values.session import Session

_FIRST_DAY, _LAST_DAY = FIRST_MICROS // MICROS_PER_DAY, LAST_MICROS // MICROS_PER_DAY

# An entry is the day's offset in seconds plus _BIAS, or one of these marks.
_UNKNOWN, _CHANGING = 0, 1
_BIAS = 100_000


class ZoneTable:
    def __init__(self, session: Session) -> None:
        self._wall_time = clock.wall_clock(session)
        self._instant = clock.instant_reader(session, from_pandas=True)
        fixed = session.tzinfo().utcoffset(None)
        self._fixed = None if fixed is None else clock.micros_of(fixed)
        # Pages of zeros take no memory until they are written.
        self._days = np.zeros(_LAST_DAY - _FIRST_DAY + 1, np.int32)

    def wall_times(self, instants: np.ndarray) -> np.ndarray:
        """Both in microseconds. Raises Misfit for a time outside Python's years."""
        return self._shift(instants, 1, self._wall_micros)

    def instants(self, wall: pa.Array, target: pa.DataType) -> pa.Array:
        """From microseconds in Python's years. Raises Unfit for a skipped or repeated time."""
        nulls = nulls_of(wall)
        micros = filled(wall, np.int64, nulls)
        shifted = self._shift(micros, -1, lambda one: self._instant(clock.to_datetime(one)))
        return to_arrow(shifted, target, nulls)

    def _wall_micros(self, instant: int) -> int:
        return clock.micros_of(self._wall_time(instant) - clock.EPOCH)

    def _shift(self, micros: np.ndarray, sign: int, shift_one: Callable[[int], int]) -> np.ndarray:
        if self._fixed is not None and in_calendar(micros, abs(self._fixed)):
            return micros + sign * self._fixed
        entries = self._entries(np.clip(micros // MICROS_PER_DAY, _FIRST_DAY, _LAST_DAY))
        shifted = micros + (entries - _BIAS).astype(np.int64) * (sign * 1_000_000)
        for row in np.flatnonzero(entries == _CHANGING).tolist():
            try:
                shifted[row] = shift_one(int(micros[row]))
            except Misfit as misfit:
                misfit.row = row
                raise
        return shifted

    def _entries(self, days: np.ndarray) -> np.ndarray:
        slots = days - _FIRST_DAY
        entries = self._days[slots]
        if entries.all():
            return entries
        for slot in np.unique(slots[entries == _UNKNOWN]).tolist():
            self._days[slot] = self._entry(slot + _FIRST_DAY)
        return self._days[slots]

    def _entry(self, day: int) -> int:
        # With a day's margin on each side, one entry serves a day of UTC and a day of wall time.
        if not _FIRST_DAY + 3 < day < _LAST_DAY - 3:
            return _CHANGING
        midnights = range((day - 1) * MICROS_PER_DAY, (day + 3) * MICROS_PER_DAY, MICROS_PER_DAY)
        offsets = {self._wall_micros(midnight) - midnight for midnight in midnights}
        return offsets.pop() // 1_000_000 + _BIAS if len(offsets) == 1 else _CHANGING


def in_calendar(micros: np.ndarray, margin: int = 0) -> bool:
    """Whether these times lie in Python's years, by ``margin`` microseconds."""
    low, high = FIRST_MICROS + margin, LAST_MICROS - margin
    return not len(micros) or bool(low <= micros.min() and micros.max() <= high)


@lru_cache(maxsize=4)
def zone_table(session: Session) -> ZoneTable:
    return ZoneTable(session)
