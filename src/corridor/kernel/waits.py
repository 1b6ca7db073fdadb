"""Waiting for a time, or for a person."""

from __future__ import annotations

import uuid
from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar

from corridor.errors import Denied, InvalidValue
from corridor.events import Event
from corridor.kernel.scope import Effect
from corridor.store.protocol import RequestRow
from corridor.values.packing import Json, dumps

T = TypeVar("T")


class Woken(Exception):
    """What a person was asked about may have changed. Their request is still open."""


async def sleep(effect: Effect, seconds: float) -> None:
    execution = effect.execution
    started = effect.record.first if effect.record else effect.note("started", {"until": execution.clock() + seconds})
    while execution.clock() < started.data["until"]:
        await execution.wait(effect.scope.fiber, effect.path, started.data["until"])
    await effect.done({})


def request_digest(row: RequestRow) -> str:
    """Covers all that the person is shown, and whose request it is."""
    identity = dumps([row.tenant, row.run_id, row.path, row.id, row.kind, row.expires_at])
    return sha256(identity + row.subject).hexdigest()


async def ask_person(
    effect: Effect,
    kind: str,
    subject: dict[str, Json],
    accept: Callable[[dict[str, Json]], T],
    *,
    topic: str = "",
    expires: float | None = None,
    wakeable: bool = False,
) -> T:
    """Open a request, unless the effect has one on this topic, and wait for its decision.

    Raises `Denied` on rejection or expiry. `accept` turns any other decision into the result; if it raises
    `InvalidValue`, the person is asked again and told why. If `wakeable`, raises `Woken` when told to look again.
    """
    opened = next((m for m in reversed(effect.marks("request.opened")) if m.data["topic"] == topic), None)
    problem = ""
    while True:
        if opened is None:
            opened = _open(effect, kind, subject | {"reason": subject["reason"] + problem}, topic, expires)
        decision = await _decision(effect, opened, wakeable)
        if decision["verdict"] == "expired":
            raise Denied("nobody decided before the request expired", code="expired")
        if decision["verdict"] == "rejected":
            why = f": {decision['note']}" if decision.get("note") else ""
            raise Denied(f"rejected by {decision['by']}{why}", code="rejected")
        # A decision counts only for exactly what the journal says was asked.
        if decision["verdict"] not in ("withdrawn", "stale") and decision.get("bound_to") == opened.data["bound_to"]:
            try:
                return accept(decision)
            except InvalidValue as error:
                problem = f" (Asked again, because {error.reason})"
        opened = None


def _open(effect: Effect, kind: str, subject: dict[str, Json], topic: str, expires: float | None) -> Event:
    effect.scope.check_open()
    run, now = effect.execution.row, effect.execution.clock()
    id, expires_at = f"req_{uuid.uuid4().hex[:20]}", None if expires is None else now + expires
    row = RequestRow(id, run.number, run.tenant, run.id, effect.path, kind, dumps(subject), "", now, expires_at)
    row.digest = request_digest(row)
    data = {"id": id, "kind": kind, "topic": topic, "expires_at": expires_at, "bound_to": row.digest, **subject}
    return effect.note("request.opened", data, row)


async def _decision(effect: Effect, opened: Event, wakeable: bool) -> dict[str, Any]:
    execution, id, expires_at = effect.execution, opened.data["id"], opened.data["expires_at"]
    while True:
        for mark in effect.marks("request.decided"):
            if mark.data["id"] == id:
                return mark.data
        if expires_at is None or execution.clock() < expires_at:
            execution.journal.flush()  # so that the request shows while other branches work
            if await execution.wait(effect.scope.fiber, effect.path, expires_at) and wakeable:
                raise Woken
            continue
        # Expiry goes through the store like any decision, so it and a last-second approval cannot both win.
        await execution.journal.commit()
        expiry = {"id": id, "verdict": "expired"}
        if row := await execution.store.request(execution.row.tenant, id):
            await execution.store.decide(row, "expired", dumps(expiry))
        await execution.receive()
        effect.scope.check_open()
        if id in execution.history.requests:  # its row or its signal was removed from the store
            effect.note("request.decided", expiry)
