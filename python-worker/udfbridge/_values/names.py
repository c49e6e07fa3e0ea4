"""Matches the names in a result to the fields of the declared struct."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsIndex

from udfbridge._values.misfit import Unfit, show


def match_names(found: Sequence[object], declared: Sequence[str], noun: str) -> list[int]:
    """The position in ``found`` of each declared name, with none missing and none left over.

    Names match exactly, else ignoring case where only one does. Whole numbers, which pandas gives
    to unnamed columns, match by position unless they spell the declared names.
    """
    if list(found) == list(declared):
        return list(range(len(declared)))
    if all(isinstance(label, SupportsIndex) for label in found):
        if sorted(texts := [str(label) for label in found]) == sorted(declared):
            return match_names(texts, declared, noun)
        if len(found) != len(declared):
            raise Unfit(
                f"it has {len(found)} unnamed {noun}s, not {len(declared)}."
                f" Return one for each of {_listed(declared)}."
            )
        return list(range(len(declared)))
    positions = [_position(found, name) for name in declared]
    missing = [
        name
        for name, position in zip(declared, positions, strict=True)
        if position < 0 or positions.count(position) > 1
    ]
    extra = [label for position, label in enumerate(found) if position not in positions]
    if missing or extra:
        faults = [f"lacks {_listed(missing)}"] if missing else []
        faults += [f"has the undeclared {_listed(extra)}"] if extra else []
        raise Unfit(
            f"it {' and '.join(faults)}."
            f" Return each declared {noun} once and no other, or change the declared type."
        )
    return positions


def _position(found: Sequence[object], name: str) -> int:
    texts = [(at, label) for at, label in enumerate(found) if isinstance(label, str)]
    exact = [at for at, label in texts if label == name]
    matches = exact or [at for at, label in texts if label.lower() == name.lower()]
    return matches[0] if len(matches) == 1 else -1


def _listed(labels: Sequence[object]) -> str:
    more = f" and {len(labels) - 20} more" if len(labels) > 20 else ""
    return ", ".join(map(show, labels[:20])) + more
