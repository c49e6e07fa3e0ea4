"""Python's scoping rules, as far as the analysis of a script needs them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope(NamedTuple):
    """A function's or comprehension's own names."""

    label: str
    names: frozenset[str]


def label_of(node: ast.stmt | ast.expr) -> str:
    return f"<code {node.lineno}:{node.col_offset}>"


def function_scope(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Scope:
    body = list(_walk_scope([node.body] if isinstance(node, ast.Lambda) else node.body))
    outer = {
        name for each in body if isinstance(each, (ast.Global, ast.Nonlocal)) for name in each.names
    }
    parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    return Scope(label_of(node), frozenset(parameters | (_bound(body) - outer)))


def comprehension_scope(node: ast.expr, loops: list[ast.comprehension]) -> Scope:
    return Scope(label_of(node), frozenset(_bound(_walk_scope(loop.target for loop in loops))))


def qualified(name: str, scopes: list[Scope]) -> str:
    """A global keeps its name. A local gets one that nothing else in the module has."""
    return next((scope.label + name for scope in reversed(scopes) if name in scope.names), name)


def name_bound_by(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
        case ast.MatchMapping():
            return node.rest
    return None


def assigned_pairs(node: ast.Assign) -> list[tuple[ast.expr, ast.expr]]:
    """Each target with its value. ``a, b = 1, []`` gives two pairs, so ``a`` stays a constant."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            if not any(isinstance(each, ast.Starred) for each in (*targets, *values)):
                return list(zip(targets, values, strict=True))
    # In `a = b = []` the names share one value, as the members of a tuple target may.
    return [(node.targets[0] if len(node.targets) == 1 else ast.Tuple(node.targets), node.value)]


def certainly_bound(statement: ast.stmt) -> set[str]:
    """The names whose earlier values are gone after a statement, whichever way it goes."""
    match statement:
        case ast.Assign(targets):
            return _bound(_walk_scope(targets))
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            # `import a.b` adds to what `import a.c` brought.
            return _bound(name for name in names if "." not in name.name or name.asname)
    return _bound([statement])


def _bound(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in nodes if (name := name_bound_by(node))}


def _walk_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes and their descendants, short of those in an inner scope."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
            pending.extend(ast.iter_child_nodes(node))
