"""`async def` row functions, whose rows wait side by side."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

# Well under the usual limit of 1,024 open files, as each row may hold a socket.
MOST_AT_ONCE = 256


class Awaited:
    """An async function as a plain one, for a worker that calls it a row at a time."""

    def __init__(self, start: Callable[..., Any]) -> None:
        self.start = start

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _loop().run_until_complete(_result(self.start(*args, **kwargs)))


def run_all(
    start: Callable[..., Any],
    rows: Iterable[Sequence[Any]],
    convert: Callable[[Any], Any],
    keep_going: bool,
) -> tuple[list[Any], dict[int, BaseException]]:
    """The results in order, and the failures by row. Rows that have begun always finish."""
    import asyncio

    values: list[Any] = []
    failures: dict[int, BaseException] = {}
    waiting = enumerate(rows)

    async def run_row(index: int, args: Sequence[Any]) -> None:
        try:
            values[index] = convert(await _result(start(*args)))
        except BaseException as error:
            failures[index] = error

    async def take_rows() -> None:
        while (keep_going or not failures) and (row := next(waiting, None)):
            values.append(None)
            # A task for each row, so that its context variables and its cancellation are its own.
            await asyncio.wait([asyncio.create_task(run_row(*row))])

    async def take_all() -> None:
        await asyncio.gather(*(take_rows() for _ in range(MOST_AT_ONCE)))

    _loop().run_until_complete(take_all())
    return values, failures


async def _result(returned: Any) -> Any:
    return await returned if inspect.isawaitable(returned) else returned


@cache
def _loop() -> Any:
    """One for the process, so that a client session made in one batch serves the next."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop
