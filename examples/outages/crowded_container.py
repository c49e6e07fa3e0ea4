"""Each worker loads its own copy of a 60 MiB table, and all must fit in one container's overhead.

The fix is a setting, not code: fewer cores for each executor, or more overhead.
"""

import time

RATES = bytes(range(256)) * (60 << 12)


def rate(id: int) -> int:
    time.sleep(0.0001)  # Enough work to keep every worker busy.
    return RATES[id]
