"""Open requests, and people's decisions on them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from corridor.errors import InvalidValue, NotFound, UsageError
from corridor.kernel.votes import Need, Vote, is_same_name, needs_from, votes_from
from corridor.kernel.waits import request_digest
from corridor.runtime import voting
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.store.keys import runs_behind
from corridor.store.protocol import RequestRow, Ruling, RunRow, Sql, Store, Verdict
from corridor.tools.declare import Tool
from corridor.values.codec import codec_for
from corridor.values.comparing import is_record
from corridor.values.labels import check_label
from corridor.values.money import Amounts, Unit, from_people, read_amounts, units_from, with_money
from corridor.values.packing import Json, as_json, loads, pack, unpack

TryOut: TypeAlias = Callable[[RunRow, RequestRow, dict[str, Json]], Awaitable[None]]

_HOW = {"approval": "approve or reject", "question": "answer or reject", "in_doubt": "resolve"}
_FITS = {
    "approved": ["approval"],
    "rejected": ["approval", "question"],
    "answered": ["question"],
    "resolved": ["in_doubt"],
}


@dataclass(frozen=True, slots=True)
class Request:
    """Something that waits for a person. `schema` describes a question's answer, or the result of a write in doubt."""

    id: str
    run_id: str
    tenant: str
    kind: Literal["approval", "question", "in_doubt"]
    tool: str | None
    args: dict[str, Any]
    reason: str
    path: str
    created_at: float
    expires_at: float | None
    schema: dict[str, Any] | None = None
    key: str | None = None  # of a write in doubt: look for it in the other system
    waiting: int = 0  # the other runs that wait for their turn behind a write in doubt
    money: Mapping[str, Unit] = field(default_factory=dict)  # the unit of each amount in `args`, by its dotted path
    starters: Sequence[str] = ()
    needs: Sequence[Need] = ()  # with none, any one person can approve
    votes: Sequence[Vote] = ()

    @property
    def shown_args(self) -> dict[str, Any]:
        """`args`, with amounts as people read them."""
        return dict(with_money(self.args, self.money))

    def is_for(self, by: str, groups: Sequence[str] = ()) -> bool:
        """Whether this person's decision would still count."""
        if any(is_same_name(vote.by, by) for vote in self.votes):
            return False
        unmet = [need for need in self.needs if need.missing(self.votes, self.starters)]
        return not self.needs or any(need.admits(Vote(by, tuple(groups)), self.starters) for need in unmet)


async def requests_from(sql: Sql, rows: Sequence[RequestRow]) -> list[Request]:
    """The requests as they stand now, with the queue behind each write in doubt."""
    requests = []
    for row in rows:
        request = request_from(row)
        if row.kind == "in_doubt" and (waiting := await runs_behind(sql, row.run, row.path)):
            behind = "1 run waits" if waiting == 1 else f"{waiting} runs wait"
            request = replace(request, reason=f"{request.reason}. {behind} behind it", waiting=waiting)
        requests.append(request)
    return requests


def request_from(row: RequestRow) -> Request:
    try:
        subject = loads(row.subject)
        args = unpack(subject.get("args", {}))
        needs, votes = needs_from(subject), votes_from(loads(row.votes or b"{}"))
    except (InvalidValue, ValueError, AttributeError, KeyError, TypeError):
        needs, votes = (), ()
        subject, args = {"reason": "this request is damaged. Decide it either way, and its run will ask again"}, {}
    kind: Any = row.kind
    tool, reason = subject.get("tool"), subject.get("reason", "")
    times = row.created_at, row.expires_at
    return Request(
        row.id,
        row.run_id,
        row.tenant,
        kind,
        tool,
        args,
        reason,
        row.path,
        *times,
        subject.get("schema"),
        subject.get("key"),
        money=units_from(subject),
        starters=subject.get("starters", ()),
        needs=needs,
        votes=votes,
    )


async def decide(
    dispatcher: LocalDispatcher,
    tools: Mapping[str, Tool[Any, Any]],
    tenant: str,
    id: str,
    by: str,
    try_out: TryOut | None = None,
    **decision: Any,
) -> Verdict:
    """Record a decision. A mistake in it raises, and leaves the request open."""
    if not isinstance(by, str) or not by.strip():
        raise UsageError("by= must name who decided: it goes on the audit trail")
    groups = check_groups(decision.pop("groups", ()))
    store = dispatcher.store
    row = await store.request(tenant, id)
    run = await store.run(tenant, row.run_id) if row else None
    if row is None or run is None or run.number != row.run:
        raise NotFound(f"tenant {tenant!r} has no request {id!r}")
    if request_digest(row) != row.digest:
        # The person saw something other than what the run asked. The run will ask again.
        verdict = await store.decide(row, Ruling.of("stale", {"id": id, "verdict": "stale", "by": by}))
        await dispatcher.notify(tenant, row.run_id)
        return verdict if verdict and verdict != "accepted" else "stale"
    if row.kind not in _FITS[decision["verdict"]]:
        raise UsageError(f"request {id} is of kind {row.kind!r}: {_HOW[row.kind]} it")
    request = request_from(row)
    tool = tools.get(request.tool or "") if row.state == "open" else None
    at = dispatcher.site.services.clock()
    data = {"id": id, "by": by, "at": at, "bound_to": row.digest, **_encode(request, tool, decision)}
    if groups:
        data["groups"] = list(groups)
    units = _units_after(request, tool, decision.get("args") or {})
    money = {path: list(unit) for path, unit in units.items()}
    if "args" in data and units != request.money:
        data["money"] = money
    if try_out and row.state == "open" and (data.get("args") or data["verdict"] == "answered"):
        vote = Vote(by, groups)
        if not request.needs or any(need.admits(vote, request.starters) for need in request.needs):
            await try_out(run, row, data)
    if request.needs and data["verdict"] == "approved" and row.state == "open":
        verdict = await _vote(store, row, Vote(by, groups, at, data["note"]), data, money)
    else:
        verdict = await store.decide(row, Ruling.of("decided", data))
    await dispatcher.notify(tenant, row.run_id)
    assert verdict is not None
    return verdict


async def _vote(store: Store, row: RequestRow, vote: Vote, decision: dict[str, Json], money: Json) -> Verdict:
    """The store takes a ruling only if it rests on the votes that it has, so racing approvers are each counted."""
    while ruling := voting.count(row, vote, decision, money):
        verdict = await store.decide(row, ruling)
        if verdict is not None:
            return "counted" if verdict == "accepted" and ruling.state != "decided" else verdict
        row = await store.request(row.tenant, row.id) or row
    return "not_allowed"


def check_groups(groups: object) -> tuple[str, ...]:
    if not isinstance(groups, list | tuple | set | frozenset):
        raise UsageError(f'groups= takes a list of names, as in groups=["finance"]; got {groups!r}')
    return tuple(sorted(check_label(group, "group") for group in groups))


def _units_after(request: Request, tool: Tool[Any, Any] | None, edits: Mapping[str, Any]) -> Mapping[str, Unit]:
    """An edit may change an amount's currency too."""
    return tool.parameters.amounts.units(as_json(request.args | dict(edits))) if tool else request.money


def _encode(request: Request, tool: Tool[Any, Any] | None, decision: dict[str, Any]) -> dict[str, Json]:
    """The run validates all this again. Doing it here, where the tool is known, tells the person at once."""
    data = {key: value for key, value in decision.items() if value is not None or key == "value"}
    data["note"] = codec_for(str).encode(data.get("note", ""), "the note")[0]
    if edits := data.get("args"):
        if not isinstance(edits, Mapping):
            raise UsageError(f"args= must be a dict of the arguments to change; got {type(edits).__name__}")
        if unknown := [name for name in edits if name not in request.args]:
            raise UsageError(f"{unknown[0]!r} is not among the arguments of this request: {list(request.args)}")
        edits = from_people(dict(edits), _units_after(request, tool, edits))
        if tool:
            data["args"] = tool.parameters.edit(pack(request.args, "the arguments"), edits)
        else:
            data["args"] = {name: pack_given(value, name) for name, value in edits.items()}
        if tool and tool.parameters.codec.has_validators:
            data["validated"] = True  # so that the run does not convert them again
    if "value" in data:
        value = read_amounts(data["value"], Amounts.in_schema(request.schema or {}))
        if data.get("happened") and value is None and _needs_value(request.schema or {}):
            raise UsageError(f"the run goes on with what {request.tool} returned: give its result, as {request.schema}")
        if tool and data.get("happened"):
            data["value"], converted = tool.result.encode(value, "the result")[0], tool.result.has_validators
        else:
            data["value"] = pack_given(value, "the answer")
            converted = is_record(value) and codec_for(type(value)).has_validators
        if converted:
            data["validated"] = True
    return data


def pack_given(value: Any, label: str) -> Json:
    return codec_for(Any if isinstance(value, dict | list) else type(value)).encode(value, label)[0]


def _needs_value(schema: dict[str, Any]) -> bool:
    return bool(schema) and all(option.get("type") != "null" for option in schema.get("anyOf", [schema]))
