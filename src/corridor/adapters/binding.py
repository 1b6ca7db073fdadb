"""What the adapters share: turning a framework's tool call into `app.call`."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Generic, TypeAlias, TypedDict, TypeVar

from corridor.app import App
from corridor.errors import StoreError, UsageError
from corridor.runtime.calls import CallResult, how_far
from corridor.store.protocol import ENDED, RunRow
from corridor.store.sessions import SessionTable
from corridor.tools.declare import Tool

RunContext = TypeVar("RunContext")
T = TypeVar("T")
Name: TypeAlias = str | Callable[[RunContext], str] | None

NOT_AN_OBJECT = json.dumps({"error": "invalid_arguments", "message": "the arguments must be one valid JSON object"})
WITHDRAWN = json.dumps({"error": "cancelled", "message": "this call was turned down, and was not sent"})
_TOO_LATE = "this call was turned down, but it had already been made, and it stands"
_IN_DOUBT = "this call was turned down, but it had already been sent. It is not known yet whether it took effect"
_IN_THE_AGENT = " (in the agent)"


class Held(TypedDict):
    """What a paused agent's caller is told. It may reach an end user, so it holds no gate's reason."""

    tool: str
    run_id: str
    requests: list[str]


@dataclass(frozen=True, slots=True)
class Caller:
    """Whose call it is. None of this comes from a model."""

    tenant: str | None
    context: Any
    session: str
    by: str | None


@dataclass(frozen=True, slots=True)
class Settings(Generic[RunContext]):
    """Each is a value, or a function of the framework's run context."""

    tenant: Name[RunContext]
    context: Any
    session: Name[RunContext]
    by: str | Callable[[RunContext], str | None] | None

    def caller(self, run: RunContext, *, session: str | None = None, by: str | None = None) -> Caller:
        """`session` and `by` are the framework's own, for when no setting names them."""
        session = _required("session", self.session, run) or session
        if not session:
            raise UsageError(
                "this call has no session, so a model that repeated it could pay twice: give the run a thread_id "
                "or a conversation_id, or pass session= to corridor_tools",
                code="no_session",
            )
        tenant = _required("tenant", self.tenant, run)
        context = _required("context", self.context, run)
        return Caller(tenant, context, session, _read("by", self.by, run) or by)


def _read(name: str, setting: Any, run: object) -> Any:
    if not callable(setting):
        return setting
    try:
        return setting(run)
    except Exception as error:  # a framework may be set to show errors to the model, so this one's text stays out
        raise UsageError(
            f"the {name}= function of corridor_tools raised {type(error).__name__}. "
            "Give the agent its run context, when it is resumed as well as when it starts"
        ) from error


def _required(name: str, setting: Any, run: object) -> Any:
    """A function that finds nothing must not put the call in the default tenant, or in a session that all share."""
    value = _read(name, setting, run)
    if setting is not None and value in (None, ""):
        raise UsageError(f"{name}= of corridor_tools gave {value!r}: every run needs its {name}")
    return value


@dataclass(frozen=True, slots=True)
class Binding:
    """One tool of one app. `place` says where in the session a call was made, and is the same in a replay."""

    app: App
    tool: Tool[Any, Any]

    @property
    def can_wait(self) -> bool:
        """False for a plain read. Nothing needs to attach to one, so where its place is unclear it is made afresh."""
        return bool(self.tool.write or self.tool.rate or (self.tool.read and self.tool.read.gates))

    async def call(self, args: Mapping[str, Any], caller: Caller, place: Sequence[object]) -> CallResult[Any]:
        with _safe_errors():
            return await self.app.call(self.tool, dict(args), **self._options(caller, place))

    async def awaits_answer(self, caller: Caller, place: Sequence[object]) -> bool:
        """Whether the call has been made before, and is still held or was withdrawn."""
        with _safe_errors():
            row = await self._run_at(caller, place) if self.can_wait else None
        return row is not None and (row.status not in ENDED or row.reason.endswith(_IN_THE_AGENT))

    async def withdraw(self, caller: Caller, place: Sequence[object]) -> str | None:
        """Cancel the call, if it was ever made. If it is too late for that, returns what to tell the model.

        A write in doubt is not cancelled, as that would close the request that has a person look for it.
        """
        with _safe_errors():
            row = await self._run_at(caller, place)
            if row is None:
                return None
            if row.status not in ENDED and not await self._too_late(row):
                await self.app.cancel(row.id, tenant=row.tenant, by=(caller.by or "the user") + _IN_THE_AGENT)
            return await self._too_late(row)  # a worker may have got there first

    async def also_at(self, caller: Caller, place: Sequence[object], result: CallResult[Any]) -> None:
        """Let `withdraw` find a call by another place than the one that it was made at."""
        with _safe_errors():
            await self._session(caller).attach(self._id(caller, place), [""], to=result.id)

    def blocking(self, work: Callable[[], Awaitable[T]]) -> T:
        with _safe_errors():
            return self.app._blocking(work)  # noqa: SLF001 - what every `_sync` method of an app does

    def held(self, result: CallResult[Any]) -> Held:
        return Held(tool=self.tool.name, run_id=result.id, requests=[request.id for request in result.requests])

    async def _run_at(self, caller: Caller, place: Sequence[object]) -> RunRow | None:
        """The call's own run, or that of the equal call which it attached to."""
        store, tenant, id = self.app.runtime.store, self.app.runtime.tenant(caller.tenant), self._id(caller, place)
        if row := await store.run(tenant, id):
            return row
        found = await self._session(caller).attached_to(id)
        return await store.run(tenant, found[0]) if found else None

    async def _too_late(self, row: RunRow) -> str | None:
        """The run's status is not enough: one that is cancelled with its write in flight may have made it."""
        if not self.tool.write:
            return None
        result = await self.app.result(row.id, tenant=row.tenant)
        stage = "too_late" if result.status == "done" else await how_far(self.app.runtime.store, row)
        if stage != "too_late":
            return json.dumps({"status": stage, "message": _IN_DOUBT}) if stage else None
        reason = f"{_TOO_LATE}; {result.reason}" if result.status == "done" and result.reason else _TOO_LATE
        return CallResult(row.id, "done", result.output, reason, result.usage, result.report, "too_late").for_model()

    def _session(self, caller: Caller) -> SessionTable:
        return SessionTable(self.app.runtime.store.sql, self.app.runtime.tenant(caller.tenant), caller.session)

    def _id(self, caller: Caller, place: Sequence[object]) -> str:
        parts = json.dumps([caller.tenant, caller.session, self.tool.name, *place], sort_keys=True, default=repr)
        return f"call_{sha256(parts.encode()).hexdigest()[:32]}"

    def _options(self, caller: Caller, place: Sequence[object]) -> dict[str, Any]:
        return {
            "tenant": caller.tenant,
            "context": caller.context,
            "session": caller.session,
            "by": caller.by,
            "id": self._id(caller, place),
        }


@contextlib.contextmanager
def _safe_errors() -> Iterator[None]:
    try:
        yield
    except StoreError as error:  # its text names hosts and files
        raise StoreError("Corridor's store failed, so the call's outcome is not known yet: resume the agent") from error
    except UsageError as error:
        if error.code != "id_taken":
            raise
        raise UsageError(
            "this call was first made with other arguments or another context. Resume the agent with the same "
            "context, and edit arguments in Corridor's inbox",
            code="id_taken",
        ) from error


def bind(app: App, tools: Sequence[Tool[Any, Any]] | None) -> list[Binding]:
    """By default, the tools listed in `App([...])`. Not those that they only reach, such as a write's undo."""
    if not isinstance(app, App):
        raise UsageError(f"corridor_tools takes an App first, as in corridor_tools(App([refund])); got {app!r}")
    listed = [root for root in app.runtime.registry.roots if isinstance(root, Tool)]
    if tools is None:
        tools = listed
    if not isinstance(tools, list | tuple) or not tools:
        raise UsageError("corridor_tools needs a list of tools: list them in App([...]), or pass some of the app's")
    for tool in tools:
        if not isinstance(tool, Tool):
            raise UsageError(f"{tool!r} is not one of Corridor's tools: declare it with @tool.read or @tool.write")
        if tool not in listed:
            raise UsageError(f"the tool {tool.name!r} is not listed in this app: add it to App([...])")
    return [Binding(app, tool) for tool in dict.fromkeys(tools)]
