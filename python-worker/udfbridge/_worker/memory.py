"""The worker's part in its memory limits. The JVM does the watching and the killing."""

import os
import resource
import sys
from contextlib import suppress

# Variables are taken out of the environment, so that a function's own child does not obey them.
_FRUGAL = os.environ.pop("UDF_BRIDGE_FRUGAL", None) is not None
_ADDRESS_SPACE = int(os.environ.pop("UDF_BRIDGE_ADDRESS_SPACE", 0))
_CGROUP = os.environ.pop("UDF_BRIDGE_JOIN_CGROUP", None)
_PR_SET_CHILD_SUBREAPER = 36


def accept_limits() -> None:
    """Takes on the limits that the kernel enforces. Children inherit them."""
    if _FRUGAL:
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            # A process whose parent has ended stays below the worker, and so is still counted.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if _CGROUP:
        try:
            with open(os.path.join(_CGROUP, "cgroup.procs"), "w") as members:
                members.write("0")
        except OSError as error:
            sys.exit(f"Cannot join the cgroup {_CGROUP}: {error}. Start the JVM inside its parent.")
    if _ADDRESS_SPACE:
        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        limit = _ADDRESS_SPACE if hard == resource.RLIM_INFINITY else min(_ADDRESS_SPACE, hard)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def keep_heap_warm() -> None:
    """glibc returns freed heap to the kernel, and faults it in again for the next batch, past twice
    the largest block that it has seen freed. This shows it one of a batch's size, never touched."""
    bytes(4 << 20)


def held_bytes() -> int:
    """Resident memory without mapped files, as the JVM counts it; 0 where the system is silent."""
    with suppress(OSError), open("/proc/self/status", "rb") as status:
        lines = [line for line in status if line.startswith((b"RssAnon:", b"RssShmem:"))]
        return sum(int(line.split()[1]) for line in lines) << 10
    return 0


def release_unused() -> None:
    """pyarrow keeps what a task has freed, which under a limit would look like a leak."""
    if _FRUGAL and (pool := getattr(sys.modules.get("pyarrow"), "default_memory_pool", None)):
        pool().release_unused()
