"""Functions that take memory in the ways that real ones do. Sizes are MiB."""

import mmap
import os
import subprocess
import sys
import tempfile
import time

kept = []

# Seconds: long enough for any watcher, on any machine.
UNTIL_KILLED = 60


def spike(size: int) -> int:
    return len(b"s" * (size << 20)) >> 20


def spike_and_raise(size: int) -> int:
    raise ValueError(spike(size))


def hold(size: int, seconds: float = 0.3) -> int:
    held = b"h" * (size << 20)
    time.sleep(seconds)
    return len(held) >> 20


def hog(size: int) -> int:
    return hold(size, UNTIL_KILLED if size else 0)


def leak(size: int) -> int:
    kept.append(b"l" * (size << 20))
    time.sleep(0.002)
    return os.getpid()


def leak_or_dawdle(size: int) -> int:
    time.sleep(0 if size else 1)
    leak(size)
    return size


def in_child(size: int, seconds: float = 0.3) -> int:
    code = f"import time; held = b'c' * ({size} << 20); time.sleep({seconds})"
    return subprocess.call([sys.executable, "-S", "-c", code])


def hog_in_child(size: int) -> int:
    return in_child(size, UNTIL_KILLED)


def share_with_forks(size: int) -> int:
    held = b"f" * (size << 20)
    forks = []
    for number in range(3):
        forks.append(os.fork())
        if forks[-1] == 0:
            spike(number + 1)
            time.sleep(0.1)
            os._exit(0)
    for _ in range(30):
        subprocess.call(["true"])
    return sum(os.waitpid(pid, 0)[1] for pid in forks) + (len(held) >> 20)


def reserve(size: int) -> int:
    return len(bytes(size << 20)) >> 20


def read_mapped(size: int) -> int:
    with tempfile.TemporaryFile(dir=os.path.dirname(__file__)) as file:
        file.truncate(size << 20)
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as pages:
            total = sum(pages[at] for at in range(0, len(pages), 512))
            time.sleep(0.1)
            return size + total


def by_group(frame):
    hog(int(frame["size"].max()))
    return frame


def rewrite_in_fork(size: int) -> int:
    held = bytearray(b"f") * (size << 20)
    if (fork := os.fork()) == 0:
        for at in range(0, len(held), 4096):
            held[at] = 0
        time.sleep(UNTIL_KILLED)
        os._exit(0)
    return os.waitpid(fork, 0)[1]


def in_orphan(size: int) -> int:
    code = f"import time; held = b'o' * ({size} << 20); time.sleep({UNTIL_KILLED})"
    subprocess.call(["sh", "-c", '"$0" -S -c "$1" &', sys.executable, code])
    time.sleep(UNTIL_KILLED)
    return size
