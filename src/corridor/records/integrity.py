"""Whether the database itself is whole, as far as it can tell."""

from __future__ import annotations

from corridor.store.protocol import Sql

_OURS = "relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
_TABLES = f"""SELECT oid::regclass::text FROM pg_class
    WHERE {_OURS} AND relkind = 'r' AND relpersistence = 'p' AND has_table_privilege(oid, 'SELECT')"""
_KEYED = ("runs", "events", "inbox", "requests", "writes", "turns", "outside_events", "rate_calls")
# Each query gives a sentence for each fault.
_POSTGRES = (
    f"""SELECT 'the index ' || relname || ' is not valid' FROM pg_index JOIN pg_class c ON c.oid = indexrelid
        WHERE {_OURS} AND indisunique AND NOT indisvalid""",
    f"""SELECT 'the trigger ' || tgname || ' is disabled' FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
        WHERE {_OURS} AND tgenabled = 'D'""",
    f"""SELECT 'the table ' || relname || ' has lost its primary key' FROM pg_class c WHERE {_OURS}
        AND relname IN {_KEYED} AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)""",
    # An index that a change of collation has broken lets duplicates in. With COLLATE, these read the table instead.
    """SELECT 'the write key ' || min(key) || ' has several rows' FROM writes
        GROUP BY tenant COLLATE "C", key COLLATE "C" HAVING count(*) > 1 LIMIT 20""",
    """SELECT 'the run ' || min(id) || ' has several rows' FROM runs
        GROUP BY tenant COLLATE "C", id COLLATE "C" HAVING count(*) > 1 LIMIT 20""",
    """SELECT 'the sequence of run numbers is behind the runs' FROM pg_sequences WHERE schemaname = current_schema()
        AND sequencename = 'runs_number_seq' AND last_value < (SELECT max(number) FROM runs)""",
)
_RUN_OF_EVENT = {"sqlite": "position >> 32", "postgres": "div(position, 4294967296)::bigint"}


async def database_faults(sql: Sql) -> list[str]:
    """Raises `StoreError` if part of the database cannot be read at all."""
    if sql.dialect == "sqlite":
        faults = [" ".join(said.split()) for (said,) in await sql.read("PRAGMA integrity_check(20)") if said != "ok"]
    else:
        faults = await _postgres_faults(sql)
    return faults or await _journals_without_runs(sql)


async def _postgres_faults(sql: Sql) -> list[str]:
    for (table,) in await sql.read(_TABLES):
        # This reads every value, so the server checks each page's header and checksum.
        await sql.read(f"SELECT sum(octet_length(whole_row::text)) FROM {table} whole_row")
    return [fault for query in _POSTGRES for (fault,) in await sql.read(query)]


async def _journals_without_runs(sql: Sql) -> list[str]:
    rows = await sql.read(
        f"""SELECT run FROM (SELECT DISTINCT {_RUN_OF_EVENT[sql.dialect]} AS run FROM events) journals
            WHERE NOT EXISTS (SELECT 1 FROM runs WHERE number = run) LIMIT 20"""
    )
    return [f"run number {number} has a journal, but is no longer in the list of runs" for (number,) in rows]
