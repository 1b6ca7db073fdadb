"""Scopes, and the effects in them: how code finds its place in the journal."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import AbstractContextManager
from hashlib import blake2b, sha256
from types import TracebackType
from typing import Any, NoReturn, TypeVar

from corridor.errors import InvalidValue, StoreError, UsageError
from corridor.events import CODE_DRIFTED, FAILED, NOTE_DONE, Event, name_in, segment
from corridor.kernel.budget import Meter
from corridor.kernel.choices import is_within
from corridor.kernel.execution import Execution
from corridor.kernel.failures import decode_error, encode_error
from corridor.kernel.fibers import Fiber
from corridor.kernel.history import BINDING, Record
from corridor.store.protocol import Change, Fenced, Refusable
from corridor.values.codec import Codec
from corridor.values.packing import Json, Packer, dumps, dumps_sorted

T = TypeVar("T")

MAX_NESTING = 64
# New code may add these before a recorded write: they change nothing, and a rollback just ignores them.
_HARMLESS = frozenset({"step", "read", "now", "note", "patch"})
_WORK = frozenset({"step", "read", "write", "model"})
_ROLL_BACK = "Nothing was lost: resume it with the code that started it, or cancel it"


def fingerprint(data: Json) -> str:
    """Notices changed input. It is no security boundary: approvals and writes compare whole arguments."""
    return blake2b(dumps_sorted(data), digest_size=6).hexdigest()


def as_given(value: object) -> str | None:
    """A digest of input that came as plain JSON, before validation filled in its defaults.

    A default such as a new id differs each time. If the same was given again, a replay goes on with what was recorded.
    """
    if not isinstance(value, dict | list):
        return None
    try:
        return sha256(dumps(Packer("", only_json=True).pack(value), sort=True)).hexdigest()[:32]
    except InvalidValue:
        return None


class Scope:
    """A sequence of effects, made by one task. The nth effect of a name has the same path in every execution."""

    __slots__ = ("_counts", "_unreached", "execution", "fiber", "has_drifted", "has_past", "meter", "path")

    def __init__(self, execution: Execution, path: str, fiber: Fiber, meter: Meter) -> None:
        if path.count("#") > MAX_NESTING:  # a group and its branch are one level
            raise UsageError(
                f"flows and branches are nested over {MAX_NESTING} deep: does a flow call itself for ever?"
            )
        self.execution = execution
        self.path = path
        self.fiber = fiber
        self.meter = meter
        self._counts: dict[str, int] = {}
        self.has_drifted = False
        record = execution.history.records.get(path)
        self._unreached: dict[str, Record] = {}
        self.has_past = bool(record and record.children)  # an earlier execution made effects in it
        if record and record.children:
            self._unreached = {r.path: r for r in record.children if r.kind in BINDING and not r.superseded}

    def effect(self, kind: str, name: str, digest: str | None = None) -> Effect:
        """Start the next effect. Use the result as a context manager."""
        self.check_caller()
        path, record = self.place(kind, name, digest)
        if self.execution.cuts and kind in _WORK and not (record and (record.outcome or kind == "write")):
            self._stop_if_cut()
        for choice in self.fiber.choices:
            if choice.scope == self.path:
                choice.paths.append(path)
        return Effect(self, kind, path, record, digest)

    def note(self, name: str, value: Json) -> None:
        """An effect that is over as it starts. Unless it is observed, it needs no `Effect`."""
        if self.execution.observer:
            with self.effect("note", name) as effect:
                if effect.outcome is None:
                    effect.finish("done", {"value": value})
            return
        self.check_caller()
        path, record = self.place("note", name, None)
        if record is None or record.outcome is None:
            self.execution.note(NOTE_DONE, path, {"value": value, "ms": 0})

    def _stop_if_cut(self) -> None:
        for cut in list(self.execution.cuts):
            if is_within(self.path, cut.path):
                cut.before_work()
        self.check_open()

    def check_caller(self) -> None:
        fiber = self.fiber
        if asyncio.current_task(self.execution.loop) is not fiber.task:
            raise UsageError(
                "an effect was started from another task, such as asyncio.gather, create_task or wait_for makes. "
                "Their order cannot be replayed: use run.parallel, and the `run` that it gives each branch"
            )
        if fiber.stops or self.execution.halted.done():
            raise asyncio.CancelledError
        if fiber.active is not self:
            raise UsageError(
                "this `run` cannot start an effect here. Inside a child flow or branch, use the `run` that it was "
                "given; inside a step, use none; and for a time limit use a Budget or run.parallel(timeout=), "
                "as asyncio.timeout cannot be replayed"
            )

    def check_open(self) -> None:
        if self.fiber.stops or self.execution.halted.done():
            raise asyncio.CancelledError

    def place(self, kind: str, name: str, digest: str | None) -> tuple[str, Record | None]:
        """The next path for `name`, and what is recorded there."""
        while True:
            count = self._counts.get(name, 0)
            self._counts[name] = count + 1
            path = self._path_of(name, count)
            record = self.execution.history.records.get(path)
            if record is None:
                if self._unreached and kind not in _HARMLESS:
                    self.check_reached(f"goes on to the {kind} {name!r}")
                return path, None
            same = record.kind == kind and record.first.data.get("digest") == digest
            if record.superseded and not (same and kind in BINDING):
                continue
            if record.kind != kind:
                self.execution.block(f"{path} was recorded as a {record.kind}, but is now a {kind}. {_ROLL_BACK}")
            if not same and kind not in ("read", "write", "ask"):  # those compare their whole input
                self.note_drift(record, digest)
            self._unreached.pop(path, None)
            return path, record

    def _path_of(self, name: str, count: int) -> str:
        return f"{self.path}/{segment(name)}#{count}"

    def recorded_name(self, kind: str, names: Sequence[str]) -> str:
        """Of several names for one thing, that of its next effect in the journal. If there is none, the first."""
        found = [(record.first.seq, name) for name in names if (record := self.upcoming(kind, name))]
        return min(found)[1] if found else names[0]

    def upcoming(self, kind: str, name: str) -> Record | None:
        """What the journal holds of the next effect of this name."""
        record = self._unreached.get(self._path_of(name, self._counts.get(name, 0)))
        return record if record and record.kind == kind else None

    def next_outcome(self, name: str, type: str) -> Event | None:
        """How the next effect of this name ended, if it was with an event of this type."""
        record = self.execution.history.records.get(self._path_of(name, self._counts.get(name, 0)))
        outcome = record.outcome if record and not record.superseded else None
        return outcome if outcome and outcome.type == type else None

    def latest(self, name: str) -> Record | None:
        """The last effect of this name that the code has come to."""
        return self.execution.history.records.get(self._path_of(name, self._counts.get(name, 0) - 1))

    def pass_over(self, *names: str) -> None:
        """The code has taken the `next_outcome` of each, in place of replaying it. Not for a binding effect."""
        for name in names:
            self._counts[name] = self._counts.get(name, 0) + 1

    def note_drift(self, record: Record, digest: str | None) -> None:
        """Once for a scope: one changed prompt alters the digest of every turn after it."""
        if not self.has_drifted and not any(m.data["digest"] == digest for m in record.marked(CODE_DRIFTED)):
            self.execution.note(CODE_DRIFTED, record.path, {"digest": digest})
        self.has_drifted = True

    def check_reached(self, instead: str) -> None:
        """Block the run if the code has skipped something that the journal says it did."""
        for record in self._unreached.values():
            self.execution.block(
                f"the code has changed: the journal has the {record.kind} {name_in(record.path)!r} at {record.path}, "
                f"but the code now {instead} without it. {_ROLL_BACK}"
            )

    def has_reached(self, child: Record) -> bool:
        return int(child.path.rpartition("#")[2]) < self._counts.get(name_in(child.path), 0)

    def skip_the_rest(self) -> None:
        """The code ends here on purpose, whatever else the journal has."""
        self._unreached.clear()

    def changed(self, path: str, how: str) -> NoReturn:
        self.execution.block(f"the code has changed: {how}, at {path}. {_ROLL_BACK}")


class Effect:
    """One journaled action. If `outcome` is set, it has happened already, and `replay` gives its result."""

    __slots__ = ("_span", "_started", "digest", "execution", "kind", "label", "outcome", "path", "record", "scope")

    def __init__(self, scope: Scope, kind: str, path: str, record: Record | None, digest: str | None) -> None:
        self.scope = scope
        self.execution = scope.execution
        self.kind = kind
        self.path = path
        self.record = record
        self.outcome = record.outcome if record else None
        self.label = ""  # what it calls, where its name does not say
        self.digest = digest
        self._span: AbstractContextManager[None] | None = None
        self._started = scope.execution.clock()

    def __enter__(self) -> Effect:
        self.scope.fiber.active = None
        if self.execution.observer and self.outcome is None:
            self._span = self.execution.observer.effect(self)
            self._span.__enter__()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        if self._span:
            self._span.__exit__(None, None, None)
        if kind and isinstance(error, StoreError | Fenced) and self.outcome is None:
            # It is no outcome, so flow code must not see it.
            self.execution.journal.abandon(error)
            raise asyncio.CancelledError from error
        # An effect that was cut short has no outcome, so its scope may not carry on as though it had one.
        if kind is not asyncio.CancelledError:
            self.scope.fiber.active = self.scope

    def marks(self, type: str) -> list[Event]:
        return self.record.marked(type) if self.record else []

    def replay(self) -> dict[str, Json]:
        """The recorded outcome's data; or, if that was a failure, raises it."""
        assert self.outcome is not None
        if self.outcome.type in FAILED:
            raise decode_error(self.outcome.data["error"], self.path)
        return self.outcome.data

    def replay_value(self, codec: Codec[T]) -> T:
        data = self.replay()["value"]
        try:
            return codec.decode(data, "its recorded result")
        except InvalidValue as error:
            self.scope.changed(self.path, error.reason)

    def note(self, type: str, data: dict[str, Json], *changes: Change) -> Event:
        """Add an event at this path. A bare phase, such as "intent", is prefixed with the effect's kind."""
        execution = self.execution
        if self.record is None and self.digest is not None:
            data["digest"] = self.digest
        event = execution.note(type if "." in type else f"{self.kind}.{type}", self.path, data)
        if changes:
            execution.journal.change(*changes)
        self.record = execution.history.records[self.path]
        return event

    async def offer(self, phase: str, data: dict[str, Json], condition: Refusable) -> bool:
        """Commit an event that stands only if the store can meet `condition`. Returns whether it does."""
        execution = self.execution
        event = self.note(phase, data, condition._replace(seq=execution.journal.seq + 1))
        execution.offered[event.seq] = event
        await execution.journal.commit(alone=self.scope.fiber.is_alone)
        del execution.offered[event.seq]
        return event.type == f"{self.kind}.{phase}"

    def finish(self, phase: str, data: dict[str, Json], *changes: Change) -> None:
        """Record the outcome: "done" or "failed"."""
        started = self.record.first.at if self.record else self._started
        data["ms"] = round((self.execution.clock() - started) * 1000)
        self.outcome = self.note(phase, data)
        if changes:  # most have none, and are spared a call with a star
            self.execution.journal.change(*changes)

    def done(self, data: dict[str, Json], *changes: Change) -> asyncio.Future[None]:
        journal = self.execution.journal
        self.finish("done", data)
        if changes:
            journal.change(*changes)
        return journal.commit(alone=self.scope.fiber.is_alone)

    async def fail(self, error: BaseException, *changes: Change, **data: Any) -> NoReturn:
        """Record a failure, and raise it in the form that a replay will."""
        data["error"] = encode_error(error)
        self.finish("failed", data, *changes)
        await self.execution.journal.commit()
        raise decode_error(data["error"], self.path) from error
