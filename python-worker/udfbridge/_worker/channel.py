"""The bytes of one task, in both directions. It knows messages, but not what is in them."""

import os
import struct
from collections.abc import Callable
from io import BufferedReader, FileIO
from threading import RLock
from time import monotonic
from typing import Any, Final

from udfbridge._worker.clock import DECODE, IDLE, SOCKET, Clock

END_OF_DATA: Final = -1
ERROR: Final = -2
TRAILER: Final = -3
END_OF_TASK: Final = -4
ARROW_OUTPUT: Final = -6
INIT: Final = -8
PROGRESS: Final = -20
CANCEL: Final = -21
PACKED_GROUPS: Final = -22
ARROW_MESSAGE: Final = -1
END_OF_GROUPS: Final = 0

STOPPED: Final = 2**63 - 1
MAX_FRAME_BYTES: Final = 1 << 30
FLUSH_BYTES: Final = 1 << 20
_STALE_SECONDS: Final = 0.02
_MOST_PARTS: Final = 500  # For one call of writev, whose own limit is 1,024.

INT: Final = struct.Struct(">i")
_PROGRESS: Final = struct.Struct(">i5q")


class Cancelled(SystemExit):
    """The task is over. No `except Exception` stops this, and it ends a thread in silence."""


class Disconnected(BaseException):
    """Java has closed the socket."""


class Channel:
    """A function may pull its input on a thread of its own, so each direction has a lock."""

    def __init__(self, source: "BufferedReader[FileIO]") -> None:
        self.clock = Clock()
        self.position = 0
        self.input_ended = False
        self.between_messages = True
        self.reading = RLock()
        self._writing = RLock()
        self._source = source
        self._reported = -1
        self._flushed = 0.0
        self._pending: list[Any] = []
        self._pending_bytes = 0

    def read(self, size: int) -> bytes:
        data = self._source.read(size)
        if len(data) < size:
            raise Disconnected
        self.position += size
        return data

    def read_int(self) -> int:
        return int.from_bytes(self.read(4), "big", signed=True)

    def next_marker(self, report: bool = True) -> int:
        """Waits for the next message. Reporting says that all read so far has been dealt with."""
        if self.input_ended:
            raise Cancelled
        if report:
            self.report(self.position)
        self.clock.enter(IDLE)
        marker = self.read_int()
        self.clock.enter(SOCKET)
        if marker == CANCEL:
            self.input_ended = True
            raise Cancelled
        return marker

    def read_frame(self, size: int) -> bytes:
        self.between_messages = False
        frame = self.read(size)
        self.between_messages = True
        self.clock.enter(DECODE)
        return frame

    def read_arrow_message(self, allocate: Callable[[int], Any]) -> Any:
        """The whole message whose marker was just read, or None at the end of its stream."""
        length = self.read(4)
        if not any(length):
            return None
        self.between_messages = False
        metadata = self.read(int.from_bytes(length, "little"))
        head = 8 + len(metadata)
        body = _body_length(metadata)
        message = allocate(head + body)
        view = memoryview(message).cast("B")
        view[:head] = b"\xff\xff\xff\xff" + length + metadata
        if self._source.readinto(view[head:]) < body:
            raise Disconnected
        self.position += body
        self.between_messages = True
        self.clock.enter(DECODE)
        return message

    def read_group_sizes(self) -> list[tuple[int, ...]]:
        """The header of packed groups: for each of their streams, each group's row count."""
        streams, groups = self.read_int(), self.read_int()
        return [struct.unpack(f">{groups}i", self.read(4 * groups)) for _ in range(streams)]

    def skip_input(self, pickled: bool) -> None:
        """Reads to the end of the task, from between any two messages."""
        with self.reading:
            while not self.input_ended:
                marker = self.read_int()
                if marker in (END_OF_TASK, CANCEL):
                    self.input_ended = True
                elif pickled:
                    self.read(max(marker, 0))
                elif marker == ARROW_MESSAGE:
                    self.read_arrow_message(bytearray)
                elif marker == PACKED_GROUPS:
                    self.read_group_sizes()

    def report(self, consumed: int) -> None:
        """Sends what is pending, and how much of the input is done with."""
        with self._writing:
            if consumed > self._reported:
                self._reported = consumed
                self.clock.enter(SOCKET)
                self._pending.append(_PROGRESS.pack(PROGRESS, consumed, *self.clock.totals[:4]))
            self.flush()

    def write(self, *parts: Any) -> None:
        """Queues buffers, which must not change afterwards."""
        with self._writing:
            self._pending += parts
            self._pending_bytes += sum(map(len, parts))
            if self._pending_bytes > FLUSH_BYTES or len(self._pending) > _MOST_PARTS:
                self.write_now([])

    def write_now(self, parts: list[Any]) -> None:
        """Sends what is queued, and then these buffers, which may change afterwards."""
        with self._writing:
            self._pending += parts
            phase = self.clock.phase
            self.clock.enter(SOCKET)
            self.flush()
            self.clock.enter(phase)

    def write_error(self, *texts: str) -> None:
        encoded = [text.encode(errors="backslashreplace") for text in texts]
        self.write(INT.pack(ERROR), *(INT.pack(len(data)) + data for data in encoded))

    def flush_if_stale(self) -> None:
        """A slow function's results leave at once; a fast one's wait for its next read."""
        if self._pending and monotonic() - self._flushed > _STALE_SECONDS:
            self.clock.enter(SOCKET)
            self.flush()

    def flush(self) -> None:
        with self._writing:
            self._flushed = monotonic()
            parts, self._pending, self._pending_bytes = self._pending, [], 0
            while parts:
                try:
                    sent = os.writev(self._source.fileno(), parts[:_MOST_PARTS])
                except ConnectionError:
                    raise Disconnected from None
                while parts and sent >= len(parts[0]):
                    sent -= len(parts.pop(0))
                if parts:
                    parts[0] = memoryview(parts[0]).cast("B")[sent:]


def _body_length(metadata: bytes) -> int:
    """The fourth field of Arrow's Message table. pyarrow reads no metadata without its body."""
    (table,) = struct.unpack_from("<I", metadata)
    fields = table - struct.unpack_from("<i", metadata, table)[0]
    size, offset = struct.unpack_from("<H8xH", metadata, fields)
    return struct.unpack_from("<q", metadata, table + offset)[0] if size > 10 and offset else 0
