"""`POST /v1/calls`: one tool call, for an agent that lives elsewhere."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter
from pydantic import Field
from starlette.responses import Response

from corridor.runtime.results import Status
from corridor.server.api import IdempotencyKey
from corridor.server.bodies import Body, respond
from corridor.server.dependencies import Runner
from corridor.server.refusals import Refusal
from corridor.values.packing import as_json

router = APIRouter()


class NewCall(Body):
    tool: str = Field(description="One that is listed in `App([...])`.")
    args: dict[str, Any] = Field(default_factory=dict, description="As the model gave them.")
    id: str | None = Field(None, min_length=1, max_length=500, description="One id is one call. Repeat it to carry on.")
    session: str | None = Field(None, description="Calls that share one are one run to gates and the rule on repeats.")
    context: dict[str, Any] | None = Field(None, description="Only from a credential that may vouch for it.")


@dataclass(frozen=True, slots=True)
class CallAnswer:
    id: str  # of its run
    status: Status
    code: str
    output: Any
    for_model: str
    requests: list[str]


@router.post("/calls", response_model=CallAnswer)
async def call_tool(caller: Runner, body: NewCall, idempotency_key: IdempotencyKey = None) -> Response:
    """Call a tool through its gates. It answers when the call has ended or is held; `status` says which."""
    if body.id and idempotency_key and body.id != idempotency_key:
        raise Refusal(400, "invalid", "`id` and the Idempotency-Key header say different things: give one of them")
    result = await caller.call(body.tool, body.args, body.context, body.id or idempotency_key, body.session)
    requests = [request.id for request in result.requests]
    output = as_json(result.output)
    return respond(CallAnswer(result.id, result.status, result.code, output, result.for_model(), requests))
