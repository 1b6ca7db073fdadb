"""The SQLite format, as the migrations that build it. A released migration is never edited: add the next one."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from corridor.errors import StoreError
from corridor.store import migrating, outside_events, pauses, rates, restoring, sqlite_caps

APPLICATION_ID = 0x43524452  # "CRDR"

_JOURNAL = (
    """CREATE TABLE runs (
        tenant TEXT NOT NULL, id TEXT NOT NULL, flow TEXT NOT NULL,
        created_at REAL NOT NULL, updated_at REAL NOT NULL, parent TEXT,
        status TEXT NOT NULL, reason TEXT NOT NULL, usage TEXT NOT NULL,
        epoch INTEGER NOT NULL, owner TEXT, lease_until REAL NOT NULL, wake_at REAL,
        seq INTEGER NOT NULL, head BLOB NOT NULL,
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        UNIQUE (tenant, id))""",
    "CREATE INDEX runs_by_tenant ON runs (tenant, number)",
    "CREATE INDEX runs_by_status ON runs (tenant, status, number)",
    "CREATE INDEX runs_due ON runs (wake_at) WHERE wake_at IS NOT NULL",
    "CREATE INDEX runs_owned ON runs (owner) WHERE owner IS NOT NULL",
    # The key is (run number << 32) + seq. With no second index, an append dirties a single page.
    """CREATE TABLE events (
        position INTEGER PRIMARY KEY, at INTEGER NOT NULL, type TEXT NOT NULL, path TEXT NOT NULL,
        salt BLOB, payload, digest BLOB, hash BLOB NOT NULL)""",
    """CREATE TABLE inbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL,
        type TEXT NOT NULL, path TEXT NOT NULL, payload NOT NULL)""",
    "CREATE INDEX inbox_by_run ON inbox (run)",
    """CREATE TABLE requests (
        id TEXT PRIMARY KEY, run INTEGER NOT NULL, tenant TEXT NOT NULL, run_id TEXT NOT NULL,
        path TEXT NOT NULL, kind TEXT NOT NULL, subject NOT NULL, digest TEXT NOT NULL,
        created_at REAL NOT NULL, expires_at REAL, state TEXT NOT NULL, decision)""",
    "CREATE INDEX requests_open ON requests (tenant, created_at) WHERE state = 'open'",
    "CREATE INDEX requests_by_run ON requests (run)",
    """CREATE TABLE writes (
        tenant TEXT NOT NULL, key TEXT NOT NULL, version INTEGER NOT NULL, state TEXT NOT NULL,
        run_id TEXT NOT NULL, digest TEXT NOT NULL, attempt TEXT NOT NULL, process TEXT NOT NULL,
        deadline REAL NOT NULL, over INTEGER NOT NULL, result,
        PRIMARY KEY (tenant, key))""",
)

_TURNS = (
    "ALTER TABLE writes ADD COLUMN context TEXT",
    "ALTER TABLE writes ADD COLUMN since REAL NOT NULL DEFAULT 0",
    "ALTER TABLE writes ADD COLUMN turn TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE writes ADD COLUMN tool TEXT NOT NULL DEFAULT ''",
    # A write has a row for each lane that it holds, or one for the lane that it waits for.
    """CREATE TABLE turns (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL, lane TEXT NOT NULL, part TEXT NOT NULL, state TEXT NOT NULL,
        run INTEGER NOT NULL, path TEXT NOT NULL, tenant TEXT NOT NULL, key TEXT NOT NULL, UNIQUE (id, lane))""",
    "CREATE INDEX turns_in_line ON turns (lane, state, part)",
    "CREATE INDEX turns_by_run ON turns (run)",
    "CREATE TABLE key_forms (tool TEXT NOT NULL, fields TEXT NOT NULL, PRIMARY KEY (tool, fields))",
    "CREATE INDEX runs_blocked ON runs (number) WHERE status = 'blocked'",
    "INSERT INTO key_forms SELECT '', '[]' WHERE EXISTS (SELECT 1 FROM writes)",
    # A write that may have happened holds its tool's turn, and dates from its first intent.
    """CREATE TEMP TABLE intents AS
        SELECT w.tenant, w.key, w.attempt, r.number AS run, max(e.path) AS path, min(e.at) / 1e6 AS since
        FROM writes w JOIN runs r ON r.tenant = w.tenant AND r.id = w.run_id
        JOIN events e ON e.position BETWEEN r.number << 32 AND (r.number << 32) + 4294967295
        WHERE w.state = 'pending' AND e.type = 'write.intent' AND instr(CAST(e.payload AS TEXT), w.key)
        GROUP BY w.tenant, w.key""",
    """UPDATE writes SET since = i.since, turn = i.attempt FROM intents i
        WHERE writes.tenant = i.tenant AND writes.key = i.key""",
    """INSERT INTO turns
        SELECT NULL, attempt, tenant || char(10) || 'tool ' || substr(last, 1, instr(last, '#') - 1), '', 'held',
            run, path, tenant, key
        FROM (SELECT *, substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) AS last FROM intents)""",
    "DROP TABLE intents",
    "UPDATE writes SET since = deadline WHERE since = 0 AND state = 'done'",
    "CREATE INDEX writes_by_age ON writes (tenant, since)",
    "ALTER TABLE requests ADD COLUMN votes BLOB",
)

_FEATURES = "CREATE TABLE features (name TEXT PRIMARY KEY, version INTEGER NOT NULL)"
MIGRATIONS: Sequence[Sequence[str]] = (
    _JOURNAL,
    (
        *_TURNS,
        *sqlite_caps.SCHEMA,
        *pauses.SCHEMA["sqlite"],
        *outside_events.SCHEMA["sqlite"],
        *rates.SCHEMA["sqlite"],
        *restoring.FORMAT_2["sqlite"],
        _FEATURES,
    ),
)


def pending(db: sqlite3.Connection, name: str) -> Sequence[Sequence[str]]:
    """The migrations that this file lacks. Refuses a file that is newer than this code, or not ours."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or tables):
        raise StoreError(f"{name} is another program's database, not a Corridor store: choose a new file")
    if version > len(MIGRATIONS):
        raise StoreError(
            f"the store {name} has format {version}, from a newer version of Corridor; this one reads up to "
            f"format {len(MIGRATIONS)}. Upgrade Corridor. The store was not changed"
        )
    return MIGRATIONS[int(version) :]


def migrate(db: sqlite3.Connection, name: str) -> None:
    """Bring the file up to date. Runs inside a write transaction, so racing processes migrate it once."""
    lacking = pending(db, name)
    runs = db.execute("SELECT count(*) FROM runs").fetchone()[0] if len(lacking) < len(MIGRATIONS) else 0
    for statement in migrating.steps(lacking, name, runs):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
