"""The help desk: replies to customers, and escalations to the support team. Like the ledger, it never deduplicates."""

from __future__ import annotations

from typing import Literal

from corridor.examples.refunds.database import Database


class Outbox:
    """One table of messages about tickets."""

    def __init__(self, database: Database, table: Literal["replies", "escalations"]) -> None:
        self._database = database
        self._table = table

    def send(self, tenant: str, ticket_id: str, kind: str, text: str, key: str) -> str:
        with self._database.transaction() as db:
            db.execute(f"INSERT INTO {self._table} VALUES (?, ?, ?, ?, ?)", (tenant, ticket_id, kind, text, key))
        return text

    def find(self, tenant: str, key: str) -> str | None:
        """The text that was sent under `key`, if any was."""
        with self._database.transaction() as db:
            row = db.execute(f"SELECT text FROM {self._table} WHERE tenant = ? AND key = ?", (tenant, key)).fetchone()
        return row[0] if row else None

    def count(self) -> int:
        with self._database.transaction() as db:
            return int(db.execute(f"SELECT count(*) FROM {self._table}").fetchone()[0])

    def about(self, tenant: str, ticket_id: str) -> list[str]:
        """Everything sent about a ticket, oldest first."""
        query = f"SELECT text FROM {self._table} WHERE tenant = ? AND ticket_id = ? ORDER BY rowid"
        with self._database.transaction() as db:
            return [text for (text,) in db.execute(query, (tenant, ticket_id))]
