"""`app.call`: starting one tool call as a run of its own, or attaching to the call that it repeats."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from corridor.agent.attaching import split_files
from corridor.events import NOTE_DONE, WRITE_DONE
from corridor.flows.call import CallFlow
from corridor.kernel.history import CALL
from corridor.kernel.origin import history_of
from corridor.kernel.report import act_on_one_thing, writes_edited
from corridor.runtime.dispatcher import LocalDispatcher
from corridor.runtime.ownership import Ending, Order, ending_of
from corridor.runtime.requests import Request, requests_from
from corridor.runtime.results import Result, result_from
from corridor.runtime.starting import Start
from corridor.store.portable import key_of
from corridor.store.protocol import ENDED, RunRow, Store
from corridor.store.reader import first_event, read_events
from corridor.store.sessions import SessionTable
from corridor.tools.keys import digest_of
from corridor.tools.sessions import marks_of
from corridor.values.packing import Json, as_text

Out = TypeVar("Out")

_PENDING = "this call is held, and has no outcome yet. Do not try another way: make the same call again later"
_STOPPED = {
    "failed": "this call could not be completed for now. An operator can see why. Make the same call again later",
    "blocked": _PENDING,
    "cancelled": "this call was cancelled",
}
LATE_CANCEL = {
    "too_late": "this call was cancelled, but it had already been made, and it stands",
    "in_doubt": "this call was cancelled, but it had already been sent. It is not known whether it took effect",
}


@dataclass(frozen=True, slots=True)
class CallResult(Result[Out]):
    """How one call stands. `requests` are what it waits for.

    `code` says why it gave up, as a `ToolError`'s or a `Denied`'s does; or that it is done, but `already_done` or
    `edited`; or that it was cancelled `too_late`, or while `in_doubt`.
    """

    code: str = ""
    requests: Sequence[Request] = ()

    def for_model(self) -> str:
        """The text to give the model that made the call, whatever the status. It holds no exception's text."""
        told: dict[str, Any]
        if self.status == "done":
            told = {"status": self.code, "message": self.reason, "result": self.output}
            return as_text(split_files(told if self.code else self.output)[0])
        if self.status == "gave_up":
            told = {"error": self.code, "message": self.reason}
        elif self.status == "cancelled" and self.code:
            told = {"status": self.code, "message": LATE_CANCEL[self.code]}
        elif self.status in _STOPPED:
            told = {"error": self.status, "message": _STOPPED[self.status]}
        else:
            told = {"status": "pending", "message": _PENDING}
        return as_text(told)


async def call(dispatcher: LocalDispatcher, flow: CallFlow, start: Start) -> CallResult[Any]:
    await start.check_tenant(dispatcher)
    ending = await _Caller(dispatcher, flow, start).make()
    result = result_from(ending, flow.output)
    code, requests = ending.data.get("code", ""), []
    if result.status == "waiting":
        row = await dispatcher.find(start.row.tenant, ending.id)
        rows = await dispatcher.store.requests(row.tenant, run=row.number, limit=None)
        requests = await requests_from(dispatcher.store.sql, rows)
    elif result.status == "done" and result.reason:
        events = read_events(dispatcher.store, await dispatcher.find(start.row.tenant, ending.id))
        code = [event.data["value"]["code"] async for event in events if event.type == NOTE_DONE][-1]
    elif result.status == "cancelled" and flow.tool.write:
        code = await how_far(dispatcher.store, await dispatcher.find(start.row.tenant, ending.id))
    return CallResult(
        result.id, result.status, result.output, result.reason, result.usage, result.report, code, requests
    )


async def how_far(store: Store, call: RunRow) -> str:
    """`too_late` if the call was made, `in_doubt` if it may have been, and otherwise nothing."""
    history = history_of([event async for event in read_events(store, call)])
    in_doubt = any(history.may_have_landed(record) for record in history.root.walk() if record.kind == "write")
    return "in_doubt" if in_doubt else "too_late" if history.calls else ""


async def sent_since(store: Store, session: SessionTable, first: RunRow) -> AsyncIterator[RunRow]:
    """The session's writes that were made after `first` had ended, or may have been. Newest first."""
    for id in await session.attempted_since(first.updated_at):
        other = await store.run(first.tenant, id)
        if other and await how_far(store, other):
            yield other


class _Caller:
    def __init__(self, dispatcher: LocalDispatcher, flow: CallFlow, start: Start) -> None:
        self._dispatcher = dispatcher
        self._tool = flow.tool
        self._start = start
        self._tenant, self._id = start.row.tenant, start.row.id

    async def make(self) -> Ending:
        name = self._start.data.get("session")
        if name is None:  # its key is then the same in a store that was restored from before it
            return await self._create(self._keyed(key_of("call", self._tenant, self._id)))
        if await self._dispatcher.store.run(self._tenant, self._id):
            return await self._attach()
        table = SessionTable(self._dispatcher.store.sql, self._tenant, name)
        marks = marks_of(self._tool, self._start.data["input"])
        # Equal writes share a key, so no race between them can send two, whatever is found below.
        write = self._keyed(key_of(table.key, marks.own[0])) if marks.own else {}
        for id in await table.add(self._id, *marks):
            earlier = await self._dispatcher.stored(self._tenant, id)
            if earlier and await self._joins(earlier, table):
                ending = await self._carry_on(earlier)
                if ending.status != "done":
                    await table.attach(self._id, marks.own, to=id)
                    return ending
            if earlier and (repeat := await self._as_repeat_of(earlier)):
                if "edited" in repeat and (later := await self._overtaken_by(earlier, table)):
                    repeat["overtaken"] = later
                return await self._create(**repeat)
            if earlier and (rejection := await self._rejection_in(earlier)):
                write.setdefault("rejected", rejection)
        if marks.nameless and (retired := await self._retired_tool(table, marks.nameless)):
            write["retired"] = retired
        return await self._create(write)

    async def _overtaken_by(self, first: RunRow, table: SessionTable) -> str | None:
        """The tool of a write that the session has sent since, and that may have reversed the first."""
        async for other in sent_since(self._dispatcher.store, table, first):
            started = await first_event(self._dispatcher.store, other)
            if started is None or self._is_a_notice(other) or not await self._has_same_context(other):
                continue
            if other.flow == first.flow or act_on_one_thing(started.data["input"], self._start.data["input"]):
                return other.flow.removeprefix(CALL)
        return None

    def _is_a_notice(self, call: RunRow) -> bool:
        flow = self._dispatcher.site.programs(call.flow)
        return isinstance(flow, CallFlow) and bool(flow.tool.write and flow.tool.write.notice)

    async def _retired_tool(self, table: SessionTable, nameless: str) -> str | None:
        """One that the app no longer has, with a call like this that stands or may. It may have been renamed."""
        for id, flow in await table.with_arguments(nameless, [CALL + name for name in self._tool.names]):
            if self._dispatcher.site.programs(flow) is None:
                other = await self._dispatcher.find(self._tenant, id)
                if _may_go_on(other) or await self._as_repeat_of(other):
                    return flow.removeprefix(CALL)
        return None

    async def _joins(self, earlier: RunRow, table: SessionTable) -> bool:
        """An id that has attached to a call keeps to it, so a rejection answers both."""
        if _may_go_on(earlier) or (earlier.status != "done" and earlier.id in await table.attached_to(self._id)):
            return await self._has_same_context(earlier)
        return False

    def _keyed(self, key: str) -> dict[str, Json]:
        return {"key": key} if self._tool.write and not self._tool.write.key else {}

    async def _rejection_in(self, other: RunRow) -> str | None:
        ending = (await ending_of(self._dispatcher.store, other)).data
        return ending["reason"] if ending.get("code") == "rejected" and await self._has_same_context(other) else None

    async def _create(self, write: dict[str, Json], **more: Json) -> Ending:
        start = replace(self._start, data=self._start.data | ({"write": write} if write else {}) | more)
        return await self._dispatcher.create(start.row, start.make_events(), None) or await self._attach()

    async def _attach(self) -> Ending:
        await self._start.check_same(self._dispatcher)
        return await self._carry_on(await self._dispatcher.find(self._tenant, self._id))

    async def _carry_on(self, row: RunRow) -> Ending:
        """One that failed, as when a gate could not be reached, is retried and keeps its approval."""
        return await self._dispatcher.advance(row.tenant, row.id, Order(resume=row.status == "failed"))

    async def _has_same_context(self, other: RunRow) -> bool:
        first = await first_event(self._dispatcher.store, other)
        if first is None or first.data.get("session") != self._start.data["session"]:
            return False
        return digest_of(first.data["context"]) == digest_of(self._start.data["context"])

    async def _as_repeat_of(self, other: RunRow) -> dict[str, Json] | None:
        """If its write has happened, or may have: what makes this call that same write."""
        events = [event async for event in read_events(self._dispatcher.store, other)]
        if events[0].data.get("session") != self._start.data["session"]:
            return None
        history = history_of(events)
        for record in history.root.children:
            made = record.outcome if record.outcome and record.outcome.type == WRITE_DONE else record.open_attempt()
            if record.kind == "write" and made:
                repeat: dict[str, Json] = {"write": {"repeats": other.id + record.path, "key": made.data["key"]}}
                if await self._has_same_context(other):
                    repeat["edited"] = events[0].data.get("edited") or writes_edited(history, [record.path])
                return repeat
        return None


def _may_go_on(row: RunRow) -> bool:
    return row.status == "failed" or row.status not in ENDED
