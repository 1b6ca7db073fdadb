"""Waiting for an outside event. It is taken in the append that journals it, so it is either received or still kept."""

from __future__ import annotations

import math
from typing import Any

from corridor.errors import InvalidValue, UsageError
from corridor.events import QUEUE_WAITING, RECEIVE_TOOK
from corridor.kernel.scope import Effect
from corridor.store import outside_events
from corridor.store.outside_events import Address, Kept
from corridor.store.portable import to_bytes
from corridor.store.protocol import LeaveTurn, TakeEvent
from corridor.values.codec import Codec
from corridor.values.labels import check_label
from corridor.values.packing import loads, unpack


def address_of(tenant: str, name: str, key: str | int) -> Address:
    """The key 7 and the key "7" are one, as a webhook may have either."""
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise UsageError(f"an event's key must be text or a whole number; got {type(key).__name__}")
    return Address(tenant, check_label(name, "name of an event"), check_label(str(key), "key of an event"))


async def receive(effect: Effect, address: Address, codec: Codec[Any], timeout: float | None) -> None:
    """Gives the effect its outcome. Raises `TimeoutError`."""
    execution, sent_by = effect.execution, math.inf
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


async def _take(effect: Effect, event: Kept, codec: Codec[Any]) -> None:
    """The store refuses this if another run has got there first."""
    about = {"by": event.by, "sent_at": event.sent_at}
    try:
        value, _ = codec.encode(unpack(loads(event.value)), "its value")
    except InvalidValue as error:
        set_aside = TakeEvent(0, event.number, to_bytes(error.reason))
        await effect.offer("set_aside", about | {"reason": error.reason}, set_aside)
    else:
        await effect.offer("took", about | {"value": value}, TakeEvent(0, event.number))
