"""Runs the unmodified `pyspark.worker`, task after task, and hands it our commands."""

import os
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BufferedReader, BufferedWriter, FileIO, RawIOBase
from typing import Any, BinaryIO

from udfbridge._worker.command import Command

RELEASE = "4.3"


def serve(connect: Callable[[], socket.socket]) -> None:
    try:
        import pyspark
    except ImportError:
        sys.exit(f"The stock worker needs PySpark {RELEASE}: pip install 'pyspark=={RELEASE}.*'")
    if not pyspark.__version__.startswith(RELEASE + "."):
        sys.exit(
            f"This is PySpark {pyspark.__version__}. Spark changes its worker protocol in every "
            f"minor release, and UDF Bridge speaks that of {RELEASE}."
        )
    from pyspark.worker import main

    link = connect()
    buffer_size = int(os.environ["SPARK_BUFFER_SIZE"])
    output = BufferedWriter(FileIO(link.fileno(), "w", closefd=False), buffer_size)
    source = BufferedReader(_FlushingReader(link, output), 1 << 16)
    with suppress(ConnectionError):
        with suppress(SystemExit):
            while source.peek(1):
                main(source, output)
        # Leaving with input unread could reset the connection before Java has read our last words.
        while source.read(1 << 16):
            pass


class _FlushingReader(RawIOBase):
    """The worker keeps small results in its buffer; they must leave before it waits for input."""

    def __init__(self, link: socket.socket, output: BinaryIO) -> None:
        self._link = link
        self._output = output

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._output.flush()
        return self._link.recv_into(buffer)


def function(command: Command, pickled_types: Sequence[tuple[str | None, str]]) -> tuple[Any, Any]:
    """The pair that the stock worker expects. `pickled_types` has the keyword and the type of
    each argument if they arrive pickled: Spark then converts them as this does."""
    return _converting(command.function, pickled_types, 0), _parse(command.returns)


def table(command: Command, pickled_types: Sequence[tuple[str | None, str]]) -> Any:
    """The class alone, as the stock worker expects for a table function."""
    bare: Any = command.function
    return type(bare.__name__, (bare,), {"eval": _converting(bare.eval, pickled_types, 1)})


def _parse(type_json: str) -> Any:
    from pyspark.sql.types import _parse_datatype_json_string

    return _parse_datatype_json_string(type_json)


def _converting(
    target: Callable[..., Any], pickled_types: Sequence[tuple[str | None, str]], skip: int
) -> Callable[..., Any]:
    types = {
        keyword or position: dtype
        for position, (keyword, text) in enumerate(pickled_types, skip)
        if (dtype := _parse(text)).needConversion()
    }

    def convert(place: int | str, value: Any) -> Any:
        return types[place].fromInternal(value) if place in types else value

    def converting(*args: Any, **kwargs: Any) -> Any:
        positional = [convert(*pair) for pair in enumerate(args)]
        return target(*positional, **{name: convert(name, kwargs[name]) for name in kwargs})

    return converting if types else target
