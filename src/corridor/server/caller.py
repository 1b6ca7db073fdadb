"""All that one principal can do. The API, the console, MCP and AG-UI go through here, so they cannot differ on it."""

from __future__ import annotations

import contextlib
import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Literal

from corridor.errors import Denied, InvalidValue, NotFound, UsageError
from corridor.flows.flow import Flow
from corridor.kernel.budget import Budget
from corridor.kernel.votes import Vote, is_same_name
from corridor.memory import Archive
from corridor.runtime.calls import CallResult
from corridor.runtime.requests import Request
from corridor.server.reader import Reader, timeline_of
from corridor.server.refusals import Refusal
from corridor.server.schemas import allows_null, input_schema, input_type
from corridor.server.scoping import scope_of
from corridor.server.service import Service
from corridor.server.settings import Principal
from corridor.server.tables import server_sql
from corridor.server.tables.access import Role
from corridor.store.pauses import Pause
from corridor.store.portable import key_of
from corridor.store.protocol import ENDED, NEWEST, RunRow, Verdict
from corridor.store.reader import first_event
from corridor.values.context import encode_context
from corridor.values.money import read_amounts
from corridor.values.packing import as_json
from corridor.views import slips
from corridor.views.amounts import amounts_in
from corridor.views.details import is_undoing

NOT_ACCEPTED = {
    "already_decided": "this request has been decided already",
    "expired": "this request has expired",
    "stale": "this request no longer stands: it was edited, or its run has ended or has asked again",
}


@dataclass(frozen=True, slots=True)
class Caller:
    service: Service
    principal: Principal
    reader: Reader

    @classmethod
    def of(cls, service: Service, principal: Principal) -> Caller:
        """A principal that has a context is an end user, whatever its role."""
        scope = scope_of(principal, service.context_type)
        reader = Reader(service, principal.tenant, scope, redacts=bool(scope), decides=principal.has("approver"))
        return cls(service, principal, reader)

    @property
    def tenant(self) -> str:
        return self.principal.tenant

    @property
    def vouches(self) -> bool:
        return self.principal.vouches or self.principal.role == "admin"

    def require(self, role: Role, what: str = "this") -> None:
        if not self.principal.has(role):
            raise Refusal(403, "forbidden", f"{what} needs the {role} role, and yours is {self.principal.role}")

    def flow(self, name: str) -> Flow[Any, Any]:
        if name not in self.service.flows:
            raise NotFound(f"there is no flow {name[:200]!r}. The flows are: {', '.join(self.service.flows)}")
        return self.service.flows[name]

    # Running. Each of these returns once its work is on disk, and the run goes on in the background.

    async def start(
        self,
        name: str,
        input: Any,
        *,
        context: Mapping[str, Any] | None = None,
        budget: Budget | None = None,
        key: str | None = None,
        live: bool = False,
    ) -> RunRow:
        """`key` makes it safe to repeat. With `live`, its models stream their text to the feed."""
        self.require("runner")
        flow, app, id = self.flow(name), self.service.app, await self._run_id("start", key)
        input = read_amounts(input, amounts_in(input_type(flow)))
        slips.check_input(flow, input)
        value, context = _from_json(flow, input), self._context(context)
        self._require_visible(context)
        slips.check_context(self.service.context_type, context)
        options: dict[str, Any] = {"tenant": self.tenant, "context": context, "budget": budget, "id": id}
        options["by"] = self.principal.name

        async def stream() -> None:
            async for _ in app.stream(flow, value, **options):
                pass

        async with self._opening(id, key) as is_new:
            if live and is_new:
                await self.service.launch(id, stream(), lambda: self.service.store.run(self.tenant, id))
            else:
                await app.start(flow, value, **options)
        return await self.reader.run(id)

    async def call(
        self, tool: str, args: dict[str, Any], context: Mapping[str, Any] | None, key: str | None, session: str | None
    ) -> CallResult[Any]:
        """Unlike the rest, it waits until the call has ended or is held."""
        self.require("runner")
        if tool not in self.service.registry.calls:
            raise NotFound(f"there is no tool {tool[:200]!r}. The tools are: {', '.join(self.service.registry.calls)}")
        id, context = await self._run_id("call", key), self._context(context)
        self._require_visible(context)
        slips.check_context(self.service.context_type, context)
        if session is not None and self.reader.scope:  # one user must not hold up another's calls, or learn of them
            session = f"{session} ({key_of(*sorted(self.reader.scope))[:12]})"
        async with self._opening(id, key):
            return await self.service.app.call(
                tool, args, tenant=self.tenant, context=context, id=id, session=session, by=self.principal.name
            )

    async def cancel(self, run: RunRow) -> RunRow:
        """A run that has not ended when this returns is undoing a saga."""
        self.require("runner")
        if run.status not in ("done", "cancelled"):
            await self.service.app.cancel(run.id, tenant=self.tenant, by=self.principal.name)
            run = await self.reader.run(run.id)
            if run.status not in ENDED and await is_undoing(self.service.store, run):
                return run
        if run.status != "cancelled":
            raise Refusal(409, "ended", f"this run has ended already, as {run.status}")
        return run

    async def retry(self, run: RunRow, budget: Budget | None = None) -> RunRow:
        self.require("runner")
        if budget:
            self.require("admin", "raising a budget")
        if run.status == "gave_up" and not budget:
            raise Refusal(409, "not_retryable", "a run that gave up goes on only with a larger budget; or fork it")
        if run.status not in ("failed", "blocked", "gave_up"):
            raise Refusal(409, "not_retryable", f"this run is {run.status}, so there is nothing to retry")
        await self._require_replayable(run)
        service, began = self.service, time.monotonic()

        async def taken_up() -> bool:
            # Temporal's outbox has the order long before this, and its workers may all be busy.
            ordered = service.app.runtime.temporal is not None and time.monotonic() - began > 10
            return ordered or bool(await service.store.events(run.number, run.seq, 1))

        async with service.quotas.opening_run(server_sql(service.store), self.tenant):
            await service.launch(run.id, service.app.resume(run.id, tenant=self.tenant, budget=budget), taken_up)
        return await self.reader.run(run.id)

    async def fork(
        self,
        run: RunRow,
        at: int | None = None,
        changes: Mapping[Any, Any] | None = None,
        state: Mapping[str, Any] | None = None,
        writes: Literal["ask", "gates"] = "ask",
        key: str | None = None,
    ) -> RunRow:
        self.require("runner")
        if writes != "ask":  # a changed result could satisfy a gate, and nobody would see the write
            self.require("admin", "a fork whose writes wait for nobody")
        await self._require_replayable(run)
        if changes or state:
            await self._require_own_context(run)
        service, id, timeline = self.service, await self._run_id("fork", key), await timeline_of(self.service, run)
        if state or any(timeline.checkpoint(where).kind != "start" for where in changes or ()):
            # Another result for a check's step would let out the answer that it denied.
            self.reader.require_whole_tenant("a fork that changes more than the input")
        async with self._opening(id, key) as is_new:
            fork = timeline.fork(at, state=state, changes=changes, new_id=id, writes=writes, by=self.principal.name)
            await (service.launch(id, fork, lambda: service.store.run(self.tenant, id)) if is_new else fork)
        return await self.reader.run(id)

    def require_sender(self) -> None:
        """A flow acts on an event as a fact, so no end user may send one."""
        self.require("sender", "sending an event")
        if self.principal.context:
            raise Refusal(403, "forbidden", "an end user cannot send an event: use a sender's key, with no context")

    async def send(self, name: str, key: str | int, value: Any, id: str | None) -> bool:
        """False if its id is a repeat."""
        self.require_sender()
        try:
            return await self.service.app.send(name, key, value, tenant=self.tenant, id=id, by=self.principal.name)
        except InvalidValue as error:
            if error.code != "too_large":
                raise
            raise Refusal(413, error.code, error.reason) from None
        except UsageError as error:
            if error.code != "too_many_events":
                raise
            raise Refusal(429, error.code, error.reason, retry_after=60) from None

    # Deciding. Each returns if the decision was accepted or counted, and refuses if it was not.

    async def approve(self, request: Request, args: Mapping[str, Any] | None = None, note: str = "") -> Verdict:
        """`accepted`, or `counted` if more people must approve."""
        decider, groups = await self._decider(request), self.principal.groups
        with self._refusing():
            slips.check_edits(request, self.service.registry.tools.get(request.tool or ""), args)
        approving = self.service.app.approve(request.id, args=args, note=note, groups=groups, check=True, **decider)
        verdict = await self._accepted(approving)
        if verdict == "not_allowed":
            raise Refusal(403, verdict, self.why_not_allowed(request))
        return verdict

    def has_voted(self, request: Request) -> bool:
        return any(is_same_name(vote.by, self.principal.name) for vote in request.votes)

    def why_not_allowed(self, request: Request) -> str:
        """Empty if the request's policy lets this principal approve it."""
        vote = Vote(self.principal.name, tuple(self.principal.groups))
        if not request.needs or any(need.admits(vote, request.starters) for need in request.needs):
            return ""
        return f"{vote.by} may not approve this: it needs {'; and '.join(map(str, request.needs))}"

    async def reject(self, request: Request, reason: str = "") -> None:
        decider = await self._decider(request)
        await self._accepted(
            self.service.app.reject(request.id, reason=reason, groups=self.principal.groups, **decider)
        )

    async def answer(self, request: Request, value: Any, note: str = "") -> None:
        decider = await self._decider(request)
        if value is None and request.kind == "question" and not allows_null(request.schema or {}):
            raise Refusal(409, "invalid", "this question needs an answer: give it as `value`")
        with self._refusing():
            slips.check_value(request, value)
        await self._accepted(self.service.app.answer(request.id, value, note=note, check=True, **decider))

    async def resolve(self, request: Request, happened: bool | None, result: Any = None, note: str = "") -> None:
        decider = await self._decider(request)
        if happened is None:  # either guess could pay twice, or not at all
            raise Refusal(409, "invalid", "say whether the write happened: give `happened` as true or false")
        with self._refusing():
            slips.check_value(request, result)
        await self._accepted(
            self.service.app.resolve(request.id, happened=happened, result=result, note=note, **decider)
        )

    # The stop switch, for their own tenant. Each returns the pauses that are then in force on the tool.

    async def pause(self, tool: str, reason: str) -> list[Pause]:
        self._require_operator("pausing a tool")
        await self.service.app.pause(tool, tenant=self.tenant, by=self.principal.name, reason=reason)
        return await self._pauses_on(tool)

    async def unpause(self, tool: str, reason: str) -> list[Pause]:
        self._require_operator("unpausing a tool")
        pauses = await self._pauses_on(tool)
        if pauses and all(pause.tenant is None for pause in pauses):
            why = f"{tool} is paused for every tenant: whoever runs the server can end that, with `corridor unpause`"
            raise Refusal(409, "paused_for_all", why)
        await self.service.app.unpause(tool, tenant=self.tenant, by=self.principal.name, reason=reason)
        return await self._pauses_on(tool)

    async def _pauses_on(self, tool: str) -> list[Pause]:
        return [pause for pause in await self.reader.pauses() if pause.tool == tool]

    def _require_operator(self, what: str) -> None:
        self.require("admin", what)
        self.reader.require_whole_tenant(what)

    async def forget(self, kind: Literal["facts", "lessons"], entity: str | None, id: str) -> None:
        self.require("admin")
        archive = Archive(self.service.app)
        if kind == "lessons":
            self.reader.require_whole_tenant("deleting a lesson")
            return await archive.delete_lesson(entity, id, tenant=self.tenant)
        if self.reader.scope and all(fact.id != id for fact in await self.reader.facts(entity, 0, NEWEST)):
            raise NotFound(f"there is no fact {repr(id)[:80]}")
        return await archive.delete_fact(entity, id, tenant=self.tenant)

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        """For a decision that is turned away, which leaves its request open."""
        try:
            yield
        except UsageError as error:
            raise Refusal(409, "invalid", error.reason) from None
        except Denied as error:
            raise Refusal(409, "denied", "it is not allowed" if self.reader.redacts else error.reason) from None

    async def _accepted(self, decision: Awaitable[Verdict]) -> Verdict:
        with self._refusing():
            verdict = await decision
        if verdict in NOT_ACCEPTED:
            raise Refusal(409, verdict, NOT_ACCEPTED[verdict])
        return verdict

    async def _decider(self, request: Request) -> dict[str, Any]:
        self.require("approver")
        if self.reader.scope:
            run = await self.reader.run(request.run_id)
            if await self.reader.is_for_operators(request, run.number):
                self.reader.require_whole_tenant("reviewing what a check has held, or an undo that failed,")
        return {"tenant": self.tenant, "by": self.principal.name}

    def _context(self, asked: Mapping[str, Any] | None) -> dict[str, Any]:
        """Tools trust the context, so it comes from the credential, or from a caller that was trusted to vouch."""
        fixed = self.principal.context
        for name, value in (asked or {}).items():
            if name in fixed and as_json(fixed[name]) != value:
                raise Refusal(403, "forbidden", f"your credential fixes the context's {name!r}")
            if name not in fixed and not self.vouches:
                raise Refusal(403, "forbidden", "your credential may not set a context: make a key with --vouch")
        return {**(asked or {}), **fixed}

    def _require_visible(self, context: dict[str, Any]) -> None:
        """If the app's type of context drops a field, nothing would say whose the run is."""
        if not self.reader.scope:
            return
        if not self.reader.admits({"context": encode_context(context, self.service.context_type)}):
            names = ", ".join(map(str, self.principal.context))
            reason = f"the app's type of context drops or changes a field of your credential's ({names}): match them"
            raise Refusal(403, "forbidden", reason)

    async def _run_id(self, action: str, key: str | None) -> str:
        """Each context has keys of its own, so one user can neither take nor discover another's."""
        shared = _run_id(action, key)
        if key is None or not self.reader.scope or await self.reader.find_run(shared):
            return shared  # a run that was started for them with this key is not started again
        return _run_id(key_of(action, *sorted(self.reader.scope)), key)

    async def _require_own_context(self, run: RunRow) -> None:
        """A changed fork is a new request in its parent's context, so the caller must be able to start one there."""
        if self.vouches:
            return
        with contextlib.suppress(InvalidValue):  # the credential alone makes no context that this app accepts
            own = encode_context(dict(self.principal.context), self.service.context_type)
            if own == (await self._started(run)).get("context"):
                return
        reason = "your credential may not set this run's context: fork it unchanged, or make a key with --vouch"
        raise Refusal(403, "forbidden", reason)

    async def _require_replayable(self, run: RunRow) -> None:
        if run.flow not in self.service.registry.flows:
            raise Refusal(409, "unknown_flow", f"this server does not have the flow {run.flow!r}")
        if (await self._started(run)).get("erased"):
            raise Refusal(409, "erased", "this run has been erased")

    async def _started(self, run: RunRow) -> dict[str, Any]:
        first = await first_event(self.service.store, run)
        return first.data if first else {"erased": True}

    @contextlib.asynccontextmanager
    async def _opening(self, id: str, key: str | None) -> AsyncIterator[bool]:
        """Yields whether the run is new. A repeat opens nothing, so it is answered even when the quota is full."""
        store = self.service.store
        is_new = key is None or not await store.run(self.tenant, id)
        try:
            async with (
                self.service.quotas.opening_run(server_sql(store), self.tenant) if is_new else contextlib.nullcontext()
            ):
                yield is_new
        except UsageError as error:
            if error.code == "erased":
                raise Refusal(409, "erased", "the run of this Idempotency-Key has ended, and been erased") from None
            if error.code != "id_taken":
                raise
            reason = "this Idempotency-Key was used for a different request: use a new one"
            raise Refusal(409, "idempotency_conflict", reason) from None


def _run_id(action: str, key: str | None) -> str:
    """The id is the record of the key, so the two are stored, and kept, together."""
    digest = uuid.uuid4().hex if key is None else sha256(json.dumps([action, key]).encode()).hexdigest()
    return f"run_{digest[:20]}"


def _from_json(flow: Flow[Any, Any], input: Any) -> Any:
    if input is None and input_schema(flow).get("type") == "string":  # an agent would be asked "null", at a price
        raise InvalidValue(f"the flow {flow.name!r} needs an input, as text")
    try:
        flow.encode_input(input)
    except InvalidValue:
        with contextlib.suppress(ValueError, RecursionError):  # a strict model takes dates only from JSON itself
            return flow.input.adapter.validate_json(json.dumps(input))
        raise
    return input
