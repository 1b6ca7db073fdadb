"""Which failures a retry may forget. One that the code has acted on stands, or both it and its remedy could pay."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from corridor.events import name_in
from corridor.kernel.choices import is_within
from corridor.kernel.history import SCOPES, History, Record


def retryable(history: History, trail: Sequence[str]) -> list[str]:
    """Those paths in `trail`, the failures that led to an end, whose effects are to run again."""
    failed = set(trail)
    records = (history.records.get(path) for path in trail)
    standing = [record.path for record in records if record and _was_acted_on(record, failed)]
    return [path for path in trail if not any(is_within(path, kept) for kept in standing)]


def stands(history: History, trail: Sequence[str]) -> bool:
    """Whether a retry would run nothing again but the code around the failures in `trail`."""
    reopened = retryable(history, trail)
    kinds = {history.records[path].kind for path in reopened if path in history.records}
    return len(reopened) < len(trail) and kinds <= SCOPES


def _was_acted_on(failure: Record, failed: set[str]) -> bool:
    """Whether its code went on to a write, to a person, or to another effect that failed."""
    if failure.outcome is None:
        return False
    later = (inner for record in _successors(failure, failure.outcome.seq) for inner in record.walk())
    return any(_is_remedy(record) or record.path in failed for record in later)


def _is_remedy(record: Record) -> bool:
    return record.kind in ("write", "ask") and not record.first.data.get("notice")


def _successors(record: Record, seq: int) -> Iterator[Record]:
    """What code started once it could know of the event `seq`, which is at or under `record`."""
    while record.parent is not None:
        if record.kind == "branch":
            yield from _branches_after(record.parent, name_in(record.path), seq)
        else:
            for sibling in reversed(record.parent.children):
                if sibling.first.seq <= seq:
                    break
                yield sibling
        record = record.parent


def _branches_after(group: Record, key: str, seq: int) -> Iterator[Record]:
    """Branches run side by side, so one can answer another only if it was spawned after that one was taken."""
    taken = [r.outcome for r in group.children if r.kind == "next" and r.outcome and r.outcome.data["key"] == key]
    known = max([seq, *(event.seq for event in taken)])
    spawns = [r.outcome for r in group.children if r.kind == "spawn" and r.outcome and r.outcome.seq > known]
    keys = {spawned for event in spawns for spawned in event.data["keys"]}
    return (record for record in group.children if record.kind == "branch" and name_in(record.path) in keys)
