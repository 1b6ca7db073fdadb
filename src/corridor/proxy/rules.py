"""What a proxy's file says of one tool, and whether that fits the tool as the server defines it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from corridor.proxy.entries import Entry, choices
from corridor.proxy.gates import Earlier, GateReader, Mention
from corridor.tools.decisions import Gate
from corridor.tools.mcp.server import McpRead, McpWrite
from corridor.values.money import Money

# The gateway judges a trusted read by this part of what it records: the result as data, however the server sent it.
DATA = "data"
_FLAGS = ("repeatable", "idempotent", "trust_errors")
WRITE_SETTINGS = ("key", "gates", "money", "expires", "formerly", *_FLAGS)


@dataclass(frozen=True, slots=True)
class Rule:
    """`options` lack the gates, since an `after` can be made only once its tool is known."""

    entry: Entry
    options: McpRead | McpWrite
    gates: list[Gate | Earlier]
    money: Mapping[str, Money]
    mentions: list[Mention]
    context_fields: list[Entry]
    trusted: list[Entry] = field(default_factory=list)

    @property
    def is_read(self) -> bool:
        return isinstance(self.options, McpRead)

    def check(self, definitions: Mapping[str, Mapping[str, Any]]) -> None:
        """Raises `BadFile` if it names a tool, an argument or a result's field that is not in `definitions`."""
        require_tool(self.entry, definitions)
        for gate in self.gates:
            if isinstance(gate, Earlier):
                require_tool(gate.tool, definitions)
        for mention in self.mentions:
            _check_argument(mention, definitions[mention.tool]["inputSchema"])
        for entry in self.trusted:
            _check_field(entry, self.entry.key, definitions[self.entry.key].get("outputSchema", {}))


def require_tool(entry: Entry, definitions: Mapping[str, Any]) -> None:
    if entry.key not in definitions:
        raise entry.error(f"the server has no tool {entry.key!r:.80}. {choices(entry.key, definitions)}")


def read_rule(entry: Entry) -> Rule:
    given = entry.settings("trusted", "gates", "money")
    rule = _with_gates(entry, given, McpRead())
    if "trusted" not in given:
        return rule
    if isinstance(given["trusted"].value, bool):
        return replace(rule, options=McpRead(trusted=given["trusted"].value and [DATA]))
    fields = given["trusted"].names()
    return replace(rule, options=McpRead(trusted=[f"{DATA}.{each.key}" for each in fields]), trusted=fields)


def write_rule(entry: Entry) -> Rule:
    given = entry.settings(*WRITE_SETTINGS)
    key = given["key"].names() if "key" in given else []
    flags: dict[str, Any] = {name: given[name].flag() for name in _FLAGS if name in given}
    if key and flags.get("repeatable"):
        raise given["repeatable"].error("with `key:`, a repeat is the same write: remove `key:` or `repeatable:`")
    expires = given["expires"].seconds() if "expires" in given else None
    formerly = [each.key for each in given["formerly"].names()] if "formerly" in given else []
    options = McpWrite(key=[each.key for each in key] or None, expires=expires, formerly=formerly, **flags)
    rule = _with_gates(entry, given, options)
    rule.mentions.extend(Mention(entry.key, each) for each in key)
    return rule


def _with_gates(entry: Entry, given: Mapping[str, Entry], options: McpRead | McpWrite) -> Rule:
    amounts = given["money"].mapping("{cents: usd}") if "money" in given else {}
    money = {name: _money(each) for name, each in amounts.items()}
    reader = GateReader(entry.key, money, is_write=isinstance(options, McpWrite))
    for each in amounts.values():
        reader.mentions.append(Mention(entry.key, each, is_amount=True, is_money=True))
        if money[each.key].currency_from:
            reader.mention(each.settings("currency_from")["currency_from"].name())
    gates = reader.gates(given["gates"]) if "gates" in given else []
    return Rule(entry, options, gates, money, reader.mentions, reader.context_fields)


def _money(entry: Entry) -> Money:
    if isinstance(entry.value, dict):
        return Money(currency_from=entry.settings("currency_from", needs=["currency_from"])["currency_from"].text())
    if Money(currency_from="code").unit({"code": entry.value}) is None:
        raise entry.error(f"{entry.key} needs a currency's code, as in usd, or else {{currency_from: ARGUMENT}}")
    return Money(entry.value)


def _check_argument(mention: Mention, schema: Mapping[str, Any]) -> None:
    entry, arguments = mention.argument, schema.get("properties", {})
    if entry.key not in arguments:
        raise entry.error(f"{mention.tool} has no argument {entry.key!r:.80}. {choices(entry.key, arguments)}")
    types = _types_of(arguments[entry.key])
    if mention.is_amount and types and types <= {"string", "boolean", "array", "object"}:
        kind = " or ".join(sorted(types))
        raise entry.error(f"{entry.key} of {mention.tool} is of type {kind}: name an argument that is a number")
    if mention.is_money and types != {"integer"}:  # if it counts dollars, an approver would see $149 as $1.49
        raise entry.error(
            f"{entry.key} of {mention.tool} is not an integer, so it may not be in the smallest unit. Take it out of "
            "`money:`, and write its bounds as the server counts them: $50 is 50 in dollars, or 5000 in cents"
        )


def _types_of(schema: Any) -> set[str]:
    """The JSON types that it allows, but for null. One that it does not spell out is "any"."""
    if not isinstance(schema, dict):
        return {"any"}
    if isinstance(options := schema.get("anyOf", schema.get("oneOf")), list):
        return {kind for option in options for kind in _types_of(option)}
    types = schema.get("type", "any")
    return set(map(str, types if isinstance(types, list) else [types])) - {"null"}


def _check_field(entry: Entry, tool: str, schema: Mapping[str, Any]) -> None:
    """A schema that names no fields, or only the SDK's wrapper, says nothing of them."""
    fields, name = schema.get("properties", {}), entry.key.partition(".")[0]
    if list(fields) == ["result"] and name == "result":
        raise entry.error(f"`result` only wraps what {tool} returns: name the fields in it, or write `trusted: true`")
    if list(fields) in ([], ["result"]) or schema.get("additionalProperties"):
        return
    if name not in (*fields, "*"):
        raise entry.error(f"the result of {tool} has no field {name!r:.80}. {choices(name, fields)}")
