"""What each statement of a script may read, bind, change and call, judged from its text.

Visiting an expression gives the names that its value may share state with, and its marks. When in
doubt a statement has the effect, as running one too many is safer than dropping one.
"""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Iterable

from udfbridge._loading import scopes
from udfbridge._loading import vocabulary as known
from udfbridge._loading.effects import (
    MARKS,
    MUTABLE,
    OWN_MODULES,
    PROCESS,
    RANDOM,
    SPARK,
    UDF,
    Effects,
    Names,
    closure,
    registration,
)


class Analysis(ast.NodeVisitor):
    """Give it a module's statements in order. It keeps what it learns about their names."""

    def __init__(self, folder: str) -> None:
        self.holds: defaultdict[str, Names] = defaultdict(set)
        self.bodies: dict[str, Effects] = {}
        self.marks: dict[str, Names] = {}
        self.mutable: Names = set()
        self.libraries: dict[str, str] = {}
        self.spark_expressions: dict[ast.Expr, Effects] = {}
        self._columns: set[ast.AST] = set()  # What stands in a DataFrame method's arguments.
        self._folder = folder
        self._scopes: list[scopes.Scope] = []
        self._class: str | None = None
        self._now = Effects()

    def effects_of(self, statement: ast.stmt) -> Effects:
        """The statement's own effects, without those of the functions that it calls."""
        self._now = Effects()
        self.visit(statement)
        return self._now

    def held_by(self, names: Iterable[str]) -> Names:
        return closure(names, self.holds.__getitem__)

    def _values(self, *nodes: ast.AST | None) -> Names:
        return {name for node in nodes if node is not None for name in self.visit(node) or ()}

    def generic_visit(self, node: ast.AST) -> Names:
        if name := scopes.name_bound_by(node):
            self._bind(name, {MUTABLE})
        return (self._values(*ast.iter_child_nodes(node)) - MARKS) | {MUTABLE}

    # Binding and changing

    def _bind(self, name: str, value: Names) -> None:
        name = scopes.qualified(self._class or name, self._scopes)
        self._now.binds.add(name)
        self.holds[name] |= value - MARKS
        self.marks[name] = {SPARK} if name == "spark" else value & MARKS
        if MUTABLE in value or self._class:
            self.mutable.add(name)

    def _change(self, target: Names, stored: Names) -> None:
        """A change that may happen, and so only to what can change."""
        self._now.changes |= target - MARKS
        for name in target - MARKS:
            if name in self.mutable or not name.isidentifier():
                self.holds[name] |= stored - MARKS

    def _change_in_place(self, node: ast.expr, target: Names, stored: Names) -> None:
        """A change that is certain, and so counts for a library or a function too."""
        self.mutable |= target - MARKS - self.libraries.keys()
        self._change(target | {self.libraries[n] for n in target if n in self.libraries}, stored)
        if known.PROCESS_STATE.search(ast.unparse(node)):
            self._now.changes.add(PROCESS)

    def _assign(self, target: ast.expr | None, value: Names) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, value)
            case ast.Tuple(items) | ast.List(items):
                # The parts of one value may share state, as in `a = b = []`.
                shared = {f"<value {items[0].lineno}>"} if items and MUTABLE in value else set()
                for item in items:
                    part = item.value if isinstance(item, ast.Starred) else item
                    self._assign(part, value | shared)
            case ast.Attribute(owner):
                self._change_in_place(target, self._values(owner), value)
            case ast.Subscript(owner, key):
                self._change_in_place(target, self._values(owner), value | self._values(key))

    def visit_Assign(self, node: ast.Assign) -> None:
        pairs = scopes.assigned_pairs(node)
        values = [self._values(value) for _, value in pairs]
        for (target, _), value in zip(pairs, values, strict=True):
            self._assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        self._values(node.annotation)
        self._assign(node.target, self._values(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        before, value = self._values(node.target), self._values(node.value)
        self._change(before, value)
        if known.PROCESS_STATE.search(ast.unparse(node.target)):
            self._now.changes.add(PROCESS)
        self._assign(node.target, before | value)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Names:
        self._assign(node.target, value := self._values(node.value))
        return value

    def visit_Delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            self._values(target)
            self._assign(target, set())

    def visit_For(self, node: ast.For) -> None:
        self._assign(node.target, self._values(node.iter))
        self._values(*node.body, *node.orelse)

    def visit_comprehension(self, node: ast.comprehension) -> None:
        # The first iterable belongs to the scope outside, where its names may mean other things.
        inner = self._scopes.pop()
        outside = self._values(node.iter)
        self._scopes.append(inner)
        self._assign(node.target, outside | self._values(node.iter))
        self._values(*node.ifs)

    def visit_withitem(self, node: ast.withitem) -> None:
        self._assign(node.optional_vars, self._values(node.context_expr))

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._import(alias, alias.name)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            self._import(alias, "" if node.level else node.module or "")

    def _import(self, alias: ast.alias, module: str) -> None:
        package, name = module.partition(".")[0], str(scopes.name_bound_by(alias))
        if name == "*":
            self._now.changes.add(PROCESS)
            return
        self._bind(name, {SPARK} if package == "pyspark" else set())
        library = self.libraries[scopes.qualified(name, self._scopes)] = self._library(
            package, name
        )
        if library == OWN_MODULES:  # Importing one may register things with another.
            self._now.changes.add(library)

    def _library(self, package: str, name: str) -> str:
        """Imports that may share state get the same name."""
        if package == "pyspark":
            return f"<pyspark>{name}"
        path = os.path.join(self._folder, package)
        is_own = os.path.isdir(path) or os.path.isfile(path + ".py")
        return OWN_MODULES if is_own else f"<library>{package}"

    # Functions and classes

    def visit_Lambda(self, node: ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef) -> Names:
        defaults = self._values(*node.args.defaults, *node.args.kw_defaults)
        self._values(
            *(each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg))
        )
        scope = scopes.function_scope(node)
        outer = self._now, self._class
        self._now, self._class = Effects(), None
        self._scopes.append(scope)
        for name in scope.names:
            self.holds[scope.label + name] |= defaults - MARKS
        if isinstance(node, ast.Lambda):
            self._now.returns = self._values(node.body)
        else:
            self._values(*node.body)
        self._scopes.pop()
        self.bodies[scope.label] = self._now
        self._now, self._class = outer
        return {scope.label} | (defaults - MARKS)

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
        self._values(node.returns)
        self._bind(node.name, self._decorated(node.decorator_list, self.visit_Lambda(node)))

    def visit_Return(self, node: ast.Return | ast.Yield | ast.YieldFrom) -> None:
        self._now.returns |= self._values(node.value)

    visit_AsyncFunctionDef = visit_FunctionDef
    visit_Yield = visit_YieldFrom = visit_Return

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        bases = self._values(*node.bases, *node.keywords) - MARKS
        # A base class may keep a list of its subclasses.
        self._change(bases, {scopes.qualified(node.name, self._scopes)})
        self._now.calls |= bases
        outer, self._class = self._class, self._class or node.name
        self._values(*node.body)
        self._class = outer
        value = bases | {scopes.qualified(node.name, self._scopes), MUTABLE}
        self._bind(node.name, self._decorated(node.decorator_list, value))

    def _decorated(self, decorators: list[ast.expr], value: Names) -> Names:
        for decorator in reversed(decorators):
            callee = self._values(decorator)
            if UDF in callee or _last_name(decorator) in known.DECLARES_UDF:
                value = value | (callee - MARKS) | {UDF}
            else:
                value = value | (callee - MARKS) | self._plain_call(decorator, callee, value, False)
        return value

    # Expressions

    def visit_Name(self, node: ast.Name) -> Names:
        name = scopes.qualified(node.id, self._scopes)
        self._now.reads |= {name, self.libraries.get(name, name)}
        unbound = {SPARK} if node.id in known.SESSION_NAMES else {MUTABLE}
        return {name} | self.marks.get(name, unbound)

    def visit_Constant(self, node: ast.Constant) -> Names:
        if isinstance(node.value, str) and known.FILE_NAME.fullmatch(node.value[-200:]):
            self._now.reads.add(file := f"<file>{os.path.basename(node.value)}")
            return {file}
        return set()

    def visit_Attribute(self, node: ast.Attribute) -> Names:
        owner = self._values(node.value)
        if node.attr in known.RUNS_JOB or (SPARK in owner and node.attr in known.OPENS_DATA):
            # The package pyspark.sql is not the method spark.sql.
            self._now.runs_job |= ast.unparse(node) != "pyspark.sql"
        return owner

    def visit_Subscript(self, node: ast.Subscript) -> Names:
        self._values(node.slice)
        return self._values(node.value)

    def visit_ListComp(self, node: ast.ListComp) -> Names:
        self._scopes.append(scopes.comprehension_scope(node, node.generators))
        outer, self._class = self._class, None
        self._values(*node.generators)
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        value = (self._values(*parts) - MARKS) | {MUTABLE}
        self._class = outer
        self._scopes.pop()
        return value

    visit_SetComp = visit_DictComp = visit_GeneratorExp = visit_ListComp  # type: ignore[assignment]

    def visit_Expr(self, node: ast.Expr) -> None:
        outer, self._now = self._now, Effects()
        if isinstance(node.value, ast.Call):
            self.visit_Call(node.value, discarded=True)
        else:
            self._values(node.value)
        uses_spark = any(SPARK in self.marks.get(name, ()) for name in self._now.reads)
        if (uses_spark or self._now.runs_job) and not self._scopes:
            self.spark_expressions[node] = self._now
        outer.include(self._now)
        self._now = outer

    def visit_Call(self, node: ast.Call, discarded: bool = False) -> Names:
        callee, name = self._values(node.func), _last_name(node.func)
        if SPARK in callee and name not in known.TAKES_VALUES:
            self._columns.update(ast.walk(node))
        arguments = self._values(*node.args, *node.keywords) - MARKS
        self._use_libraries(node, {self.libraries[n] for n in callee if n in self.libraries})
        if name in known.CHANGES_PROCESS:
            self._now.changes.add(PROCESS)
        if name in known.CHANGES_RECEIVER and isinstance(node.func, ast.Attribute):
            self._change_in_place(node.func, callee, arguments)
        registers = name in known.REGISTERS_UDF and (SPARK in callee or _is_udf_registry(node.func))
        if registers:
            self._register(node, arguments)
        if registers or UDF in callee or name in known.DECLARES_UDF:
            return arguments | (callee - MARKS) | {UDF}
        if SPARK in callee:
            return arguments | {MUTABLE} if name in known.SHARES_VALUE else {SPARK}
        return self._plain_call(node.func, callee, arguments, discarded)

    def _use_libraries(self, call: ast.Call, libraries: Names) -> None:
        """Notes the calls that may change a library even though their result is used."""
        if libraries and "random" in f"{libraries}{ast.unparse(call.func)}":
            self._now.reads.add(RANDOM)
            self._now.changes.add(RANDOM)
        if OWN_MODULES in libraries and call not in self._columns:
            self._now.changes.add(OWN_MODULES)

    def _register(self, node: ast.Call, arguments: Names) -> None:
        match node.args or [each.value for each in node.keywords if each.arg == "name"]:
            case [ast.Constant(str(name)), *_]:
                self._bind(registration(name), arguments | {UDF})
            case _:
                self._bind(registration(None), arguments | {UDF})

    def _plain_call(
        self, func: ast.expr, callee: Names, arguments: Names, discarded: bool
    ) -> Names:
        name = _last_name(func)
        is_library = bool(callee & self.libraries.keys())
        is_method = isinstance(func, ast.Attribute)
        if is_library and known.HOUSEKEEPING.fullmatch(ast.unparse(func)):
            return set()
        functions = self.held_by(callee) & self.bodies.keys()
        self._now.calls |= callee - MARKS
        self._now.invokes |= callee - MARKS
        if functions or name not in known.ONLY_READS:
            self._now.calls |= arguments - MARKS
            self._change(arguments, arguments if discarded else set())
            if is_library and discarded:
                self._change_in_place(func, callee | (arguments & self.libraries.keys()), arguments)
            elif not is_library and (is_method or MUTABLE in callee):
                self._change(callee, arguments)
        result = {name for function in functions for name in self.bodies[function].returns}
        if name in known.RETURNS_PROCESS_STATE:
            result.add(PROCESS)
        if MUTABLE in callee and not is_library:  # A method's receiver, or a class.
            result |= callee - MARKS
        return result | (arguments - MARKS) | {MUTABLE}


def _is_udf_registry(method: ast.expr) -> bool:
    return isinstance(method, ast.Attribute) and _last_name(method.value) in ("udf", "udtf")


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
