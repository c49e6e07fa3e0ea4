"""The settings of a job that bear on values."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo


@dataclass(frozen=True)
class Session:
    """``zone`` is an IANA name, ``UTC`` or an offset such as ``+05:30``."""

    zone: str
    exact_pandas: bool

    def tzinfo(self) -> tzinfo:
        """The zone's rules: a ``datetime.timezone`` if its offset never changes."""
        if self.zone == "UTC":
            return timezone.utc
        if self.zone.startswith(("+", "-")):
            return datetime.strptime(self.zone, "%z").tzinfo or timezone.utc
        from zoneinfo import ZoneInfo  # Slow to import, and most jobs never need it.

        return ZoneInfo(self.zone)
