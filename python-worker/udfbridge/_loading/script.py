"""Loads a function from a script that also runs a Spark job, by running only what it needs."""

from __future__ import annotations
import __future__

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from udfbridge._loading import scopes
from udfbridge._loading.analysis import Analysis
from udfbridge._loading.effects import PROCESS, SPARK, UDF, Effects, Names, closure, registration
from udfbridge._standin.placeholder import planning
from udfbridge._standin.session import SparkContext, SparkSession


@dataclass(eq=False)
class _Statement:
    """A top-level statement. Its effects include those of the functions that it may call."""

    node: ast.stmt
    effects: Effects
    done: bool = False
    failure: BaseException | None = None


class Script:
    """A module's top-level statements, each of which runs once at the most."""

    def __init__(self, source: bytes, path: str) -> None:
        tree = ast.parse(source, path)
        nodes = list(_on_import(tree.body))
        self._path = path
        self._captured: Names = set()
        self._flags = _future_flags(tree)
        self._names = Analysis(os.path.dirname(path))
        # The first pass learns the names that a function uses but are bound further down.
        with _deep_recursion():
            self._analyse(nodes)
            self.runs_job = any(each.effects.runs_job for each in self._analyse(nodes))
            self._blank_spark_expressions()
            self._statements = self._analyse(nodes)

    def notebook_globals(self) -> dict[str, Any]:
        """The session's names that the script uses without defining, as notebooks do."""
        given = {"spark": SparkSession(), "sqlContext": SparkSession(), "sc": SparkContext()}
        used = {name for each in self._statements for name in each.effects.reads}
        return {name: given[name] for name in (given.keys() & used) - self._names.marks.keys()}

    def own_names(self) -> list[str]:
        """The public names that the script binds, other than by importing."""
        names = (name for each in self._statements for name in sorted(each.effects.binds))
        return [
            name
            for name in dict.fromkeys(names)
            if name.isidentifier() and name[0] != "_" and name not in self._names.libraries
        ]

    def function_names(self) -> list[str]:
        """The names that look like its functions, and those that it registers."""
        prefix = registration("")
        registered = [n.removeprefix(prefix) for n in self._names.marks if n.startswith(prefix)]
        own = filter(self._is_function, self.own_names())
        return list(dict.fromkeys([*own, *filter(None, registered)]))

    def run_for(self, name: str, namespace: dict[str, Any]) -> None:
        """Runs what ``name`` needs and has not run yet. Raises what a needed statement raised."""
        needed = self._needed_by({name.partition(".")[0], registration(name), registration(None)})
        chosen = self._with_earlier_readers(needed)
        for statement in self._statements:
            if statement in chosen and not statement.done:
                self._execute(statement, namespace)
            if statement in needed and statement.failure is not None:
                raise statement.failure

    def _analyse(self, nodes: list[ast.stmt]) -> list[_Statement]:
        direct = [self._names.effects_of(node) for node in nodes]
        for effects in direct:
            self._note_stores(effects)
        self._captured = {
            name
            for label, body in self._names.bodies.items()
            for name in body.reads
            if not name.startswith(label) and not name.endswith(">")
        }
        return list(map(_Statement, nodes, map(self._with_calls, direct)))

    def _blank_spark_expressions(self) -> None:
        """Takes the likes of ``df.show()`` out of the loops and blocks that may have to run."""
        for node, direct in self._names.spark_expressions.items():
            effects = self._with_calls(direct)
            if not effects.binds and not effects.changes:
                node.value = ast.copy_location(ast.Constant(None), node)

    def _execute(self, statement: _Statement, namespace: dict[str, Any]) -> None:
        statement.done = True
        module = ast.Module([statement.node], type_ignores=[])
        with planning() as refusals:
            try:
                exec(compile(module, self._path, "exec", self._flags, dont_inherit=True), namespace)
            except (Exception, SystemExit) as error:
                statement.failure = error
        if refusals and statement.effects.runs_job and statement.failure is None:
            # The script caught it, and went on with other values than Spark would have given.
            statement.failure = refusals[0]

    def _needed_by(self, names: Names) -> set[_Statement]:
        """Walks back from the end, keeping what binds a wanted name or changes a watched one."""
        watched = self._reach(names | {PROCESS})
        wanted = names | {read for name in watched for read in self._body(name).reads}
        needed = set()
        for statement in reversed(self._statements):
            effects = statement.effects
            if effects.binds & wanted or effects.changes & watched:
                needed.add(statement)
                wanted = (wanted - scopes.certainly_bound(statement.node)) | effects.reads
                watched |= self._names.held_by(effects.reads)
        return needed

    def _with_earlier_readers(self, needed: set[_Statement]) -> set[_Statement]:
        """Adds what another function may need later, and would then run on changed values."""
        names = {name for name, marks in self._names.marks.items() if SPARK not in marks}
        useful = self._needed_by({name for name in names if self._is_function(name)})
        chosen: set[_Statement] = set()
        written: Names = set()
        wanted: Names = set()
        for statement in reversed(self._statements):
            effects, seen = statement.effects, self._names.held_by(statement.effects.reads)
            writes = effects.binds | effects.changes
            if statement in needed or (statement in useful and (seen & written or writes & wanted)):
                chosen.add(statement)
                written |= writes
                wanted |= set() if statement in needed else seen
        return chosen

    def _body(self, name: str) -> Effects:
        return self._names.bodies.get(name) or Effects()

    def _reach(self, names: Iterable[str]) -> Names:
        """Everything that code can get at from these names."""
        holds, libraries = self._names.holds, self._names.libraries
        return closure(names, lambda n: holds[n] | self._body(n).reads | {libraries.get(n, n)})

    def _is_function(self, name: str) -> bool:
        if name in self._names.libraries:
            return False
        holds_code = self._names.held_by([name]) & self._names.bodies.keys()
        return bool(holds_code) or UDF in self._names.marks.get(name, ())

    def _called_by(self, effects: Effects) -> list[Effects]:
        called = closure(effects.calls, lambda n: self._names.holds[n] | self._body(n).calls)
        return [self._names.bodies[name] for name in called & self._names.bodies.keys()]

    def _note_stores(self, effects: Effects) -> None:
        """A called function may keep its arguments in whatever it changes or rebinds."""
        for body in self._called_by(effects):
            for name in body.changes | body.binds:
                if name.isidentifier():
                    self._names.holds[name] |= effects.calls

    def _with_calls(self, direct: Effects) -> Effects:
        total = Effects()
        for effects in direct, *self._called_by(direct):
            total.include(effects)
        # A module that only decorates or passes on its job's functions can be imported whole.
        invoked = closure(direct.invokes, lambda n: self._names.holds[n] | self._body(n).invokes)
        total.runs_job = direct.runs_job or any(self._body(name).runs_job for name in invoked)
        # Rebinding a closure's variable changes the function that holds it.
        changed = self._names.held_by(total.changes) | set(filter(_is_local, total.binds))
        total.changes = set(filter(self._can_change, changed))
        total.binds = {name for name in total.binds if not _is_local(name)}
        return total

    def _can_change(self, name: str) -> bool:
        if name.isidentifier():
            return name in self._names.mutable
        return name in self._captured or not _is_local(name)


def defines_out_of_reach(source: bytes, name: str) -> bool:
    """Whether a definition or assignment of ``name`` stands somewhere in the source."""
    return any(scopes.name_bound_by(node) == name for node in ast.walk(ast.parse(source)))


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """A chain of several hundred methods is ordinary Spark code, and each takes several frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, 5000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _is_local(name: str) -> bool:
    return name.startswith("<code ")


def _on_import(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that an import runs, out of the blocks that only wrap a job."""
    for node in body:
        match node:
            case ast.If(ast.Compare(ops=[ast.Eq()]) as test) if _is_main_guard(test):
                yield from _on_import(node.orelse)
            case ast.With([ast.withitem(session, ast.Name() as name)]) if _makes_session(session):
                yield ast.copy_location(ast.Assign([name], session), session)
                yield from _on_import(node.body)
            case ast.Try(handlers=[]):
                yield from _on_import(node.body + node.finalbody)
            case ast.Expr(ast.Constant()):
                pass
            case _:
                yield node


def _is_main_guard(test: ast.Compare) -> bool:
    return set(map(ast.unparse, [test.left, *test.comparators])) == {"__name__", "'__main__'"}


def _makes_session(node: ast.expr) -> bool:
    return ast.unparse(node).startswith(("SparkSession", "SparkContext", "pyspark."))


def _future_flags(tree: ast.Module) -> int:
    postpones = any(
        isinstance(node, ast.ImportFrom)
        and node.module == "__future__"
        and any(alias.name == "annotations" for alias in node.names)
        for node in tree.body
    )
    return __future__.annotations.compiler_flag if postpones else 0
