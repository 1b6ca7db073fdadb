"""Ownership: one member holds a task until it answers, or calls `transfer_to_<another>`."""

from __future__ import annotations

import contextlib
import functools
import json
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from corridor.agent.agent import Agent
from corridor.agent.attaching import as_message
from corridor.agent.toolbox import Left, LentTool
from corridor.errors import GaveUp, InvalidValue, UsageError
from corridor.flows.as_tool import settable
from corridor.kernel.run import Choosing, Run
from corridor.models.messages import Message, User
from corridor.shapes.briefs import Brief, Filter, Leg, briefing, failed_leg, filtered, leg_of
from corridor.shapes.team import AnyFlow, a_flow, call_member, declared_outputs, spent_from_above, takes_text, writes_of
from corridor.tools.declare import check_name
from corridor.values.packing import as_json, as_text

T = TypeVar("T")

_REASON = {"type": "string", "description": "Why, and what you found or ruled out."}


class Transfer(LentTool):
    """The tool `transfer_to_<target>`. A missing reason does not stop it: code passes the evidence on regardless."""

    leaves = True

    def __init__(
        self, target: AnyFlow, about: str = "", admit: Callable[[], tuple[str, str] | None] | None = None
    ) -> None:
        self.target = target
        self.name = check_name(f"transfer_to_{tool_name(target)}", "handoff")
        self.description = f"Hand the task over to {target.name}. {about or target.description}".strip()
        self.schema = {"type": "object", "properties": {"reason": _REASON}, "required": ["reason"]}
        self._admit = admit

    def admit(self, arguments: dict[str, Any]) -> tuple[str, str] | None:
        return self._admit() if self._admit else None

    async def invoke(self, run: Run, /, **arguments: Any) -> str:
        return f"The task was handed to {self.target.name}."


def tool_name(member: AnyFlow) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", member.name)


@dataclass(frozen=True, slots=True)
class LegOutcome(Generic[T]):
    """How a member's time with the task ended: with a transfer to `target`, a failure in `leg`, or else an `answer`."""

    leg: Leg
    target: str | None = None
    answer: T | None = None

    @property
    def answered(self) -> bool:
        return self.target is None and self.leg.failure is None


class Setting:
    """Where a team works. In this one its task has no past, and nothing is kept; a conversation gives it another."""

    owner = ""  # the member that gave the last answer

    async def open(
        self, run: Run, agent: Agent[Any], brief: Brief, context_filter: Filter | None
    ) -> tuple[Agent[Any], list[Message]]:
        """The agent to converse with, and its first messages. Its own type and checks hold, however the task came."""
        task = await agent.input_checks.apply(run, agent.encode_input(brief.task)[1], agent.input.annotation)
        return agent, [as_message(task), *briefing(run, brief.legs, brief.reason)]

    def recap(self, run: Run, member: AnyFlow, context_filter: Filter | None) -> str:
        """What came before the task, for a member that reads text and is no agent."""
        return ""

    async def close(self, run: Run, legs: Sequence[Leg], answer: Any) -> None:
        """The team's answer stands. The last of `legs` is that of the member which gave it."""


ALONE = Setting()


async def take_turn(
    run: Run,
    member: AnyFlow,
    brief: Brief,
    transfers: Sequence[Transfer],
    setting: Setting,
    context_filter: Filter | None,
) -> LegOutcome[Any]:
    """Give `member` the task, in a scope of its own: with its own conversation, tools, checks and budget."""
    brief = filtered(brief, context_filter)
    brief = replace(brief, task=as_input_of(member, brief.task))
    if isinstance(member, Agent):
        returns = LegOutcome[member.output.annotation]  # type: ignore[name-defined]

        async def converse(inner: Run) -> LegOutcome[Any]:
            agent, messages = await setting.open(inner, member, brief, context_filter)
            return await next_turn(inner, agent, messages, transfers)

        return await run.scope(member.name, converse, returns=returns, budget=member.budget)
    given = brief.task
    if member.input.annotation is Brief:
        given = replace(brief, task=as_json(given))
    elif takes_text(member):  # a team of agents, say
        recap = setting.recap(run, member, context_filter)
        record = briefing(run, brief.legs, brief.reason)
        if recap or record:
            parts = [User(recap), as_message(given), *record]
            text = "\n\n".join(part.text for part in parts if part.text)
            given = User(text, tuple(file for part in parts for file in part.files))
    with Choosing(run, "model"):
        return LegOutcome(Leg(member.name), answer=await call_member(run, member, given))


def as_input_of(member: AnyFlow, task: Any) -> Any:
    """A team that starts with a reader of text holds a typed task as JSON. A typed member gets the value back."""
    if isinstance(task, str) and member.input.annotation is not Brief:
        try:
            member.encode_input(task)
        except InvalidValue:
            with contextlib.suppress(ValueError, RecursionError, InvalidValue):  # calling it will say what is wrong
                return member.input.check(settable(member, json.loads(task)), "the task", strict=False)
    return task


async def next_turn(run: Run, agent: Agent[Any], messages: list[Message], lent: Sequence[LentTool]) -> LegOutcome[Any]:
    targets = {tool.name: tool.target.name for tool in lent if isinstance(tool, Transfer)}
    start = len(messages)
    try:
        answer = await agent.converse(run, messages, lent)
    except Left as left:
        arguments = left.call.arguments
        reason = as_text(arguments["reason"] if list(arguments) == ["reason"] else arguments or "")
        return LegOutcome(leg_of(agent.name, messages[start:], reason, targets), targets[left.call.name])
    return LegOutcome(leg_of(agent.name, messages[start:-1], "", targets), answer=answer)


def record_handoff(run: Run, team: str, source: str, target: str, reason: str) -> None:
    run.note("handoff", source=source, target=target, reason=reason)
    run.note("owner", owner=target, team=team)


class Relay:
    """One task on its way from owner to owner, ending at the latest with `fallback`, which cannot hand it on."""

    def __init__(
        self,
        run: Run,
        team: str,
        task: Any,
        first: str,
        fallback: AnyFlow,
        filters: Mapping[str, Filter],
        setting: Setting,
    ) -> None:
        self.brief = Brief(task)
        self.owners = [first]
        self._run = run
        self._team = team
        self._fallback = fallback
        self._filters = filters
        self._setting = setting
        run.note("owner", owner=first, team=team)

    async def turn(self, owner: AnyFlow, transfers: Sequence[Transfer]) -> LegOutcome[Any]:
        """The owner's turn. If it meets a limit of its own, that is in the turn's leg, and the fallback can go on."""
        try:
            turn = await self._take(owner, transfers)
        except GaveUp as limit:
            # A fallback with the same write could make it again, where the owner's may have landed.
            if spent_from_above(self._run, owner, limit) or writes_of(owner) & writes_of(self._fallback):
                raise
            turn = LegOutcome(failed_leg(self._run, owner, limit))
        self.brief = replace(self.brief, legs=(*self.brief.legs, turn.leg))
        return turn

    async def finish(self, turn: LegOutcome[Any]) -> Any:
        """`turn`, the last that was taken, gave the team's answer."""
        await self._setting.close(self._run, self.brief.legs, turn.answer)
        return turn.answer

    def hand_to(self, target: str, reason: str) -> None:
        record_handoff(self._run, self._team, self.owners[-1], target, reason)
        self.owners.append(target)
        self.brief = replace(self.brief, reason=reason)

    async def fall_back(self, reason: str, *, chosen: bool = False) -> Any:
        """`chosen` says that the owner asked for the fallback. Otherwise the answer comes with a caveat."""
        self.hand_to(self._fallback.name, reason)
        story = f"{self._team} ended at its fallback, {self._fallback.name}: {reason}"
        if not chosen:
            self._run.note("caveat", reason=story, remaining=[])
        try:
            turn = await self._take(self._fallback, ())
        except GaveUp as limit:
            reason = f"{story}. Then {limit.reason}"
            raise GaveUp(reason, code=limit.code, report=limit.report, limit=limit.limit) from limit
        self.brief = replace(self.brief, legs=(*self.brief.legs, turn.leg))
        return await self.finish(turn)

    async def _take(self, owner: AnyFlow, transfers: Sequence[Transfer]) -> LegOutcome[Any]:
        return await take_turn(self._run, owner, self.brief, transfers, self._setting, self._filters.get(owner.name))


def fallback_among(given: AnyFlow | str | None, members: Sequence[AnyFlow], team: str) -> AnyFlow:
    if given is None:
        raise UsageError(
            f"{team!r} needs a fallback=: the flow that takes whatever no other member can finish", code="no_fallback"
        )
    named = [member for member in members if member.name == given]
    return named[0] if named else a_flow(given, f"fallback= of {team!r}, unless it is a member's name,")


def check_lendable(member: AnyFlow, lent: Sequence[LentTool]) -> None:
    if isinstance(member, Agent):
        member.toolbox.lend(lent)


def any_answer(members: Sequence[AnyFlow]) -> Any:
    """The type of an answer from any of `members`."""
    kinds = declared_outputs(members)
    if all(declared_outputs([member]) for member in members):
        return functools.reduce(operator.or_, kinds)
    # One that declares no type may give plain JSON. Beside a record, a dict could not be told from it in the journal.
    return Any if kinds in ([], [str]) else functools.reduce(operator.or_, [*kinds, str, None])
