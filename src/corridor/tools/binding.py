"""Fitting a gate, a reconcile function or a check to its tool, when the tool is declared."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath
from typing import Any

from corridor.errors import UsageError
from corridor.threads import call_off_loop
from corridor.tools.call import Call
from corridor.tools.signature import split_call


class Bound:
    """A function that is passed a `Call` if it wants one, and just those of a tool's arguments that it names.

    With `strict`, a parameter that is no argument must be marked as a setting, even if it has a default.
    """

    def __init__(
        self, function: Callable[..., Any], arguments: Sequence[str], role: str, *, strict: bool = False
    ) -> None:
        if not callable(function):
            raise UsageError(f"{role} must be a function of the tool's arguments; got {function!r}")
        self.function = function
        self.name = name_of(function)
        self.takes_call, parameters = split_call(function, arguments)
        if parameters and not self.takes_call and _stands_for_call(parameters[0], arguments):
            self.takes_call, parameters = True, parameters[1:]
        self._settings = _bound_names(function)
        check_parameters(function, parameters, arguments, f"{role}, {self.name},", strict=strict)
        takes_all = any(p.kind is p.VAR_KEYWORD for p in parameters)
        self._names = None if takes_all else {p.name for p in parameters}

    async def __call__(self, call: Call, arguments: dict[str, Any]) -> Any:
        given = {name: value for name, value in arguments.items() if self._wants(name)}
        return await call_off_loop(self.function, *([call] if self.takes_call else []), **given)

    def _wants(self, name: str) -> bool:
        return name not in self._settings and (self._names is None or name in self._names)


def check_parameters(
    function: Callable[..., Any],
    parameters: Sequence[inspect.Parameter],
    arguments: Sequence[str],
    where: str,
    *,
    strict: bool,
) -> None:
    """`amount=0`, on a tool that takes `cents`, would be 0 every time."""
    settings = _bound_names(function)
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) and p.name not in settings]
    require_names([p.name for p in named if p.default is p.empty], arguments, where)
    others = [p.name for p in named if p.name not in arguments]
    if not others:
        return
    from difflib import get_close_matches

    unnamed = [argument for argument in arguments if argument not in {p.name for p in named}]
    own = inspect.signature(_without_partials(function)).parameters  # a partial makes later ones keyword-only
    for name in others:
        if meant := get_close_matches(name, unnamed, 1, 0.8):
            raise UsageError(
                f"{where} names {name!r}, which would always have its default: the tool's argument is {meant[0]!r}. "
                "If it is a setting, give it a less similar name"
            )
        if strict and own[name].kind is not inspect.Parameter.KEYWORD_ONLY:
            raise UsageError(
                f"{where} names {name!r}, which is not among the tool's arguments {list(arguments)}, so it would "
                f"always have its default. If it is a setting, make it keyword-only (*, {name}=...) or bind it with "
                "functools.partial"
            )


def require_names(names: Iterable[str], known: Sequence[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"{where} names {name!r}, which is not among the tool's arguments: {list(known)}")


def name_of(function: object) -> str:
    function = _without_partials(function)
    return str(getattr(function, "__name__", type(function).__name__))


def code_of(function: object) -> object:
    """The plain function, or the class, behind partials, methods and callable objects."""
    function = _without_partials(function)
    function = getattr(function, "__func__", function)
    return function if inspect.isfunction(function) else type(function)


def identity_of(function: object) -> str:
    """A name that is the same in every process, whether its file is imported or run as a script."""
    code: Any = code_of(function)
    if isinstance(code, type):
        code, name = code.__call__, code.__qualname__
    else:
        code = inspect.unwrap(code)
        name = getattr(code, "__qualname__", "")
    source = getattr(code, "__code__", None)
    if source is None:
        return str(name)
    line = f":{source.co_firstlineno}" if name.endswith("<lambda>") else ""
    return f"{PurePath(source.co_filename).stem}.{name}{line}"


def _without_partials(function: Any) -> Any:
    while isinstance(function, functools.partial):
        function = function.func
    return function


def _bound_names(function: object) -> set[str]:
    return set(function.keywords) if isinstance(function, functools.partial) else set()


def _stands_for_call(first: inspect.Parameter, arguments: Sequence[str]) -> bool:
    """As the `c` does in `lambda c, cents: ...`. A word such as `amount` is more likely a misnamed argument."""
    plain = first.annotation is first.empty and first.default is first.empty and first.kind is not first.VAR_KEYWORD
    short = len(first.name) == 1 or first.name.startswith("_") or first.name in ("ctx", "context")
    return plain and (short or first.kind is first.VAR_POSITIONAL) and first.name not in arguments
