import json
from textwrap import dedent

import pytest

from udfbridge._loading import LoadError

FUTURE = "from __future__ import annotations\n"
IMPORTS = """
import dataclasses, datetime, decimal, functools
from typing import *
from udfbridge import *
from udfbridge.types import *
"""
LIBRARIES = "import pandas as pd, pyarrow as pa\n"


@pytest.fixture(params=["evaluated", "postponed", "unresolvable"])
def head(request):
    if request.param == "unresolvable":
        return FUTURE + IMPORTS
    pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    return (FUTURE if request.param == "postponed" else "") + IMPORTS + LIBRARIES


PANDAS, ARROW = '@pandas_udf("long")', '@arrow_udf("long")'
FRAMES = "Iterator[pd.DataFrame]"
MODES = [
    ("", "(x)", "row python"),
    ("", "(x: list[int]) -> int", "row python"),
    ("", "(x: pd.Series, by: int = 2) -> pd.Series", "scalar pandas"),
    ("", "(*x: pd.Series) -> pd.DataFrame", "scalar pandas"),
    ("", "(x: pd.DataFrame) -> pd.Series", "scalar pandas"),
    ("", "(x: Union[pd.Series, pd.DataFrame])", "scalar pandas"),
    ("", "(x: pa.Int64Array) -> pa.Array", "scalar pyarrow"),
    ("", "(x: Iterator[pd.Series]) -> Iterator[pd.Series]", "iterator pandas"),
    ("", f"(x: Iterator[Tuple[pd.DataFrame, ...]]) -> {FRAMES}", "iterator pandas"),
    ("", f"(x: {FRAMES}) -> {FRAMES}", "map pandas"),
    ("", "(x: Iterable[pa.RecordBatch])", "map pyarrow"),
    ("", "(x: pd.DataFrame) -> pd.DataFrame", "grouped-map pandas"),
    ("", "(key: Tuple[pa.Scalar, ...], x: pa.Table) -> pa.Table", "grouped-map pyarrow"),
    ("", f"(key, x: {FRAMES}) -> {FRAMES}", "grouped-map pandas streams"),
    ("", "(key, a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame", "cogrouped-map pandas"),
    ("", "(x: pd.Series) -> float", "grouped-agg pandas"),
    ("", "(x: Iterator[pa.Array]) -> pa.Scalar", "grouped-agg pyarrow streams"),
    ("@udf", "(x: pd.Series) -> pd.Series", "scalar pandas"),
    ("@udf(useArrow=True)", "(x: pd.Series) -> pd.Series", "row python"),
    (PANDAS, "(x)", "scalar pandas"),
    (PANDAS, "(x: pd.DataFrame) -> pd.DataFrame", "scalar pandas"),
    (PANDAS, f"(x: {FRAMES}) -> {FRAMES}", "iterator pandas"),
    (ARROW, "(x)", "scalar pyarrow"),
    ('@pandas_udf("a int", PandasUDFType.GROUPED_MAP)', "(x)", "grouped-map pandas"),
    ('@arrow_udf("int", ArrowUDFType.GROUPED_AGG_ITER)', "(x)", "grouped-agg pyarrow streams"),
]


def test_modes_are_inferred(project, head):
    functions = [f"{above}\ndef f{n}{hints}: ...\n" for n, (above, hints, _) in enumerate(MODES)]
    project.write(head + "".join(functions))
    for number, (above, hints, expected) in enumerate(MODES):
        found = project.describe(f"f{number}")
        streams = " streams" * found["streams_groups"]
        assert f"{found['mode']} {found['container']}{streams}" == expected, (above, hints)


RECORDS = """
class Point(NamedTuple):
    x: float
    tags: list[str]
@dataclasses.dataclass
class Box:
    corner: Optional[Point]
    limit: ClassVar[int] = 3
class Entry(TypedDict):
    day: datetime.date
@dataclasses.dataclass
class Tree:
    children: list["Tree"]
"""
POINT = "struct<`x`:double,`tags`:array<string>>"
RETURNS = {
    "int": "bigint",
    "'bool'": "boolean",
    "bytes | None": "binary",
    "Annotated[Optional[datetime.datetime], 'when']": "timestamp",
    "datetime.timedelta": "interval day to second",
    "decimal.Decimal": "decimal(38,18)",
    "Dict[str, List[datetime.time]]": "map<string,array<time>>",
    "tuple[int, ...]": "array<bigint>",
    "Box": f"struct<`corner`:{POINT}>",
    "Entry": "struct<`day`:date>",
    **dict.fromkeys(["list", "int | str", "Any", "None", "Tree", "'Unknown'", "'not ! one'"]),
}


def test_return_types_come_from_hints(project, head):
    functions = [f"def f{n}(x) -> {hint}: ...\n" for n, hint in enumerate(RETURNS)]
    project.write(head + RECORDS + "".join(functions))
    assert {hint: project.describe(f"f{n}")["returns"] for n, hint in enumerate(RETURNS)} == RETURNS


def test_the_decorator_outranks_the_hint(project):
    project.write(IMPORTS + dedent("""
        @udf
        def bare(x) -> int: ...
        @udf(ArrayType(StructType().add("a`b c", LongType())), useArrow=False)
        def f(x) -> int: ...
        """))  # fmt: skip
    assert project.describe("bare")["returns"] == "string"
    assert project.describe()["returns"] == "array<struct<`a``b c`:bigint>>"
    assert project.describe()["serializer"] == "pickle"


def test_hints_are_seen_through_partials_wrappers_and_objects(project, head):
    project.write(head + dedent("""
        Column = "pd.Series"
        def scale(x: Column, by) -> Column: ...
        class Scale:
            def __call__(self, x: Column) -> Column: ...
        a, b, c = functools.partial(scale, by=2), Scale(), functools.cache(scale)
        """))  # fmt: skip
    assert [project.describe(name)["mode"] for name in "abc"] == ["scalar"] * 3


def test_parameters(project):
    project.write("async def f(a, /, b=1, *c, d, **e): ...\ng = max")
    found = json.loads(json.dumps(project.describe()))
    assert [tuple(each.values()) for each in found["parameters"]] == [
        ("a", False, "positional"),
        ("b", True, "positional"),
        ("c", False, "varargs"),
        ("d", False, "keyword"),
        ("e", False, "varkw"),
    ]
    assert found["is_async"]
    assert project.describe("g")["parameters"] is None


def test_table_classes(project, head):
    project.write(head + RECORDS + dedent("""
        class Plain:
            def eval(self, text) -> Iterator[Point]: ...
        @udtf(returnType="a int")
        class Hinted:
            def eval(self, text: pa.Array): ...
        Declared = arrow_udtf(Plain, returnType="a int")
        """))  # fmt: skip
    plain = project.describe("Plain")
    assert (plain["mode"], plain["container"], plain["returns"]) == ("table", "python", POINT)
    assert [each["name"] for each in plain["parameters"]] == ["text"]
    for name in "Hinted", "Declared":
        assert project.describe(name)["container"] == "pyarrow"


def test_the_asked_mode_wins(project):
    project.write("def f(x: 'Iterator[pd.DataFrame]'): ...\ndef g(x: 'pa.Array') -> int: ...")
    assert project.describe("f", "grouped-map")["streams_groups"]
    window = project.describe("g", "window")
    assert (window["mode"], window["container"]) == ("window", "pyarrow")


@pytest.mark.parametrize(
    ("source", "mode", "message"),
    [
        ("class f: ...", "table", "class with an eval method"),
        ("class f:\n def eval(self): ...", "scalar", "Use table mode"),
        ("def f(a, b): ...", "map", r"f\(a, b\) cannot run in map mode"),
        ("def f(a): ...", "cogrouped-map", "two frames"),
        ("async def f(a): ...", "scalar", "async"),
        ("def f(a): ...", "rows", "no mode 'rows'"),
    ],
)
def test_a_mode_that_cannot_fit_is_refused(project, source, mode, message):
    with pytest.raises(LoadError, match=message):
        project.write(source).describe(mode=mode)
