"""A cache keyed by something that never repeats keeps 16 KiB for every row."""

from functools import cache, lru_cache


def _render(order: int) -> str:
    return f"{order:016}" * 1024


_render_unbounded = cache(_render)
_render_bounded = lru_cache(maxsize=256)(_render)


def invoice_size(id: int) -> int:
    return len(_render_unbounded(id))


def invoice_size_bounded(id: int) -> int:
    """The fix: the cache forgets."""
    return len(_render_bounded(id))
