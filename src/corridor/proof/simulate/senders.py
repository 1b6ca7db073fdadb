"""The outside systems of a simulation. They send what runs wait for, unless the schedule says otherwise."""

from __future__ import annotations

import asyncio
import itertools
import math
import re
from dataclasses import dataclass
from typing import Any

from corridor.errors import InvalidValue
from corridor.kernel.failures import describe
from corridor.kernel.scope import Effect
from corridor.proof.simulate.callers import send_cancel
from corridor.proof.simulate.drawing import Drawer, Seen
from corridor.proof.simulate.process import Process
from corridor.proof.simulate.schedule import EVENT_FAULTS
from corridor.proof.simulate.stage import Stage
from corridor.store.outside_events import Address
from corridor.values.codec import Codec
from corridor.values.packing import as_json, as_text

_NONE: Any = object()
_MISFITS: tuple[Any, ...] = ("not what it expects", {"unexpected": [True]}, [[7]])
_LATE = 20 * 86_400.0  # for a run that would wait for ever
_DRAWS = 30


@dataclass(slots=True)
class _Receiver:
    """One `run.receive`. Its `fault` is cleared once that has been played out."""

    effect: Effect
    address: Address
    value: Any
    misfit: Any
    fault: str | None
    due: float
    waits: bool = True


class Senders:
    def __init__(self, stage: Stage, process: Process) -> None:
        self._stage = stage
        self._process = process
        self._receivers: dict[tuple[str, str], _Receiver] = {}
        self._ids = (f"simulated-{number}" for number in itertools.count(1))

    @property
    def next_due(self) -> float | None:
        return min((each.due for each in self._waiting() if each.due < math.inf), default=None)

    async def expect(self, effect: Effect, address: Address, codec: Codec[Any], timeout: float | None) -> None:
        """A run is about to look for an event: for the first time, or because it has been loaded again."""
        place = effect.execution.row.id, effect.path
        receiver = self._receivers.get(place)
        if receiver is None or (receiver.effect.outcome and effect.record is None):  # a retry waits afresh
            receiver = self._receivers[place] = self._plan(effect, address, codec, timeout)
        receiver.effect, receiver.waits = effect, receiver.value is not _NONE
        if receiver.fault == "event-early":
            receiver.fault = None
            await asyncio.shield(self._process.start(self._send(address, receiver.value, next(self._ids), "early")))

    async def send_due(self) -> bool:
        """Act for one of the receivers whose time has come. False if there is none."""
        stage = self._stage
        due = [each for each in self._waiting() if each.due <= stage.clock()]
        if not due:
            return False
        shuffle = stage.dealer.standing("shuffle")
        id = next(self._ids)
        receiver = stage.random("senders", shuffle.n, id).choice(due) if shuffle else due[0]
        fault, address = receiver.fault, receiver.address
        receiver.fault, receiver.waits = None, False
        if fault == "event-cancel":
            stage.log(f"a person cancels the run, as it waits for {address.name!r}")
            await send_cancel(self._process.app, receiver.effect.execution.row.id, address.tenant)
        elif fault == "event-wrong":
            await self._send(address, receiver.misfit, id, "with a value of the wrong type")
        else:
            await self._send(address, receiver.value, id, "late" if fault == "event-late" else "")
        if fault == "event-twice" and await self._send(address, receiver.value, id, "again, with the same id"):
            stage.breach("journal", address.name, f"the event {address.name!r} was kept twice, under one id")
        return True

    def _waiting(self) -> list[_Receiver]:
        return [each for each in self._receivers.values() if each.waits and each.effect.outcome is None]

    async def _send(self, to: Address, value: Any, id: str, how: str) -> bool:
        self._stage.log(f"the event {to.name!r} for {to.key!r} comes{how and ' '}{how}: {as_text(value)[:80]}")
        return await self._process.app.send(to.name, to.key, value, tenant=to.tenant, id=id, by="simulation")

    def _plan(self, effect: Effect, address: Address, codec: Codec[Any], timeout: float | None) -> _Receiver:
        stage = self._stage
        value, other = self._values(address, codec)
        misfit = next((each for each in _MISFITS if not _fits(each, codec)), _NONE)
        if value is _NONE:
            return _Receiver(effect, address, value, misfit, None, math.inf)
        impossible = {"event-never": timeout is None, "event-wrong": misfit is _NONE, "event-other": other is _NONE}
        kinds = tuple(kind for kind in EVENT_FAULTS if not impossible.get(kind))
        fault = stage.dealer.deal(EVENT_FAULTS, re.sub(r"[^\w.-]", "_", address.name), only=kinds)
        due = stage.clock()
        if fault == "event-never":
            stage.log(f"the event {address.name!r} for {address.key!r} never comes")
            due = math.inf
        elif fault == "event-late":
            due += _LATE if timeout is None else timeout + 0.0005  # before a worker has noticed the timeout
        return _Receiver(effect, address, other if fault == "event-other" else value, misfit, fault, due)

    def _values(self, address: Address, codec: Codec[Any]) -> tuple[Any, Any]:
        """The usual value, and another that fits too."""
        stage, name = self._stage, address.name
        if name in stage.setup.events:
            return self._given(address, codec), _NONE
        schema, seen = codec.adapter.json_schema(), Seen([address.key, as_text(stage.setup.input)])
        if not schema:
            stage.note(f"the event {name!r} has no returns=, so its value was made up: give one in events=")
        drawers = (Drawer(stage.random("event", name, n), seen, tame=n == 0) for n in range(_DRAWS))
        fitting = (value for drawer in drawers if _fits(value := drawer.draw(schema), codec))
        usual = next(fitting, _NONE)
        if usual is _NONE:
            stage.breach("setup", name, f"no value could be made up for the event {name!r}: give one in events=")
        return usual, next((value for value in fitting if value != usual), _NONE)

    def _given(self, address: Address, codec: Codec[Any]) -> Any:
        given = self._stage.setup.events[address.name]
        try:
            value = as_json(given(address.key) if callable(given) else given)
            codec.encode(value, "its value")
        except Exception as error:
            self._stage.breach("setup", address.name, f"events= cannot be used for {address.name!r}: {describe(error)}")
            return _NONE
        return value


def _fits(value: Any, codec: Codec[Any]) -> bool:
    try:
        codec.encode(value, "its value")
    except InvalidValue:
        return False
    return True
