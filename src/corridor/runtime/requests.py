"""Open requests, and people's decisions on them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from corridor.errors import NotFound, UsageError
from corridor.kernel.waits import request_digest
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.store.keys import runs_behind
from corridor.store.protocol import RequestRow, Sql, Verdict
from corridor.tools.declare import Tool
from corridor.values.codec import codec_for
from corridor.values.comparing import is_record
from corridor.values.packing import Json, dumps, loads, pack, unpack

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
    except (ValueError, AttributeError, KeyError):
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
    )


async def decide(
    dispatcher: LocalDispatcher, tools: Mapping[str, Tool[Any, Any]], tenant: str, id: str, by: str, **decision: Any
) -> Verdict:
    """Record a decision. A mistake in it raises, and leaves the request open."""
    if not isinstance(by, str) or not by.strip():
        raise UsageError("by= must name who decided: it goes on the audit trail")
    store = dispatcher.store
    row = await store.request(tenant, id)
    run = await store.run(tenant, row.run_id) if row else None
    if row is None or run is None or run.number != row.run:
        raise NotFound(f"tenant {tenant!r} has no request {id!r}")
    if request_digest(row) != row.digest:
        # The person saw something other than what the run asked. The run will ask again.
        verdict = await store.decide(row, "stale", dumps({"id": id, "verdict": "stale", "by": by}))
        await dispatcher.notify(tenant, row.run_id)
        return "stale" if verdict == "accepted" else verdict
    if row.kind not in _FITS[decision["verdict"]]:
        raise UsageError(f"request {id} is of kind {row.kind!r}: {_HOW[row.kind]} it")
    request = request_from(row)
    data = _encode(request, tools.get(request.tool or "") if row.state == "open" else None, decision)
    at = dispatcher.site.services.clock()
    verdict = await store.decide(row, "decided", dumps({"id": id, "by": by, "at": at, "bound_to": row.digest, **data}))
    await dispatcher.notify(tenant, row.run_id)
    return verdict


def _encode(request: Request, tool: Tool[Any, Any] | None, decision: dict[str, Any]) -> dict[str, Json]:
    """The run validates all this again. Doing it here, where the tool is known, tells the person at once."""
    data = {key: value for key, value in decision.items() if value is not None or key == "value"}
    data["note"] = codec_for(str).encode(data.get("note", ""), "the note")[0]
    if edits := data.get("args"):
        if not isinstance(edits, Mapping):
            raise UsageError(f"args= must be a dict of the arguments to change; got {type(edits).__name__}")
        if unknown := [name for name in edits if name not in request.args]:
            raise UsageError(f"{unknown[0]!r} is not among the arguments of this request: {list(request.args)}")
        if tool:
            data["args"] = tool.parameters.edit(pack(request.args, "the arguments"), edits)
        else:
            data["args"] = {name: _pack(value, name) for name, value in edits.items()}
        if tool and tool.parameters.codec.has_validators:
            data["validated"] = True  # so that the run does not convert them again
    if "value" in data:
        value = data["value"]
        if data.get("happened") and value is None and _needs_value(request.schema or {}):
            raise UsageError(f"the run goes on with what {request.tool} returned: give its result, as {request.schema}")
        if tool and data.get("happened"):
            data["value"], converted = tool.result.encode(value, "the result")[0], tool.result.has_validators
        else:
            data["value"] = _pack(value, "the answer")
            converted = is_record(value) and codec_for(type(value)).has_validators
        if converted:
            data["validated"] = True
    return data


def _pack(value: Any, label: str) -> Json:
    return codec_for(Any if isinstance(value, dict | list) else type(value)).encode(value, label)[0]


def _needs_value(schema: dict[str, Any]) -> bool:
    return bool(schema) and all(option.get("type") != "null" for option in schema.get("anyOf", [schema]))
