"""Reports: what a scope did and what remains, read from the journal and not from a model's account."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from corridor.errors import Report
from corridor.events import (
    FLOW_DONE,
    READ_DONE,
    SAGA_UNDOING,
    STEP_DONE,
    WRITE_APPROVED,
    WRITE_DONE,
    WRITE_STARTED,
    Event,
    name_in,
)
from corridor.kernel import sagas
from corridor.kernel.choices import is_within
from corridor.kernel.history import UNDO, History, Record
from corridor.values.money import units_from, with_money
from corridor.values.packing import Json, as_text, unpack

_MAX_LINES = 200
_MAX_WIDTH = 300
_LISTED = frozenset({WRITE_DONE, READ_DONE, STEP_DONE, FLOW_DONE})


def describe_call(name: str, data: Mapping[str, Json]) -> str:
    """The call in the data of an event, as a person reads it."""
    args = with_money(unpack(data["args"]), units_from(data)) if "money" in data else unpack(data["args"])
    inside = ", ".join([f"{key}={as_text(value)}" for key, value in args.items()])
    return f"{name}({inside if len(inside) <= _MAX_WIDTH else inside[:_MAX_WIDTH] + '…'})"


def report_on(history: History, path: str, given: Report | None = None) -> Report:
    """Adds the journal's account of the scope at `path` to what its own code said in `given`."""
    given = given or Report()
    finished: list[Record] = []
    remaining = list(given.remaining)
    undone: dict[int, str] = {}
    for record in history.records[path].walk():
        if record.kind == "write" and history.may_have_landed(record):
            shown = record.open_attempt() or [record.first, *record.marked(WRITE_APPROVED)][-1]
            remaining.append(_in_doubt(record, record.first.data | shown.data))
        elif record.outcome and record.outcome.type in _LISTED:
            finished.append(record)
    standing: list[str] = []
    outdated: set[str] = set()  # what `given` said before a saga was undone
    for write in _writes_of_stopped_sagas(history, path):
        assert write.outcome is not None
        call, ended = _describe_call(write), sagas.undo_of(write)
        outdated.add(_in_doubt(write, write.outcome.data))
        if ended and sagas.is_undone(write):
            undone[ended.seq] = f"{call}: undone by {name_in(ended.data.get('by', 'hand'))}"
            outdated.add(call)
        elif sagas.was_made(write) and not write.first.data.get("notice"):
            why = "it is yet to be undone" if "undo" in write.first.data else "it has no undo"
            outdated.add(f"{call} still stands: it is yet to be undone")
            standing.append(f"{call} still stands: {ended.data['reason'] if ended else why}")
    finished = [record for record in finished if _stands(record)]
    # Writes are always listed; of the rest, the latest.
    cut = len(finished) - _MAX_LINES
    done = [_describe(record) for index, record in enumerate(finished) if index >= cut or record.kind == "write"]
    listed = outdated.union(done)
    done += [line for line in given.done if line not in listed]
    remaining = list(dict.fromkeys([*standing, *(line for line in remaining if line not in outdated)]))
    return Report(done, remaining, given.partial, [undone[seq] for seq in sorted(undone)])


def _writes_of_stopped_sagas(history: History, path: str) -> Iterable[Record]:
    stopped = (saga for saga in history.sagas if is_within(saga.path, path) and saga.marked(SAGA_UNDOING))
    writes = (write for saga in stopped for write in sagas.writes_of(saga))
    return dict.fromkeys(write for write in writes if write.outcome and "args" in write.outcome.data)


def _stands(record: Record) -> bool:
    """An undone write and its undo cancel out."""
    return UNDO not in record.path and not (record.kind == "write" and sagas.is_undone(record))


def _in_doubt(write: Record, data: Mapping[str, Json]) -> str:
    return f"check whether {describe_call(name_in(write.path), data)} happened: its outcome is unknown"


def caveats(history: History) -> tuple[str, Report]:
    """What a finished run's `caveat` notes say: that its answer is partial, say, or came from a fallback."""
    notes = [r.outcome for r in history.root.walk() if r.kind == "note" and r.outcome and not r.superseded]
    said = [unpack(note.data["value"]) for note in notes if "/caveat#" in note.path and note.name == "caveat"]
    reasons = dict.fromkeys(str(caveat.get("reason", "")) for caveat in said)
    lists = [caveat["remaining"] for caveat in said if isinstance(caveat.get("remaining"), list)]
    return "; ".join(list(reasons)[-5:]), Report(remaining=[str(line) for lines in lists for line in lines])


def writes_done(history: History, path: str) -> list[str]:
    made = (record for record in history.records[path].walk() if record.outcome and record.outcome.type == WRITE_DONE)
    return [_describe(record) for record in made if _stands(record)]


def writes_not_sent(history: History, paths: Iterable[str]) -> list[str]:
    """The writes at or under `paths` that had been made before."""
    repeats = (record.outcome for record in _writes_under(history, paths) if record.outcome and _is_repeat(record))
    return [describe_call(repeat.name, repeat.data) + _overtaken(history, repeat) for repeat in repeats]


def _overtaken(history: History, repeat: Event) -> str:
    """After set_plan(pro) and set_plan(free), a model must not take the first result for how things stand."""
    args, key = repeat.data["args"], repeat.data["key"]
    made = (call for call in history.calls[repeat.name] if call.data.get("key") == key and call.data["how"] != "repeat")
    first = next(made, None)
    if first is None:
        return ""
    later = [
        call
        for call in writes_between(history, first.seq, repeat.seq)
        if (call.data["args"] != args if call.name == repeat.name else act_on_one_thing(call.data["args"], args))
    ]
    if not later:
        return ""
    closest = max(later, key=lambda call: (sum(item in args.items() for item in call.data["args"].items()), call.seq))
    return f" (but {describe_call(closest.name, closest.data)} came later, and may have changed what it did)"


def writes_between(history: History, after: int, before: int) -> Iterator[Event]:
    """The outcome of each write that was made between two events, and the start of each that was then under way.

    Not of notices, which change nothing.
    """
    for started in (event for events in history.proposals.values() for event in events if event.seq < before):
        outcome = history.records[started.path].outcome
        if started.type != WRITE_STARTED or "repeats" in started.data or "notice" in started.data:
            continue
        if outcome is None or outcome.seq > before:
            yield started
        elif after < outcome.seq < before and outcome.type == WRITE_DONE and outcome.data["how"] != "repeat":
            yield outcome


def act_on_one_thing(args: Mapping[str, Json], others: Mapping[str, Json]) -> bool:
    """Of calls to two tools, such as freeze(card, why) and unfreeze(card): one has all the arguments of the other."""
    fewer, more = sorted((args, others), key=len)
    return fewer.items() <= more.items() if fewer else not more


def writes_edited(history: History, paths: Iterable[str]) -> list[str]:
    """Each argument that an approver changed, in the writes at or under `paths` or in those that they repeat."""
    edits = edits_under(history, paths)
    return [f"{name} of {tool} from {as_text(old)} to {as_text(new)}" for tool, name, old, new in edits]


def edits_under(history: History, paths: Iterable[str]) -> Iterator[tuple[str, str, Any, Any]]:
    """The same, each as its tool, its name, and its values before and after."""
    for record in _writes_under(history, paths):
        original = record
        if "repeats" in record.first.data:
            original = history.records.get(record.first.data["repeats"], record)
        approvals = [WRITE_APPROVED.data(mark) for mark in original.marked(WRITE_APPROVED)]
        if not any(approval["edited"] for approval in approvals):
            continue
        asked = unpack(original.first.data["args"])
        for name, value in unpack(approvals[-1]["args"]).items():
            if value != asked.get(name):
                yield name_in(record.path), name, asked.get(name), value


def describe_notes(not_sent: Sequence[str], edited: Sequence[str]) -> str:
    """For whoever chose some writes, from `writes_not_sent` and `writes_edited`."""
    notes = []
    if not_sent:
        notes.append(f"nothing was sent for {', '.join(not_sent)}, as that had been done before")
    if edited:
        notes.append(f"an approver changed {', and '.join(edited)}. Only the new values hold")
    return "; ".join(notes)


def _writes_under(history: History, paths: Iterable[str]) -> Iterator[Record]:
    for path in paths:
        if path in history.records:
            yield from (record for record in history.records[path].walk() if record.kind == "write")


def _is_repeat(record: Record) -> bool:
    return record.kind == "write" and record.outcome is not None and record.outcome.data.get("how") == "repeat"


def _describe(record: Record) -> str:
    call = _describe_call(record)
    return f"{call}: already done before, so nothing was sent" if _is_repeat(record) else call


def _describe_call(record: Record) -> str:
    assert record.outcome is not None
    data = record.outcome.data
    return describe_call(name_in(record.path), data) if "args" in data else name_in(record.path)
