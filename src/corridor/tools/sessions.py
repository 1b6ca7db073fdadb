"""Sessions: calls that are runs of their own, and yet are one run to the gates and to the rule on repeats."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from corridor.errors import InvalidValue
from corridor.events import READ_DONE, RUN_STARTED, WRITE_DONE, WRITE_FAILED, Event
from corridor.kernel.execution import Execution
from corridor.kernel.run import Run, scope_of
from corridor.store.protocol import ENDED
from corridor.store.sessions import Member, SessionTable
from corridor.tools.caps import Cap
from corridor.tools.declared import Declared
from corridor.tools.earlier import Carried, Past, as_carried
from corridor.tools.gates import UpTo, allow_all, ask_always
from corridor.tools.keys import digest_of
from corridor.values.packing import Json, unpack

_KEPT = 256  # sessions, for each event loop
_KEPT_FOR = 300.0  # seconds, so that what has been erased does not live on here


class Marks(NamedTuple):
    """What equal writes share. There are none if no call can be a repeat."""

    own: Sequence[str] = ()
    former: Sequence[str] = ()  # under the tool's former names
    nameless: str = ""  # of the arguments alone


def marks_of(tool: Declared[Any], written: Json) -> Marks:
    """Of the arguments as they are read, and as they were `written`: a deploy may add a default, or change one."""
    if not tool.write or tool.write.repeatable:
        return Marks()
    given = tool.parameters.as_written(unpack(written))
    try:
        args, again = tool.parameters.encode(given), tool.parameters.encode(given)
    except InvalidValue:
        return Marks()
    for name in args:
        if args[name] != again[name]:  # it has a default such as a new id
            args[name] = digest_of(repr(given.get(name)))
    # What a validator makes of one call may be just what another call wrote.
    return _marks(tool, args, [written] if tool.parameters.codec.has_validators else written)


def _marks(tool: Declared[Any], *forms: Json) -> Marks:
    own, *former = ([digest_of([name, form])[:32] for form in forms] for name in tool.names)
    return Marks(list(dict.fromkeys(own)), [mark for marks in former for mark in marks], digest_of(forms[0])[:32])


@dataclass(slots=True)
class Known:
    """What has been read of one session in one context. Each call is read once, so a gate's cost does not grow."""

    since: float
    carried: Carried = field(default_factory=Carried)
    newest: int = 0
    unfinished: set[int] = field(default_factory=set)
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def catch_up(self, table: SessionTable, started: Mapping[str, Json], until: float | None = None) -> None:
        """`started` is of a call in the session. With `until`, as the session stood at that time."""
        async with self.reading:
            members = await table.members(self.newest, self.unfinished)
            self.unfinished = {member.number for member in members if not _is_finished(member)}
            self.newest = max([self.newest, *(member.number for member in members)])
            events = [event for member in members if _is_like(member, started) for event in _telling(member)]
            events.sort(key=lambda event: event.at)
            self.carried.add([as_carried(event) for event in events if until is None or event.at <= until])


class Session:
    """A loaded call's view of its session."""

    def __init__(self, execution: Execution, tool: Declared[Any], name: str) -> None:
        self._execution = execution
        self._tool = tool
        self._started = execution.history.root.first.data
        self._table = SessionTable(execution.store.sql, execution.row.tenant, name)
        self.known = self._known()

    @classmethod
    def join(cls, run: Run, tool: Declared[Any]) -> Session | None:
        execution = scope_of(run).execution
        name = execution.history.root.first.data.get("session")
        if name is None:
            return None
        session = execution.indexes[cls] = cls(execution, tool, name)
        Past.of(run).carried = session.known.carried
        return session

    @classmethod
    def of(cls, execution: Execution) -> Session | None:
        return execution.indexes.get(cls)

    async def catch_up(self) -> None:
        await self.known.catch_up(self._table, self._started)

    async def before_gates(self) -> None:
        """Now, and not when the call began: it may have waited for its turn, or for a person, since."""
        rules = self._tool.write or self._tool.read
        gates = (*rules.gates, *rules.shadows) if rules else ()
        if any(_looks_back(gate.function) for gate in gates):
            await self.catch_up()

    async def has_made(self, edited: Json) -> bool:
        """Enter an approver's edit, so that a call for the new arguments is a repeat. Whether this one now is."""
        row = self._execution.row
        for id in await self._table.add(row.id, *_marks(self._tool, edited)):
            other = await self._execution.store.run(row.tenant, id)
            if other and other.status != "gave_up":
                return True
        return False

    def _known(self) -> Known:
        kept, now = self._execution.peers.sessions, self._execution.clock()
        key = self._table.key, digest_of(self._started["context"])
        known: Known | None = kept.pop(key, None)
        if known is None or now - known.since > _KEPT_FOR:
            known = Known(now)
        kept[key] = known
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
        return known


def _looks_back(gate: object) -> bool:
    if isinstance(gate, Cap):
        return callable(gate.at_most)
    return not (gate is allow_all or gate is ask_always or isinstance(gate, UpTo))


def _is_finished(member: Member) -> bool:
    """A run that failed can be retried."""
    has_result = any(event.type in (READ_DONE, WRITE_DONE) for event in member.events)
    return has_result or (member.status in ENDED and member.status != "failed")


def _is_like(member: Member, started: Mapping[str, Json]) -> bool:
    """A call with another context is shown nothing of this one's, whatever its session is called."""
    theirs = member.events[0].data if member.events and member.events[0].type == RUN_STARTED else {}
    return theirs.get("session") == started["session"] and digest_of(theirs["context"]) == digest_of(started["context"])


def _telling(member: Member) -> Iterator[Event]:
    """A write counts as stored from its intent on: a read beside it may already echo its values."""
    if member.events[-1].type != WRITE_FAILED:
        yield from (event for event in member.events[1:] if event.type != WRITE_FAILED and "repeats" not in event.data)
