"""What forks inherited. A fork's row counts that against its budget, but its parent paid for it."""

from __future__ import annotations

from dataclasses import replace

from corridor import events
from corridor.kernel.budget import Usage, add_spend
from corridor.store.protocol import Sql
from corridor.store.starts import decode, first_position


async def inherited_usage(sql: Sql, fork: int) -> Usage:
    """`fork` is the run's number. All that it inherited has the time of its first event."""
    rows = await sql.read(
        """SELECT payload FROM events WHERE position > ?1 AND position < ?2 AND type IN (?3, ?4)
           AND at = (SELECT at FROM events WHERE position = ?1)""",
        (first_position(fork), first_position(fork + 1), events.MODEL_DONE, events.MODEL_FAILED),
    )
    usage = Usage()
    for (payload,) in rows:
        data = decode(payload)
        if data.get("inherited") and "spend" in data:
            add_spend(usage, data["spend"])
    return usage


def without(usage: Usage, inherited: Usage) -> Usage:
    """The row of a fork that has yet to come to rest has no usage at all."""
    return replace(
        usage,
        steps=max(usage.steps - inherited.steps, 0),
        input_tokens=max(usage.input_tokens - inherited.input_tokens, 0),
        output_tokens=max(usage.output_tokens - inherited.output_tokens, 0),
        usd=max(round(usage.usd - inherited.usd, 12), 0.0),
    )
