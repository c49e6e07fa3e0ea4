import json
import pickle
import sys

import pytest

from udfbridge._loading import LoadError, load

COUNTED = """
    import pathlib
    with open(pathlib.Path(__file__).with_name("runs"), "a") as runs:
        runs.write("x")
    class Point:
        pass
    def f():
        return Point()
    def g():
        return 2
    """


@pytest.mark.parametrize("file", ["udfs.py", "my-udfs.py", "json.py", "a.b.py", "sub dir/1.py"])
def test_a_file_of_any_name_runs_once_and_its_classes_pickle(project, file):
    project.write(COUNTED, file)
    point = project.function("f", file=file)()
    assert project.function("g", file=file)() == 2
    assert type(pickle.loads(pickle.dumps(point))) is type(point)
    assert (project.root / file).with_name("runs").read_text() == "x"
    assert sys.modules["json"] is json


def test_a_file_does_not_hide_the_library_it_is_named_after(project):
    project.write("import colorsys\nf = colorsys.rgb_to_hsv", "colorsys.py")
    assert project.function(file="colorsys.py")(0, 0, 0) == (0, 0, 0)


def test_a_file_that_a_sibling_imported_does_not_run_again(project):
    project.write(COUNTED, "first.py").write("from first import g")
    assert project.function("g") is project.function("g", file="first.py")
    assert (project.root / "runs").read_text() == "x"


def test_relative_imports(project):
    project.write("", "shop/__init__.py").write("RATE = 3", "shop/rates.py")
    project.write("from .rates import RATE\nf = lambda x: x * RATE", "shop/fees.py")
    by_name = load({"root": str(project.root), "module": "shop.fees", "name": "f"}).function
    assert by_name(2) == 6
    assert project.function(file="shop/fees.py") is by_name


def test_relative_imports_in_a_file_at_the_root(project):
    project.write("RATE = 3", "rates.py").write("from . import rates\nf = lambda: rates.RATE")
    assert project.function()() == 3


def test_an_installed_module_and_a_dotted_name():
    assert load({"module": "math", "name": "sqrt"}).function(9) == 3
    assert load({"module": "os", "name": "path.basename"}).function("a/b") == "b"


def test_decorated_methods(project):
    project.write("""
        from udfbridge import udf
        class Text:
            suffix = "!"
            @staticmethod
            @udf("string")
            def upper(s): return s.upper()
            @udf("string")
            def shout(self, s): return s + self.suffix
        text = Text()
        """)
    assert project.function("Text.upper")("a") == "A"
    assert project.function("text.shout")("a") == "a!"
    assert [each["name"] for each in project.describe("text.shout")["parameters"]] == ["s"]


def test_a_factory_is_called_once_for_each_set_of_arguments(project):
    project.write("""
        from udfbridge import udf
        def f(by=1, plus=0):
            return udf(lambda x: x * by + plus, "long")
        """)
    made = project.function(factory={"by": 2, "plus": 1})
    assert made(3) == 7
    assert project.function(factory={"plus": 1, "by": 2}) is made
    assert project.function(factory={"by": 2.0, "plus": 1}) is not made
    assert project.function(factory={})(3) == 3


@pytest.mark.parametrize(
    ("source", "more", "message", "cause"),
    [
        ("", {"file": "other.py"}, r"other\.py: No such file", None),
        ("def fee(): ...\ndef tax(): ...", {"name": "Fees"}, "fee, tax. Did you mean fee?", None),
        ("f = 3", {}, "int object, which cannot be called", None),
        ("if __name__ == '__main__':\n def f(): ...", {}, "Move it to the top level", None),
        ("import postage.tables", {}, "pip install postage$", ModuleNotFoundError),
        ("x = 1\ndef f(:", {}, "SyntaxError.*line 2", SyntaxError),
        ("raise SystemExit(0)", {}, "SystemExit", SystemExit),
        ("1 / 0", {}, "ZeroDivisionError", ZeroDivisionError),
        ("def f(): ...", {"factory": {"a": 1}}, "factory f.*'a'", TypeError),
        ("def f(): return 3", {"factory": {}}, "returned a int", None),
    ],
)
def test_failures_are_explained(project, source, more, message, cause):
    with pytest.raises(LoadError, match=message) as failure:
        project.write(source).load(**more)
    assert type(failure.value.__cause__) is (cause or type(None))


def test_a_missing_module_says_how_to_install_it():
    with pytest.raises(LoadError, match="pip install postage"):
        load({"module": "postage", "name": "f"})


def test_a_file_that_failed_loads_once_mended(project):
    with pytest.raises(LoadError):
        project.write("f = 1 / 0").load()
    assert project.write("f = abs  ").function() is abs


def test_only_a_files_own_public_functions_are_listed(project):
    project.write("from udfbridge import udf\ntheirs = udf(abs)", "other.py").write("""
        from functools import partial
        from os.path import join
        from typing import List
        from other import theirs
        from pyspark.sql import SparkSession, Window, functions as F
        Names, W, LIMIT, KEY = List[str], Window, 3, F.col("key")
        def plain(): ...
        def _private(): ...
        wrapped = F.udf(join)
        square = partial(pow, exp=2)
        class Record: ...
        class Table:
            def eval(self): ...
        SparkSession.builder.getOrCreate().udf.register("in_sql", plain)
        """)
    assert project.names() == ["plain", "wrapped", "square", "Table", "in_sql"]
