"""An index of runs by the fields of their contexts, so that listing one customer's runs reads nobody else's.

A trigger queues each new run, whichever process made it, and the server indexes the queue before it lists. The index
holds digests and no text, and a run leaves it in the transaction that erases the run.
"""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from corridor import events
from corridor.store import starts
from corridor.store.portable import Statement, slots
from corridor.store.protocol import Dialect, Sql
from corridor.store.tables import Tables

_BATCH = 200
_MOST_COUNTED = 2000

_TABLES = (
    "CREATE INDEX run_contexts_by_run ON run_contexts (run)",
    "INSERT INTO unindexed_runs SELECT tenant, number FROM runs",
)
_INDEX = "CREATE TABLE run_contexts (digest TEXT NOT NULL, run BIGINT NOT NULL, PRIMARY KEY (digest, run))"
_QUEUE = "CREATE TABLE unindexed_runs (tenant TEXT NOT NULL, run BIGINT NOT NULL, PRIMARY KEY (tenant, run))"
_ENQUEUE = "INSERT INTO unindexed_runs VALUES (NEW.tenant, NEW.number);"
_ERASED = f"NEW.payload IS NULL AND NEW.type = '{events.RUN_STARTED}'"
_FUNCTION = "RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS"
_SCHEMA: dict[Dialect, tuple[str, ...]] = {
    "sqlite": (
        f"{_INDEX} WITHOUT ROWID",
        f"{_QUEUE} WITHOUT ROWID",
        f"CREATE TRIGGER context_added AFTER INSERT ON runs BEGIN {_ENQUEUE} END",
        f"""CREATE TRIGGER context_erased AFTER UPDATE OF payload ON events WHEN {_ERASED} BEGIN
            DELETE FROM run_contexts WHERE run = NEW.position >> 32; END""",
        *_TABLES,
    ),
    "postgres": (
        _INDEX,
        _QUEUE,
        f"CREATE FUNCTION context_added() {_FUNCTION} $$ BEGIN {_ENQUEUE} RETURN NULL; END $$",
        "CREATE TRIGGER context_added AFTER INSERT ON runs FOR EACH ROW EXECUTE FUNCTION context_added()",
        f"""CREATE FUNCTION context_erased() {_FUNCTION} $$ BEGIN
            DELETE FROM run_contexts WHERE run = div(NEW.position, 4294967296)::bigint; RETURN NULL; END $$""",
        f"""CREATE TRIGGER context_erased AFTER UPDATE OF payload ON events FOR EACH ROW WHEN ({_ERASED})
            EXECUTE FUNCTION context_erased()""",
        *_TABLES,
    ),
}
CONTEXTS = Tables("contexts", [_SCHEMA])


@dataclass(frozen=True, slots=True)
class RunSet:
    """A tenant's runs; with `digests`, only those whose context has every one of these fields. The rarest is first."""

    tenant: str
    digests: tuple[str, ...] = ()

    @property
    def tables(self) -> str:
        """What to select from, with the runs as `r`. SQLite keeps the order of a cross join."""
        return "run_contexts c CROSS JOIN runs r" if self.digests else "runs r"

    @property
    def number(self) -> str:
        """The run's number, as the column of `tables` that has an index in that order."""
        return "c.run" if self.digests else "r.number"

    def conditions(self) -> dict[str, object]:
        """On `tables`, for `matching`."""
        given: dict[str, object] = {"r.tenant = ?": self.tenant}
        if self.digests:
            given["r.number = c.run AND c.digest = ?"] = self.digests[0]
        return given | _having(self.digests[1:], "r.number")

    def includes(self, run: str) -> dict[str, object]:
        """Conditions on another table of this tenant's, whose column `run` holds a run's number."""
        return _having(self.digests, run)


def _having(digests: Iterable[str], run: str) -> dict[str, object]:
    return {
        f"EXISTS (SELECT 1 FROM run_contexts c{n} WHERE c{n}.digest = ? AND c{n}.run = {run})": digest
        for n, digest in enumerate(digests)
    }


async def run_set(sql: Sql, tenant: str, digests: Iterable[str]) -> RunSet:
    """A context may name an organisation and a user. Going through the user's runs is the shorter way."""
    count = f"SELECT count(*) FROM (SELECT 1 FROM run_contexts WHERE digest = ? LIMIT {_MOST_COUNTED}) found"
    sizes = {digest: (await sql.read(count, (digest,)))[0][0] for digest in digests}
    return RunSet(tenant, tuple(sorted(sizes, key=sizes.__getitem__)))


async def index_new_runs(
    sql: Sql, tenant: str, digests_of: Callable[[dict[str, Any]], Iterable[str]]
) -> AsyncGenerator[int, None]:
    """Yields the size of each batch. `digests_of` takes the data of a `run.started`. Processes may do this at once."""
    queued = f"SELECT run AS number FROM unindexed_runs WHERE tenant = ? ORDER BY run LIMIT {_BATCH}"
    query = f"""SELECT r.number, {starts.SMALL_PAYLOAD} FROM ({queued}) r
        LEFT JOIN events e ON e.position = {starts.event_position(sql, "1")}"""
    while batch := await sql.read(query, (tenant,)):
        statements: list[Statement] = []
        for run, payload, is_large in batch:
            started = await starts.started_from(sql, run, payload, is_large)
            statements += [_entry(digest, run) for digest in digests_of(started)]
        runs = [run for run, _, _ in batch]
        dequeue = f"DELETE FROM unindexed_runs WHERE tenant = ? AND run IN ({slots(runs)})"
        await sql.transact((dequeue, (tenant, *runs)), *statements)
        yield len(batch)
        if len(batch) < _BATCH:
            return


def _entry(digest: str, run: int) -> Statement:
    """Unless the run has been erased since it was read."""
    insert = """INSERT INTO run_contexts SELECT ?, ? FROM events WHERE position = ? AND payload IS NOT NULL
        ON CONFLICT DO NOTHING"""
    return insert, (digest, run, starts.first_position(run))
