"""The gates on trial, and what each of them makes of one recorded call."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from sys import intern
from typing import Any, NamedTuple

from corridor.errors import InvalidValue, UsageError
from corridor.events import GateVerdict
from corridor.kernel.failures import describe
from corridor.memory.trust import Trust
from corridor.proof.backtest.steps import Share, Wanted
from corridor.tools.binding import Bound
from corridor.tools.call import Call
from corridor.tools.caps import Cap, Claim
from corridor.tools.consulting import DOUBTS, question_for
from corridor.tools.decisions import Decision, Gate, allow, ask, deny
from corridor.tools.declared import Declared
from corridor.tools.gates import UpTo, allow_all, code_that_may_read
from corridor.tools.policy import NoVerdict, Opinion, hear
from corridor.tools.rules import write_rules
from corridor.values.packing import Json

_ALLOW = allow()
_NO_LABEL: dict[str, Json] = {}


class Asked(NamedTuple):
    """One pass of a call, as the journal has it. `call` is None if no gate needs one."""

    tenant: str
    context: Json
    args: dict[str, Json]
    verdicts: Sequence[GateVerdict]
    call: Call | None


class Source(NamedTuple):
    """A tool whose writes count in caps that are on trial, and those caps as they apply to it."""

    tool: Declared[Any]
    caps: Sequence[Cap]

    def shares(self, tenant: str, context: Json, args: dict[str, Json]) -> tuple[Share, ...]:
        claims = []
        for cap in self.caps:
            with contextlib.suppress(InvalidValue):  # it lacks what the cap is per, so it is in no total
                claims.append(cap.claim(self.tool, tenant, context, args))
        return shares_of(claims)


class Candidate:
    def __init__(self, tool: Declared[Any], gates: Sequence[Gate] | None) -> None:
        assert tool.write is not None
        rules = tool.write if gates is None else write_rules(tool.name, tool.parameters.names, gates=gates)
        self.tool = tool
        self.gates, self.shadows = rules.gates, rules.shadows
        self.caps = _caps_in(self.gates)
        self.is_unchecked = all(gate.function is allow_all for gate in self.gates)
        self.needs_call = any(map(_needs_call, self.gates))
        self._own_names = [gate.name for gate in tool.write.gates]
        self._own_caps = _caps_in(tool.write.gates)
        self._limits: dict[Decimal, Decimal] = {}

    def sources(self, tools: Mapping[str, Declared[Any]]) -> dict[str, Source]:
        """This tool and those that share a cap with it, under each name that they have had."""
        found = {self.tool.name: Source(self.tool, self.caps)}
        for name, other in tools.items():
            if name not in found and (caps := list(self._shared_with(other))):
                found[name] = Source(other, caps)
        for source in list(found.values()):
            former = source.tool.write.formerly if source.tool.write else {}
            for old, new in former.items():
                if new in (None, source.tool.name) and old not in tools:
                    found.setdefault(old, source)
        return found

    def _shared_with(self, other: Declared[Any]) -> Iterator[Cap]:
        """A change to a shared cap is taken to be a change for every tool that has it."""
        theirs = _caps_in([*other.write.gates, *other.write.shadows]) if other.write else []
        for cap, their_cap in itertools.product(self.caps, theirs):
            if their_cap.name != cap.name:
                continue
            if their_cap in self._own_caps and _fits(cap, other):
                yield cap
            else:  # it may have other names for the arguments
                yield replace(their_cap, window=cap.window)

    def doubts(self, verdicts: Sequence[GateVerdict]) -> tuple[Opinion, ...]:
        own, found = list(self._own_names), []
        for said in verdicts:
            if said["gate"] in own:
                own.remove(said["gate"])
            elif said["gate"] in DOUBTS and said["verdict"] == "ask":
                found.append(Opinion(said["gate"], ask(said["reason"])))
        return tuple(found)

    async def answers(self, asked: Asked) -> tuple[Decision | Wanted | str, ...]:
        """A cap's answer has to wait until the calls before this one are known."""
        answers: list[Decision | Wanted | str] = []
        for gate in self.gates:
            try:
                answer = await self._answer(gate, asked)
            except NoVerdict as failure:
                cause = f" ({describe(failure.__cause__)})" if failure.__cause__ else ""
                return *answers, intern(f"{failure}{cause}")
            answers.append(answer)
            if isinstance(answer, Decision) and answer.verdict == "deny":
                break
        return tuple(answers)

    async def _answer(self, gate: Bound, asked: Asked) -> Decision | Wanted:
        function, parameters = gate.function, self.tool.parameters
        if isinstance(function, Cap):
            return await self._want(function, asked)
        if isinstance(function, UpTo):
            said = function.judge(parameters.decode(asked.args), parameters.amounts.units(asked.args))
        elif is_trust(gate):
            said = _as_trusted_then(gate, asked.verdicts)
        elif function is allow_all:
            said = _ALLOW
        else:
            assert asked.call is not None
            said = await hear(question_for(gate, self.tool, asked.call, asked.args))
        return _ALLOW if said.verdict == "allow" else replace(said, reason=intern(said.reason))

    async def _want(self, cap: Cap, asked: Asked) -> Decision | Wanted:
        try:
            claim = cap.claim(self.tool, asked.tenant, asked.context, asked.args)
            limit = await cap.limit(asked.call, claim)  # type: ignore[arg-type]  # only a function is passed it
        except Exception as error:
            if isinstance(error, InvalidValue) and error.code == "not_money":
                return deny(error.reason)
            raise NoVerdict(cap.__name__, "raised an error") from error
        terms = cap.terms(limit)
        said = next((_decision_in(each) for each in asked.verdicts if each.get("terms") == terms), None)
        claim = replace(claim, bucket=intern(claim.bucket), per=_NO_LABEL)
        return Wanted(cap, claim, self._limits.setdefault(limit, limit), said)


def shares_of(claims: Iterable[Claim]) -> tuple[Share, ...]:
    return tuple(Share(intern(claim.bucket), claim.amount) for claim in claims if claim.amount)


def is_trust(gate: Bound) -> bool:
    return isinstance(getattr(gate.function, "__self__", None), Trust)


def sees_today(gate: Bound) -> bool:
    if isinstance(gate.function, Cap):
        return callable(gate.function.at_most)
    return code_that_may_read(gate.function) is not None


def _as_trusted_then(gate: Bound, verdicts: Sequence[GateVerdict]) -> Decision:
    """The gate itself keeps records, and knows only today's level."""
    heard = [said for said in verdicts if said["gate"] == gate.name]
    if not heard:
        return ask("trust starts at 'review', so a person sees each one")
    return next((ask(said["reason"]) for said in heard if said["verdict"] == "ask"), _ALLOW)


def _decision_in(said: GateVerdict) -> Decision:
    return _ALLOW if said["verdict"] == "allow" else Decision(said["verdict"], intern(said["reason"]))


def _caps_in(gates: Iterable[Bound]) -> list[Cap]:
    return [gate.function for gate in gates if isinstance(gate.function, Cap)]


def _needs_call(gate: Bound) -> bool:
    if isinstance(gate.function, Cap):
        return callable(gate.function.at_most)
    return not (isinstance(gate.function, UpTo) or gate.function is allow_all or is_trust(gate))


def _fits(cap: Cap, tool: Declared[Any]) -> bool:
    try:
        cap.fit(tool.name, tool.parameters.names)
    except UsageError:
        return False
    return True
