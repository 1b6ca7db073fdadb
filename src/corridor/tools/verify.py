"""Checks for `@tool.write(verify=)`: what a write should bring about, and how to look for it."""

from __future__ import annotations

import hashlib
import inspect
import json
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from corridor.errors import ToolError, UsageError
from corridor.threads import call_off_loop
from corridor.tools.binding import Bound, require_names
from corridor.tools.call import Call
from corridor.values.durations import Duration
from corridor.values.packing import as_json

__all__ = ["Check", "file_check", "http_check", "read_check"]

_MAX_BODY = 10_000_000
_HTTP_TIMEOUT = 30.0


@dataclass(frozen=True, slots=True)
class Check:
    """Both functions take a `Call` and any of the write's arguments by name, as a gate does.

    Args:
        observe: Reads the world afresh, and returns the evidence.
        expect: Returns what the evidence should be after the write. A dict names only the fields that matter. With a
            parameter named `before`, it is given the evidence from before the write.
        within: How long the evidence may take to show.
    """

    observe: Callable[..., Any]
    expect: Callable[..., Any]
    within: Duration = 2.0

    def fit(self, arguments: Sequence[str], role: str) -> None:
        """Raise `UsageError` if this cannot work for a write with these arguments."""


@dataclass(frozen=True, slots=True)
class _Shipped(Check):
    """A check that is put together from smaller functions, whose mistakes should show when the tool is declared."""

    pieces: Sequence[Any] = ()
    names: Sequence[str] = ()

    def fit(self, arguments: Sequence[str], role: str) -> None:
        require_names(self.names, arguments, role)
        for piece in filter(callable, self.pieces):
            Bound(piece, arguments, role)


async def _value_of(piece: Any, call: Call, arguments: dict[str, Any]) -> Any:
    """A piece of a check is a fixed value, or a function of the write's arguments."""
    return await Bound(piece, list(arguments), "verify=")(call, arguments) if callable(piece) else piece


def file_check(
    path: str | Path | Callable[..., Any],
    *,
    content: str | bytes | Callable[..., Any] | None = None,
    contains: str | bytes | Callable[..., Any] | None = None,
    exists: bool = True,
    within: Duration = 2.0,
) -> Check:
    """The file is there, with exactly this `content` or with what it `contains`; or, with `exists=False`, is gone.

    Text is compared as UTF-8. The journal gets a digest, and never the file.
    """
    if not exists and (content is not None or contains is not None):
        raise UsageError("file_check(exists=False) expects no file, so it takes neither content= nor contains=")

    async def expect(call: Call, /, **arguments: Any) -> dict[str, Any]:
        expected: dict[str, Any] = {"exists": exists}
        if content is not None:
            expected["sha256"] = hashlib.sha256(_as_bytes(await _value_of(content, call, arguments))).hexdigest()
        return expected if contains is None else expected | {"contains": True}

    async def observe(call: Call, /, **arguments: Any) -> Any:
        sought = None if contains is None else _as_bytes(await _value_of(contains, call, arguments))
        return await call_off_loop(_read_file, Path(await _value_of(path, call, arguments)), sought)

    return _Shipped(observe, expect, within, (path, content, contains))


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _read_file(path: Path, sought: bytes | None) -> dict[str, Any]:
    if not path.is_file():  # opening a pipe or a device might never return
        return {"exists": "as something other than a file" if path.exists() else False}
    digest, found, tail = hashlib.sha256(), sought == b"", b""
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
            if sought and not found:
                tail = tail[-len(sought) :] + block
                found = sought in tail
    return {"exists": True, "sha256": digest.hexdigest(), "contains": found}


def http_check(
    url: str | Callable[..., Any],
    *,
    status: int = 200,
    json: Any = None,
    headers: Mapping[str, str] | Callable[..., Any] | None = None,
    within: Duration = 2.0,
) -> Check:
    """A GET of `url` answers with `status`, and with a body that has the fields in `json`.

    In a string, `{name}` stands for that argument of the write, escaped. Redirects are not followed.
    """
    names = _names_in(url) if isinstance(url, str) else []

    async def expect(call: Call, /, **arguments: Any) -> dict[str, Any]:
        return {"status": status} | ({} if json is None else {"json": await _value_of(json, call, arguments)})

    async def observe(call: Call, /, **arguments: Any) -> Any:
        if isinstance(url, str):
            address = url.format_map({name: _escaped(arguments[name]) for name in names})
        else:
            address = await _value_of(url, call, arguments)
        return await call_off_loop(_get, address, await _value_of(headers, call, arguments) or {})

    return _Shipped(observe, expect, within, (url, json, headers), names)


def _names_in(url: str) -> list[str]:
    """The arguments that an address refers to."""
    try:
        address = urlsplit(url)
        names = [name for _, name, _, _ in string.Formatter().parse(url) if name is not None]
    except ValueError as error:
        raise UsageError(f"http_check cannot read the address {url!r}: {error}") from None
    if address.scheme not in ("http", "https") or "{" in address.netloc:
        raise UsageError(f"http_check needs an http or https address whose host no argument chooses; got {url!r}")
    if "" in names:
        raise UsageError(f"the braces in {url!r} must name one of the write's arguments, as in {{order_id}}")
    return names


def _escaped(value: Any) -> str:
    text = quote(str(as_json(value)), safe="")
    return text.replace(".", "%2E") if text in (".", "..") else text


def _get(address: str, headers: Mapping[str, str]) -> dict[str, Any]:
    from urllib import request

    # With no handler for redirects, files or errors, every status is evidence, and no header reaches another host.
    opener = request.OpenerDirector()
    for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler, request.UnknownHandler):
        opener.add_handler(handler())
    fresh = request.Request(address, headers={"Cache-Control": "no-cache", "Accept": "application/json", **headers})
    with opener.open(fresh, timeout=_HTTP_TIMEOUT) as response:
        status, body = response.status, response.read(_MAX_BODY)
    try:
        return {"status": status, "json": json.loads(body)}
    except (ValueError, RecursionError):
        return {"status": status}


def read_check(
    tool: Any, *, expect: Callable[..., Any], match: Mapping[str, str] | None = None, within: Duration = 2.0
) -> Check:
    """Calling the read `tool` again gives what `expect` returns. A `ToolError(code="not_found")` counts as None.

    It gets the write's arguments of the same names; `match` maps the write's names to its own where they differ.
    It sees the write's secrets.
    """
    if not hasattr(tool, "parameters") or tool.write:
        raise UsageError(f"read_check takes a tool that is declared with @tool.read; got {tool!r}")
    renamed = dict(match or {})
    require_names(renamed.values(), tool.parameters.names, f"match= in read_check({tool.name})")
    needed = [name for name in tool.parameters.schema.get("required", ()) if name not in renamed.values()]

    async def observe(call: Call, /, **arguments: Any) -> Any:
        given = {name: arguments[name] for name in tool.parameters.names if name in arguments}
        given |= {theirs: arguments[ours] for ours, theirs in renamed.items()}
        values = tool.parameters.decode(tool.parameters.encode(given))
        try:
            return await call_off_loop(tool.function, *([call] if tool.takes_call else []), **values)
        except ToolError as error:
            if error.code != "not_found":
                raise
            return None

    return _Shipped(observe, expect, within, (), [*renamed, *needed])


def wants_before(check: Check, arguments: Sequence[str]) -> bool:
    return "before" not in arguments and "before" in inspect.signature(check.expect).parameters
