"""Explains the bytes of one task, field by field. It runs in a worker, as a row function."""

import json
import pickletools
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice
from typing import Any

from udfbridge._worker import channel as wire
from udfbridge._worker.evals import EVALS
from udfbridge._worker.init import TABLE_EVAL_TYPES

SHOWN_BYTES = 8
SHOWN_OPCODES = 60
SHOWN_VALUES = 8
SHOWN_CHARACTERS = 100


def annotate(sent: bytes, received: bytes, sent_log: str, received_log: str, most: int) -> str:
    """The first `most` messages each way. A log has the end and time of each piece of bytes."""
    java, python = _Java(sent, json.loads(sent_log)), _Python(received, json.loads(received_log))
    messages = java.explain(most)
    python.ours = java.ours
    messages += python.explain(most)
    return "\n".join(text for _, text in sorted(messages, key=lambda message: message[0]))


def _short(value: object) -> str:
    """Data is shown by its repr, so that none of it can act on a terminal."""
    text = repr(value)
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "..."


class _Direction:
    """A cursor that notes a line for each field that it reads."""

    label: str

    def __init__(self, data: bytes, log: list[list[int]]) -> None:
        self.data, self.at, self.ours = data, 0, False
        self._log = log
        self._lines: list[str] = []
        self._schema: Any = None

    def messages(self) -> Iterator[str]:
        """Reads one message after another, and gives the title of each."""
        raise NotImplementedError

    def explain(self, most: int) -> list[tuple[int, str]]:
        found, start = [], 0
        with suppress(EOFError):
            for title in islice(self.messages(), most):
                time = self._time_of(self.at)
                head = f"{time / 1e6:.3f} ms  {self.label}  {title}, {self.at - start:,} bytes"
                found.append((time, "\n".join([head, *self._lines, ""])))
                self._lines, start = [], self.at
        if self._log and (left := self._log[-1][0] - start):
            found.append((self._log[-1][1], f"{self.label}  {left:,} more bytes are not shown\n"))
        return found

    def _time_of(self, end: int) -> int:
        return self._log[bisect_left(self._log, [end])][1]

    def note(self, start: int, size: int, meaning: str) -> None:
        shown = self.data[start : start + min(size, SHOWN_BYTES)].hex(" ")
        self._lines.append(f"{start:8}  {shown + ' ..' * (size > SHOWN_BYTES):26}  {meaning}")

    def aside(self, text: str) -> None:
        self._lines.append(" " * 38 + text)

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise EOFError
        self.at += size
        return self.data[self.at - size : self.at]

    def peek(self) -> int:
        value = int.from_bytes(self.take(4), "big", signed=True)
        self.at -= 4
        return value

    def number(self, meaning: str, size: int = 4) -> int:
        value = int.from_bytes(self.take(size), "big", signed=True)
        self.note(self.at - size, size, f"{meaning}: {value}")
        return value

    def text(self, meaning: str) -> str:
        start, size = self.at, self.peek()
        value = self.take(4 + size)[4:].decode()
        self.note(start, 4 + size, f"{meaning}: {_short(value)}")
        return value

    def mark(self, title: str) -> str:
        self.number("marker")
        return title

    def pickle(self, meaning: str) -> None:
        """The pickle is only taken apart, never loaded."""
        frame = self.take(self.number(f"length of {meaning}"))
        start = self.at - len(frame)
        source = BytesIO(frame)
        for opcode, argument, at in islice(pickletools.genops(source), SHOWN_OPCODES):
            value = "" if opcode.arg is None else " " + _short(argument)
            self.note(start + (at or 0), source.tell() - (at or 0), f"  {opcode.name}{value}")
        if left := len(frame) - source.tell():
            self.aside(f"  and {left:,} more bytes of opcodes")

    def arrow(self) -> str:
        import pyarrow as pa

        start = self.at
        length = int.from_bytes(self.take(8)[4:], "little")
        self.note(start, 4, "an Arrow message follows")
        self.note(start + 4, 4, f"length of its metadata, little-endian: {length}")
        if not length:
            return "end of Arrow stream"
        self.take(length)
        try:
            message = pa.ipc.read_message(pa.py_buffer(self.data).slice(start))
        except OSError:  # The body is past the bytes that were kept.
            raise EOFError from None
        self.note(start + 8, length, f"metadata, a flatbuffer: {message.type}")
        if message.type == "schema":
            self._schema = pa.ipc.read_schema(message)
            for field in self._schema:
                self.aside(f"  column {_short(field.name)}: {_short(str(field.type))}")
            return "Arrow schema"
        body = self.at - message.body.address
        self.take(message.body.size)
        batch = pa.ipc.read_record_batch(message, self._schema)
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            self._buffers(name, column, body)
        return f"Arrow batch of {batch.num_rows:,} rows"

    def _buffers(self, name: str, column: Any, body: int) -> None:
        """Arrays are views of the message, so a buffer's address gives its place on the wire."""
        import pyarrow as pa

        kind = column.type
        buffers = column.buffers()[: kind.num_buffers]
        varies = pa.types.is_string(kind) or pa.types.is_binary(kind) or hasattr(column, "offsets")
        roles = ["validity", "offsets", "bytes"] if varies else ["validity", "values"]
        for role, buffer in zip(roles, buffers, strict=False):
            title = f"{_short(name)} {role}"
            if buffer is None or not buffer.size:
                self.aside(f"{title}: no bytes")
            else:
                meaning = f"{title}, {buffer.size:,} bytes: {_contents(role, buffer, column)}"
                self.note(body + buffer.address, buffer.size, meaning)
        if pa.types.is_struct(kind):
            for index, field in enumerate(kind):
                self._buffers(f"{name}.{field.name}", column.field(index), body)
        elif hasattr(column, "offsets"):
            self._buffers(f"{name}[]", column.values, body)


def _contents(role: str, buffer: Any, column: Any) -> str:
    import pyarrow as pa

    first = column[:SHOWN_VALUES]
    if role == "bytes":
        return _short(buffer[: min(buffer.size, SHOWN_CHARACTERS)].to_pybytes())
    if role == "validity":
        values = [int(valid) for valid in first.is_valid().to_pylist()]
    elif role == "offsets":
        values = pa.Array.from_buffers(pa.int32(), len(first) + 1, [None, buffer]).to_pylist()
    else:
        values = first.cast(pa.string()).to_pylist()
    return " ".join("NULL" if value is None else str(value) for value in values) + " ..." * (
        len(column) > len(first)
    )


class _Java(_Direction):
    label = "Java -> Python"

    def messages(self) -> Iterator[str]:
        pickled = EVALS[self._init()].pickled
        yield "init"
        while True:
            marker = self.peek()
            if marker == wire.END_OF_TASK:
                yield self.mark("end of task")
            elif marker == wire.CANCEL:
                yield self.mark("cancel")
            elif pickled and marker == wire.END_OF_DATA:
                yield self.mark("end of input")
            elif pickled:
                self.pickle("the pickle")
                yield "pickled batch"
            elif marker == wire.ARROW_MESSAGE:
                yield self.arrow()
            elif marker == wire.PACKED_GROUPS:
                yield self._pack()
            else:
                streams = self.number("Arrow streams in the next group")
                yield "start of group" if streams else "end of groups"

    def _init(self) -> int:
        for meaning in ("marker", "length of the rest", "partition"):
            self.number(meaning)
        for meaning in ("Python version", "task context", "folder for the module path"):
            self.text(meaning)
        self.number("archives")
        self.number("broadcasts are encrypted", 1)
        self.number("broadcasts")
        eval_type = self.number("eval type")
        for conf in ("runner conf", "eval conf"):
            for _ in range(self.number(f"entries in the {conf}")):
                self.ours |= self.text("  key").startswith("udfbridge.")
                self.text("  value")
        if eval_type in TABLE_EVAL_TYPES:
            self._table_function()
        else:
            for _ in range(self.number("functions")):
                self._function()
        return eval_type

    def _function(self) -> None:
        self._arguments()
        for _ in range(self.number("commands in the chain")):
            self.pickle("the command, which loads the function")
        self.number("profiler id", 8)

    def _table_function(self) -> None:
        self._arguments()
        self.number("partition fields")
        self.number("has an analyze result", 1)
        self.pickle("the command, which loads the class")
        self.text("return type")
        self.text("name")

    def _arguments(self) -> None:
        for _ in range(self.number("arguments, or numbers in a group's key layout")):
            self.number("  column or number")
            if self.number("  has a keyword", 1):
                self.text("  keyword")

    def _pack(self) -> str:
        self.number("marker")
        streams, groups = self.number("Arrow streams"), self.number("groups")
        for _ in range(streams):
            for group in range(min(groups, SHOWN_VALUES)):
                self.number(f"  rows in group {group}")
            if groups > SHOWN_VALUES:
                self.take(4 * (groups - SHOWN_VALUES))
                self.aside(f"  and the rows in {groups - SHOWN_VALUES:,} more groups")
        return "packed groups"


class _Python(_Direction):
    label = "Python -> Java"

    def messages(self) -> Iterator[str]:
        while True:
            marker = self.peek()
            if marker == wire.PROGRESS:
                yield self._progress()
            elif marker == wire.ARROW_OUTPUT:
                yield self.mark("start of Arrow output")
            elif marker == wire.ARROW_MESSAGE:
                yield self.arrow()
            elif marker == wire.ERROR:
                yield self._error()
            elif marker == wire.TRAILER:
                yield self._trailer()
            else:
                self.pickle("the pickle")
                yield "pickled results"

    def _progress(self) -> str:
        self.number("marker")
        if self.number("bytes of input done with", 8) == wire.STOPPED:
            self.aside("  which says that the function will read no more")
        for phase in ("decoding", "the function", "checking and encoding", "the socket"):
            self.number(f"nanoseconds so far in {phase}", 8)
        return "progress"

    def _error(self) -> str:
        self.number("marker")
        self.text("traceback")
        if self.ours:
            self.text("detail")
        return "error"

    def _trailer(self) -> str:
        self.number("marker")
        for moment in ("began", "had read init", "ended"):
            self.number(f"epoch milliseconds when the task {moment}", 8)
        for count in ("milliseconds of work", "bytes spilled from memory", "bytes spilled to disk"):
            self.number(count, 8)
        self.number("marker")
        for _ in range(self.number("accumulator updates")):
            self.pickle("an update")
        self.number("-4 if the worker can take another task")
        return "trailer"
