"""What the other recent turns of a conversation have done with a write that its model now asks for."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain

from corridor.events import name_in
from corridor.kernel.run import is_for_a_model
from corridor.tools.earlier import Past
from corridor.tools.keys import digest_of
from corridor.tools.proposed import Proposed
from corridor.values.packing import Json

RECENT = 86_400.0  # seconds


def repeated_by(write: Proposed) -> dict[str, Json]:
    """What makes it the same write as another turn's, if the model called the tool itself.

    A flow that the model called might go on as though it had made a new one, so there `may_repeat` asks a person.
    So it does if another call to the tool has come since: "freeze my card" after "unfreeze it" is meant.
    """
    sent, choices = _sent(write), write.effect.scope.fiber.choices
    if (
        not sent
        or choices[-1].by != "model"
        or write.effect.path not in choices[-1].paths
        or _is_overtaken(write, sent[-1])
    ):
        return {}
    return {"repeats": sent[-1]["run"] + sent[-1]["path"].removesuffix(" intent"), "key": sent[-1]["key"]}


async def may_repeat(write: Proposed) -> bool:
    """Whether another turn's equal write stands all the same, as when that turn came while this one had failed."""
    execution = write.effect.execution
    sent = () if write.repeats else _sent(write)
    rows = [await execution.store.write(execution.row.tenant, call["key"]) for call in sent]
    return any(row and row.state not in ("free", "undone") for row in rows)


def rejection_of(write: Proposed) -> str | None:
    return next((call["rejected"] for call in reversed(_equal_to(write)) if "rejected" in call), None)


def _is_overtaken(write: Proposed, first: Mapping[str, Json]) -> bool:
    made = write.effect.execution.history.calls
    in_this_turn = (event.data for name in write.names for event in made.get(name, ()) if event.data["how"] != "repeat")
    carried = Past.of(write.run).carried.items
    later = (call for call in carried if call.get("at", 0) > first["at"] and name_in(call["path"]) in write.names)
    return any(call.get("key", first["key"]) != first["key"] for call in chain(in_this_turn, later))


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
