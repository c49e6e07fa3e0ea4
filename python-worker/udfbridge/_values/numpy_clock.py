"""Makes a column of dates, times, timestamps or intervals at once, as ``clock`` makes each."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

import numpy as np

from udfbridge import types
from udfbridge._values.clock import FIRST_MICROS, LAST_MICROS, MICROS_PER_DAY, micros_of
from udfbridge._values.numpy_arrow import marked
from udfbridge._values.session import Session

NAT = -(2**63)


class Ticks(NamedTuple):
    """Where Python holds a type's raw numbers, and how NumPy makes its objects of them."""

    unit: str
    first: int
    last: int
    step: int = 1  # The raw numbers in one ``unit``.
    shift: int = 0  # The zone's offset.

    def holds(self, raw: np.ndarray) -> bool:
        """Whether Python holds each of the numbers."""
        if len(raw) and not self.first <= int(raw.min()) <= int(raw.max()) <= self.last:
            return False
        return self.step == 1 or bool((raw // self.step * self.step == raw).all())

    def from_list(self, raw: list[Any]) -> list[Any] | None:
        """From raw values, or None if Python does not hold them all."""
        pack = struct.Struct(f"={len(raw)}q").pack
        try:
            return self.from_numbers(np.frombuffer(pack(*raw), np.int64), None)
        except struct.error:
            filled = [NAT if tick is None else tick for tick in raw]
        numbers = np.frombuffer(pack(*filled), np.int64)
        nulls = numbers == NAT
        if any(raw[row] is not None for row in np.flatnonzero(nulls).tolist()):
            return None
        return self.from_numbers(numbers, nulls)

    def from_numbers(self, raw: np.ndarray, nulls: np.ndarray | None) -> list[Any] | None:
        """As ``from_list``. Under a NULL lies any number."""
        raw = raw if nulls is None else raw * ~nulls
        if not self.holds(raw):
            return None
        ticks = np.add(raw, self.shift, dtype=np.int64)
        ticks = marked(ticks if self.step == 1 else ticks // self.step, nulls, NAT)
        cells: list[Any] = ticks.view(self.unit).tolist()  # NaT becomes None.
        return cells if self.step == 1 else [moment and moment.time() for moment in cells]


_TICKS = {
    types.DateType: Ticks("M8[D]", FIRST_MICROS // MICROS_PER_DAY, LAST_MICROS // MICROS_PER_DAY),
    types.TimeType: Ticks("M8[us]", 0, MICROS_PER_DAY * 1000 - 1, step=1000),
    types.TimestampNTZType: Ticks("M8[us]", FIRST_MICROS, LAST_MICROS),
    types.DayTimeIntervalType: Ticks("m8[us]", NAT + 1, -NAT - 1),
}


def ticks_of(dtype: types.DataType, session: Session) -> Ticks | None:
    """None for other types, and for a timestamp in a zone whose offset changes."""
    if not isinstance(dtype, types.TimestampType):
        return _TICKS.get(type(dtype))
    offset = session.tzinfo().utcoffset(None)
    if offset is None:
        return None
    shift = micros_of(offset)
    return Ticks("M8[us]", FIRST_MICROS - shift, LAST_MICROS - shift, shift=shift)
