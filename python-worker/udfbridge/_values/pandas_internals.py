"""Every use of pandas's private parts, each beside a twin that uses the public API.

The public constructors cost 10 to 100 µs, more than most functions spend on a small group. The
private ones are checked against them on import, and a pandas that fails gets the public ones.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

PANDAS_3 = int(pd.__version__.partition(".")[0]) >= 3

# pandas warns of a fragmented frame when a column is added to more than 100 blocks.
_MOST_BLOCKS = 50


class Public:
    """Columns are NumPy or pandas arrays, which the Series or frame takes over."""

    @staticmethod
    def make_series(values: Any, rows: int) -> pd.Series:
        return pd.Series(values, dtype=values.dtype, copy=False)

    @staticmethod
    def values_of(series: pd.Series) -> Any:
        return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array

    @staticmethod
    def split_frame(frame: pd.DataFrame) -> tuple[list[Any], list[Any], int]:
        """The frame's labels, columns and row count."""
        columns = [Public.values_of(column) for _, column in frame.items()]
        return frame.columns.tolist(), columns, len(frame)

    @staticmethod
    def text_maker() -> Callable[[pa.ChunkedArray], Any]:
        """From large_string to the ``str`` dtype of pandas 3."""
        dtype = pd.StringDtype("pyarrow", np.nan)
        return lambda chunks: pd.arrays.ArrowStringArray(chunks, dtype=dtype)

    class FrameMaker:
        def __init__(self, names: list[str]) -> None:
            self._names = names

        def make(self, columns: Sequence[Any], rows: int) -> pd.DataFrame:
            series = {at: Public.make_series(values, rows) for at, values in enumerate(columns)}
            frame = pd.DataFrame(series, index=pd.RangeIndex(rows))
            frame.columns = pd.Index(self._names)
            return frame


def _private() -> Any:
    from pandas._libs.internals import BlockPlacement
    from pandas.core.internals.blocks import get_block_type, maybe_coerce_values
    from pandas.core.internals.managers import BlockManager, SingleBlockManager

    new_index = pd.RangeIndex._simple_new
    new_series, new_frame = pd.Series._from_mgr, pd.DataFrame._from_mgr
    ndarray, set_attribute = np.ndarray, object.__setattr__
    numpy_block = get_block_type(np.dtype(np.float64))

    def labels_of(index: pd.Index) -> Any:
        values = index._values
        if isinstance(values, pd.arrays.ArrowStringArray):
            chunks = values._pa_array
            return (chunks.chunk(0) if chunks.num_chunks == 1 else chunks).to_pylist()
        return values.tolist()

    class Private:
        @staticmethod
        def make_series(values: Any, rows: int) -> pd.Series:
            place = BlockPlacement(slice(0, rows))
            if type(values) is ndarray and values.dtype.kind not in "mM":
                block = numpy_block(values, place, 1)
            else:
                block = get_block_type(values.dtype)(maybe_coerce_values(values), place, 1)
            manager = SingleBlockManager(block, new_index(range(rows)))
            series = new_series(manager, manager.axes)
            set_attribute(series, "_name", None)
            return series

        @staticmethod
        def values_of(series: pd.Series) -> Any:
            return series._mgr.blocks[0].values

        @staticmethod
        def split_frame(frame: pd.DataFrame) -> tuple[list[Any], list[Any], int]:
            manager = frame._mgr
            labels = labels_of(manager.axes[0])
            columns = [None] * len(labels)
            for block in manager.blocks:
                values = block.values
                if values.ndim == 1:
                    columns[block.mgr_locs.as_array[0]] = values
                else:
                    for row, at in enumerate(block.mgr_locs):
                        columns[at] = values[row]
            return labels, columns, len(manager.axes[1])

        @staticmethod
        def text_maker() -> Callable[[pa.ChunkedArray], Any]:
            empty = Public.text_maker()(pa.chunked_array([], pa.large_string()))
            make: Callable[[pa.ChunkedArray], Any] = empty._from_pyarrow_array
            return make

        class FrameMaker:
            def __init__(self, names: list[str]) -> None:
                self._names = names
                self._labels = pd.Index(names)
                self._places = [BlockPlacement(slice(at, at + 1)) for at in range(len(names))]

            def make(self, columns: Sequence[Any], rows: int) -> pd.DataFrame:
                blocks = []
                for values, place in zip(columns, self._places):  # noqa: B905 (strict is slow)
                    if type(values) is ndarray and values.dtype.kind not in "mM":
                        blocks.append(numpy_block(values[None], place, 2))
                    else:
                        values = maybe_coerce_values(values)
                        if values.dtype.kind in "mM":
                            values = values.reshape(1, rows)
                        blocks.append(get_block_type(values.dtype)(values, place, 2))
                # Frames share their labels and the hash table on them, unless a function has
                # renamed a column by writing to frame.columns.values.
                if labels_of(self._labels) != self._names:
                    self._labels = pd.Index(self._names)
                axes = [self._labels._view(), new_index(range(rows))]
                frame = new_frame(BlockManager(tuple(blocks), axes, False), axes)
                return frame.copy() if len(blocks) > _MOST_BLOCKS else frame

    return Private


def _agrees_with_public(api: Any) -> bool:
    columns = [np.arange(2), np.zeros(2, "datetime64[ns]"), pd.array([1, None], "Int64")]
    if PANDAS_3:
        columns.append(api.text_maker()(pa.chunked_array([["a", None]], pa.large_string())))
    names = list("abcd")[: len(columns)]
    ours, theirs = (maker.FrameMaker(names).make(columns, 2) for maker in (api, Public))
    labels, found, rows = api.split_frame(theirs)
    return (
        (labels, rows) == (names, 2)
        and ours[::-1].equals(theirs[::-1])
        and all(
            api.make_series(api.values_of(theirs[name]), 2).equals(Public.make_series(values, 2))
            for name, values in zip(names, found, strict=True)
        )
    )


def _choose() -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            api = _private()
            return api if _agrees_with_public(api) else Public
    except Exception:  # Private parts may change in any way.
        return Public


API = _choose()
make_series = API.make_series
values_of = API.values_of
split_frame = API.split_frame
text_maker = API.text_maker
FrameMaker = API.FrameMaker
