"""Caps' totals on SQLite. Each function runs inside a transaction; postgres/caps.sql is its twin.

A total is the sum of its entries. Those that have left the window are taken off it when it is next added to, so no
write pays for more than the ones that it outlives.
"""

from __future__ import annotations

import sqlite3
from decimal import Decimal

from corridor.store.protocol import Reservation

SCHEMA = (
    """CREATE TABLE cap_totals (
        bucket TEXT PRIMARY KEY, tenant TEXT NOT NULL, name TEXT NOT NULL, series TEXT NOT NULL, unit TEXT NOT NULL,
        seconds REAL, at_most TEXT NOT NULL, used TEXT NOT NULL, touched REAL NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE cap_entries (
        key TEXT NOT NULL, bucket TEXT NOT NULL, run INTEGER NOT NULL, at REAL NOT NULL, amount TEXT NOT NULL,
        label TEXT, PRIMARY KEY (key, bucket)) WITHOUT ROWID""",
    "CREATE INDEX cap_entries_by_age ON cap_entries (bucket, at)",
    "CREATE TABLE cap_sources (source TEXT PRIMARY KEY)",
)


def used_now(db: sqlite3.Connection, wanted: Reservation) -> Decimal:
    found = db.execute("SELECT used FROM cap_totals WHERE bucket = ?", (wanted.bucket,)).fetchone()
    if found is None:
        return Decimal(0)
    used = Decimal(found[0])
    if wanted.seconds is not None:
        old = "DELETE FROM cap_entries WHERE bucket = ? AND at <= ? RETURNING amount"
        if gone := db.execute(old, (wanted.bucket, wanted.at - wanted.seconds)).fetchall():
            used -= sum(Decimal(amount) for (amount,) in gone)
            db.execute("UPDATE cap_totals SET used = ? WHERE bucket = ?", (str(used), wanted.bucket))
    return used


def reserve(db: sqlite3.Connection, run: int, tenant: str, key: str, wanted: Reservation, used: Decimal) -> None:
    """A key counts once in a total. Sent again, it counts from the later time."""
    entry = key, wanted.bucket, run, wanted.at, wanted.amount, wanted.label
    if not db.execute("INSERT OR IGNORE INTO cap_entries VALUES (?, ?, ?, ?, ?, ?)", entry).rowcount:
        db.execute("UPDATE cap_entries SET at = max(at, ?) WHERE key = ? AND bucket = ?", (wanted.at, *entry[:2]))
        return
    about = wanted.bucket, tenant, wanted.name, wanted.series, wanted.unit, wanted.seconds, wanted.at_most
    db.execute(
        """INSERT INTO cap_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (bucket) DO UPDATE
           SET at_most = coalesce(nullif(excluded.at_most, ''), at_most), used = excluded.used,
           touched = max(touched, excluded.touched)""",
        (*about, str(used + Decimal(wanted.amount)), wanted.at),
    )


def free(db: sqlite3.Connection, key: str) -> None:
    for bucket, amount in db.execute(
        "DELETE FROM cap_entries WHERE key = ? RETURNING bucket, amount", (key,)
    ).fetchall():
        [(used,)] = db.execute("SELECT used FROM cap_totals WHERE bucket = ?", (bucket,))
        db.execute("UPDATE cap_totals SET used = ? WHERE bucket = ?", (str(Decimal(used) - Decimal(amount)), bucket))
