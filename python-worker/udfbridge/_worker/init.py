"""The message that starts a task."""

from io import BytesIO
from typing import NamedTuple

TABLE_EVAL_TYPES = (300, 301, 302)


class Argument(NamedTuple):
    column: int
    keyword: str | None


class FunctionInit(NamedTuple):
    arguments: list[Argument]
    command: bytes


class Init(NamedTuple):
    partition: int
    eval_type: int
    runner_conf: dict[str, str]
    eval_conf: dict[str, str]
    functions: list[FunctionInit]


def parse_init(message: bytes) -> Init:
    fields = _Fields(message)
    partition = fields.number()
    for _ in ("Python version", "task context", "folder"):
        fields.text()
    for _ in range(fields.number()):
        fields.text()  # an archive
    fields.number(1), fields.number()  # broadcasts
    eval_type, runner_conf, eval_conf = fields.number(), fields.mapping(), fields.mapping()
    if eval_type in TABLE_EVAL_TYPES:
        functions = [fields.table_function()]
    else:
        functions = [fields.function() for _ in range(fields.number())]
    return Init(partition, eval_type, runner_conf, eval_conf, functions)


class _Fields:
    def __init__(self, message: bytes) -> None:
        self._read = BytesIO(message).read

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self._read(size), "big", signed=True)

    def blob(self) -> bytes:
        return self._read(self.number())

    def text(self) -> str:
        return self.blob().decode()

    def mapping(self) -> dict[str, str]:
        return {self.text(): self.text() for _ in range(self.number())}

    def arguments(self) -> list[Argument]:
        return [
            Argument(self.number(), self.text() if self.number(1) else None)
            for _ in range(self.number())
        ]

    def function(self) -> FunctionInit:
        arguments = self.arguments()
        (command,) = (self.blob() for _ in range(self.number()))
        self.number(8)  # profiler id
        return FunctionInit(arguments, command)

    def table_function(self) -> FunctionInit:
        arguments = self.arguments()
        self.number(), self.number(1)  # no partition fields, no analyze result
        return FunctionInit(arguments, self.blob())
