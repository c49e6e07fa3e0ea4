"""Views between NumPy and Arrow memory, at a fraction of the cost of pyarrow's own calls."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa

_LARGE_TEXT = pa.large_string().id


def numbers_of(array: pa.Array, dtype: Any) -> np.ndarray:
    """A view, not to be written, of a fixed-width array. Under a NULL lies any number."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def bits_of(array: pa.Array, buffer: int) -> np.ndarray:
    """One of the array's bitmaps as booleans: 0 is validity, and 1 a boolean array's values."""
    if not len(array):
        return np.empty(0, np.bool_)
    skipped, first = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8, offset=skipped)
    return np.unpackbits(packed, count=first + len(array), bitorder="little")[first:].view(np.bool_)


def nulls_of(array: pa.Array) -> np.ndarray | None:
    """Where the array is NULL, or None if it is nowhere."""
    return ~bits_of(array, 0) if array.null_count else None


def filled(array: pa.Array, dtype: Any, nulls: np.ndarray | None) -> np.ndarray:
    """``numbers_of`` integers, with 0 under each NULL."""
    values = numbers_of(array, dtype)
    return values if nulls is None else values * ~nulls


def marked(values: np.ndarray, nulls: np.ndarray | None, mark: Any) -> np.ndarray:
    """Writes ``mark`` under each NULL, in a third of the time that ``np.where`` takes."""
    if nulls is not None:
        values[nulls.nonzero()] = mark
    return values


def within(values: np.ndarray, limit: int) -> bool:
    """Whether no number is further than ``limit`` from 0."""
    return not len(values) or -limit <= values.min().item() <= values.max().item() <= limit


def to_arrow(values: np.ndarray, kind: pa.DataType, nulls: np.ndarray | None = None) -> pa.Array:
    """An array of ``kind``, which may be a view of ``values``."""
    data = (
        packed(values) if values.dtype.kind == "b" else pa.py_buffer(np.ascontiguousarray(values))
    )
    null_count = 0 if nulls is None else np.count_nonzero(nulls)
    validity = packed(np.logical_not(nulls)) if null_count else None
    return pa.Array.from_buffers(kind, len(values), [validity, data], null_count)


def with_offsets_of(kind: pa.DataType, text: pa.Array) -> pa.Array | None:
    """``string`` as ``large_string``, or the reverse; None for a slice or if it does not fit."""
    is_large = kind.id == _LARGE_TEXT
    if text.offset or not len(text):
        return None
    validity, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int32 if is_large else np.int64, len(text) + 1)
    if ends[-1] >= 2**31:
        return None
    offsets = pa.py_buffer(ends.astype(np.int64 if is_large else np.int32))
    return pa.Array.from_buffers(kind, len(text), [validity, offsets, data], text.null_count)


def packed(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
