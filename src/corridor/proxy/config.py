"""A proxy's file: which server, whose calls, and the rules for its tools."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from corridor.proxy.entries import BadFile, Entry, read_entries
from corridor.proxy.gates import Earlier
from corridor.proxy.rules import WRITE_SETTINGS, Rule, read_rule, write_rule
from corridor.runtime.runtime import DEFAULT_TENANT
from corridor.tools.declared import DEFAULT_TIMEOUT
from corridor.tools.fields import CONTEXT, value_of
from corridor.tools.mcp.connection import Endpoint
from corridor.tools.mcp.credentials import credentials_among
from corridor.tools.mcp.server import tool_name
from corridor.tools.secrets import CREDENTIAL
from corridor.values.context import encode_context
from corridor.values.labels import check_label

DEFAULT_SESSION = 24 * 3600.0
_SETTINGS = ("name", "upstream", "store", "tenant", "context", "session", "timeout", "reads", "writes", "hide")
_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


@dataclass(frozen=True, slots=True)
class Config:
    name: str
    endpoint: Endpoint
    secrets: Mapping[str, str] = field(repr=False)  # by the variable or the setting that each came from
    tenant: str
    context: Mapping[str, Any]
    session: float  # how long a session lasts, and how long a write or a rejection is remembered
    timeout: float
    rules: Mapping[str, Rule]
    hidden: Mapping[str, Entry]
    entries: Mapping[str, Entry] = field(repr=False)  # at the top of the file

    def name_of(self, tool: str) -> str:
        """A tool's name in the store, where another proxy may have a tool of the same name."""
        return tool_name(f"{self.name}_{tool}")

    def check_context(self) -> None:
        """Raises `BadFile` if a gate names a field that the file's context lacks."""
        for entry in (entry for rule in self.rules.values() for entry in rule.context_fields):
            if value_of(entry.key, {}, encode_context(self.context, None)) is None:
                raise entry.error(f"the context has no {entry.key.removeprefix(CONTEXT)!r}: add it under `context:`")


def read_config(path: Path) -> Config:
    """Raises `BadFile`. Whether the server has these tools and arguments is found out later."""
    top = _top_of(path)
    name = _expand(top["name"])
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]{0,31}", name):  # with a `_`, two proxies' tools could share a name
        raise top["name"].error("name must be up to 32 ASCII letters, digits and dashes, as in billing")
    rules = _rules(top)
    hidden = {entry.key: entry for entry in top["hide"].names()} if "hide" in top else {}
    for tool in hidden.keys() & rules.keys():
        raise hidden[tool].error(f"{tool!r} is hidden, but has rules at line {rules[tool].entry.line}: remove one")
    _check_after(rules, hidden)
    variables: dict[str, str] = {}
    endpoint = _endpoint(top["upstream"], variables)
    return Config(
        name=name,
        endpoint=endpoint,
        secrets=credentials_among(variables, endpoint),
        tenant=_tenant(top["tenant"]) if "tenant" in top else DEFAULT_TENANT,
        context=_context(top["context"]) if "context" in top else {},
        session=top["session"].seconds() if "session" in top else DEFAULT_SESSION,
        timeout=top["timeout"].seconds() if "timeout" in top else DEFAULT_TIMEOUT,
        rules=rules,
        hidden=hidden,
        entries=top,
    )


def read_store(path: Path) -> str:
    """The file's store, for which no secret of the upstream is needed.

    A client starts the proxy in any folder, so a relative path is from the file's.
    """
    top = _top_of(path)
    store = _expand(top["store"]) if "store" in top else "corridor.db"
    if not store:
        raise top["store"].error("store is empty: give a store's URL or a SQLite file, or leave it out")
    file = store.removeprefix("sqlite:///")
    return store if "://" in file else str(path.absolute().parent / os.path.expanduser(file))


def _top_of(path: Path) -> dict[str, Entry]:
    file = read_entries(path)
    for key, entry in file.mapping("{name: ...}").items():
        if key in WRITE_SETTINGS:
            raise _outside_its_tool(entry)
    return file.settings(*_SETTINGS, needs=("name", "upstream"))


def _outside_its_tool(entry: Entry) -> BadFile:
    return entry.error(f"{entry.key} is a setting of a tool: indent it further than the tool's name")


def _expand(entry: Entry, variables: dict[str, str] | None = None) -> str:
    """Its text, with each `${NAME}` from the environment. They are added to `variables`."""

    def value_of(found: re.Match[str]) -> str:
        value = os.environ.get(found[1], "").strip()
        if not value:
            raise entry.error(f"the environment variable {found[1]} is not set: set it where the proxy starts")
        if variables is not None:
            variables[found[1]] = value
        return value

    text = entry.spelling()
    if "${" in _VARIABLE.sub("", text) or re.fullmatch(r"(\w+ )?\$[A-Z_]+", text):
        raise entry.error("write an environment variable as ${NAME}")
    if "\0" in text:
        raise entry.error(f"{entry.key} holds a NUL character: remove it")
    return _VARIABLE.sub(value_of, text)


def _expand_all(entry: Entry) -> Any:
    if isinstance(entry.value, dict):
        return {name: _expand_all(each) for name, each in entry.mapping("{id: cus_1}").items()}
    if isinstance(entry.value, list):
        return [_expand_all(each) for each in entry.items("[first, second]")]
    return _expand(entry) if isinstance(entry.value, str) else entry.value


def _tenant(entry: Entry) -> str:
    with entry.blamed():
        return check_label(_expand(entry), "tenant")


def _context(entry: Entry) -> dict[str, Any]:
    fields = entry.mapping("{customer: cus_1}")
    context = {name: _expand_all(each) for name, each in fields.items()}
    with entry.blamed():
        encode_context(context, None)
    return context


def _endpoint(entry: Entry, variables: dict[str, str]) -> Endpoint:
    if isinstance(entry.value, dict) and "args" in entry.value:  # as a client's own file has it
        raise entry.mapping("")["args"].error("put the arguments in `command:`, as in [python, server.py]")
    given = entry.settings("command", "env", "url", "headers")
    if ("command" in given) == ("url" in given):
        raise entry.error("upstream needs either `command:`, for a program to start, or `url:`. Give one")
    ours, other = ("env", "headers") if "command" in given else ("headers", "env")
    if other in given:
        raise given[other].error(f"`env:` goes with `command:`, and `headers:` with `url:`. Write `{ours}:` here")
    settings = _settings(given[ours], variables) if ours in given else {}
    # A result passes as it is, so whether it fits the tool's output schema is for the client to say.
    if "url" in given:
        return Endpoint((), _url(given["url"], variables), settings, checks_results=False)
    command = [_expand(word, variables) for word in given["command"].items("[python, server.py]")]
    if len(command) == 1 and " " in command[0] and not re.search(r"[/\\]", command[0].split()[0]):
        raise given["command"].error("put a comma between the program and each argument, as in [python, server.py]")
    if not command:
        raise given["command"].error("command is empty: give the program and its arguments, as in [python, server.py]")
    return Endpoint(command, None, settings, entry.path.absolute().parent, checks_results=False)


def _settings(entry: Entry, variables: dict[str, str]) -> dict[str, str]:
    settings = {}
    for name, each in entry.mapping('{API_KEY: "${API_KEY}"}').items():
        settings[name] = _expand(each, variables)
        if CREDENTIAL.search(name) and not _VARIABLE.search(each.spelling()):
            raise each.error(f"{name} looks like a secret: keep it in the environment, and write ${{NAME}} here")
    return settings


def _url(entry: Entry, variables: dict[str, str]) -> str:
    url = _expand(entry, variables)
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise entry.error("url must start with http:// or https:// and a host, as in https://example.com/mcp")
    if parts.password and parts.password in entry.value:
        raise entry.error("url holds a password: keep it in the environment, and write ${NAME} here")
    return url


def _rules(top: Mapping[str, Entry]) -> dict[str, Rule]:
    rules = {name: read_rule(entry) for name, entry in _tools(top.get("reads")).items()}
    for name, entry in _tools(top.get("writes")).items():
        if name in rules:
            raise entry.error(f"{name!r} is a write here and a read at line {rules[name].entry.line}: remove one")
        rules[name] = write_rule(entry)
    return rules


def _check_after(rules: Mapping[str, Rule], hidden: Mapping[str, Entry]) -> None:
    """An `after` that can never be met would deny every call."""
    for name, rule in rules.items():
        for earlier in (gate.tool for gate in rule.gates if isinstance(gate, Earlier)):
            if earlier.key == name:
                raise earlier.error(f"{name} cannot come after itself: name the tool that must be called first")
            if earlier.key in hidden:
                raise earlier.error(f"{earlier.key!r} is hidden, so no call can come after it: take it out of `hide:`")


def _tools(entry: Entry | None) -> dict[str, Entry]:
    """Tools with their settings, or a list of tools that have none."""
    if entry is None or entry.value == []:
        return {}
    if not isinstance(entry.value, list | str):
        tools = entry.mapping("{refund: {key: [invoice]}}")
        for name, each in tools.items():
            if name in WRITE_SETTINGS and not isinstance(each.value, dict | None):
                raise _outside_its_tool(each)
        return tools
    if isinstance(entry.value, list) and any(isinstance(item, dict) for item in entry.value):
        raise entry.error(f"to give {entry.key} settings, write each tool as `name:`, with no dash before it")
    return {each.key: Entry(each.path, each.line, each.key, None, None) for each in entry.names()}
