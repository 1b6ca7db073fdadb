"""`run.patched`: telling the runs that are past a point in the code from those that are not."""

from __future__ import annotations

from corridor.events import GROUP_ENDED, name_in
from corridor.kernel.history import Record
from corridor.kernel.scope import Effect


def is_patched(effect: Effect) -> bool:
    """A run that has once taken the old way keeps to it, so that two places with one name agree."""
    history, name = effect.execution.history, name_in(effect.path)
    if any(event.name == name and not event.data["value"] for event in history.patches):
        return False
    scope = history.records.get(effect.scope.path)
    if scope and any(not (effect.scope.has_reached(child) or child.superseded) for child in scope.children):
        return False
    # A branch's code is run again on a replay, also after it has ended.
    path = effect.scope.path
    while path:
        path, _, inner = path.rpartition("/")
        above = history.records.get(path)
        if above and above.kind == "group" and _has_ended(above, name_in(inner)):
            return False
    return True


def _has_ended(group: Record, key: str) -> bool:
    taken = (child.outcome.data["key"] for child in group.children if child.kind == "next" and child.outcome)
    return bool(group.outcome) or key in taken or any(key in mark.data["keys"] for mark in group.marked(GROUP_ENDED))
