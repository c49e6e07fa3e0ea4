"""A cell on UDF Bridge: in the JVM of GridServer.java, or through the command."""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import race_functions
from race_cells import Cell
from race_inputs import Input, Job, read_files, timed

HERE = Path(__file__).resolve().parent
LAUNCHER = HERE.parent / "udf-bridge"
LIBRARIES = HERE.parent / "target/launcher/lib"
SOURCES = HERE / "src/main/java/dev/udfbridge/benchmarks/grid"
SERVER = "dev.udfbridge.benchmarks.grid.GridServer"


class Bridge:
    """One JVM and one pool of workers for all cells, as PySpark has."""

    def __init__(self, workers: int, folder: Path, default_flags: bool) -> None:
        self._workers = workers
        subprocess.run([LAUNCHER, "--version"], check=True, stdout=subprocess.DEVNULL)  # Builds.
        classpath = f"{LIBRARIES}/*{os.pathsep}{folder}"
        subprocess.run(
            [_jdk("javac"), "-cp", classpath, "-d", folder, *SOURCES.iterdir()], check=True
        )
        program = ["-cp", classpath, SERVER]
        if default_flags:
            command = [_jdk("java"), "--add-opens=java.base/java.nio=ALL-UNNAMED", *program]
            environment = dict(os.environ)
        else:
            # The launcher holds the command's JVM flags, and the first class named is the one run.
            jars = os.pathsep.join([*map(str, LIBRARIES.glob("*.jar")), str(folder)])
            (folder / "java.args").write_text(f'-cp "{jars}" {SERVER}')
            command = [str(LAUNCHER)]
            given = os.environ.get("UDF_BRIDGE_JAVA_OPTS", "")
            environment = os.environ | {"UDF_BRIDGE_JAVA_OPTS": f"{given} @java.args"}
        environment["UDF_BRIDGE_PYTHON"] = sys.executable
        pipe = subprocess.PIPE
        self._server: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=environment
        )
        self._send({"workers": workers, "module": race_functions.__file__})

    def close(self) -> None:
        self._server.communicate()

    @contextlib.contextmanager
    def open(self, cell: Cell, inputs: list[Input]) -> Iterator[Job]:
        if cell.interface in ("cold", "parquet", "csv"):
            yield _Command(cell, inputs[0], self._workers)
            return
        queried = cell.interface in ("jdbc", "sql")
        self.ask(
            "open",
            source=cell.interface,
            inputs=[str(each.files("parquet") if queried else each.arrow()) for each in inputs],
            function=cell.function.__name__,
            mode=cell.mode,
            serializer=cell.serializer,
            returns=cell.returns,
            arguments=cell.arguments,
            keys=cell.keys,
            frame=cell.frame or [],
        )
        yield _Served(self, inputs[0].folder / "from-bridge.arrow")
        self.ask("close")

    def ask(self, action: str, **details: Any) -> Any:
        self._send({"action": action, "details": details})
        answer = self._server.stdout.readline()
        if not answer:
            sys.exit("UDF Bridge failed. See its message above.")
        return json.loads(answer)

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self._server.stdin, flush=True)


def _jdk(program: str) -> str:
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", program)) if home else program


class _Served:
    def __init__(self, bridge: Bridge, output: Path) -> None:
        self._bridge, self._output = bridge, output

    def run(self) -> float:
        return float(self._bridge.ask("run"))

    def result(self) -> pa.Table:
        self._bridge.ask("write", path=str(self._output))
        return pa.ipc.open_file(self._output).read_all()


class _Command:
    """From files to a file. Start-up counts only in the cell that is about it."""

    def __init__(self, cell: Cell, rows: Input, workers: int) -> None:
        self._cold = cell.interface == "cold"
        self._extension = "parquet" if self._cold else cell.interface
        self._source = rows.files(self._extension)
        self._few_rows = Input(cell, 10, 0, rows.folder, workers).files(self._extension)
        self._output = rows.folder / f"from-bridge.{self._extension}"
        options = {
            "udf": f"{race_functions.__file__}:{cell.function.__name__}",
            "mode": cell.mode,
            "serializer": cell.serializer,
            "returns": cell.returns,
            "args": ",".join(cell.arguments),
            "as": "result",
            "python": sys.executable,
            "workers": workers,
            "output": self._output,
        }
        self._options = [f"--{name}={value}" for name, value in options.items() if value]

    def run(self) -> float:
        start_up = 0 if self._cold else self._seconds(self._few_rows)
        return self._seconds(self._source) - start_up

    def result(self) -> pa.Table:
        self._seconds(self._source)
        return read_files(self._output, self._extension)

    def _seconds(self, source: Path) -> float:
        return timed(lambda: subprocess.check_call([LAUNCHER, "run", source, *self._options]))
