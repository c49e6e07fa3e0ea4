"""The table of eval types. Modules load when first needed: pickled rows need no pyarrow."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

from udfbridge._worker.task import Task

PICKLED = "udfbridge._worker.pickled_rows:PickledRows"
ARROW_ROWS = "udfbridge._worker.arrow_io:ArrowRows"
PANDAS = "udfbridge._values.pandas_container:PandasContainer"
PYARROW = "udfbridge._values.pyarrow_container:PyarrowContainer"


class Eval(NamedTuple):
    """`runner` drives the function; `container` makes what the function gets."""

    runner: str
    container: str
    options: tuple[str, ...] = ()

    @property
    def pickled(self) -> bool:
        return self.container == PICKLED

    def prepare(self, task: Task) -> Callable[[], None]:
        """Imports what the task needs, so that a missing package is a failure to start."""
        owner = task if self.container in (PICKLED, ARROW_ROWS) else task.session
        container = _find(self.container)(owner)
        runner = _find("udfbridge._worker." + self.runner)
        return partial(runner, task, container, **dict.fromkeys(self.options, True))


def _find(path: str) -> Callable[..., None]:
    module, name = path.split(":")
    found: Callable[..., None] = getattr(import_module(module), name)
    return found


EVALS = {
    100: Eval("rows:run_rows", PICKLED),
    101: Eval("rows:run_rows", ARROW_ROWS),
    200: Eval("batches:run_scalar", PANDAS),
    250: Eval("batches:run_scalar", PYARROW),
    204: Eval("batches:run_iterator", PANDAS),
    251: Eval("batches:run_iterator", PYARROW),
    205: Eval("batches:run_map", PANDAS),
    207: Eval("batches:run_map", PYARROW),
    201: Eval("grouped:run_grouped_map", PANDAS),
    209: Eval("grouped:run_grouped_map", PYARROW, ("in_struct",)),
    216: Eval("grouped:run_grouped_map", PANDAS, ("streams",)),
    215: Eval("grouped:run_grouped_map", PYARROW, ("streams", "in_struct")),
    206: Eval("grouped:run_grouped_map", PANDAS),
    210: Eval("grouped:run_grouped_map", PYARROW),
    202: Eval("aggregates:run_aggregates", PANDAS),
    252: Eval("aggregates:run_aggregates", PYARROW),
    217: Eval("aggregates:run_aggregates", PANDAS, ("streams",)),
    254: Eval("aggregates:run_aggregates", PYARROW, ("streams",)),
    203: Eval("aggregates:run_windows", PANDAS),
    253: Eval("aggregates:run_windows", PYARROW),
    300: Eval("tables:run_table", PICKLED),
    301: Eval("tables:run_table", ARROW_ROWS),
    302: Eval("batches:run_batch_table", PYARROW),
}
