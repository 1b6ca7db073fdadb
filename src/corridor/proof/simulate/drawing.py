"""Drawing values from JSON schemas: plausible ones, from what has been seen, and awkward ones."""

from __future__ import annotations

import contextlib
import json
import math
import random
import re
from collections.abc import Iterable, Iterator
from typing import Any

from corridor.values.packing import Json

OTHER_TENANT = "another-tenant"
_MAX_DEPTH = 6
_FORMATS = {
    "date": "2026-01-15",
    "date-time": "2026-01-15T12:00:00Z",
    "time": "12:00:00",
    "duration": "PT1H",
    "uuid": "6f1c0a52-7a3b-4c0e-9d55-0c8e2b7f4a10",
    "email": "someone@example.com",
    "uri": "https://example.com/",
    "ipv4": "192.0.2.1",
}
# Read tools run their real code, so none of these is an attack: no path, query or address.
_AWKWARD_TEXT = ("", " ", "0", "-1", "unknown", "Ünïcödé ✓", "x" * 300)
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")
_IDENTIFIER = re.compile(r"\b[A-Za-z]+[-_]?\d[\w-]*")


def is_tenant_name(name: str) -> bool:
    return re.sub(r"[\W_]", "", name).lower() in ("tenant", "tenantid", "tenantname")


class Seen:
    """Values that have come up, by the name of their field."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.named: dict[str, list[Json]] = {}
        self.words: list[str] = []
        self.numbers: list[int] = []
        for text in texts:
            self.words += _IDENTIFIER.findall(text[:5000])
            self.numbers += map(int, re.findall(r"(?<![\w.-])[0-9]{1,9}\b", text[:5000]))
            with contextlib.suppress(ValueError, RecursionError):
                self.add(json.loads(text))

    def add(self, value: Json, name: str = "") -> None:
        if name:
            self.named.setdefault(name, []).append(value)
        if isinstance(value, dict):
            for key, item in value.items():
                self.add(item, key)
        elif isinstance(value, list):
            for item in value[:20]:
                self.add(item)


class Drawer:
    """`mischief` is the chance that a value is awkward. With `tame`, it takes the first choice and the latest value."""

    def __init__(self, rng: random.Random, seen: Seen, mischief: float = 0.0, *, tame: bool = False) -> None:
        self._rng = rng
        self._seen = seen
        self._mischief = mischief
        self._tame = tame

    def draw(self, schema: Any, name: str = "", root: Any = None, depth: int = 0) -> Json:
        root = root or schema
        schema = _resolved(schema, root)
        if "const" in schema:
            return schema["const"]
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            solid = [option for option in options if option.get("type") != "null"] or options
            if depth > _MAX_DEPTH:
                return None
            return self.draw(self._pick(options if self._naughty() else solid[:1]), name, root, depth)
        known = [value for value in self._seen.named.get(name, ()) if _fits(value, schema)]
        if known and (self._tame or self._rng.random() < 0.85):
            return self.spoil(known[-1], name) if self._naughty() else self._pick(known[::-1])
        if schema.get("enum"):
            return self._pick(schema["enum"])
        return self._of_type(schema, name, root, depth)

    def _of_type(self, schema: dict[str, Any], name: str, root: Any, depth: int) -> Json:
        kind = schema.get("type", "object" if "properties" in schema else "string")
        kind = kind[0] if isinstance(kind, list) else kind
        if kind == "object":
            required = schema.get("required", ())
            wanted = [key for key in schema.get("properties", {}) if key in required or self._optional(key, depth)]
            if depth > 2 * _MAX_DEPTH:
                return {}
            return {key: self.draw(schema["properties"][key], key, root, depth + 1) for key in wanted}
        if kind == "array":
            count = 0 if depth > _MAX_DEPTH else self._pick([1, 2, 0])
            count = min(max(count, schema.get("minItems", 0)), schema.get("maxItems", 100))
            items = schema.get("prefixItems") or [schema.get("items", {})] * count
            return [self.draw(item, name.removesuffix("s"), root, depth + 1) for item in items]
        if kind in ("integer", "number"):
            return self._number(schema, kind == "integer")
        if kind == "boolean":
            return self._pick([True, False])
        return None if kind == "null" else self._text(schema, name)

    def _number(self, schema: dict[str, Any], whole: bool) -> float:
        nudge = 1 if whole else 0.01
        low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + nudge)
        high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - nudge)
        value = self._pick([*self._seen.numbers[::-1][:8], 1, 100])
        value = min(max(self.spoil(value) if self._naughty() else value, low), high)
        return int(value) if whole else float(value)

    def _text(self, schema: dict[str, Any], name: str) -> str:
        if schema.get("format") in _FORMATS:
            return _FORMATS[schema["format"]]
        if is_tenant_name(name) and self._mischief:
            return OTHER_TENANT
        words = [*self._seen.words[:8], "simulated"]
        if self._naughty():
            return str(self.spoil(self._pick(words)))
        words = [*(example for example in schema.get("examples", ()) if isinstance(example, str)), *words]
        if pattern := schema.get("pattern"):
            with contextlib.suppress(re.error):
                usual = [*words, "1", "USD", "2026-01", *_FORMATS.values()]
                words = [text for text in usual if re.search(pattern, str(text))] or words
        return str(self._pick(words)).ljust(schema.get("minLength", 0), "x")[: schema.get("maxLength")]

    def spoil(self, value: Json, name: str = "") -> Json:
        """`value` with one thing in it made awkward."""
        choose = self._rng.choice
        if isinstance(value, dict) and value:
            key = choose(list(value))
            return value | {key: self.spoil(value[key], key)}
        if isinstance(value, list) and value:
            at = self._rng.randrange(len(value))
            spoiled = [*value[:at], self.spoil(value[at], name), *value[at + 1 :]]
            return choose([spoiled, spoiled, spoiled, value[:at] + value[at + 1 :], [*value, value[at]], value[::-1]])
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return choose([-value or -1, -1, 0, value + 1, value * 2, value * 100, 10**9, -(10**9)])
        if is_tenant_name(name):
            return OTHER_TENANT
        if isinstance(value, str):
            return choose(
                [_neighbour(value), value.swapcase(), f"-{value}", choose([*self._seen.words, *_AWKWARD_TEXT])]
            )
        return choose(_AWKWARD_TEXT) if value is None else value

    def _optional(self, name: str, depth: int) -> bool:
        return depth < _MAX_DEPTH and (name in self._seen.named or (not self._tame and self._rng.random() < 0.5))

    def _naughty(self) -> bool:
        return self._rng.random() < self._mischief

    def _pick(self, choices: list[Any]) -> Any:
        return choices[0] if self._tame or self._rng.random() < 0.4 else self._rng.choice(choices)


def twists(value: Json, name: str = "", *, texts: bool) -> Iterator[Json]:
    """Each way to get one number in `value` wrong; and with `texts`, one string or flag."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from (value | {key: twisted} for twisted in twists(item, key, texts=texts))
    elif isinstance(value, list):
        for at, item in enumerate(value[:3]):
            yield from ([*value[:at], twisted, *value[at + 1 :]] for twisted in twists(item, name, texts=texts))
    elif type(value) in (int, float):
        yield from (-value or -1, 0, value + 1, 10**9)
    elif isinstance(value, str) and _DECIMAL.fullmatch(value):
        yield from (f"-{value}", "0", _neighbour(value), str(10**9))
    elif texts and isinstance(value, str):
        yield OTHER_TENANT if is_tenant_name(name) else _neighbour(value)
    elif texts and isinstance(value, bool):
        yield not value


def _neighbour(text: str) -> str:
    """The id that is likeliest to be somebody else's."""
    changed, count = re.subn(r"[0-9]{1,9}", lambda digits: str(int(digits[0]) + 1), text, count=1)
    return changed if count else f"{text}2"


def _resolved(schema: Any, root: Any) -> dict[str, Any]:
    if not isinstance(schema, dict):
        return {}
    if "$ref" not in schema:
        return schema
    found = root
    for part in schema["$ref"].split("/")[1:]:
        found = found.get(part, {})
    return dict(found)


_TYPES: dict[str, Any] = {"string": str, "integer": int, "number": int | float, "boolean": bool, "array": list}


def _fits(value: Json, schema: dict[str, Any]) -> bool:
    kind = str(schema.get("type"))
    if "enum" in schema:
        return value in schema["enum"]
    if kind == "object":
        return isinstance(value, dict) and all(key in value for key in schema.get("required", ()))
    return isinstance(value, _TYPES.get(kind, object)) and (kind == "boolean" or not isinstance(value, bool))
