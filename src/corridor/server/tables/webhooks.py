"""The webhook outbox.

Triggers fill it, inside the transaction that opens a request or ends a run. So no crash can fall between the news and
its notice, and the process that made the news need not know of any webhook. It holds ids, and no URL or secret.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from corridor import events
from corridor.store.protocol import Sql

_TABLES = (
    "CREATE TABLE webhooks (id TEXT PRIMARY KEY, tenant TEXT, lapses_at DOUBLE PRECISION NOT NULL)",
    """CREATE TABLE deliveries (
        id TEXT PRIMARY KEY, webhook TEXT NOT NULL, type TEXT NOT NULL, tenant TEXT NOT NULL, run_id TEXT NOT NULL,
        request_id TEXT, created_at DOUBLE PRECISION NOT NULL, attempts INTEGER NOT NULL,
        due_at DOUBLE PRECISION NOT NULL)""",
    "CREATE INDEX deliveries_due ON deliveries (webhook, due_at)",
)
_STOPPED = "NEW.status IN ('done', 'gave_up', 'failed', 'cancelled', 'blocked') AND NEW.status <> OLD.status"
_RUN = "'run.' || NEW.status, NEW.tenant, NEW.id, NULL, NEW.updated_at"
_REQUEST = f"'{events.REQUEST_OPENED}', NEW.tenant, NEW.run_id, NEW.id, NEW.created_at"


def _enqueue(random: str, news: str, at: str) -> str:
    return f"""INSERT INTO deliveries SELECT 'msg_' || {random}, webhooks.id, {news}, 0, {at} FROM webhooks
        WHERE lapses_at > {at} AND (webhooks.tenant IS NULL OR webhooks.tenant = NEW.tenant);"""


def _sqlite_trigger(name: str, when: str, news: str, at: str) -> str:
    return f"CREATE TRIGGER {name} {when} BEGIN {_enqueue('lower(hex(randomblob(16)))', news, at)} END"


def _postgres_function(name: str, news: str, at: str) -> str:
    insert = _enqueue("md5(gen_random_uuid()::text)", news, at)
    return f"""CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
        AS $$ BEGIN {insert} RETURN NULL; END $$"""


SCHEMA = {
    "sqlite": (
        *_TABLES,
        _sqlite_trigger("run_stopped", f"AFTER UPDATE OF status ON runs WHEN {_STOPPED}", _RUN, "NEW.updated_at"),
        _sqlite_trigger("request_opened", "AFTER INSERT ON requests", _REQUEST, "NEW.created_at"),
    ),
    "postgres": (
        *_TABLES,
        _postgres_function("run_stopped", _RUN, "NEW.updated_at"),
        _postgres_function("request_opened", _REQUEST, "NEW.created_at"),
        f"""CREATE TRIGGER run_stopped AFTER UPDATE OF status ON runs FOR EACH ROW WHEN ({_STOPPED})
            EXECUTE FUNCTION run_stopped()""",
        "CREATE TRIGGER request_opened AFTER INSERT ON requests FOR EACH ROW EXECUTE FUNCTION request_opened()",
    ),
}


@dataclass(frozen=True, slots=True)
class Delivery:
    id: str
    type: str
    tenant: str
    run_id: str
    request_id: str | None
    created_at: float
    attempts: int


async def subscribe(sql: Sql, webhooks: Mapping[str, str | None], now: float, seconds: float) -> None:
    """Collect notices for these webhooks, each of one tenant or of all, for `seconds` more.

    One that no server has renewed in that time is dropped, or its notices would pile up for good.
    """
    renew = "INSERT INTO webhooks VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET lapses_at = excluded.lapses_at"
    await sql.transact(
        *((renew, (id, tenant, now + seconds)) for id, tenant in webhooks.items()),
        ("DELETE FROM deliveries WHERE webhook IN (SELECT id FROM webhooks WHERE lapses_at <= ?)", (now,)),
        ("DELETE FROM webhooks WHERE lapses_at <= ?", (now,)),
    )


async def claim(sql: Sql, webhook: str, now: float, seconds: float, limit: int) -> list[Delivery]:
    """Take due deliveries. They come due again in `seconds`, in case this process dies with them."""
    due = "SELECT id FROM deliveries WHERE webhook = ? AND due_at <= ? ORDER BY due_at LIMIT ?"
    if not await sql.read(due, (webhook, now, 1)):  # an idle server takes no write lock
        return []
    take = f"""UPDATE deliveries SET due_at = ?, attempts = attempts + 1 WHERE id IN ({due}) AND due_at <= ?
        RETURNING id, type, tenant, run_id, request_id, created_at, attempts"""
    [rows] = await sql.transact((take, (now + seconds, webhook, now, limit, now)))
    return sorted((Delivery(*row) for row in rows), key=lambda delivery: delivery.created_at)


async def postpone(sql: Sql, delivery: Delivery, until: float) -> None:
    await sql.transact(("UPDATE deliveries SET due_at = ? WHERE id = ?", (until, delivery.id)))


async def remove(sql: Sql, delivery: Delivery) -> None:
    await sql.transact(("DELETE FROM deliveries WHERE id = ?", (delivery.id,)))


async def backlog(sql: Sql, tenant: str) -> int:
    [(count,)] = await sql.read("SELECT count(*) FROM deliveries WHERE tenant = ?", (tenant,))
    return int(count)
