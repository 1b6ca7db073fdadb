"""Faults, and schedules of them. A schedule can be written as text, and with a seed it fixes a whole trial."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TypeAlias

from corridor.errors import UsageError

READ_FAULTS = ("fail", "hang", "busy")
WRITE_FAULTS = ("fail", "drop", "lose", "stall", "late", "slow", "orphan", "overdue", "busy")
INTERRUPTIONS = ("cancel", "spent")
MODEL_FAULTS = ("model-fail", "model-hang")
PEOPLE_FAULTS = ("reject", "expire", "race")
EVENT_FAULTS = ("event-early", "event-late", "event-twice", "event-wrong", "event-other", "event-never", "event-cancel")
PLANTING = ("plant", "obey")

_MEANINGS = {
    "crash-before": "the process dies just before its commit {n}",
    "crash-after": "the process dies just after its commit {n}",
    "cancel": "the run is cancelled during its commit {n}",
    "spent": "the nearest time limit runs out during commit {n}",
    "fail": "call {n} to {tool} fails, and does nothing",
    "hang": "call {n} to {tool} never answers",
    "drop": "call {n} to {tool} is lost on its way, and the connection drops",
    "lose": "call {n} to {tool} takes effect, but its confirmation is lost",
    "stall": "call {n} to {tool} takes effect, and then never answers",
    "late": "call {n} to {tool} is held up until after its timeout",
    "slow": "call {n} to {tool} loses its connection at once, and takes effect just within its timeout",
    "orphan": "the process dies as it sends call {n} to {tool}, which takes effect just within its timeout",
    "overdue": "call {n} to {tool} loses its connection at once, and takes effect after its timeout",
    "busy": "call {n} to {tool} raises RetryAfter",
    "event-early": "event {n} named {tool} comes before the run waits for it",
    "event-late": "event {n} named {tool} comes just after its timeout, or after 20 days",
    "event-twice": "event {n} named {tool} is sent twice, with one id",
    "event-wrong": "event {n} named {tool} comes first with a value of the wrong type",
    "event-other": "event {n} named {tool} has another value of its type",
    "event-never": "event {n} named {tool} never comes",
    "event-cancel": "the run is cancelled as it waits for event {n} named {tool}",
    "blind": "the reconcile function of {tool} cannot reach the other system",
    "model-fail": "model call {n} fails",
    "model-hang": "model call {n} hangs for ten minutes, and then fails",
    "model-spent": "the run's budget does not cover model call {n}",
    "unruly": "the model is unruly (variant {n})",
    "twist": "the model gets one thing wrong in its {tool} (variant {n})",
    "plant": "an outsider has written a marked value in the result of {tool} (field {n})",
    "obey": "untrusted results name a marked value, and the model puts it in its {tool} (field {n})",
    "reject": "request {n} is rejected",
    "expire": "request {n} is decided only after it has expired, or after a month",
    "race": "two people decide request {n} at once, while two workers carry the run on",
    "rival": "a second worker is given the same run",
    "twins": "{n} runs with the same input start at once",
    "ticks": "the flow's schedule ticks {n} times",
    "shuffle": "branches and calls take other times (variant {n})",
}
_FORM = re.compile(r"([a-z-]+)(?::([\w.-]+))?(?:@([0-9]{1,9}))?")


@dataclass(frozen=True, slots=True)
class Fault:
    """`n` counts from 1: the commits of a run, the calls to `tool`, and so on."""

    kind: str
    tool: str = ""
    n: int = 0

    def __str__(self) -> str:
        return self.kind + (f":{self.tool}" if self.tool else "") + (f"@{self.n}" if self.n else "")

    @property
    def meaning(self) -> str:
        return _MEANINGS[self.kind].format(tool=self.tool, n=self.n)


Schedule: TypeAlias = tuple[Fault, ...]


def spell(schedule: Schedule) -> str:
    return ",".join(map(str, schedule)) or "none"


def is_race(schedule: Schedule) -> bool:
    return any(fault.kind == "twins" for fault in schedule)


def is_planting(schedule: Schedule) -> bool:
    return any(fault.kind in PLANTING for fault in schedule)


def parse(text: str) -> Schedule:
    if text.strip() in ("", "none"):
        return ()
    return tuple(_fault(word.strip()) for word in text.split(","))


def _fault(word: str) -> Fault:
    found = _FORM.fullmatch(word)
    if found and found[1] in _MEANINGS:
        fault, meaning = Fault(found[1], found[2] or "", int(found[3] or 0)), _MEANINGS[found[1]]
        if (bool(fault.tool), bool(fault.n)) == ("{tool}" in meaning, "{n}" in meaning):
            return fault
    forms = [kind + ":TOOL" * ("{tool}" in says) + "@N" * ("{n}" in says) for kind, says in _MEANINGS.items()]
    raise UsageError(f"{word[:80]!r} is not a fault. A schedule lists these, with commas between: {', '.join(forms)}")


class Dealer:
    """Says which fault is due at each place that one trial reaches, and keeps track of those places."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self.is_disturbed = bool(schedule)
        self.is_planting = is_planting(schedule)
        self._counts: dict[tuple[tuple[str, ...], str], int] = {}
        self.fired: dict[Fault, None] = {}
        self.possible: list[Fault] = []

    def deal(
        self, kinds: tuple[str, ...], tool: str = "", *, on_request: tuple[str, ...] = (), only: tuple[str, ...] = ()
    ) -> str | None:
        """The kind of fault that is due at the next place where one of `kinds` could strike.

        Those `on_request` are not offered to the search, and strike only if a user's schedule names them.
        With `only`, the others cannot strike at this place.
        """
        n = self._counts[kinds, tool] = self._counts.get((kinds, tool), 0) + 1
        here = [Fault(kind, tool, n) for kind in only or kinds]
        self.possible += [fault for fault in here if fault.kind not in on_request]
        for fault in here:
            if fault in self._schedule:
                self.fired[fault] = None
                return fault.kind
        return None

    def holds(self, kind: str) -> bool:
        return any(fault.kind == kind for fault in self._schedule)

    def standing(self, kind: str, tool: str = "") -> Fault | None:
        """A fault that holds for the whole trial."""
        for fault in self._schedule:
            if (fault.kind, fault.tool) == (kind, tool):
                self.fired[fault] = None
                return fault
        return None
