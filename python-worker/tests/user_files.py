"""Writes users' files and loads them, leaving the interpreter as it was."""

import sys
from textwrap import dedent

import pytest

from udfbridge import _standin
from udfbridge._loading import definition, describe, list_functions, load, modules
from udfbridge._standin import session


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, source, file="udfs.py"):
        path = self.root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(source).lstrip("\n"), encoding="utf-8")
        return self

    def code(self, name="f", file="udfs.py", **more):
        return {"root": str(self.root), "file": str(self.root / file), "name": name, **more}

    def load(self, name="f", **more):
        return load(self.code(name, **more))

    def function(self, name="f", **more):
        return self.load(name, **more).function

    def describe(self, name="f", mode=None):
        return describe(self.load(name), mode)

    def names(self):
        return list_functions(self.code())


@pytest.fixture
def project(tmp_path, monkeypatch):
    def is_the_tests(name):
        module = vars(sys.modules[name])
        place = f"{module.get('__file__')} {module.get('__path__')}"
        return name.partition(".")[0] == "pyspark" or str(tmp_path) in place

    for name in [name for name in sys.modules if name.partition(".")[0] == "pyspark"]:
        monkeypatch.delitem(sys.modules, name)
    before = set(sys.modules)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(modules, "_opened", {})
    monkeypatch.setattr(definition, "_made_by_factories", {})
    monkeypatch.chdir(tmp_path)
    session._settings.cache_clear()
    _standin.install()
    yield Project(tmp_path)
    for name in list(filter(is_the_tests, set(sys.modules) - before)):
        del sys.modules[name]
