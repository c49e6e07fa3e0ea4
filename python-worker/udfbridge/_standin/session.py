"""The session and context, with those of their parts that work without Spark."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Iterable
from functools import cache
from typing import Any, ClassVar

from udfbridge._decorators import ReturnType, UserDefinedFunction
from udfbridge._standin.placeholder import Placeholder, loading_modules, refusal
from udfbridge.types import StringType

SPARK_VERSION = "4.3.0"

REGISTERED = "__registered_udfs__"
"""The global in which a module keeps, by name, the functions registered while it loaded."""

_REQUIRED: Any = object()


class _Partial:
    """Whatever a subclass lacks needs Spark."""

    def __getattr__(self, name: str) -> Placeholder:
        if name.startswith("__"):
            raise AttributeError(name)
        return Placeholder(f"{type(self).__name__}.{name}")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *failure: object) -> None:
        """There is nothing to stop."""


class Broadcast:
    """A copy of a value. As in PySpark, later changes to the original do not reach it."""

    __class_getitem__: Any = classmethod(lambda cls, item: cls)

    def __init__(self, value: Any) -> None:
        self.value = pickle.loads(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))

    def unpersist(self, blocking: bool = False) -> None:
        """Keeps the value: the function runs after the script that cleans up has ended."""

    destroy = unpersist


class Accumulator:
    """A running total, within one worker."""

    __class_getitem__: Any = classmethod(lambda cls, item: cls)

    def __init__(self, value: Any, accum_param: Any = None) -> None:
        self.value = value
        self._param = accum_param

    def add(self, term: Any) -> None:
        if self._param is None:
            self.value += term
        else:
            self.value = self._param.addInPlace(self.value, term)

    def __iadd__(self, term: Any) -> Accumulator:
        self.add(term)
        return self


class SparkConf(_Partial):
    """Settings that the module's own code can read back. They change nothing else."""

    def __init__(self, loadDefaults: bool = True) -> None:
        self._settings: dict[str, str] = {}

    def set(self, key: str, value: object) -> SparkConf:
        self._settings[key] = str(value).lower() if isinstance(value, bool) else str(value)
        return self

    def setAll(self, pairs: Iterable[tuple[str, object]]) -> SparkConf:
        for key, value in pairs:
            self.set(key, value)
        return self

    def setAppName(self, value: str) -> SparkConf:
        return self.set("spark.app.name", value)

    def setMaster(self, value: str) -> SparkConf:
        return self.set("spark.master", value)

    def get(self, key: str, default: Any = _REQUIRED, *, defaultValue: Any = _REQUIRED) -> Any:
        value = self._settings.get(key, defaultValue if default is _REQUIRED else default)
        if value is _REQUIRED:
            raise refusal(f"The setting {key}")
        return value

    def getAll(self) -> list[tuple[str, str]]:
        return list(self._settings.items())


class SparkFiles:
    """Finds the files given to ``addFile`` where they are."""

    added: ClassVar[dict[str, str]] = {}

    @classmethod
    def get(cls, filename: str) -> str:
        if filename not in cls.added:
            raise refusal(f"SparkFiles.get({filename!r}), with no addFile of a local path,")
        return cls.added[filename]


class SparkContext(_Partial):
    version = SPARK_VERSION

    def __init__(self, *args: Any, conf: Any = None, **options: Any) -> None:
        _adopt(conf)

    @classmethod
    def getOrCreate(cls, conf: Any = None) -> SparkContext:
        return cls(conf=conf)

    def getConf(self) -> SparkConf:
        return _settings()

    def broadcast(self, value: Any) -> Broadcast:
        return Broadcast(value)

    def accumulator(self, value: Any, accum_param: Any = None) -> Accumulator:
        return Accumulator(value, accum_param)

    def addFile(self, path: str, recursive: bool = False) -> None:
        local = os.fspath(path).removeprefix("file://")
        if os.path.exists(local):
            SparkFiles.added[os.path.basename(os.path.abspath(local))] = os.path.abspath(local)

    def addPyFile(self, path: str) -> None:
        self.addFile(path)
        local = os.path.abspath(os.fspath(path).removeprefix("file://"))
        sys.path.append(os.path.dirname(local) if local.endswith(".py") else local)


class UDFRegistration(_Partial):
    """``spark.udf`` and ``spark.udtf``."""

    def register(self, name: str, f: Any, returnType: ReturnType | None = None) -> Any:
        if not hasattr(f, "evalType"):
            f = UserDefinedFunction(f, StringType() if returnType is None else returnType, name)
        elif returnType is not None:
            raise TypeError(f"{name} has a return type already. Register it without one.")
        for namespace in loading_modules():
            namespace.setdefault(REGISTERED, {})[name] = f
        return f


class Builder:
    """``SparkSession.builder``."""

    def config(
        self, key: str | None = None, value: object = None, conf: Any = None, *, map: Any = None
    ) -> Builder:
        _adopt(conf)
        _settings().setAll((map or {}).items() if key is None else [(key, value)])
        return self

    def appName(self, name: str) -> Builder:
        return self.config("spark.app.name", name)

    def master(self, master: str) -> Builder:
        return self.config("spark.master", master)

    def remote(self, url: str) -> Builder:
        return self.config("spark.remote", url)

    def enableHiveSupport(self) -> Builder:
        return self

    def getOrCreate(self) -> SparkSession:
        return SparkSession()

    create = getOrCreate


class SparkSession(_Partial):
    """Also serves as the older ``SQLContext`` and ``HiveContext``."""

    Builder = Builder
    builder = Builder()
    udf = udtf = UDFRegistration()
    registerFunction = udf.register
    version = SPARK_VERSION

    def __init__(self, *args: Any, **options: Any) -> None:
        self.sparkContext = self._sc = SparkContext()
        self.conf = _settings()

    @classmethod
    def active(cls, *context: object) -> SparkSession:
        return cls()

    getActiveSession = getOrCreate = newSession = active


@cache
def _settings() -> SparkConf:
    """A process has one session in PySpark, so all of ours share their settings."""
    return SparkConf()


def _adopt(conf: Any) -> None:
    if conf is not None:
        _settings().setAll(conf.getAll())
