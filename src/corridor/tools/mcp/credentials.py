"""Telling a server's credentials from its other settings, and keeping them out of its errors.

Whatever counts as one is struck from results, where a limit of 5000 would take an amount with it.
"""

from __future__ import annotations

import base64
import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from urllib.parse import unquote

from pydantic import ValidationError

from corridor.tools.mcp.connection import Endpoint
from corridor.tools.secrets import scrub

# These match a name as `_words` spells it.
_CREDENTIAL = re.compile(
    r"(key|token|secret|password|passwd|passphrase|passcode|authorization|cookie|credentials?| pwd)\b"
    r"|\b(pass|pw|pin|pat|auth|bearer|jwt|otp|sig|signature|session id)\b"
)
_PLAIN = re.compile(
    r"\b(port|host|region|environment|env|stage|mode|level|version|timeout|currency|locale|lang|tz|limit|max|min|budget"
    r"|size|length|count|ttl|seconds|days|type|method|scheme|header|prefix|name|user|username|email|account|model|bucket"
    r"|(?<!session )id|path|file|dir|pwd(?<! pwd)|url|uri|endpoint"
    r"|(sort|partition|range|foreign|cache|project|idempotency|public|publishable) key)$"
)
_NEVER = re.compile(r"\b(path|file|dir|url|uri|endpoint|key)$")  # of the plain names
_SWITCHES = {"true", "false", "none", "null"}
_SCHEME = re.compile(r"(bearer|basic|token|bot|api-?key) +(\S+)", re.IGNORECASE)
_IN_URL = re.compile(r"://([^\s/:@]*)(?::(?!\d+[/?#])(\S+))?@")
_PAIR = re.compile(r"([\w-]+)=([^\s&;]+)")
_ONE_WORD = re.compile(r"(?![\d.,]+$)\S{8,}")  # as a password is
_RUN = re.compile(r"[\w+=-]{12,}")
_WORDS = re.compile(r"([A-Z]?[a-z]{1,19}|[A-Z]{1,19}|\d{1,15})([_-]([A-Z]?[a-z]{1,19}|[A-Z]{1,19}|\d{1,8})\d?)*")


def credentials_of(endpoint: Endpoint, secrets: Mapping[str, str]) -> dict[str, str]:
    """Those that its settings, its URL and its command's options name, and `secrets`, which are known to be."""
    known = [(name, part) for name, value in secrets.items() for part in _parts(value)]
    return _labelled([*known, *_named_in(endpoint)])


def credentials_among(variables: Mapping[str, str], endpoint: Endpoint) -> dict[str, str]:
    """Of an endpoint that was filled in from `variables`. One counts by its name, by its place or by its look."""
    placed = list(_named_in(endpoint))
    found = []
    for name, value in variables.items():
        parts = list(_named(name, value))
        is_plain = _PLAIN.search(_words(name))
        if any(value == part or (value in part and not is_plain) for _, part in placed):
            parts.append(value)
        if "://" in value:  # a webhook has its key in its path
            parts += _random_runs(value.partition("://")[2].partition("/")[2])
        elif not is_plain and ((runs := _random_runs(value)) or _ONE_WORD.fullmatch(value)):
            parts += _parts(value) if _SCHEME.fullmatch(value) else [value, *runs]
        found += [(name, part) for part in parts]
    return _labelled([*found, *placed])


def struck(error: Exception, credentials: Mapping[str, str]) -> Exception:
    """What to raise in place of `error`. Raise it outside the `except`, so that the first is not chained to it."""
    from mcp.shared.exceptions import ConnectionClosedError, MCPError

    if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
        return MCPError(error.code, scrub(error.message, credentials), scrub(error.data, credentials))
    text = str(error)
    if isinstance(error, ValidationError):  # it quotes a value cut short, and half of a credential would not be found
        text = f"the server's answer is malformed: {error.errors(include_input=False, include_url=False)}"
    return ConnectionError(scrub(text, credentials))


def _named_in(endpoint: Endpoint) -> Iterator[tuple[str, str]]:
    options = [(flag.lstrip("-"), value) for flag, value in pairwise(endpoint.command) if _is_option(flag, value)]
    words = [("command", word) for word in endpoint.command]
    for name, value in (*endpoint.settings.items(), *options, *words, ("url", endpoint.url or "")):
        yield from ((name, part) for part in _named(name, str(value)))


def _is_option(flag: str, value: str) -> bool:
    return bool(re.fullmatch(r"--?(?!no-)[\w-]+", flag)) and not value.startswith("-")


def _named(name: str, value: str) -> Iterator[str]:
    """All of it, if its name says so. Or else what it holds, as a URL or a connection string may."""
    return _parts(value) if _is_credential(name, value) else _held_in(value)


def _is_credential(name: str, value: str) -> bool:
    words = _words(name)
    if not _CREDENTIAL.search(words) or value.lower() in _SWITCHES:
        return False
    if not _PLAIN.search(words):
        return True
    # Such a name cuts both ways: an AUTH_HEADER may hold a header's name, or its value.
    return not _NEVER.search(words) and bool(_SCHEME.fullmatch(value) or _random_runs(value))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def _parts(credential: str) -> Iterator[str]:
    """A server may quote a header's token without its scheme, or one cookie of several."""
    found = _SCHEME.fullmatch(credential.strip())
    yield found[2] if found else credential
    if found and found[1].lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(found[2]).decode().partition(":")
            yield password or user
    yield from _held_in(credential)
    yield from (value for _, value in _PAIR.findall(credential) if _random_runs(value))


def _held_in(text: str) -> Iterator[str]:
    held = [password or user for user, password in _IN_URL.findall(text) if password or _random_runs(user)]
    held += [value for name, value in _PAIR.findall(text) if _is_credential(name, value) or name.lower() == "pwd"]
    for each in held:
        yield from (each, unquote(each))


def _random_runs(text: str) -> list[str]:
    """Its long stretches that are not words and numbers."""
    return [run for run in _RUN.findall(text) if not _WORDS.fullmatch(run)]


def _labelled(found: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each value once, under the first name that it was found by."""
    labelled: dict[str, str] = {}
    for name, value in found:
        if value and value not in labelled.values():
            labelled[f"{name} {len(labelled) + 1}" if name in labelled else name] = value
    return labelled
