"""Serves one task after another on a socket."""

import json
import mmap
import os
import socket
import struct
import time
from contextlib import suppress
from functools import partial
from io import BufferedReader, FileIO

from udfbridge import _standin
from udfbridge._loading import LoadError
from udfbridge._values import Misfit
from udfbridge._worker import channel as wire
from udfbridge._worker import memory
from udfbridge._worker.channel import Cancelled, Channel, Disconnected
from udfbridge._worker.evals import EVALS
from udfbridge._worker.failure import explain_load_failure, user_traceback
from udfbridge._worker.heap import settled_heap
from udfbridge._worker.init import Init, parse_init
from udfbridge._worker.task import Task

_TRAILER = struct.Struct(">i6q3i")

# In less time than this a worker cannot touch enough memory to be worth a look.
_NOTABLE_MILLISECONDS = 2


def serve(link: socket.socket, notes_file: str) -> None:
    _standin.install()
    memory.keep_heap_warm()
    source = BufferedReader(FileIO(link.fileno(), closefd=False), 1 << 14)
    notes = _map_notes(notes_file)
    os.register_at_fork(after_in_child=partial(_disown, link.fileno()))
    with suppress(Disconnected, ConnectionError):
        while _serve_task(Channel(source), notes):
            pass


def _disown(descriptor: int) -> None:
    """A forked child that finds its way back here must not answer for the worker."""
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), descriptor, inheritable=False)


def _map_notes(path: str) -> memoryview:
    """Two numbers that outlive the worker: its group's mark, and its memory after loading."""
    with open(path, "w+b") as file:
        file.truncate(16)
        return memoryview(mmap.mmap(file.fileno(), 16)).cast("q")


def _serve_task(channel: Channel, notes: memoryview) -> bool:
    """Runs one task, and says whether the socket is fit for another."""
    if channel.read_int() != wire.INIT:
        return False
    began = time.time_ns() // 1_000_000
    init = parse_init(channel.read(channel.read_int()))
    notes[0] = notes[1] = 0
    _run(init, channel, notes)
    channel.flush()
    with channel.reading:
        if not channel.between_messages:
            return False
    channel.skip_input(EVALS[init.eval_type].pickled)
    ended = time.time_ns() // 1_000_000
    if ended - began >= _NOTABLE_MILLISECONDS:
        memory.release_unused()
    times = (began, began, ended, ended - began, 0, 0)
    channel.write(_TRAILER.pack(wire.TRAILER, *times, wire.END_OF_DATA, 0, wire.END_OF_TASK))
    channel.flush()
    return True


def _run(init: Init, channel: Channel, notes: memoryview) -> None:
    began, worker = time.monotonic(), os.getpid()
    try:
        task = Task(init, channel, notes)
        run = EVALS[init.eval_type].prepare(task)
    except BaseException as error:
        text = (
            explain_load_failure(error) if isinstance(error, LoadError) else user_traceback(error)
        )
        channel.write_error(text, json.dumps({"kind": "setup"}))
        return
    if 1000 * (time.monotonic() - began) >= _NOTABLE_MILLISECONDS:
        notes[1] = memory.held_bytes()
    try:
        channel.report(channel.position)  # Start-up is over.
        with settled_heap(task):
            run()
        channel.report(wire.STOPPED)
    except Cancelled:
        pass
    except Disconnected:
        raise
    except Misfit as misfit:
        if misfit.row is not None and task.row_count:
            task.at_rows(task.first_row + misfit.row, 1)
        channel.write_error(misfit.problem, json.dumps({"kind": "value", **_place(task)}))
    except BaseException as error:
        if os.getpid() != worker:
            raise  # A forked child ends as it would in plain Python.
        detail = {"kind": "raised", "type": type(error).__name__, **_place(task)}
        channel.write_error(user_traceback(error), json.dumps(detail))
    finally:
        task.leave()


def _place(task: Task) -> dict[str, int]:
    return {"function": task.blamed, "row": task.first_row, "rows": task.row_count}
