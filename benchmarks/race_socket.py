"""The floor for large values: their bytes through a Unix socket, from memory into one buffer."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from race_inputs import timed, warm_seconds

PIECE = 1 << 20
SOCKET_BUFFER = 4 << 20  # What UDF Bridge asks for.


def time_socket(start: threading.Barrier, size: int, echo: bool) -> float:
    """Seconds to send `size` bytes and, if `echo`, to get them back. Sockets release the GIL."""
    data = b"\1" * size
    near, far = socket.socketpair()
    with near, far, ThreadPoolExecutor(2) as threads:
        for end in (near, far):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER)

        def cross() -> None:
            readers = [threads.submit(_read, far, size, echo)]
            if echo:
                readers.append(threads.submit(_read, near, size, False))
            near.sendall(data)
            for reader in readers:
                reader.result()

        start.wait()
        return warm_seconds(lambda: timed(cross), 0.3)


def _read(link: socket.socket, size: int, echo: bool) -> None:
    buffer = memoryview(bytearray(PIECE))
    while size:
        count = link.recv_into(buffer)
        size -= count
        if echo:
            link.sendall(buffer[:count])
