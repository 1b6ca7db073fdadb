"""What the parts of one trial share: its faults, its randomness, and the record of what really happened."""

from __future__ import annotations

import asyncio
import random
from dataclasses import dataclass
from typing import Any

from corridor.proof.simulate.loop import VirtualLoop
from corridor.proof.simulate.process import current
from corridor.proof.simulate.schedule import Dealer, Schedule
from corridor.proof.simulate.setup import Setup
from corridor.tools.declare import Tool
from corridor.values.packing import Json


@dataclass(frozen=True, slots=True)
class Breach:
    """Two breaches with the same `code` and `subject` are one finding."""

    code: str
    subject: str
    message: str


@dataclass(slots=True, eq=False)
class Delivery:
    """One call that reached a write. `landed` is None if its code was cut short, and nothing shows what it did."""

    tool: str
    key: str
    args: dict[str, Any]
    call: str
    run_id: str
    landed: bool | None = None
    result: Any = None
    answered: bool = False
    absorbed: bool = False  # a repeat that the other system dropped
    approved: bool = False  # by a person
    changed: bool | None = None  # the user's `state`, if that can be told
    error: str = ""  # what its own code raised
    is_undo: bool = False
    undone_at: float | None = None


class Stage:
    def __init__(self, setup: Setup, schedule: Schedule, loop: VirtualLoop) -> None:
        self.setup = setup
        self.loop = loop
        self.dealer = Dealer(schedule)
        self.world: Any = None
        self.tools: dict[str, Tool[Any, Any]] = {}  # those called, which the app need not have registered
        self.deliveries: list[Delivery] = []
        self.in_flight: list[str] = []  # the keys of writes that may yet land
        # Of people, by run and path: whether they approved, and what.
        self.verdicts: dict[tuple[str, str], tuple[bool, Json]] = {}
        self.turned_down: list[tuple[str, str]] = []  # by the schedule: each request's run and path
        self.endless = ""  # why the run will never end
        self.mark_was_reviewed = False  # a person approved a node or a stage that showed a planted value
        self.model_calls = 0
        self.breaches: list[Breach] = []
        self.notes: dict[str, None] = {}
        self.trace: list[str] = []
        self._pauses = 0

    def clock(self) -> float:
        return self.setup.start + self.loop.time()

    def random(self, *purpose: object) -> random.Random:
        """Each purpose has a stream of its own, so that taking one fault out of a schedule leaves the rest alike."""
        return random.Random(repr((self.setup.seed, *purpose)))

    def log(self, line: str) -> None:
        self.trace.append(line if len(line) <= 200 else f"{line[:200]}…")

    def note(self, text: str) -> None:
        self.notes[text] = None

    def breach(self, code: str, subject: str, message: str) -> None:
        self.breaches.append(Breach(code, subject, message))

    def check_alive(self) -> None:
        if (process := current.get()) and process.dead:
            raise asyncio.CancelledError

    async def pause(self, seconds: float | None = None, most: float = 0.05) -> None:
        """The time that a call takes: next to none, unless the schedule shuffles or runs race."""
        if seconds is None and (shuffle := self.dealer.standing("shuffle")):
            self._pauses += 1
            seconds = self.random("shuffle", shuffle.n, self._pauses).uniform(0, most)
        elif seconds is None and self.dealer.holds("twins"):
            seconds = most
        await asyncio.sleep(seconds or 0)
        self.check_alive()
        self.loop.expect_traffic()

    def landed(self, key: str) -> Delivery | None:
        return next((delivery for delivery in self.deliveries if delivery.key == key and delivery.landed), None)
