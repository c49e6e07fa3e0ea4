"""Calls a function again on the batch that it failed on, in this process and with no Java.

The folder `udfbridge` beside this file is the worker's own code, so the function gets the same
arguments as in the job, and its results meet the same checks.
"""

import argparse
import json
import os
import pdb
import pickle
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any, cast

from udfbridge import _standin
from udfbridge._worker import channel as wire
from udfbridge._worker import command
from udfbridge._worker.evals import EVALS
from udfbridge._worker.init import FunctionInit, Init, parse_init
from udfbridge._worker.task import Task

HERE = Path(__file__).resolve().parent
FAILURE = json.loads((HERE / "failure.json").read_text("utf-8"))
GROUPED = FAILURE["mode"] in ("grouped-map", "grouped-agg", "cogrouped-map", "window")
RAISED = "The function failed with "


class Saved:
    """The task's init, and the input that followed it, as they crossed."""

    def __init__(self) -> None:
        data = (HERE / "task.bin").read_bytes()
        end = 8 + wire.INT.unpack_from(data, 4)[0]
        self.init = parse_init(data[8:end])
        self.pickled = EVALS[self.init.eval_type].pickled
        # Each ending closes the input wherever it was cut. An empty Arrow message is two zeros.
        self._ending = wire.INT.pack(wire.END_OF_DATA) if self.pickled else bytes(12)
        self._input = data[end:]

    def whole(self) -> bytes:
        return self._input + self._ending

    def rows(self, start: int, stop: int) -> bytes:
        if self.pickled:
            _, *columns = pickle.loads(self._input[4:])
            frame = pickle.dumps((stop - start, *(column[start:stop] for column in columns)))
            return wire.INT.pack(len(frame)) + frame + self._ending
        batch = self._batch()[start:stop]
        return b"".join([batch.schema.serialize(), batch.serialize(), self._ending])

    def count(self) -> int:
        return int(pickle.loads(self._input[4:])[0] if self.pickled else self._batch().num_rows)

    def arguments(self, row: int) -> str:
        if self.pickled:
            values = [repr(column[row]) for column in pickle.loads(self._input[4:])[1:]]
        else:
            values = [repr(column[row].as_py()) for column in self._batch().columns]
        fields = json.loads(self.init.eval_conf["input_type"])["fields"]
        return ", ".join(f"{f['name']}={v:.200}" for f, v in zip(fields, values, strict=True))

    def _batch(self) -> Any:
        import pyarrow as pa

        return pa.ipc.open_stream(self._input).read_next_batch()


class Unsent(wire.Channel):
    """Reads saved input, and drops the results once they have been checked."""

    def write(self, *parts: Any) -> None:
        pass

    def flush(self) -> None:
        self._pending.clear()


class Relocated:
    """A command that loads the saved copy of the function's file if the original is gone."""

    def __init__(self, pickled: bytes) -> None:
        self._spec = _SpecUnpickler(BytesIO(pickled)).load()
        code = self._spec["code"]
        if code.get("file") and not os.path.exists(code["file"]):
            copy = HERE / "code" / os.path.basename(code["file"])
            code.update(file=str(copy), root=str(copy.parent))

    def __reduce__(self) -> tuple[Any, ...]:
        return command.load, (self._spec,)


class _SpecUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return dict if found is command.load else found


def rerun(init: Init, data: bytes) -> None:
    _standin.install()
    zone = init.runner_conf["spark.sql.session.timeZone"]
    # POSIX counts a fixed offset westwards.
    westward = zone.translate(str.maketrans("+-", "-+"))
    os.environ["TZ"] = f"<{zone.replace(':', '')}>{westward}" if zone[0] in "+-" else zone
    os.environ["UDF_BRIDGE_TIME_ZONE"] = zone
    time.tzset()
    init.runner_conf.pop("udfbridge.profile", None)
    functions = [
        FunctionInit(each.arguments, pickle.dumps(Relocated(each.command)))
        for each in init.functions
    ]
    channel = Unsent(BufferedReader(cast(Any, BytesIO(data))))
    task = Task(init._replace(functions=functions), channel, memoryview(bytearray(16)).cast("q"))
    EVALS[init.eval_type].prepare(task)()


def outcome(start: int, stop: int, timeout: float | None) -> str | None:
    """How these rows fail, if they do. Each trial has its own process, which a crash may end."""
    trial = [sys.executable, "-X", "faulthandler", __file__, f"--rows={start}:{stop}"]
    environment = {"PYTHONHASHSEED": "0", **os.environ}
    try:
        done = subprocess.run(trial, capture_output=True, timeout=timeout, env=environment)
    except subprocess.TimeoutExpired:
        return "a timeout"
    said = done.stdout.decode(errors="replace").rstrip().rpartition("\n")[2]
    if done.returncode == 0:
        # A function may also end its process with this code.
        return None if said.startswith("The function did not fail") else "the exit code 0"
    if said.startswith(RAISED):
        return said.removeprefix(RAISED).rstrip(".")
    return f"signal {-done.returncode}" if done.returncode < 0 else f"exit code {done.returncode}"


def bisect(saved: Saved, timeout: float | None) -> str:
    if FAILURE["mode"] not in ("row", "scalar"):
        return (
            f"In {FAILURE['mode']} mode rows depend on each other, so they cannot be tried apart. "
            "Debug the whole batch with --pdb."
        )
    start, stop, first = 0, saved.count(), FAILURE["first_row"]
    if FAILURE["rows"] == 1 and stop > 1:
        return f"The job itself named the guilty row: {first}."
    failure = outcome(start, stop, timeout)
    if failure is None:
        return "The batch does not fail by itself. Suspect earlier batches, memory or chance."
    while stop - start > 1:
        middle = (start + stop) // 2
        if outcome(start, middle, timeout) == failure:
            stop = middle
        elif outcome(middle, stop, timeout) == failure:
            start = middle
        else:
            return (
                f"No single row is to blame. Rows {first + start} to {first + stop - 1} fail "
                f"together with {failure}, but neither half of them does.\n"
                f"Debug them with --rows {start}:{stop} --pdb."
            )
    return (
        f"Row {first + start} fails alone, with {failure}: {saved.arguments(start)}\n"
        f"Debug it with --rows {start}:{stop} --pdb."
    )


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pdb", action="store_true", help="open the debugger where it fails")
    parser.add_argument("--rows", metavar="FROM:TO", help="only these rows of the batch, from 0")
    parser.add_argument("--bisect", action="store_true", help="look for a row that fails alone")
    parser.add_argument("--timeout", type=float, help="seconds for each trial of --bisect")
    chosen = parser.parse_args()
    if chosen.rows is not None:
        start, _, stop = chosen.rows.partition(":")
        if GROUPED or not (start.isdecimal() and stop.isdecimal() and int(start) < int(stop)):
            parser.error("--rows takes a range such as 7:8, and is not for grouped modes")
        chosen.rows = int(start), int(stop)
    return chosen


def main() -> int:
    chosen, saved = options(), Saved()
    if chosen.bisect:
        print(bisect(saved, chosen.timeout))
        return 0
    data = saved.whole()
    if chosen.rows:
        start, stop = chosen.rows
        if stop > saved.count():
            sys.exit(f"The batch has {saved.count()} rows. Choose --rows among them.")
        data = saved.rows(start, stop)
    try:
        rerun(saved.init, data)
    except BaseException as error:
        traceback.print_exc()
        print(f"\n{RAISED}{type(error).__name__}.", flush=True)
        if chosen.pdb:
            with suppress(KeyboardInterrupt):
                pdb.post_mortem(error.__traceback__)
        return 1
    print("\nThe function did not fail.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
