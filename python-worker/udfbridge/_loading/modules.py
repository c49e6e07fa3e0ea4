"""Runs a user's module, once per process."""

from __future__ import annotations

import importlib.util
import itertools
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import TYPE_CHECKING, Any

from udfbridge._decorators import is_table_class
from udfbridge._loading.errors import LoadError, users_code
from udfbridge._standin.placeholder import Placeholder, planning
from udfbridge._standin.session import REGISTERED
from udfbridge._standin.stock import without_jvm

if TYPE_CHECKING:
    from udfbridge._loading.script import Script

_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)
_USES_SPARK = re.compile(rb"\bpyspark\b|\bspark\s*\.")

_opened: dict[str, UserModule] = {}
_path_stats = SourceFileLoader.path_stats


def _settled_stats(loader: SourceFileLoader, path: str) -> Mapping[str, Any]:
    """Keeps bytecode away from a file just edited: it would miss a next edit in that second."""
    stats = _path_stats(loader, path)
    if abs(time.time() - stats["mtime"]) < 2:
        raise OSError("too fresh to cache")
    return stats


SourceFileLoader.path_stats = _settled_stats  # type: ignore[assignment, method-assign]


class UserModule:
    """A module that has run, or a Spark script whose statements run as functions need them."""

    def __init__(self, module: ModuleType, source: bytes, script: Script | None = None) -> None:
        self.module = module
        self.source = source
        self.label: str = getattr(module, "__file__", None) or module.__name__
        self._script = script

    def prepare(self, name: str) -> None:
        """Runs whatever ``name`` still needs."""
        if self._script is not None:
            with users_code(f"Loading {name} from {self.label}"), driver(self.source):
                self._script.run_for(name, vars(self.module))

    def function_names(self) -> list[str]:
        """The public functions that the module itself defines or registers. Runs nothing."""
        return self._script.function_names() if self._script else self._bound_functions()

    def loadable_functions(self) -> list[str]:
        """As ``function_names``, without those of a script that turn out not to load."""
        for name in self._script.function_names() if self._script else ():
            with suppress(LoadError):
                self.prepare(name)
        return self._bound_functions()

    def _bound_functions(self) -> list[str]:
        from udfbridge._loading.script import Script

        namespace = vars(self.module)
        if self.source:
            names = (self._script or Script(self.source, self.label)).own_names()
        else:
            names = [name for name in namespace if not name.startswith("_")]
        own = [name for name in names if _is_function(namespace.get(name))]
        return list(dict.fromkeys([*own, *namespace.get(REGISTERED, ())]))


def _is_function(thing: object) -> bool:
    if isinstance(thing, type):
        return is_table_class(thing)
    is_hint = type(thing).__module__ in ("typing", "types")
    return callable(thing) and not is_hint and not isinstance(thing, Placeholder)


@contextmanager
def driver(source: bytes) -> Iterator[None]:
    """The surroundings in which a module's top-level code, or a factory, runs."""
    with ExitStack() as stack:
        if hasattr(sys.modules.get("pyspark"), "__file__"):
            stack.enter_context(without_jvm())
        if _USES_SPARK.search(source):
            stack.enter_context(planning())
        yield


def open_module(code: Mapping[str, Any]) -> UserModule:
    if code.get("file"):
        path = os.path.abspath(code["file"])
        return _opened.get(path) or _open_file(path, code.get("root") or os.path.dirname(path))
    if code.get("root"):
        _add_to_path(code["root"])
    return _open_named(code["module"])


def _open_named(name: str) -> UserModule:
    with users_code(f"Loading the module {name}"), driver(b""):
        spec = getattr(sys.modules.get(name), "__spec__", None) or importlib.util.find_spec(name)
        if spec is not None and spec.origin and isinstance(spec.loader, SourceFileLoader):
            return _opened.get(spec.origin) or _run(spec, _read(spec.origin))
        return _opened.setdefault(name, UserModule(importlib.import_module(name), b""))


def _open_file(path: str, root: str) -> UserModule:
    source = _read(path)
    folder, root = os.path.dirname(path), os.path.abspath(root)
    stem = os.path.splitext(os.path.basename(path))[0]
    keeps_name = stem.isidentifier() and not _is_taken(stem, path)
    for entry in root, folder:
        _add_to_path(entry, last=stem.isidentifier() and not keeps_name)
    name = stem if keeps_name else _unused_name(stem)
    with users_code(f"Loading {path}"):
        if _RELATIVE_IMPORT.search(source):
            name = _package_of(folder, root) + "." + stem.replace(".", "_")
        spec = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
        spec.has_location = True
        return _run(spec, source)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise LoadError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _run(spec: ModuleSpec, source: bytes) -> UserModule:
    path = str(spec.origin)
    if spec.name in sys.modules:  # Another module has imported it.
        return _opened.setdefault(path, UserModule(sys.modules[spec.name], source))
    module = importlib.util.module_from_spec(spec)
    script = _spark_script(source, module)
    sys.modules[spec.name] = module
    _stand_in_for_main(module)
    try:
        if script is None:
            # From the source: cached bytecode misses an edit of equal length within one second.
            with driver(source):
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        sys.modules.pop(spec.name, None)
        raise
    package, _, child = spec.name.rpartition(".")
    if package:
        setattr(sys.modules[package], child, module)
    return _opened.setdefault(path, UserModule(module, source, script))


def _stand_in_for_main(module: ModuleType) -> None:
    """A model that a script pickled names its class as ``__main__``'s, which is now this file."""

    def find(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(module, name)

    if not hasattr(main := sys.modules["__main__"], "__file__"):
        vars(main).setdefault("__getattr__", find)


def _spark_script(source: bytes, module: ModuleType) -> Script | None:
    """The module's statements, if running them all would run a Spark job."""
    if not _USES_SPARK.search(source):
        return None
    from udfbridge._loading.script import Script

    script = Script(source, str(module.__file__))
    vars(module).update(script.notebook_globals())
    return script if script.runs_job else None


def _is_taken(name: str, path: str) -> bool:
    """Whether ``import name`` means something other than the file at ``path``."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None) != path
    if name in sys.stdlib_module_names or name == "pyspark":
        return True
    folder = os.path.dirname(path)
    others = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    spec = PathFinder.find_spec(name, others)
    is_package = os.path.isfile(os.path.join(folder, name, "__init__.py"))
    return is_package or (spec is not None and spec.origin is not None)


def _unused_name(stem: str) -> str:
    names = (f"{stem.replace('.', '_')}_udfs{number}" for number in itertools.count(1))
    return next(name for name in names if name not in sys.modules)


def _package_of(folder: str, root: str) -> str:
    """Imports or makes up the package in which a file's relative imports resolve."""
    parts = os.path.relpath(folder, root).split(os.sep)
    if all(part.isidentifier() for part in parts):
        with driver(b""):
            return importlib.import_module(".".join(parts)).__name__
    name = os.path.basename(folder).replace(".", "_") + "_package"
    while name in sys.modules and getattr(sys.modules[name], "__path__", None) != [folder]:
        name += "_"
    sys.modules.setdefault(name, ModuleType(name)).__path__ = [folder]
    return name


def _add_to_path(folder: str, last: bool = False) -> None:
    """Puts a folder first, as Python does a script's, unless it would hide a module in use."""
    if folder not in sys.path:
        sys.path.insert(len(sys.path) if last or _hides_a_module(folder) else 0, folder)
    importlib.invalidate_caches()


def _hides_a_module(folder: str) -> bool:
    names = {*sys.modules, "numpy", "pandas", "pyarrow"}
    with suppress(OSError):
        return any(file.endswith(".py") and file[:-3] in names for file in os.listdir(folder))
    return False
