"""The terms in which a script's statements are described.

Everything is a name: globals, qualified locals, and made-up names in angle brackets for
function bodies, libraries, files and the process. A mark says what kind of value a name has.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

SPARK, UDF, MUTABLE = "<spark>", "<udf>", "<mutable>"
MARKS = frozenset({SPARK, UDF, MUTABLE})
PROCESS, RANDOM, OWN_MODULES = "<process>", "<random>", "<own modules>"

Names = set[str]


def registration(name: str | None) -> str:
    """The made-up name that registering a UDF binds. None is for one computed at run time."""
    return "<registered>" if name is None else f"<registered>{name}"


def closure(start: Iterable[str], following: Callable[[str], Iterable[str]]) -> Names:
    found = set(start)
    pending = list(found)
    while pending:
        new = set(following(pending.pop())) - found
        found |= new
        pending.extend(new)
    return found


@dataclass
class Effects:
    """``invokes`` is the part of ``calls`` that is called outright, not just handed to a call."""

    reads: Names = field(default_factory=set)
    binds: Names = field(default_factory=set)
    changes: Names = field(default_factory=set)
    calls: Names = field(default_factory=set)
    invokes: Names = field(default_factory=set)
    returns: Names = field(default_factory=set)
    runs_job: bool = False

    def include(self, other: Effects) -> None:
        self.reads |= other.reads
        self.binds |= other.binds
        self.changes |= other.changes
        self.calls |= other.calls
        self.invokes |= other.invokes
        self.returns |= other.returns
        self.runs_job |= other.runs_job
