"""The worker's entry point: settle into a process group, connect, and serve tasks."""

import faulthandler
import os
import signal
import socket
import struct
import sys

from udfbridge._worker.memory import accept_limits

# Sends the worker each signal that the JVM names, and kills its group when the JVM lets go. It is
# a process because no Python thread runs while native code holds the interpreter's lock.
WATCHDOG = 'trap "" INT TERM HUP; while read name; do kill -s "$name" "$1"; done; kill -s KILL 0'


def main(kind: str, notes_file: str, stack_file: str) -> None:
    del sys.argv[1:]  # A user's module may parse them.
    _tie_to_jvm()
    accept_limits()
    _record_stacks(stack_file)
    if kind == "pyspark":
        from udfbridge._worker.stock import serve as serve_stock

        serve_stock(_connect)
    else:
        from udfbridge._worker.serve import serve

        serve(_connect(), notes_file)


def _tie_to_jvm() -> None:
    """Hands standard input, which is a pipe from the JVM, to the watchdog."""
    os.setsid()
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    shell = ["sh", "-c", WATCHDOG, "udf-bridge-watchdog", str(os.getpid())]
    os.posix_spawn("/bin/sh", shell, {}, file_actions=silence)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)


def _record_stacks(path: str) -> None:
    """A crash, or the signal that Java sends before a kill, writes the Python stack to a file."""
    stacks = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    faulthandler.enable(stacks, all_threads=False)
    faulthandler.register(signal.SIGVTALRM, stacks, all_threads=True)


def _connect() -> socket.socket:
    path = os.environ.pop("PYTHON_WORKER_FACTORY_SOCK_PATH", None)
    link = socket.socket(socket.AF_UNIX if path else socket.AF_INET)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 << 20)
    if path:
        link.connect(path)
    else:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.connect(("127.0.0.1", int(os.environ.pop("PYTHON_WORKER_FACTORY_PORT"))))
        secret = os.environ.pop("PYTHON_WORKER_FACTORY_SECRET").encode()
        link.sendall(struct.pack(">i", len(secret)) + secret)
        if link.recv(6, socket.MSG_WAITALL) != b"\0\0\0\2ok":
            raise SystemExit("The JVM refused this worker's secret.")
    link.sendall(struct.pack(">i", os.getpid()))
    return link
