"""The built-in gates, as a proxy's file writes them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from corridor.proxy.entries import Entry, choices
from corridor.tools.call import Call
from corridor.tools.caps import cap
from corridor.tools.decisions import Decision, Gate, ask
from corridor.tools.fields import CONTEXT
from corridor.tools.gates import BuiltIn, Number, UpTo, allow_all, up_to
from corridor.tools.sourced import sourced
from corridor.values.money import Money, Unit


class Mention(NamedTuple):
    """An argument that the file names, which its tool must have."""

    tool: str
    argument: Entry
    is_amount: bool = False
    is_money: bool = False


class Earlier(NamedTuple):
    """What `after` takes."""

    tool: Entry
    match: dict[str, str]


@dataclass(frozen=True)
class Ask(BuiltIn):
    """Asks about every call."""

    decision: Decision

    @property
    def __name__(self) -> str:
        return "ask"

    def fit(self, tool: str, arguments: Sequence[str]) -> None:
        """It names no argument."""

    async def __call__(self, call: Call, /, **arguments: Any) -> Decision:
        return self.decision


@dataclass(frozen=True)
class AskAbove(UpTo):
    """`up_to`, but for who must approve."""

    decision: Decision

    def judge(self, arguments: Mapping[str, Any], units: Mapping[str, Unit] | None = None) -> Decision:
        said = super().judge(arguments, units)
        if said.verdict != "ask":
            return said
        return replace(self.decision, reason=": ".join(filter(None, [self.decision.reason, said.reason])))


class GateReader:
    """Reads one tool's gates, and notes the arguments and the context's fields that they name."""

    def __init__(self, tool: str, money: Mapping[str, Money], *, is_write: bool) -> None:
        self.mentions: list[Mention] = []
        self.context_fields: list[Entry] = []
        self._tool = tool
        self._money = money
        self._is_write = is_write

    def gates(self, entry: Entry) -> list[Gate | Earlier]:
        items = entry.items("[{up_to: {cents: 5000}}], or a line for each gate that starts with a dash")
        if not items:
            raise entry.error("gates is empty: leave it out, or write [allow_all] to let every call through")
        return [self._gate(item) for item in items]

    def mention(self, argument: Entry, *, is_amount: bool = False) -> str:
        self.mentions.append(Mention(self._tool, argument, is_amount))
        return argument.key

    def _gate(self, item: Entry) -> Gate | Earlier:
        readers: dict[str, Callable[[Entry], Gate | Earlier]] = {
            "up_to": self._up_to,
            "cap": self._cap,
            "sourced": self._sourced,
            "after": self._after,
            "ask": self._ask,
            "allow_all": self._allow_all,
        }
        if isinstance(item.value, str):
            named = [replace(item.name(), value=None, node=None)]
        else:
            named = list(item.mapping("up_to: {cents: 5000}").values())
        if not named:
            raise item.error(f"this gate is empty. {choices('', readers)}")
        entry, *others = named
        if entry.key not in readers:
            raise entry.error(f"there is no gate {entry.key!r:.80}. {choices(entry.key, readers)}")
        if others:
            fix = f"indent it further if it is a setting of {entry.key}, or give it a dash if it is a gate"
            raise others[0].error(f"{others[0].key!r:.80} stands beside {entry.key}: {fix}")
        with entry.blamed():
            return readers[entry.key](entry)

    def _up_to(self, entry: Entry) -> Gate:
        return up_to(**self._bounds(entry))

    def _cap(self, entry: Entry) -> Gate:
        if not self._is_write:
            raise entry.error(f"a cap is for writes, and {self._tool} is a read: remove it")
        given = entry.settings("name", "at_most", "sum", "per", "window", "over", needs=("name", "at_most"))
        summed = self.mention(given["sum"].name(), is_amount=True) if "sum" in given else None
        per = given["per"].names() if "per" in given else []
        for each in per:
            if each.key.startswith(CONTEXT):
                self.context_fields.append(each)
            else:
                self.mention(each)
        if summed is None and isinstance(given["at_most"].value, str | dict):
            raise given["at_most"].error(
                "with no `sum:` a cap counts calls, so at_most must be a number. To cap money, add `sum: ARGUMENT`"
            )
        return cap(
            given["name"].text(),
            at_most=self._limit(given["at_most"], given.get("sum")),
            sum=summed,
            per=[each.key for each in per],
            window=given["window"].seconds() if "window" in given else None,
            over=given["over"].one_of("ask", "deny") if "over" in given else "ask",
        )

    def _sourced(self, entry: Entry) -> Gate:
        given = {"arguments": entry}
        if isinstance(entry.value, dict):
            given = entry.settings("arguments", "otherwise", needs=["arguments"])
        otherwise: Any = given["otherwise"].one_of("ask", "deny") if "otherwise" in given else "ask"
        return sourced(*map(self.mention, given["arguments"].names()), otherwise=otherwise)

    def _after(self, entry: Entry) -> Earlier:
        if isinstance(entry.value, str):
            return Earlier(entry.name(), {})
        given = entry.settings("tool", "match", needs=["tool"])
        tool, match = given["tool"].name(), given.get("match")
        if match is None:
            pairs = []
        elif isinstance(match.value, dict):
            pairs = [(each, each.name()) for each in match.mapping("{invoice: id}").values()]
        else:
            pairs = [(each, each) for each in match.names()]
        self.mentions += [Mention(tool.key, theirs) for _, theirs in pairs]
        return Earlier(tool, {self.mention(ours): theirs.key for ours, theirs in pairs})

    def _ask(self, entry: Entry) -> Gate:
        given = entry.settings("why", "above", "approvers", "group", "not_starter")
        decision = ask(
            given["why"].text() if "why" in given else "",
            given["approvers"].count() if "approvers" in given else 1,
            given["group"].text() if "group" in given else None,
            given["not_starter"].flag() if "not_starter" in given else False,
        )
        if "above" in given:
            return AskAbove(self._bounds(given["above"]), decision)
        return Ask(replace(decision, reason=decision.reason or "a person decides every call of this tool"))

    def _allow_all(self, entry: Entry) -> Gate:
        if entry.value is not None:
            raise entry.error("allow_all has no settings: write it alone, with no colon")
        return allow_all

    def _bounds(self, entry: Entry) -> dict[str, Number]:
        bounds = entry.mapping("{cents: 5000}")
        if not bounds:
            raise entry.error(f"{entry.key} needs an argument and its bound, as in {entry.key}: {{cents: 5000}}")
        return {name: self._bound(each, each, self._money.get(name)) for name, each in bounds.items()}

    def _bound(self, argument: Entry, bound: Entry, money: Money | None) -> Number:
        is_text = isinstance(bound.value, str)
        if money is None and is_text and re.fullmatch(r"[$€£¥].*|.* [A-Z]{3}", bound.value):
            raise bound.error(f"to write a bound as money, give the tool `money: {{{argument.key}: CURRENCY}}`")
        self.mention(argument, is_amount=True)
        return _amount(bound, money)

    def _limit(self, entry: Entry, summed: Entry | None) -> Number | dict[str, Number]:
        if summed is None:
            return entry.number()
        argument = summed.name()
        money = self._money.get(argument.key)
        if not isinstance(entry.value, dict):
            return self._bound(argument, entry, money)
        if money is None:
            raise entry.error("a limit for each currency needs `sum:`, with that argument listed under `money:`")
        limits = {}
        for code, each in entry.mapping("{usd: 20000}").items():
            if Money(currency_from="code").unit({"code": code}) is None:
                raise each.error(f"{code!r:.80} is no currency: write its three-letter code, as in usd")
            limits[code] = self._bound(argument, each, Money(code))
        return limits


def _amount(entry: Entry, money: Money | None) -> Number:
    """Money is a whole number in the smallest unit, or else text with its symbol."""
    if money is None:
        return entry.number()
    unit = money.unit({})
    if unit and isinstance(entry.value, str) and (unit.symbol in entry.value or unit.currency in entry.value.upper()):
        with entry.blamed():
            return replace(entry, value=unit.read(entry.value)).number()
    if type(entry.value) is not int:
        or_as_money = f', or "{unit.show(5000)}"' if unit else ""
        raise entry.error(f"{entry.key} is money: write a whole number of its smallest unit, as in 5000{or_as_money}")
    return entry.number()
