"""Waiting for an outside event. It is taken in the append that journals it, so it is either received or still kept."""

from __future__ import annotations

import math
from typing import Any

from corridor.errors import InvalidValue, UsageError
from corridor.events import QUEUE_WAITING, RECEIVE_RETURNED, RECEIVE_TOOK
from corridor.kernel.execution import Execution
from corridor.kernel.history import Record
from corridor.kernel.scope import Effect
from corridor.store import outside_events
from corridor.store.outside_events import Address, Kept
from corridor.store.portable import to_bytes
from corridor.store.protocol import LeaveTurn, TakeEvent
from corridor.values.codec import Codec
from corridor.values.labels import check_label
from corridor.values.packing import dumps, loads, unpack


def address_of(tenant: str, name: str, key: str | int) -> Address:
    """The key 7 and the key "7" are one, as a webhook may have either."""
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise UsageError(f"an event's key must be text or a whole number; got {type(key).__name__}")
    return Address(tenant, check_label(name, "name of an event"), check_label(str(key), "key of an event"))


async def receive(effect: Effect, address: Address, codec: Codec[Any], timeout: float | None) -> None:
    """Gives the effect its outcome. Raises `TimeoutError`."""
    execution, sent_by = effect.execution, math.inf
    if execution.services.before_receive:
        await execution.services.before_receive(effect, address, codec, timeout)
        effect.scope.check_open()
    if effect.record is None:
        until = None if timeout is None else execution.clock() + timeout
        effect.note("started", {"key": address.key, "until": until})
    else:
        until = effect.record.first.data["until"]
        sent_by = math.inf if until is None else until  # however late a worker comes to it
        if effect.record.first.data["key"] != address.key:
            effect.scope.changed(effect.path, f"it waits for {address.name!r} under another key")
    leave = LeaveTurn(outside_events.place_of(execution.row, effect.path))
    while not effect.marks(RECEIVE_TOOK):
        now = execution.clock()
        event = await outside_events.first_or_line_up(
            execution.store.sql, address, execution.row, effect.path, now, sent_by
        )
        effect.scope.check_open()
        if event:
            await _take(effect, event, codec)
        elif until is not None and now >= until:
            await effect.fail(TimeoutError(f"no {address.name!r} event came for {address.key!r} in time"), leave)
        else:
            if not effect.marks(QUEUE_WAITING):
                effect.note(QUEUE_WAITING, {"for": f"the event {address.name!r} for {address.key!r}"})
            await execution.wait(effect.scope.fiber, effect.path, until)
    await effect.done({"value": effect.marks(RECEIVE_TOOK)[0].data["value"]}, leave)


async def give_back(execution: Execution, branch: Record) -> None:
    """The code never saw how `branch` ended. An event that it took, and did not act on, is kept for the next."""
    records = list(branch.walk())
    acted_at = max((record.first.seq for record in records if record.kind in ("write", "ask")), default=0)
    for record in (record for record in records if record.kind == "receive"):
        place = outside_events.place_of(execution.row, record.path)
        execution.journal.change(LeaveTurn(place))
        for took in record.marked(RECEIVE_TOOK):
            if took.seq > acted_at and not record.marked(RECEIVE_RETURNED):
                await execution.journal.commit_or_raise()  # so that a replay drops the same branch
                address = Address(execution.row.tenant, took.name, record.first.data["key"])
                value = dumps(took.data["value"])
                await outside_events.give_back(execution.store.sql, address, place, value, took.data["by"])
                execution.note(RECEIVE_RETURNED, record.path, {})


async def _take(effect: Effect, event: Kept, codec: Codec[Any]) -> None:
    """The store refuses this if another run has got there first."""
    taker = outside_events.place_of(effect.execution.row, effect.path)
    about = {"by": event.by, "sent_at": event.sent_at}
    try:
        value, _ = codec.encode(unpack(loads(event.value)), "its value")
    except InvalidValue as error:
        set_aside = TakeEvent(0, event.number, taker, to_bytes(error.reason))
        await effect.offer("set_aside", about | {"reason": error.reason}, set_aside)
    else:
        await effect.offer("took", about | {"value": value}, TakeEvent(0, event.number, taker))
