"""A tenant's secrets: fetching those that a tool declares, and keeping them out of the journal."""

from __future__ import annotations

import base64
import functools
import html
import json
import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote, quote_plus

from corridor.errors import UsageError
from corridor.kernel.failures import explain
from corridor.kernel.run import Run, scope_of
from corridor.threads import call_off_loop
from corridor.values.packing import Json, Packer, tag_of, unpack

CREDENTIAL = re.compile(r"(key|token|secret|password|authorization|cookie)$", re.IGNORECASE)  # a setting's name
_SHORTEST_SCRUBBED = 4  # removing shorter strings would only mangle results
_SHORTEST_IN_BASE64 = 8


async def resolve_secrets(run: Run, names: Sequence[str]) -> dict[str, str]:
    source = scope_of(run).execution.services.secrets
    secrets = {}
    for name in names:
        value = await call_off_loop(source, run.tenant, name) if source else None
        if not isinstance(value, str):
            raise UsageError(f"tenant {run.tenant!r} has no secret {name!r}: add it to App(secrets=), then resume")
        secrets[name] = value
    return secrets


def scrub(data: Json, secrets: Mapping[str, str]) -> Json:
    """`data` without the secrets. Client libraries like to quote a rejected key in their errors."""
    spellings = [(spelling, name) for name, value in secrets.items() for spelling in _spellings(value)]
    return _without(data, sorted(spellings, key=lambda pair: -len(pair[0]))) if spellings else data


def what_went_wrong(error: BaseException, secrets: Mapping[str, str]) -> str:
    """An exception for the journal, with its file and line. It is for people, and never for a model."""
    return str(scrub(explain(error), secrets))


def _without(data: Json, spellings: Sequence[tuple[str, str]]) -> Json:
    if isinstance(data, str):
        return functools.reduce(lambda text, pair: text.replace(pair[0], f"[secret {pair[1]}]"), spellings, data)
    if isinstance(data, list):
        return [_without(item, spellings) for item in data]
    if isinstance(data, dict) and tag_of(data) == "$bytes":
        text = unpack(data).decode("utf-8", "surrogateescape")
        return Packer("").pack(_without(text, spellings).encode("utf-8", "surrogateescape"))
    if isinstance(data, dict):
        return {_without(key, spellings): _without(item, spellings) for key, item in data.items()}
    return data


def _spellings(secret: str) -> set[str]:
    """As it stands in a URL, in JSON, in HTML, in a repr, in hex, and anywhere within base64."""
    found: set[str] = set()
    for text in {secret, secret.strip()}:  # one that was read from a file ends in a newline
        if len(text) < _SHORTEST_SCRUBBED:
            continue
        raw = text.encode("utf-8", "surrogatepass")
        in_urls = {quote(raw), quote(raw, safe=""), quote_plus(raw), quote(quote(raw, safe=""), safe="")}
        in_json = json.dumps(text)[1:-1]
        found |= {text, repr(text)[1:-1], repr(raw)[2:-1], html.escape(text), raw.hex(), raw.hex().upper()}
        found |= {in_json, in_json.replace("/", "\\/"), json.dumps(text, ensure_ascii=False)[1:-1]}
        found |= in_urls | set(map(_with_small_escapes, in_urls)) | _in_base64(raw)
    return found


def _with_small_escapes(quoted: str) -> str:
    first, *escaped = quoted.split("%")
    return "%".join([first, *(part[:2].lower() + part[2:] for part in escaped)])


def _in_base64(raw: bytes) -> set[str]:
    """It may start at any of three offsets, as after the user's name in a Basic header."""
    found = set()
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        found.add(encode(raw).decode().rstrip("="))
        for offset in range(3):
            whole = encode(bytes(offset) + raw).decode()
            found.add(whole[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3])  # the characters that it alone decides
    return {text for text in found if len(text) >= _SHORTEST_IN_BASE64}
