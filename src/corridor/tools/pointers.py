"""Finding a write that has no business key from a call that may repeat it, in another run.

Its tool may have a key in other code: before a rollback, say. Or the run may be a fork, whose original can still go on.
Or it may be a turn of a conversation, which can be erased or lost.
"""

from __future__ import annotations

from collections.abc import Sequence

from corridor.events import REQUEST_DECIDED
from corridor.store.keys import Pointer, add_pointers, follow
from corridor.store.portable import key_of
from corridor.tools import other_turns
from corridor.tools.proposed import Proposed


async def leave(write: Proposed, business_keys: Sequence[str]) -> None:
    """Before it is sent. `business_keys` are those that it would have under the forms that its tool has had."""
    if write.rules.key:
        return
    store, run = write.effect.execution.store, write.effect.execution.row
    names, above = [*business_keys, *other_turns.pointers_for(write)], run.parent
    while above:
        names += [_of_forks(above, name) for name in write.names]
        original = await store.run(run.tenant, above)
        above = original.parent if original else None
    await add_pointers(store.sql, [Pointer(run.tenant, name, run.id, write.key) for name in names])


async def why_it_may_repeat(write: Proposed) -> str | None:
    store, run = write.effect.execution.store, write.effect.execution.row
    if write.rules.key:
        made = await follow(store, run.tenant, write.key)
        return f"a {write.tool.name} with these values was made when the tool had no key" if made else None
    for name in () if write.rules.notice else write.names:
        made = await follow(store, run.tenant, _of_forks(run.id, name))
        # An open request shows what forks have done, so whoever has decided since knew of it.
        if made and not any(mark.data.get("at", 0) >= made.since for mark in write.effect.marks(REQUEST_DECIDED)):
            return f"a fork of this run has made a {write.tool.name}, or may have"
    return None


def _of_forks(run_id: str, tool: str) -> str:
    return key_of("forks", run_id, tool)
