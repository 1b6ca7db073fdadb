"""Finding the source of the user's functions and flows."""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from corridor.values.places import Place, is_ours

Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_CORRIDOR = Path(__file__).parents[2]
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib"))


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


def line_of_key(made_at: Place, kind: str, key: str) -> Place:
    """The line where a dict has `key`, in the call that makes a `kind` at `made_at`. Failing that, the call's own."""
    nodes = ast.walk(_parse(_text_of(made_at.file)))
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.lineno == made_at.line]
    of_kind = [call for call in calls if ast.unparse(call.func).partition("[")[0].endswith(kind)]
    for call in of_kind or calls:
        for written in (each for node in ast.walk(call) if isinstance(node, ast.Dict) for each in node.keys):
            if isinstance(written, ast.Constant) and written.value == key:
                return Place(made_at.file, written.lineno)
    return made_at


def assignment_of(made: object) -> Place | None:
    """Where a module assigns a call's result to a variable that holds this very object."""
    for module in list(sys.modules.values()):
        names = vars(module) if inspect.ismodule(module) else {}
        file = names.get("__file__")
        if not isinstance(file, str) or not file.endswith(".py") or is_ours(file):
            continue
        variables = [variable for variable, value in list(names.items()) if value is made]
        for node in _parse(_text_of(file)).body if variables else ():
            if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                if any(ast.unparse(target) in variables for target in targets):
                    return Place(file, node.value.lineno)
    return None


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
