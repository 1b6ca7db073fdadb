"""Exceptions in the journal. A replay must raise what the first execution raised, without importing anything."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any

from corridor import errors
from corridor.errors import CorridorError, Denied, Failed, GaveUp, InvalidValue, ModelError, Report, ToolError
from corridor.kernel.plain import Json, Packer, as_json, unpack

_MAX_REASON = 20_000
_OURS: dict[str, type[CorridorError]] = {
    name: kind for name, kind in vars(errors).items() if isinstance(kind, type) and issubclass(kind, CorridorError)
}
# `except ValueError` should still catch a JSONDecodeError that comes back as `Failed`. Narrower ones come first.
_FAMILIES = {
    base.__name__: type("Failed", (Failed, base), {"__module__": Failed.__module__, "__str__": Exception.__str__})
    for base in (
        KeyError,
        LookupError,
        TimeoutError,
        ConnectionError,
        OSError,
        ArithmeticError,
        ValueError,
        TypeError,
        RuntimeError,
    )
}
_TRAIL = "_corridor_trail"


def encode_error(error: BaseException) -> dict[str, Json]:
    kind = type(error)
    data: dict[str, Json] = {"type": "Failed", "reason": describe(error)[:_MAX_REASON], "code": kind.__name__}
    if isinstance(error, CorridorError):
        data["type"] = next(base.__name__ for base in kind.__mro__ if base in _OURS.values())
        data["code"] = getattr(error, "code", None)
    elif family := next((name for name in _FAMILIES if isinstance(error, getattr(builtins, name))), None):
        data["family"] = family
    if isinstance(error, GaveUp):
        data["report"] = encode_report(error.report)
    if isinstance(error, ToolError | Denied) and error.done:
        data["done"] = list(error.done)
    if isinstance(error, ModelError):
        data.update(status=error.status, retryable=error.retryable)
    if getattr(builtins, kind.__name__, None) is kind:
        try:
            arguments = error.__reduce__()[1]
            data.update(args=Packer("error", only_json=True).pack(list(arguments)), type=kind.__name__)
        except InvalidValue:
            pass  # it comes back as Failed
    if trail := trail_of(error):
        data["trail"] = trail
    return data


def decode_error(data: dict[str, Json], path: str) -> Exception:
    """The exception recorded at `path`."""
    error: Exception
    builtin = getattr(builtins, data["type"], None)
    if "args" in data and isinstance(builtin, type) and issubclass(builtin, Exception):
        error = builtin(*unpack(data["args"]))
    else:
        error = (_FAMILIES.get(data.get("family", "")) or _OURS.get(data["type"], Failed))(data["reason"])
        vars(error).update(
            {key: data[key] for key in ("code", "status", "retryable", "done") if data.get(key) is not None}
        )
    if isinstance(error, GaveUp):
        error.report = decode_report(data["report"])
    extend_trail(error, [*data.get("trail", ()), path])
    return error


def encode_report(report: Report) -> dict[str, Json]:
    try:
        partial = Packer("the partial output").pack(as_json(report.partial))
    except (InvalidValue, RecursionError) as error:
        partial = f"[left out: {error}]"
    return {"done": list(map(str, report.done)), "remaining": list(map(str, report.remaining)), "partial": partial}


def decode_report(data: dict[str, Any]) -> Report:
    return Report(list(data["done"]), list(data["remaining"]), unpack(data["partial"]))


def describe(error: BaseException) -> str:
    if isinstance(error, CorridorError):
        return str(error.reason)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def trail_of(error: BaseException | None) -> list[str]:
    """The paths of the recorded failures that led to `error`. A retry reopens these, and no others."""
    paths: dict[str, None] = {}
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        paths.update(dict.fromkeys(getattr(error, _TRAIL, ())))
        error = error.__cause__ or error.__context__
    return list(paths)


def extend_trail(error: BaseException, paths: Iterable[str]) -> None:
    vars(error)[_TRAIL] = [*getattr(error, _TRAIL, ()), *paths]
