"""The SQLite file that stands in for the systems outside Corridor: the payment provider and the help desk."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corridor import StoreError

# No table of writes has a unique constraint. A write that was repeated shows as two rows, and nothing hides it.
_TABLES = (
    "refunds(tenant TEXT, invoice_id TEXT, cents INTEGER, key TEXT)",
    "pending_refunds(tenant TEXT, invoice_id TEXT, key TEXT)",
    "server_errors(key TEXT)",
    "replies(tenant TEXT, ticket_id TEXT, kind TEXT, text TEXT, key TEXT)",
    "escalations(tenant TEXT, ticket_id TEXT, kind TEXT, text TEXT, key TEXT)",
    "credentials(tenant TEXT PRIMARY KEY, secret TEXT)",
)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self.transaction() as db:
            for table in _TABLES:
                db.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, as tools run on several threads."""
        try:
            with closing(sqlite3.connect(self.path, timeout=20)) as db, db:
                yield db
        except sqlite3.Error as error:
            raise StoreError(
                f"cannot use the ledger {self.path}: {error}. Check that it is undamaged, writable, and has room"
            ) from error
