"""What the worker's loop needs of pandas or pyarrow, so that it need not know which it serves.

Each method binds its types once and returns the callable for each batch. Arrow arrays come and go
in their canonical types, and input arrays are never written. Any call may raise Misfit.

A whole group's column may also come in chunks, where ``arrow.concatenate`` leaves it so.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from udfbridge.types import DataType, StructType

if TYPE_CHECKING:
    import pyarrow as pa

Slicer = Callable[[int, int], Any]
"""From ``start`` and ``stop`` to what those rows alone would give, as the function's own."""


class Collector(Protocol):
    """Gathers results until they are sent. A Misfit from either method has its ``item``."""

    nbytes: int
    """Roughly the size of what is held."""

    def add(self, result: Any, /) -> int:
        """Takes a snapshot of one result, and returns its number of rows."""

    def finish(self) -> list[pa.Array]:
        """Returns and forgets the rows added since the last call, as one array for each field."""


class Frames(Collector, Protocol):
    def convert(self, result: Any, /) -> list[pa.Array]:
        """One frame that is sent at once, as an array for each field. They may alias it."""


class Container(Protocol):
    nan_is_null: bool

    def column(self, dtype: DataType) -> Callable[[pa.Array], Any]:
        """To one argument of a scalar or iterator function."""

    def frame(self, struct: StructType, whole: bool) -> Callable[[Sequence[pa.Array], int], Any]:
        """From columns and their row count to a frame; in pyarrow, a Table if ``whole``."""

    def column_slicer(self, dtype: DataType) -> Callable[[pa.Array], Slicer]:
        """``column`` for a batch of groups or window frames. A Misfit's row is in the batch."""

    def frame_slicer(
        self, struct: StructType, whole: bool
    ) -> Callable[[Sequence[pa.Array], int], Slicer]:
        """``frame`` for a batch of groups. A Misfit's row is in the batch."""

    def keys(
        self, types: Sequence[DataType]
    ) -> Callable[[Sequence[pa.Array]], list[tuple[Any, ...]]]:
        """To one key for each row of the key columns."""

    def column_result(self, dtype: DataType) -> Callable[[Any, int | None], pa.Array]:
        """From a returned column, and its due length if known, to an array that may alias it."""

    def frame_collector(self, struct: StructType) -> Frames:
        """For the frames that map, grouped-map, cogroup and table functions give."""

    def value_collector(self, dtype: DataType) -> Collector:
        """For the single values that aggregates and windows give."""
