"""A stand-in for ``pyspark``, so that modules written for it load without Spark or a JVM."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec


class _Finder:
    """Answers for ``pyspark`` and everything under it."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "pyspark":
            return None
        from udfbridge._standin.modules import StandInLoader

        return ModuleSpec(name, StandInLoader(), is_package=True)


_FINDER = _Finder()


def install() -> None:
    """Makes ``import pyspark`` give the stand-in, unless the real one is already imported."""
    if _FINDER not in sys.meta_path and "pyspark" not in sys.modules:
        sys.meta_path.insert(0, _FINDER)
