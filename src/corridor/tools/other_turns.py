"""What the other recent turns of a conversation have done with a write that its model now asks for."""

from __future__ import annotations

from collections.abc import Mapping

from corridor.events import name_in
from corridor.kernel.report import act_on_one_thing, writes_between
from corridor.kernel.run import is_for_a_model
from corridor.store.keys import follow
from corridor.store.portable import key_of
from corridor.tools.earlier import Past
from corridor.tools.keys import digest_of
from corridor.tools.proposed import Proposed
from corridor.values.packing import Json

RECENT = 86_400.0  # seconds


def repeated_by(write: Proposed) -> dict[str, Json]:
    """What makes it the same write as another turn's, if the model called the tool itself.

    A flow that the model called might go on as though it had made a new one, so there a person is asked.
    So it does if a write that may have reversed it has come since: "freeze my card" after "unfreeze it" is meant.
    """
    sent, choices = _sent(write), write.effect.scope.fiber.choices
    if (
        not sent
        or choices[-1].by != "model"
        or write.effect.path not in choices[-1].paths
        or _overtaken_by(write, sent[-1])
    ):
        return {}
    return {"repeats": sent[-1]["run"] + sent[-1]["path"].removesuffix(" intent"), "key": sent[-1]["key"]}


async def why_it_may_repeat(write: Proposed) -> str | None:
    """Another turn's equal write may stand all the same, as when that turn came while this one had failed."""
    execution = write.effect.execution
    sent = [] if write.repeats else _sent(write)
    rows = [await execution.store.write(execution.row.tenant, call["key"]) for call in sent]
    made = f"another turn of this conversation has made a {write.tool.name} with the same arguments, or may have"
    if any(row and row.state not in ("free", "undone") for row in rows):
        if later := _overtaken_by(write, sent[-1]):
            return f"{made}. A call to {later} came after it: approve this only if that reversed it"
        return f"{made}. If that is meant, declare the tool repeatable=True"
    return f"{made}. That turn was erased, or lost in a restore" if await _was_in_a_missing_turn(write) else None


def pointers_for(write: Proposed, days_ago: int = 0) -> list[str]:
    """The names by which its conversation can find it, once its turn has been erased or lost in a restore."""
    conversation = Past.of(write.run).conversation
    if conversation is None or write.rules.key or write.rules.repeatable:
        return []
    day = int(write.effect.execution.clock() // RECENT) - days_ago
    digests = write.effect.digest, write.digest  # as it was given; and with defaults and an approver's edits
    return [key_of("turns", conversation, day, tool, digest) for tool in write.names for digest in digests]


async def _was_in_a_missing_turn(write: Proposed) -> bool:
    execution = write.effect.execution
    if write.repeats or not is_for_a_model(write.run):
        return False
    for name in [*pointers_for(write), *pointers_for(write, days_ago=1)]:
        made = await follow(execution.store, execution.row.tenant, name)
        if made is None or made.run_id == execution.row.id or made.key == write.key:
            continue
        if all(call.get("key") != made.key for call in Past.of(write.run).carried.items):
            return True
    return False


def rejection_of(write: Proposed) -> str | None:
    return next((call["rejected"] for call in reversed(_equal_to(write)) if "rejected" in call), None)


def _overtaken_by(write: Proposed, first: Mapping[str, Json]) -> str | None:
    """The tool of a later write that may have reversed `first`."""
    execution, carried = write.effect.execution, Past.of(write.run).carried.items
    in_this_turn = writes_between(execution.history, 0, execution.journal.seq + 1)
    later = [(call.name, call.data["args"]) for call in in_this_turn if call.path != write.effect.path]
    for call in carried:
        if call.get("at", 0) > first["at"] and call.get("key") not in (None, first["key"]) and "notice" not in call:
            later.append((name_in(call["path"]), call["args"]))
    return next((tool for tool, args in later if tool in write.names or act_on_one_thing(args, write.args)), None)


def _sent(write: Proposed) -> list[Mapping[str, Json]]:
    """A business key finds its own repeats."""
    return [] if write.rules.key or write.rules.repeatable else [call for call in _equal_to(write) if "key" in call]


def _equal_to(write: Proposed) -> list[Mapping[str, Json]]:
    """Oldest first."""
    execution = write.effect.execution
    if not is_for_a_model(write.run) or execution.history.is_a_call:  # a session has its own rule
        return []
    since = execution.clock() - RECENT
    recent = (call for call in Past.of(write.run).carried.items if call.get("at", 0) > since)
    equal = (call for call in recent if name_in(call["path"]) in write.names and _has_same_arguments(call, write))
    return sorted(equal, key=lambda call: call["at"])


def _has_same_arguments(call: Mapping[str, Json], write: Proposed) -> bool:
    """Or was given the same: a default such as a new id makes the arguments differ each time."""
    return call["digest"] == write.effect.digest or digest_of(call["args"]) == digest_of(write.args)
