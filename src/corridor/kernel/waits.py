"""Waiting for a time, or for a person."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any, TypeVar

from corridor.errors import Denied, InvalidValue
from corridor.events import REQUEST_DECIDED, REQUEST_OPENED, Event
from corridor.kernel.scope import Effect
from corridor.kernel.votes import Need, are_met, needs_from, votes_from
from corridor.store.protocol import RequestRow, Ruling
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
    opened = latest_request(effect, topic)
    problem = ""
    while True:
        if opened is None:
            opened = _open(effect, kind, subject | {"reason": subject["reason"] + problem}, topic, expires)
        decision = await _decision(effect, opened, wakeable)
        if decision["verdict"] == "revised":
            opened = next((m for m in effect.marks(REQUEST_OPENED) if m.data.get("replaces") == decision["id"]), None)
            continue
        if decision["verdict"] == "expired":
            raise Denied("nobody decided before the request expired", code="expired")
        if decision["verdict"] == "rejected":
            why = f": {decision['note']}" if decision.get("note") else ""
            raise Denied(f"rejected by {decision['by']}{why}", code="rejected")
        # A decision counts only for exactly what the journal says was asked.
        is_bound = (
            decision["verdict"] not in ("withdrawn", "stale") and decision.get("bound_to") == opened.data["bound_to"]
        )
        if is_bound and are_met(needs_from(opened.data), votes_from(decision), opened.data.get("starters", ())):
            try:
                return accept(decision)
            except InvalidValue as error:
                effect.execution.misfit(effect.path, error)
                problem = f" (Asked again, because {error.reason})"
        opened = None


def latest_request(effect: Effect, topic: str) -> Event | None:
    """The last request on this topic, or the one that an edit has put in its place."""
    latest = None
    for opened in effect.marks(REQUEST_OPENED):
        if opened.data.get("topic") == topic or (latest and opened.data.get("replaces") == latest.data["id"]):
            latest = opened
    return latest


def policy_of(effect: Effect, needs: Sequence[Need]) -> dict[str, Json]:
    """The part of a request's subject that says who started its run, and who must approve."""
    policy: dict[str, Json] = {}
    if starters := effect.execution.history.starters:
        policy["starters"] = starters
    if needs:
        policy["needs"] = [asdict(need) for need in needs]
    return policy


def new_request(like: RequestRow, subject: bytes) -> RequestRow:
    row = replace(like, id=f"req_{uuid.uuid4().hex[:20]}", subject=subject)
    row.digest = request_digest(row)
    return row


def opened_data(row: RequestRow, subject: dict[str, Json]) -> dict[str, Json]:
    return {"id": row.id, "kind": row.kind, "expires_at": row.expires_at, "bound_to": row.digest, **subject}


def _open(effect: Effect, kind: str, subject: dict[str, Json], topic: str, expires: float | None) -> Event:
    effect.scope.check_open()
    run, now = effect.execution.row, effect.execution.clock()
    expires_at = None if expires is None else now + expires
    blank = RequestRow("", run.number, run.tenant, run.id, effect.path, kind, b"", "", now, expires_at)
    row = new_request(blank, dumps(subject))
    return effect.note(REQUEST_OPENED, opened_data(row, subject) | {"topic": topic}, row)


async def _decision(effect: Effect, opened: Event, wakeable: bool) -> dict[str, Any]:
    execution, id, expires_at = effect.execution, opened.data["id"], opened.data["expires_at"]
    while True:
        for mark in effect.marks(REQUEST_DECIDED):
            if mark.data["id"] == id:
                return mark.data
        if expires_at is None or execution.clock() < expires_at:
            if not execution.journal.is_on_disk:
                execution.journal.commit()  # so that the request shows while other branches work
            if await execution.wait(effect.scope.fiber, effect.path, expires_at) and wakeable:
                raise Woken
            continue
        # Expiry goes through the store like any decision, so it and a last-second approval cannot both win.
        await execution.journal.commit()
        expiry = {"id": id, "verdict": "expired"}
        if row := await execution.store.request(execution.row.tenant, id):
            await execution.store.decide(row, Ruling.of("expired", expiry))
        await execution.receive()
        effect.scope.check_open()
        if id in execution.history.requests:  # its row or its signal was removed from the store
            effect.note(REQUEST_DECIDED, expiry)
