"""Single dates, times and timestamps, to and from their raw numbers."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone

from udfbridge._values.misfit import Misfit, Unfit
from udfbridge._values.session import Session

EPOCH = datetime(1970, 1, 1)
EPOCH_UTC = EPOCH.replace(tzinfo=timezone.utc)
MICROSECOND = timedelta(microseconds=1)
MICROS_PER_DAY = 86_400_000_000
FIRST_MICROS = (datetime.min - EPOCH) // MICROSECOND
LAST_MICROS = (datetime.max - EPOCH) // MICROSECOND
NANOS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}

_EPOCH_ORDINAL = EPOCH.toordinal()
_CALENDAR_CYCLE = timedelta(days=146_097)  # 400 years, after which dates and weekdays repeat


class FoldlessTime(datetime):
    """A wall time from NumPy or Arrow, which cannot say which side of a repeated hour it is on."""


def to_date(days: int) -> date:
    try:
        return date.fromordinal(days + _EPOCH_ORDINAL)
    except (ValueError, OverflowError):
        raise _outside_calendar("date", days, "days") from None


def to_time(nanos: int) -> time:
    if nanos % 1000 or not 0 <= nanos < MICROS_PER_DAY * 1000:
        raise Misfit(
            f"A time argument is {nanos} nanoseconds after midnight, but Python holds only whole"
            " microseconds within one day. Round the column to microseconds first."
        )
    return (EPOCH + MICROSECOND * (nanos // 1000)).time()


def to_interval(micros: int) -> timedelta:
    return MICROSECOND * micros


def to_datetime(micros: int) -> datetime:
    try:
        return EPOCH + MICROSECOND * micros
    except OverflowError:
        raise _outside_calendar("timestamp", micros, "microseconds") from None


def wall_clock(session: Session) -> Callable[[int], datetime]:
    """From an instant to naive wall time in the session zone, with ``fold``."""
    zone = session.tzinfo()
    if zone is timezone.utc:
        return to_datetime
    epoch = EPOCH.replace(tzinfo=zone)

    def near_calendar_end(micros: int) -> datetime:
        # The instant may lie outside Python's years in UTC and inside them in this zone.
        shift = _CALENDAR_CYCLE if micros < 0 else -_CALENDAR_CYCLE
        try:
            moment = zone.fromutc(epoch + (timedelta(0, 0, micros) + shift))
            return moment.replace(tzinfo=None) - shift
        except OverflowError:
            raise _outside_calendar("timestamp", micros, "microseconds") from None

    def wall_time(micros: int) -> datetime:
        try:
            moment = zone.fromutc(epoch + MICROSECOND * micros)
        except OverflowError:
            return near_calendar_end(micros)
        return datetime.combine(moment, moment.time())  # Keeps fold, and is faster than replace.

    return wall_time


def days_of(value: date) -> int:
    return value.toordinal() - _EPOCH_ORDINAL


def micros_of(value: timedelta) -> int:
    return value // MICROSECOND


def instant_reader(session: Session, from_pandas: bool) -> Callable[[datetime], int]:
    """From a datetime to its instant. A naive one is wall time in the session zone."""
    zone = session.tzinfo()
    fixed = zone.utcoffset(None)
    local_epoch = None if fixed is None else EPOCH + fixed

    def offset_at(wall: datetime) -> timedelta:
        offset = zone.utcoffset(wall) or timedelta()
        other = zone.utcoffset(wall.replace(fold=1 - wall.fold)) or timedelta()
        if offset == other:
            return offset
        if (offset < other) != bool(wall.fold):
            raise Unfit(
                f"the clocks in {session.zone} skipped that time."
                " Return a time with a zone, or declare timestamp_ntz."
            )
        if from_pandas or type(wall) is FoldlessTime:
            advice = "Use --pandas-types exact, or return" if from_pandas else "Return"
            raise Unfit(
                f"the clocks in {session.zone} showed that time twice. {advice} times with a zone."
            )
        return offset

    def instant(value: datetime) -> int:
        if value.tzinfo is None and local_epoch:
            return (value - local_epoch) // MICROSECOND
        if value.utcoffset() is not None:
            return micros_of(value - EPOCH_UTC)
        wall = value if value.tzinfo is None else value.replace(tzinfo=None)
        return micros_of(wall - EPOCH - offset_at(wall))

    return instant


def _outside_calendar(kind: str, count: int, unit: str) -> Misfit:
    years = count // (MICROS_PER_DAY if unit == "microseconds" else 1) * 400 // 146_097
    return Misfit(
        f"A {kind} argument lies near the year {1970 + years} ({count} {unit} from 1970), but"
        " Python holds only the years 1 to 9999. Filter such rows out, or pass the column as text."
    )
