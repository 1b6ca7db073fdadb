"""Finding the source of the user's functions and flows."""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from corridor.proof.check.findings import Place

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_CORRIDOR = Path(__file__).parents[2]
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))


def is_ours(file: str) -> bool:
    return Path(file).is_relative_to(_CORRIDOR) and not Path(file).is_relative_to(_CORRIDOR / "examples")


def is_theirs(file: str) -> bool:
    """Whether the file is the user's own, and not a library's."""
    return not is_ours(file) and (file.startswith(str(_CORRIDOR)) or not file.startswith(("<frozen", *_LIBRARIES)))


def unwrapped(function: Callable[..., Any], *, outermost: bool = False) -> Any:
    """The function inside any partials, decorators and bound methods. `outermost` stops at the user's own decorator."""

    def stop(wrapper: Any) -> bool:
        return outermost and hasattr(wrapper, "__code__") and is_theirs(wrapper.__code__.co_filename)

    while True:
        inner: Any = function.func if isinstance(function, functools.partial) else inspect.unwrap(function, stop=stop)
        inner = inner.__func__ if inspect.ismethod(inner) else inner
        if inner is function:
            return function
        function = inner


def place_of(function: Callable[..., Any]) -> Place | None:
    code = getattr(unwrapped(function), "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else None


def definition_of(function: Callable[..., Any], *, outermost: bool = False) -> Definition | None:
    code = getattr(unwrapped(function, outermost=outermost), "__code__", None)
    if code is None:
        return None
    found = _definitions(_text_of(code.co_filename)).get((code.co_firstlineno, code.co_name), [])
    # Several lambdas can share a line. Ours is the innermost one that holds all of its instructions.
    spots = [(line, start) for line, _, start, end in code.co_positions() if line and start is not None and end]
    if len(found) > 1:
        found = [node for node in found if all(_holds(node, spot) for spot in spots)]
    return found[-1] if found else None


def construction_of(made: object, name: str, near: Sequence[str], key: str | None = None) -> Place | None:
    """Where `made` was constructed: a call that is given its `name`, or else the assignment that holds it.

    The files in `near` are searched before others. With `key`, the line in that call where a dict has this key.
    """
    holders, others = [], []
    for module in list(sys.modules.values()):
        names = vars(module) if inspect.ismodule(module) else {}
        if isinstance(file := names.get("__file__"), str) and file.endswith(".py") and not is_ours(file):
            if bound := [variable for variable, value in list(names.items()) if value is made]:
                holders.append((file, bound))
            elif is_theirs(file) and not file.startswith(str(_CORRIDOR)):
                others.append(file)
    for file, call in _constructions(holders, [*near, *reversed(others)], type(made).__name__, name):
        keys = [k for node in ast.walk(call) if isinstance(node, ast.Dict) for k in node.keys]
        lines = [k.lineno for k in keys if key is not None and isinstance(k, ast.Constant) and k.value == key]
        return Place(file, lines[0] if lines else call.lineno)
    return None


def _constructions(
    holders: list[tuple[str, list[str]]], others: list[str], kind: str, name: str
) -> Iterator[tuple[str, ast.expr]]:
    for file in [*(file for file, _ in holders), *others]:
        text = _text_of(file)
        for node in ast.walk(_parse(text)) if name in text and kind in text else ():
            if isinstance(node, ast.Call) and ast.unparse(node.func).partition("[")[0].endswith(kind):
                given = [*node.args[:1], *(keyword.value for keyword in node.keywords if keyword.arg == "name")]
                if any(isinstance(value, ast.Constant) and value.value == name for value in given):
                    yield file, node
    for file, variables in holders:
        for node in _parse(_text_of(file)).body:
            targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
            if (value := getattr(node, "value", None)) and any(getattr(t, "id", None) in variables for t in targets):
                yield file, value


def _holds(node: Definition, spot: tuple[int, int]) -> bool:
    return (node.lineno, node.col_offset) <= spot <= (node.end_lineno or 0, node.end_col_offset or 0)


def _text_of(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


@functools.lru_cache(maxsize=128)
def _parse(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):  # it was edited after it was imported
        return ast.Module([], [])


@functools.lru_cache(maxsize=128)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in ast.walk(_parse(text)):
        if isinstance(node, Definition):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
            found.setdefault((line, getattr(node, "name", "<lambda>")), []).append(node)
    return found
