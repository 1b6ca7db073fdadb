"""A run's own writes, each with what became of it. A payment is counted once, in the run that made it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from corridor import events
from corridor.events import Event
from corridor.kernel.history import UNDO
from corridor.kernel.votes import is_same_name
from corridor.values.money import Unit, units_from
from corridor.views.amounts import numbers_in

Outcome: TypeAlias = Literal[
    "sent", "undone", "in_doubt", "sending", "waiting", "denied", "rejected", "expired", "failed", "repeat", "stopped"
]
UnitsOf: TypeAlias = Callable[[str, dict[str, Any]], Mapping[str, Unit]]  # from a tool's name and its arguments

_WITH_ARGUMENTS = (events.WRITE_STARTED, events.WRITE_APPROVED, *events.ATTEMPTS, events.WRITE_DONE)
_REFUSALS: dict[str, Outcome] = {"rejected": "rejected", "expired": "expired"}
READ = (*_WITH_ARGUMENTS, events.WRITE_FAILED, events.REQUEST_DECIDED, events.UNDO_DONE)  # whose data is needed


class Amount(NamedTuple):
    """`field` is the argument, with no list's indexes: `lines.cents` adds up every line."""

    field: str
    unit: Unit
    amount: int

    def __str__(self) -> str:
        return self.unit.show(self.amount)


@dataclass(slots=True)
class Entry:
    """`latest` is the last of its events that has its arguments.

    `at` is when it was last sent; or else when it ended; or else when it was proposed.
    """

    first: Event
    latest: Event
    at: float
    outcome: Outcome = "waiting"
    approvers: list[str] = field(default_factory=list)  # or the person who rejected it
    key: str = ""
    was_attempted: bool = False
    is_over: bool = False
    is_inherited: bool = False

    def amounts(self, units_of: UnitsOf) -> list[Amount]:
        """Its own; or else those within its lists and records, which its own would usually add up."""
        args = self.latest.data.get("args") or {}
        units = units_from(self.latest.data) or units_of(self.first.name, args)  # the first release kept none
        found = [(path, number) for path, number in numbers_in(args) if path in units]
        totals: dict[tuple[str, Unit], int] = {}
        for path, number in [each for each in found if "." not in each[0]] or found:
            key = ".".join(step for step in path.split(".") if not step.isdecimal()), units[path]
            totals[key] = totals.get(key, 0) + number
        return [Amount(*key, total) for key, total in totals.items()]


def entries_of(journal: Sequence[Event]) -> list[Entry]:
    """What a fork inherited is left out. A write that a retry made again has an entry for each try."""
    entries: list[Entry] = []
    latest: dict[str, Entry] = {}
    for event in journal:
        entry = latest.get(event.path)
        if events.kind_of(event) == "write":
            if entry is None or (entry.is_over and event.type in (events.WRITE_STARTED, events.WRITE_FAILED)):
                entry = latest[event.path] = Entry(event, event, event.at)
                entries.append(entry)
            _follow(entry, event)
        elif entry and event.type == events.REQUEST_DECIDED:
            _add_deciders(entry, event.data)
        elif event.type == events.UNDO_DONE and event.data.get("undone"):
            latest[event.path.removesuffix(UNDO)].outcome = "undone"
    if journal and journal[-1].type in (*events.RUN_STOPS, events.RUN_ERASED):
        _settle(entries, has_ended=journal[-1].type in (*events.RUN_ENDS, events.RUN_ERASED))
    _count_keys_once(entries)
    return [entry for entry in entries if not entry.is_inherited]


def _follow(entry: Entry, event: Event) -> None:
    if "args" in event.data:
        entry.latest = event
    if event.type in events.ATTEMPTS:
        entry.outcome = "sending" if event.type == events.WRITE_INTENT else "in_doubt"
        entry.at, entry.key, entry.was_attempted = event.at, event.data.get("key", ""), True
    elif event.type == events.WRITE_UNKNOWN:
        entry.outcome = "in_doubt"
    elif event.type == events.WRITE_MISSED:
        entry.outcome, entry.was_attempted = "waiting", False
    elif event.type in (events.WRITE_DONE, events.WRITE_FAILED):
        entry.outcome = _done(entry, event) if event.type == events.WRITE_DONE else _failed(event)
        entry.key = event.data.get("key", entry.key)
        entry.is_over, entry.is_inherited = True, bool(event.data.get("inherited"))
        if not entry.was_attempted:
            entry.at = event.at


def _done(entry: Entry, event: Event) -> Outcome:
    if "erased" in event.data:  # a repeat has no intent, and nor has a write that was inherited
        return "sent" if entry.was_attempted else "repeat"
    is_ours = event.data.get("run", event.run_id) == event.run_id
    return "sent" if is_ours and event.data.get("how") != "repeat" else "repeat"


def _failed(event: Event) -> Outcome:
    error = event.data.get("error", {})
    if error.get("type") == "Denied":
        return _REFUSALS.get(error.get("code"), "denied")
    return "repeat" if error.get("code") == "already_done" else "failed"


def _add_deciders(entry: Entry, decision: Mapping[str, Any]) -> None:
    names = [decision["by"]] if decision.get("verdict") in ("approved", "rejected") and decision.get("by") else []
    if decision.get("verdict") == "approved":
        names += [vote["by"] for vote in decision.get("votes", ())]
    for name in names:
        if not any(is_same_name(name, known) for known in entry.approvers):
            entry.approvers.append(name)


def _settle(entries: Sequence[Entry], *, has_ended: bool) -> None:
    """Nobody is running the run."""
    for entry in entries:
        if entry.outcome == "sending":
            entry.outcome = "in_doubt"
        elif entry.outcome == "waiting" and has_ended:
            entry.outcome = "stopped"


def _count_keys_once(entries: Sequence[Entry]) -> None:
    """Two of a run's calls can both find out that the write with their key has landed."""
    keys: set[str] = set()
    for entry in entries:
        if entry.outcome == "sent" and entry.key and not entry.is_inherited:
            if entry.key in keys:
                entry.outcome = "repeat"
            keys.add(entry.key)
