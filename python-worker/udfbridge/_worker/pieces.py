"""Keeps frames of results bounded, however large the values that a function makes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from udfbridge._values import Misfit
from udfbridge._worker.channel import MAX_FRAME_BYTES

# Results leave in pieces of about this size.
PIECE_BYTES = 16 << 20


def in_pieces(
    columns: Sequence[Any], rows: int, encode: Callable[[Sequence[Any], int], Any], first: int = 0
) -> Iterator[Any]:
    """Encodes the columns as one frame or, if that is too large, as several."""
    frame = encode(columns, rows)
    size = len(frame)
    if size > MAX_FRAME_BYTES and rows == 1:
        raise Misfit(
            f"its result holds {size >> 20} MiB, and one row may hold at most "
            f"{MAX_FRAME_BYTES >> 20}. Split the value, or return a path to it.",
            first,
        )
    if size <= 4 * PIECE_BYTES or rows == 1:
        yield frame
        return
    del frame
    step = max(1, rows * PIECE_BYTES // size)
    for start in range(0, rows, step):
        piece = [column[start : start + step] for column in columns]
        yield from in_pieces(piece, min(step, rows - start), encode, first + start)


class Pace:
    """How many rows to compute before writing them, judged by the size of those so far."""

    def __init__(self, most: int, cautious: bool) -> None:
        self._most = most
        self.rows = 16 if cautious else most

    def wrote(self, rows: int, size: int) -> None:
        fitting = rows * PIECE_BYTES // max(size, 1)
        self.rows = max(1, min(fitting, max(self.rows, 8 * rows), self._most))
