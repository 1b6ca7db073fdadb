"""Exceptions in the journal. A replay must raise what the first execution raised, without importing anything."""

from __future__ import annotations

import builtins
import os
import traceback
from collections.abc import Iterable
from typing import Any

from corridor import errors
from corridor.errors import CorridorError, Denied, Failed, GaveUp, InvalidValue, ModelError, Report, ToolError
from corridor.values.packing import Json, Packer, as_json, unpack
from corridor.values.passwords import without_passwords

_MAX_REASON = 20_000
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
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
_ORIGIN = "_corridor_origin"


def encode_error(error: BaseException) -> dict[str, Json]:
    kind = type(error)
    data: dict[str, Json] = {"type": "Failed", "reason": describe(error)[:_MAX_REASON], "code": kind.__name__}
    if isinstance(error, CorridorError):
        data["type"] = next(base.__name__ for base in kind.__mro__ if base in _OURS.values())
        data["code"] = error.code
    elif family := next((name for name in _FAMILIES if isinstance(error, getattr(builtins, name))), None):
        data["family"] = family
    if isinstance(error, GaveUp):
        data["report"] = encode_report(error.report)
        if error.limit is not None:
            data["limit"] = error.limit
    if isinstance(error, ToolError | Denied) and error.done:
        data["done"] = list(error.done)
    if isinstance(error, ModelError):
        data.update(status=error.status, retryable=error.retryable)
    if detail := _detail_of(error):
        data["detail"] = detail[:_MAX_REASON]
    if getattr(builtins, kind.__name__, None) is kind:
        try:
            arguments = [without_passwords(a) if isinstance(a, str) else a for a in error.__reduce__()[1]]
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
    if "detail" in data:
        vars(error)["detail" if isinstance(error, CorridorError) else _ORIGIN] = data["detail"]
    if isinstance(error, GaveUp):
        error.report = decode_report(data["report"])
        error.limit = data.get("limit")
    extend_trail(error, [*data.get("trail", ()), path])
    return error


def encode_report(report: Report) -> dict[str, Json]:
    try:
        partial = Packer("the partial output").pack(as_json(report.partial))
    except (InvalidValue, RecursionError) as error:
        partial = f"[left out: {error}]"
    data = {"done": list(map(str, report.done)), "remaining": list(map(str, report.remaining)), "partial": partial}
    return data | {"undone": list(map(str, report.undone))} if report.undone else data


def decode_report(data: dict[str, Any]) -> Report:
    return Report(list(data["done"]), list(data["remaining"]), unpack(data["partial"]), list(data.get("undone", ())))


def describe(error: BaseException) -> str:
    if isinstance(error, CorridorError):
        return without_passwords(str(error.reason))
    return without_passwords(f"{type(error).__name__}: {error}".removesuffix(": "))


def explain(error: BaseException) -> str:
    """`describe`, with what only the journal and an operator may see."""
    detail = _detail_of(error)
    return f"{describe(error)} ({detail})" if detail else describe(error)


def _detail_of(error: BaseException) -> str:
    return error.detail if isinstance(error, CorridorError) else origin_of(error)


def tell_model(error: BaseException) -> str:
    """All that a model may hear of a failure. Any other exception's text could hold a credential."""
    if isinstance(error, ToolError | Denied | GaveUp):
        return describe(error)
    kind = error.code if isinstance(error, Failed) else type(error).__name__
    return f"an unexpected error ({kind})"


def origin_of(error: BaseException) -> str:
    """The file and line at which the application's own code raised `error`, or called what did."""
    if known := getattr(error, _ORIGIN, None):
        return str(known)
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [(file, line) for file, line in frames if not is_library(file)] or frames
    return "at {}:{}".format(*own[-1]) if own else ""


def is_library(file: str) -> bool:
    return "-packages" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))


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
