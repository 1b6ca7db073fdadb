"""What routes depend on. The order is the contract: 401, then 403, then 404, and only then the body's faults."""

import time
from collections.abc import AsyncIterator
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Depends, Request

from corridor.server.caller import Caller
from corridor.server.refusals import Refusal
from corridor.server.tables.access import Role
from corridor.store.protocol import RunRow
from corridor.views.details import Request as RequestDetail

HEARTBEAT = 5.0


def _with(role: Role) -> Any:
    async def caller(request: Request) -> Caller:
        found: Caller | None = request.state.caller
        if found is None:
            raise Refusal(401, "unauthenticated", "sign in first")
        found.require(role)
        return found

    return Depends(caller)


Viewer = Annotated[Caller, _with("viewer")]
Runner = Annotated[Caller, _with("runner")]
Approver = Annotated[Caller, _with("approver")]
Admin = Annotated[Caller, _with("admin")]


async def _sender(caller: Annotated[Caller, _with("sender")]) -> Caller:
    caller.require_sender()
    return caller


Sender = Annotated[Caller, Depends(_sender)]


async def _run(caller: Viewer, request: Request, id: str) -> RunRow:
    run = await caller.reader.run(unquote(id))
    request.state.run_id = run.id
    return run


async def _request(caller: Viewer, request: Request, id: str) -> RequestDetail:
    found = await caller.reader.request(unquote(id))
    request.state.run_id = found.run_id
    return found


TheRun = Annotated[RunRow, Depends(_run)]
TheRequest = Annotated[RequestDetail, Depends(_request)]


class Stream:
    """One open stream. It holds a place in its tenant's quota, and must not outlive its credential."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._checked = time.monotonic()

    async def heartbeat(self) -> str | None:
        """What to send so that proxies keep the stream open; None if it must end."""
        if time.monotonic() - self._checked < HEARTBEAT:
            return ""
        self._checked, state = time.monotonic(), self._request.state
        return ": alive\n\n" if await state.guard.identify(self._request) == state.caller.principal else None


async def _stream(caller: Viewer, request: Request) -> AsyncIterator[Stream]:
    with caller.service.quotas.stream(caller.tenant):
        yield Stream(request)


TheStream = Annotated[Stream, Depends(_stream)]
