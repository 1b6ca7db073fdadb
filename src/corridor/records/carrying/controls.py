"""API keys that were revoked since the backup, tools that were paused, and trust that was lowered."""

from __future__ import annotations

from corridor.memory import levels
from corridor.memory.lessons import edits_in
from corridor.memory.tables import memory_sql, trust
from corridor.memory.tables.trust import Decided, TrustRow
from corridor.records.carrying.replaced import Replaced, has_table
from corridor.store import pauses
from corridor.store.protocol import NEWEST, Sql, Store
from corridor.values.packing import loads

_rank = {str(level): rank for rank, level in enumerate(levels.LEVELS)}.__getitem__


async def revoke_again(old: Replaced, new: Store) -> int:
    """Every console session ends too, as any may have been closed since."""
    if not await has_table(new.sql, "api_keys"):
        return 0
    await new.sql.transact(("DELETE FROM console_sessions", ()))
    if not await has_table(old.sql, "api_keys"):
        return 0
    revoked = await old.sql.read("SELECT revoked_at, id FROM api_keys WHERE revoked_at IS NOT NULL")
    revoke = "UPDATE api_keys SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL RETURNING 1"
    return sum(map(len, await new.sql.transact(*((revoke, row) for row in revoked))))


async def pause_again(old: Replaced, new: Store) -> int:
    if not await has_table(old.sql, "pauses"):
        return 0
    held = {(pause.tool, pause.tenant) for pause in await pauses.listed(new.sql, None, history=False)}
    later = [each for each in await pauses.listed(old.sql, None, history=False) if (each.tool, each.tenant) not in held]
    for pause in reversed(later):
        await pauses.switch(new.sql, pause)
    return len(later)


async def lower_trust(old: Replaced, new: Store, now: float) -> int:
    """Each level, streak and operator's ceiling becomes the lower of the two stores'."""
    if not await has_table(old.sql, "trust_log"):
        return 0
    sql, count = memory_sql(new), 0
    for tenant, name in await trust.names(old.sql, None):
        there, here = await _standing(old.sql, tenant, name), await levels.settle(sql, tenant, name)
        here = here or there._replace(number=0, level="review", streak=0, cap="automatic")
        lower = min(here, there, key=lambda row: (_rank(row.level), row.streak))
        lowered = here._replace(level=lower.level, streak=lower.streak, cap=min(here.cap, there.cap, key=_rank))
        if lowered != here:
            change = lowered._replace(number=here.number + 1, at=now, event="override", actor="restore")
            await trust.append(sql, change._replace(reason="as in the replaced store", run_id="", request=None))
            count += 1
    return count


async def _standing(sql: Sql, tenant: str, name: str) -> TrustRow:
    """Decisions are counted only when trust is next consulted. A setback that is still to count leaves no trust."""
    [state] = await trust.log(sql, tenant, name, NEWEST, 1)
    if any(map(_is_setback, await trust.uncounted(sql, tenant, name))):
        return state._replace(level="review", streak=0)
    return state


def _is_setback(decided: Decided) -> bool:
    decision = loads(decided.decision)
    return decision["verdict"] == "rejected" or bool(edits_in(loads(decided.subject), decision))
