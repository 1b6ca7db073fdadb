"""The form that starts a run."""

import secrets
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request
from starlette.responses import Response

from corridor.errors import NotFound, UsageError
from corridor.flows.flow import Flow
from corridor.server.caller import Caller
from corridor.server.console import fields
from corridor.server.console.field import Field
from corridor.server.console.pages import Form, go, page
from corridor.server.dependencies import Runner
from corridor.server.refusals import Refusal, refusal_for
from corridor.server.schemas import input_schema, input_type, schema_of
from corridor.values.codec import codec_for
from corridor.views.amounts import amounts_in

router = APIRouter()


@router.get("/start")
async def start_page(caller: Runner, request: Request) -> Response:
    return await _show_form(caller, request, request.query_params)


@router.post("/start")
async def start(caller: Runner, request: Request, form: Form) -> Response:
    flow = caller.flow(form.get("flow", ""))
    inputs, contexts = _fields(caller, flow)
    try:
        fields.refuse_others(inputs, form, "input")
        fields.refuse_others(contexts, form, "context")
        input = fields.read(inputs, form, _input_schema(flow))
        context = fields.read(contexts, form, _context_schema(caller))
        if not isinstance(context, dict | None):
            raise UsageError('the context must be a JSON object, as in {"customer": "cus_9"}')
        # The form holds a nonce, so a double click starts one run.
        run = await caller.start(flow.name, input, context=context, key=repr(sorted(form.items())))
    except (UsageError, Refusal) as error:
        return await _show_form(caller, request, form, refusal_for(error))
    return go(request, "runs", run.id)


def _input_schema(flow: Flow[Any, Any]) -> dict[str, Any]:
    return amounts_in(input_type(flow)).mark(input_schema(flow))


def _context_schema(caller: Caller) -> dict[str, Any]:
    kind = caller.service.context_type or dict[str, Any] | None
    return amounts_in(kind).mark(schema_of(codec_for(kind)))


def _fields(caller: Caller, flow: Flow[Any, Any]) -> tuple[list[Field], list[Field]]:
    contexts = fields.from_schema("context", _context_schema(caller), "Context") if caller.vouches else []
    inputs = fields.from_schema("input", _input_schema(flow), "Input")
    return inputs, [field for field in contexts if field.key not in caller.principal.context]


async def _show_form(
    caller: Caller, request: Request, form: Mapping[str, str], refusal: Refusal | None = None
) -> Response:
    if not caller.service.flows:
        raise NotFound("this app has no flows to start")
    flow = caller.flow(form.get("flow") or next(iter(caller.service.flows)))
    inputs, contexts = _fields(caller, flow)
    values = {"flow": flow, "inputs": inputs, "contexts": contexts, "form": form, "nonce": secrets.token_hex(8)}
    status, problem = (refusal.status, refusal.reason) if refusal else (200, "")
    samples = {} if caller.reader.scope else caller.service.samples(caller.tenant)
    return await page(request, "start.html", status, problem=problem, samples=samples, **values)
