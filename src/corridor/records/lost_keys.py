"""The write keys that a replaced SQLite store has, and its backup lacks. They stay taken, so that nothing repeats."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from corridor.store.protocol import LOST_RUN

_KEY = "SELECT state, digest, attempt, process, deadline, result IS NULL FROM writes WHERE tenant = ? AND key = ?"
_ENTRIES = "SELECT e.at, e.amount, t.* FROM cap_entries e JOIN cap_totals t USING (bucket) WHERE e.key = ?"


class LostWrite(NamedTuple):
    """A write that the replaced store knows of and the backup does not. A `pending` one may have happened.

    The backup may have an `undone` one as still standing.
    """

    tenant: str
    run: str
    key: str
    state: str


def carry_keys(old: sqlite3.Connection, new: sqlite3.Connection, lost: Sequence[LostWrite]) -> None:
    """Only those of runs that the backup lacks: one that it has clears its own writes.

    No erasure could find such a run, so its keys are left as an erasure would leave them, with no result.
    """
    for write in lost:
        has_run = new.execute("SELECT 1 FROM runs WHERE tenant = ? AND id = ?", (write.tenant, write.run)).fetchone()
        if write.state != "undone" and not has_run:
            _carry_key(old, new, write)
            _carry_amounts(old, new, write.key)
    forms = _rows(old, "SELECT tool, fields FROM key_forms WHERE tool <> ''")
    new.executemany("INSERT OR IGNORE INTO key_forms VALUES (?, ?)", forms)


def _carry_key(old: sqlite3.Connection, new: sqlite3.Connection, write: LostWrite) -> None:
    for state, digest, attempt, process, deadline, has_no_claim in _rows(old, _KEY, write.tenant, write.key):
        is_pending = state == "pending"
        kept = "pending" if is_pending else "done", LOST_RUN, digest if is_pending and has_no_claim else ""
        new.execute(
            """INSERT OR REPLACE INTO writes (tenant, key, version, state, run_id, digest, attempt, process, deadline,
               over, context) VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, 1, '')""",
            (write.tenant, write.key, *kept, attempt, process, deadline),
        )


def _carry_amounts(old: sqlite3.Connection, new: sqlite3.Connection, key: str) -> None:
    for at, amount, bucket, *about, _, touched in _rows(old, _ENTRIES, key):
        entry = key, bucket, at, amount
        if new.execute("INSERT OR IGNORE INTO cap_entries VALUES (?, ?, 0, ?, ?, NULL)", entry).rowcount:
            [(used,)] = new.execute("SELECT used FROM cap_totals WHERE bucket = ?", (bucket,)).fetchall() or [(0,)]
            total = bucket, *about, str(Decimal(used) + Decimal(amount)), touched
            new.execute("INSERT OR REPLACE INTO cap_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", total)


def _rows(old: sqlite3.Connection, query: str, *values: str) -> list[Any]:
    """It may be damaged anywhere, or have format 1."""
    with contextlib.suppress(sqlite3.Error):
        return old.execute(query, values).fetchall()
    return []
