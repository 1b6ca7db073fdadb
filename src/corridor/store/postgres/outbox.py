"""The queries of outbox.sql: wake-ups on their way to Temporal, and live events on their way to a caller."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from corridor.store.postgres.store import PostgresStore
from corridor.store.protocol import RunRow

HOLD = 10.0  # a relay that dies keeps its wake-ups from the others for this long
WATCH = 60.0
OVERDUE = 120.0


class WakeUp(NamedTuple):
    run: int
    raised: int
    resume_epoch: int | None
    resume_budget: dict[str, float] | None


class LiveEvent(NamedTuple):
    number: int
    after: int  # the last journaled event before it
    event: bytes


class Outbox:
    def __init__(self, store: PostgresStore) -> None:
        self._store = store
        self._sql = store.sql
        self._writer = store.writer

    async def store_id(self) -> str:
        [(id,)] = await self._sql.read("SELECT id FROM corridor_store")
        return str(id)

    async def run(self, number: int) -> RunRow | None:
        rows = await self._store.select_runs("WHERE number = ?", (number,))
        return rows[0] if rows else None

    async def order_resume(self, run: RunRow, budget: dict[str, float] | None) -> None:
        """Ask a worker to resume the run as it stands. The order lapses once anyone claims the run."""
        await self._writer.apply("resume", run=run.number, epoch=run.epoch, budget=budget or None)

    async def take(self, flows: Sequence[str], limit: int) -> list[WakeUp]:
        """Unsent wake-ups, which other relays then leave alone for a while. Sending one twice does no harm."""
        rows = await self._sql.read(
            f"""UPDATE outbox SET taken_at = server_time(), held_until = server_time() + {HOLD}
                WHERE run = ANY (ARRAY(
                    SELECT run FROM outbox WHERE raised > sent AND flow = ANY (?::text[]) AND held_until < server_time()
                    ORDER BY run LIMIT ? FOR UPDATE SKIP LOCKED))
                RETURNING run, raised, resume_epoch, resume_budget""",
            (list(flows), limit),
        )
        return [WakeUp(*row) for row in rows]

    async def mark_sent(self, wake_ups: Sequence[WakeUp]) -> None:
        await self._writer.apply_each("sent", [{"run": sent.run, "raised": sent.raised} for sent in wake_ups])

    async def is_idle(self, flows: Sequence[str], now: float) -> bool:
        """Whether no run of these flows is due, owned, or has a wake-up or an order outstanding."""
        [(busy,)] = await self._sql.read(
            """SELECT EXISTS (SELECT FROM runs WHERE flow = ANY (?1::text[]) AND (owner IS NOT NULL OR wake_at <= ?2))
                   OR EXISTS (SELECT FROM outbox o JOIN runs ON number = run
                              WHERE o.flow = ANY (?1::text[]) AND (raised > sent OR resume_epoch = epoch))""",
            (list(flows), now),
        )
        return not busy

    async def sweep(self, now: float) -> None:
        """Raise again the runs that Temporal should long since have moved: it may have lost their workflows."""
        await self._sql.read(
            f"""UPDATE outbox SET raised = nextval('wake_ups') WHERE run = ANY (ARRAY(
                    SELECT run FROM outbox WHERE raised = sent AND taken_at < server_time() - {OVERDUE} AND run IN (
                        SELECT number FROM runs WHERE wake_at < ? UNION ALL
                        SELECT number FROM outbox JOIN runs ON number = run WHERE resume_epoch = epoch UNION ALL
                        SELECT number FROM runs WHERE owner IS NOT NULL AND lease_until < server_time() - {OVERDUE})
                    LIMIT 1000 FOR UPDATE SKIP LOCKED))""",
            (now - OVERDUE,),
        )
        await self._sql.read("DELETE FROM watches WHERE until < server_time()")
        await self._sql.read(f"DELETE FROM live WHERE at < server_time() - {WATCH}")

    async def watch(self, run: RunRow) -> None:
        """Ask for live events for the next `WATCH` seconds. The run need not exist yet."""
        await self._writer.apply("watch", tenant=run.tenant, id=run.id, seconds=WATCH)

    async def is_watched(self, run: RunRow) -> bool:
        query = "SELECT 1 FROM watches WHERE tenant = ? AND id = ? AND until > server_time()"
        return bool(await self._sql.read(query, (run.tenant, run.id)))

    def put_live(self, run: int, after: int, event: bytes) -> None:
        """It is committed no later than the run's next journaled event. A failure loses only the preview."""
        self._writer.submit(lambda _: None, "live", run=run, after=after, event=event)

    async def live(self, run: int, above: int) -> list[LiveEvent]:
        query = "SELECT number, after, event FROM live WHERE run = ? AND number > ? ORDER BY number"
        return [LiveEvent(*row) for row in await self._sql.read(query, (run, above))]
