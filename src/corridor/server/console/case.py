"""One request, with all that a person needs to decide it; and afterwards, what came of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from corridor import events
from corridor.events import Event
from corridor.server.caller import Caller
from corridor.server.console import fields
from corridor.server.console.field import Field
from corridor.server.inbox_reader import InboxReader
from corridor.store.protocol import RunRow
from corridor.values.money import Amounts, units_from, with_money
from corridor.values.packing import as_json, unpack
from corridor.views.amounts import shown
from corridor.views.cap_room import CapRoom
from corridor.views.details import Request, RunDetail
from corridor.views.evidence import Evidence, evidence_for
from corridor.views.inbox import Customer, customer_of
from corridor.views.ledger import Write
from corridor.views.provenance import Origin, origins_of
from corridor.views.trace import Asked, note_decision

_RECENT_WRITES = 6


@dataclass(frozen=True, slots=True)
class Sequel:
    """What happened once a request was closed.

    `call` is the outcome of the call that it held, or None until there is one: `sent`, `read`, `repeat`, `not_sent`
    or `unknown`. `requests` are the run's open ones; with `is_replaced`, the first is in this one's place.
    `answer` is what the run took as the answer to a question.
    """

    run: RunDetail
    output: Any
    is_moving: bool
    call: str | None
    args: Any
    detail: Any
    requests: list[Request]
    is_replaced: bool
    answer: Any


@dataclass(frozen=True, slots=True)
class Case:
    """`asked.verdict` and `sequel` are None while it is open. `is_keyed` says that its tool has a business key.

    `decided` is the request with the edits that it was approved with.
    """

    request: Request
    decided: Request
    asked: Asked
    run: RunRow
    starter: str | None
    customer: Customer | None
    description: str
    is_keyed: bool
    evidence: Evidence
    fields: list[Field]
    rooms: list[CapRoom]
    recent: list[Write]
    has_all_recent: bool
    sequel: Sequel | None
    origins: dict[str, Origin]


async def case_of(caller: Caller, request: Request, *, with_origins: bool) -> Case:
    reader, inbox = caller.reader, InboxReader(caller.reader)
    run = await reader.run(request.run_id)
    journal = await inbox.journal_around(run, request)
    started = journal[0].data if journal else {}
    tool = caller.service.registry.tools.get(request.tool or "")
    decision = await reader.decision(request)
    asked = _standing(request, decision)
    customer = customer_of(unpack(started.get("context")), as_json(request.args))
    is_indexed = bool(customer and customer.is_vouched) and await reader.index_is_current()
    origins = {}
    if with_origins and request.tool:
        before = [*await inbox.earlier_calls(run, started), *_before(request, journal)]
        origins = origins_of(request.args, request.money, before)
    return Case(
        request,
        _as_decided(caller, request, decision or {}),
        asked,
        run,
        started.get("by"),
        customer,
        tool.description if tool else "",
        bool(tool and tool.write and tool.write.key),
        evidence_for(request, journal, caller.service.amounts),
        fields_of(caller, request),
        [] if asked.verdict else await inbox.cap_rooms(request, started.get("context")),
        await _recent_writes(caller, request, customer),
        is_indexed,
        await _sequel(caller, request, run, journal) if asked.verdict else None,
        origins,
    )


def fields_of(caller: Caller, request: Request) -> list[Field]:
    if request.kind == "approval":
        return fields.from_values("args", request.args, units_of(caller, request))
    if request.kind == "in_doubt" and not request.tool:  # the run that would have used the result has ended
        return []
    return fields.from_schema("value", request.schema or {}, "Answer" if request.kind == "question" else "Its result")


def units_of(caller: Caller, request: Request) -> fields.UnitsOf:
    """Only the tool's type can say what an edit of a currency does to the amounts."""
    if tool := caller.service.registry.tools.get(request.tool or ""):
        return tool.parameters.amounts.units
    return lambda _: request.money


def with_edits(caller: Caller, request: Request, edits: dict[str, Any]) -> Request:
    args = as_json(request.args | edits)
    return replace(request, args=args, money=units_of(caller, request)(args))


def _as_decided(caller: Caller, request: Request, decision: dict[str, Any]) -> Request:
    edits = decision.get("args") if decision.get("verdict") == "approved" else None
    return with_edits(caller, request, unpack(edits)) if edits else request


def _standing(request: Request, decision: dict[str, Any] | None) -> Asked:
    asked = Asked(
        request.id, request.kind, request.reason, request.created_at, needs=request.needs, votes=request.votes
    )
    if decision:
        note_decision(asked, decision, as_json(request.args), request.money)
    return asked


def _before(request: Request, journal: list[Event]) -> list[Event]:
    for index, event in enumerate(journal):
        if event.type == events.REQUEST_OPENED and event.data.get("id") == request.id:
            return journal[:index]
    return journal


async def _recent_writes(caller: Caller, request: Request, customer: Customer | None) -> list[Write]:
    if customer is None or not customer.is_vouched:
        return []
    writes = await caller.reader.recent_writes({customer.field: customer.value}, _RECENT_WRITES + 1)
    return [each for each in writes if (each.run_id, each.path) != (request.run_id, request.path)][:_RECENT_WRITES]


async def _sequel(caller: Caller, request: Request, run: RunRow, journal: list[Event]) -> Sequel:
    detail, amounts = await caller.reader.detail(run), caller.service.amounts
    waiting = sorted(detail.requests, key=lambda other: other.path != request.path)
    call, args, said = None, None, None
    for event in journal[len(_before(request, journal)) :] if request.tool else ():
        if event.path != request.path:
            continue
        if event.type in (events.WRITE_DONE, events.READ_DONE):
            kind = events.kind_of(event)
            call = "read" if kind == "read" else "repeat" if event.data.get("how") == "repeat" else "sent"
            args = with_money(as_json(unpack(event.data.get("args"))), units_from(event.data))
            said = shown(unpack(event.data.get("value")), amounts.of_output(kind, event.name))
        elif event.type in (events.WRITE_FAILED, events.READ_FAILED):
            call, said = "not_sent", event.data.get("error", {}).get("reason")
        elif event.type in (events.WRITE_UNKNOWN, events.WRITE_MISSED):
            call = "unknown" if event.type == events.WRITE_UNKNOWN else None
    output = shown(detail.output, amounts.of_output("flow", run.flow))
    is_replaced = bool(waiting) and waiting[0].path == request.path
    is_moving = not caller.service.is_at_rest(run)
    return Sequel(detail, output, is_moving, call, args, said, waiting, is_replaced, _answer_to(request, journal))


def _answer_to(request: Request, journal: list[Event]) -> Any:
    if request.kind != "question":
        return None
    for event in journal[len(_before(request, journal)) :]:
        if event.type == events.ASK_DONE and event.path == request.path:
            return shown(unpack(event.data.get("value")), Amounts.in_schema(request.schema or {}))
    return None
