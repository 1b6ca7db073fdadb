"""A SQLite file that stands in for the warehouse, the card processor and the carrier.

None of them deduplicates: asked twice, each acts twice, and its ledger shows both.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Action = Literal["reserve", "release", "charge", "refund", "ship", "recall"]

# Cards that make the processor misbehave, as a real one's test cards do.
DECLINED_CARD = "tok_declined"
BUSY_CARD = "tok_busy"

_LEDGER = """
CREATE TABLE IF NOT EXISTS ledger(tenant TEXT, order_id TEXT, action TEXT, amount INTEGER, about TEXT, key TEXT);
CREATE INDEX IF NOT EXISTS ledger_by_key ON ledger(key);
"""


class Refused(Exception):
    """The provider said no, and did nothing."""


class TooManyRequests(Exception):
    """An HTTP 429: the provider did nothing, and says when to come back."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"too many requests: retry after {seconds:g} s")
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Entry:
    """`about` is a product or a card, or the id of the entry that it reverses. `key` is the caller's reference."""

    tenant: str
    order_id: str
    action: Action
    amount: int
    about: str
    key: str


class Providers:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._turned_away: set[str] = set()

    def post(self, entry: Entry) -> str:
        """Do what `entry` asks, and return the provider's id for it."""
        if entry.action == "charge":
            self._authorise(entry)
        with self._transaction() as db:
            row = (entry.tenant, entry.order_id, entry.action, entry.amount, entry.about, entry.key)
            added = db.execute("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?)", row)
        return f"{entry.action}_{added.lastrowid}"

    def find(self, key: str) -> str | None:
        """The id of the entry that was posted under `key`, if any was."""
        with self._transaction() as db:
            row = db.execute("SELECT action || '_' || rowid FROM ledger WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def ledger(self) -> dict[str, Entry]:
        """Every entry by its id, oldest first."""
        with self._transaction() as db:
            rows = db.execute("SELECT action || '_' || rowid, * FROM ledger ORDER BY rowid").fetchall()
        return {id: Entry(*fields) for id, *fields in rows}

    def _authorise(self, charge: Entry) -> None:
        if charge.about == DECLINED_CARD:
            raise Refused("the card was declined")
        if charge.about == BUSY_CARD and charge.key not in self._turned_away:
            self._turned_away.add(charge.key)
            raise TooManyRequests(0.2)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, as tools run on several threads."""
        with closing(sqlite3.connect(self._path, timeout=20)) as db, db:
            db.executescript(_LEDGER)
            yield db
