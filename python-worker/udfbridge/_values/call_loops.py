"""The loops that call a row or table function, and convert what it gives. See ``steps``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from udfbridge._values.misfit import Convert
from udfbridge._values.steps import Member, define, step_of


class Usual(NamedTuple):
    """A test of ``result`` that spares it the rules, and the expression that then stands for it."""

    test: str
    names: dict[str, Any]
    value: str = "result"


_CALLS = """
def loop(function, rows, {names}):
    done = []
    for {target} in rows:
        result = {call}
        try:
            {step}
        except Unfit as unfit:
            raise unfit.about(result, dtype).misfit(dtype) from None
        done.append(result)
    return done
"""

_USUAL_CALLS = """
def loop(function, rows):
    return [
        (None if result is None else convert(result)) if not ({test}) else {value}
        for {target} in rows
        for result in [{call}]
    ]
"""

# As default arguments they are local variables, which are the quickest to read.
_BUILTINS = ("type", "len", "list", "dict", "tuple", "int", "float", "str")

CallLoop = Callable[[Any, Iterator[Any]], list[Any]]


def call_loop(result: Member, arity: int | None) -> CallLoop:
    """Calls a function on each row, and gives the raw results. If it fails, see ``failed_row``.

    A row is the argument itself if there is just one, else a tuple. With no ``arity`` there is no
    function, and the rows are the results.
    """
    step = step_of(result, "result")
    names = ", ".join(f"{name}={name}" for name in (*_BUILTINS, *step.names))
    source = _CALLS.format(names=names, step=step.at(3), **_call(arity))
    return define(source, dtype=result.dtype, **step.names)


def usual_call_loop(usual: Usual, convert: Convert, arity: int) -> CallLoop:
    """As ``call_loop``, but quicker, as a comprehension. Other results go to ``convert``."""
    source = _USUAL_CALLS.format(test=usual.test, value=usual.value, **_call(arity))
    return define(source, convert=convert, **usual.names)


def _call(arity: int | None) -> dict[str, str]:
    arguments = ", ".join(f"argument{at}" for at in range(arity or 0))
    return {
        "target": arguments or "row",
        "call": "row" if arity is None else f"function({arguments})",
    }


def failed_row(rows: Iterator[Any], count: int) -> int:
    """Where a loop over ``count`` rows has failed, by how many it left."""
    return count - sum(1 for _ in rows) - 1


_ROWS = """
def loop(calls, position, room, flush):
    try:
        for position, rows in enumerate(calls, position):
            for row in rows:
                if type(row) is tuple and len(row) == {count}:
                    ({variables}) = row
                    if not ({tests}):
                        ({variables}) = convert(row)
                else:
                    ({variables}) = convert(row)
                {appends}
                owners.append(position)
                room -= 1
                if not room:
                    room = flush()
    finally:
        reached(position)
"""


def rows_loop(
    plains: Sequence[type | None],
    convert: Convert,
    columns: Sequence[list[Any]],
    reached: Callable[[int], None],
) -> Callable[[Iterable[Iterable[Any]], int, int, Callable[[], int]], None]:
    """Adds the rows that each call yields to ``columns``, and the call's number to the last.

    The loop takes the calls, the first one's number, how many rows to add before it calls
    ``flush``, and that function, which gives the next such count. A tuple of ``plains`` and NULLs
    skips ``convert``. However the loop ends, ``reached`` is told the number of the last call.
    """
    places = range(len(plains))
    source = _ROWS.format(
        count=len(plains),
        variables="".join(f"field{at}, " for at in places),
        tests=" and ".join(f"(type(field{at}) is plain{at} or field{at} is None)" for at in places),
        appends="; ".join(f"column{at}.append(field{at})" for at in places),
    )
    names = {f"plain{at}": plains[at] for at in places}
    lists = {f"column{at}": columns[at] for at in places}
    return define(source, convert=convert, owners=columns[-1], reached=reached, **names, **lists)
