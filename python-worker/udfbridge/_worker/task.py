"""What a runner works with: the functions, their types, and where the task has got to."""

import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

from udfbridge._standin.task_context import TaskContext
from udfbridge._values import Session
from udfbridge._worker.channel import Channel
from udfbridge._worker.init import Argument, FunctionInit, Init
from udfbridge._worker.surroundings import Surroundings
from udfbridge.types import DataType, StructType, from_json


class Function(NamedTuple):
    target: Callable[..., Any]
    arguments: list[Argument]
    returns: DataType

    @property
    def columns(self) -> list[int]:
        return [argument.column for argument in self.arguments]

    def positional(self, target: Callable[..., Any] | None = None) -> Callable[..., Any]:
        """The function, taking all its columns by position, keywords too."""
        call = target or self.target
        keywords = [argument.keyword for argument in self.arguments if argument.keyword]
        plain = len(self.arguments) - len(keywords)
        if not keywords:
            return call
        return lambda *args: call(*args[:plain], **dict(zip(keywords, args[plain:], strict=True)))


class Task:
    def __init__(self, init: Init, channel: Channel, group_mark: memoryview) -> None:
        conf = init.runner_conf
        if "udfbridge.profile" in conf:
            from udfbridge._worker.profiling import ProfilingClock

            channel.clock = ProfilingClock(conf["udfbridge.profile"])
        self.channel = channel
        self.clock = channel.clock
        self.conf = conf
        self.session = Session(
            conf["spark.sql.session.timeZone"], conf["udfbridge.pandasTypes"] == "exact"
        )
        # The columns of each input stream: a cogroup has two.
        self.inputs = [
            as_struct(from_json(init.eval_conf[key]))
            for key in ("input_type", "udfbridge.rightInputType")
            if key in init.eval_conf
        ]
        self.functions = [_load(function) for function in init.functions]
        TaskContext.current = TaskContext(init.partition)

        # Where a failure would be: which function, which rows of the task's input, which group.
        # The group's number plus one is in a mapped file, so that Java can read it after a crash.
        self.blamed = 0
        self.first_row, self.row_count = 0, 0
        self.group_mark = group_mark

        self._running = 0
        self._outside = Surroundings.now()
        self._surroundings = [self._outside] * len(self.functions)

    @property
    def column_types(self) -> list[DataType]:
        """The types that arguments can name: the input's, then each function's result."""
        return [field.dataType for field in self.inputs[0]] + [f.returns for f in self.functions]

    def at_rows(self, first: int, count: int) -> None:
        self.first_row, self.row_count = first, count

    def switch_to(self, function: int) -> None:
        """Functions that share a crossing each keep their own folder and environment."""
        self.blamed = function
        if function != self._running:
            self._surroundings[self._running] = self._surroundings[function].restore()
            self._running = function

    def leave(self) -> None:
        self._outside.restore()
        self.clock.stop()


def as_struct(dtype: DataType) -> StructType:
    assert isinstance(dtype, StructType)
    return dtype


def _load(init: FunctionInit) -> Function:
    target, returns = pickle.loads(init.command)
    return Function(target, init.arguments, from_json(returns))
