"""Which run a client's call is: a new one, or the one that an equal call began.

MCP gives a call no id that outlives its connection, and a connection says nothing of where a conversation starts. So
a call is known by who makes it and by its arguments, and both that and the client's session are kept in the store.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from corridor.app import App
from corridor.errors import InvalidValue, UsageError
from corridor.proxy.config import Config
from corridor.proxy.definitions import FormerSchema
from corridor.proxy.serving import Serving
from corridor.proxy.tables import Latest, ProxyTables
from corridor.runtime.calls import CallResult, how_far, sent_since
from corridor.runtime.starting import new_run_id
from corridor.store.portable import key_of
from corridor.store.protocol import RunRow
from corridor.store.reader import first_event
from corridor.store.sessions import SessionTable
from corridor.tools.declare import Tool
from corridor.tools.keys import digest_of
from corridor.tools.signature import Parameters
from corridor.values.labels import is_label
from corridor.values.packing import pack, unpack

MAX_SESSION_NAME = 100
_REPEATED = "nothing was sent, as this same call was made before. This is the result that it had"
_SINCE = (
    "nothing was sent now, as this same call was made before and took effect then. Since then {tools} has been "
    "called, which may have undone it, so its result may no longer hold. Check how things stand before you rely on it"
)
_NOT_AGAIN = "If it must take effect again, do not try another way: tell the user that you could not repeat it"
_OUTGROWN = "the proxy, as its arguments no longer fit the tool"


@dataclass(frozen=True, slots=True)
class Client:
    """Who is calling. No model has a say in any of it."""

    name: str
    context: Mapping[str, Any]
    session: str


def check_session(name: Any) -> str:
    if not is_label(name) or len(name) > MAX_SESSION_NAME:
        raise UsageError(f"a session's name must be 1 to {MAX_SESSION_NAME} printable characters; got {name!r:.80}")
    return str(name)


async def cancel_misfits(app: App, tool: Tool[..., Any], tenant: str) -> None:
    """Of a tool whose schema has changed. They could never be sent, so nobody should be asked about them."""
    store, flow = app.runtime.store, app.runtime.registry.call_to(tool).name
    for status in ("waiting", "blocked"):
        before = None
        while runs := await store.runs(tenant, status=status, flow=flow, before=before, limit=100):
            before = runs[-1].number
            for run in runs:
                if await _is_unsent_misfit(app, tool, run):
                    await app.cancel(run.id, tenant=tenant, by=_OUTGROWN)


async def _is_unsent_misfit(app: App, tool: Tool[..., Any], run: RunRow) -> bool:
    started = await first_event(app.runtime.store, run)
    if started is None or "input" not in started.data:
        return False
    try:
        tool.parameters.encode(tool.parameters.mend(unpack(started.data["input"])))
    except InvalidValue:
        return not await how_far(app.runtime.store, run)
    return False


class Calls:
    """One client's, to the tools of one app."""

    def __init__(self, config: Config, serving: Serving, client: Client) -> None:
        self._config = config
        self._serving = serving
        self._app = app = serving.app
        self._client = client
        self._tables = ProxyTables(app.runtime.store.sql, config.name)
        context = digest_of(pack(dict(client.context), "the context"))
        self._key = key_of(config.name, config.tenant, context, client.name, client.session)

    async def make(
        self, tool: Tool[..., Any], arguments: dict[str, Any], former: Sequence[FormerSchema], *, may_begin: bool
    ) -> CallResult[Any] | None:
        """None if it would be a new call, and may not begin."""
        for schema in former:
            if result := await self._attach_from_before(tool, arguments, schema):
                return result
        digest = self._digest(tool, tool.parameters, arguments)
        if digest is None:
            return await self._call(tool, arguments, await self._new()) if may_begin else None
        while True:
            latest = await self._tables.latest(digest, self._app.runtime.now())
            if latest and (result := await self._attach(tool, arguments, digest, latest)):
                return result
            if not may_begin:
                return None
            await self._tables.begin(digest, await self._new(), latest, self._app.runtime.now())

    async def _attach_from_before(
        self, tool: Tool[..., Any], arguments: dict[str, Any], schema: FormerSchema
    ) -> CallResult[Any] | None:
        """A digest has the schema's defaults in it. Without this, a change to them would send a write again."""
        runtime = self._app.runtime
        digest = self._digest(tool, schema.parameters, arguments)
        if digest is None:
            return None
        latest = await self._tables.latest(digest, runtime.now())
        if latest is None:
            return None
        run = await runtime.store.run(self._config.tenant, latest.run_id)
        if run is None or run.created_at > schema.until:
            return None
        return await self._attach(tool, arguments, digest, latest)

    def _digest(self, tool: Tool[..., Any], parameters: Parameters, arguments: dict[str, Any]) -> str | None:
        """What equal calls share, however they are spelled. None for a call that can neither wait nor write."""
        if not (tool.write or (tool.read and tool.read.gates)):
            return None
        try:
            args = parameters.encode(parameters.mend(arguments))
        except InvalidValue:
            return None
        # To leave an argument out and to give it as null are one call.
        return key_of(self._key, tool.name, digest_of({name: each for name, each in args.items() if each is not None}))

    async def _new(self) -> Latest:
        session = await self._tables.session(self._key, self._app.runtime.now(), self._config.session)
        return Latest(new_run_id(), session)

    async def _attach(
        self, tool: Tool[..., Any], arguments: dict[str, Any], digest: str, latest: Latest
    ) -> CallResult[Any] | None:
        """The answer that `latest` gives to this call. None if it gives none, so that this is a new call."""
        runtime = self._app.runtime
        run = await runtime.store.run(self._config.tenant, latest.run_id)
        if run and run.status == "cancelled" and run.reason.endswith(_OUTGROWN):
            return None
        started = await first_event(runtime.store, run) if run else None
        if started and "input" not in started.data:
            result = await self._without_content(latest)
        else:  # as the run has them: these may be spelled another way
            result = await self._call(tool, unpack(started.data["input"]) if started else arguments, latest)
        if result.status not in ("done", "gave_up", "cancelled"):
            return result
        # Until a client has been given the outcome, it is asking after its own call, and is not repeating it.
        now = runtime.now()
        is_first = not latest.is_told and await self._tables.tell(digest, latest.run_id, now + self._config.session)
        if result.status != "done":
            stands = result.status == "cancelled" or result.code == "rejected"
            return result if is_first or stands else None
        has_just_ended = run is None or run.status != "done" or now - run.updated_at < self._config.session
        if not is_first and (tool.write is None or tool.write.repeatable):
            return None
        later = await self._writes_since(run, latest, is_first) if tool.write and run and run.status == "done" else []
        if later:
            told = [_SINCE.format(tools=" or ".join(later)), result.reason, "" if is_first else _NOT_AGAIN]
            return replace(result, code="already_done", reason=". ".join(filter(None, told)))
        if is_first and has_just_ended:
            return result
        return replace(result, code="already_done", reason="; ".join(filter(None, [_REPEATED, result.reason])))

    async def _writes_since(self, run: RunRow, latest: Latest, is_first: bool) -> list[str]:
        """Their tools. Calls that waited side by side, and are now collected, do not overtake each other."""
        runtime, begun_after = self._app.runtime, run.updated_at if is_first else 0
        tools = self._serving.tools
        names = {runtime.registry.call_to(tool).name: name for name, tool in tools.items() if tool.write}
        later: set[str] = set()
        for session in {self._session_of(latest), self._session_of(await self._new())}:
            sent = sent_since(runtime.store, SessionTable(runtime.store.sql, run.tenant, session), run)
            later |= {other.flow async for other in sent if other.created_at > begun_after}
        return sorted(name for flow, name in names.items() if flow in later)

    def _session_of(self, run: Latest) -> str:
        return f"{self._config.name}:{self._client.session}:{run.session}"

    async def _call(self, tool: Tool[..., Any], arguments: dict[str, Any], run: Latest) -> CallResult[Any]:
        tenant, client, session = self._config.tenant, self._client, self._session_of(run)
        call = self._app.call(
            tool, arguments, tenant=tenant, context=client.context, id=run.run_id, session=session, by=client.name
        )
        return await self._serving.finish(call)

    async def _without_content(self, latest: Latest) -> CallResult[Any]:
        """Of a run that has been pruned or erased."""
        was = await self._app.result(latest.run_id, tenant=self._config.tenant)
        reason = "the record of this call is no longer kept"
        return CallResult(was.id, was.status, None, reason, was.usage, was.report, "erased")
