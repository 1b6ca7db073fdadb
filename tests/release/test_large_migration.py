"""A store of format 1 with 100,000 runs says how far its migration has come, and is none the worse for a kill."""

import logging
import time

import pytest

from benchmarks.servers import query
from corridor.store import Location
from corridor.store.keys import format_of
from tests.release.format_1.application import MADE_AT, happened, open_app
from tests.support import Child, die, sql

RUNS = 100_000
# Copies of a finished run, each with its business key and the first of its events.
COPIES = f"""WITH RECURSIVE copies (n) AS (SELECT 14 UNION ALL SELECT n + 1 FROM copies WHERE n < {RUNS})
    INSERT INTO {{table}} SELECT {{columns}} FROM copies, {{table}} WHERE {{original}}"""
COLUMNS = {
    "runs": """tenant, 'copy-' || n, flow, created_at, updated_at, parent, status, reason, usage, epoch, owner,
        lease_until, wake_at, seq, head, n""",
    "events": "n * 4294967296 + 1, at, type, path, salt, payload, digest, hash",
    "writes": "tenant, key || n, version, state, 'copy-' || n, digest, attempt, process, deadline, writes.over, result",
}
ORIGINALS = {"runs": "id = 'done'", "events": "position = 9 * 4294967296 + 1", "writes": "run_id = 'done'"}


@pytest.fixture
def folder():
    happened.clear()
    return "format_1"


def ask(store, statement):
    if store.startswith("sqlite"):
        return sql(store.removeprefix("sqlite:///"), statement)
    return query(store, statement)


class DiesLate(logging.Handler):
    reports = 0

    def emit(self, record):
        self.reports += 1
        if self.reports == 10:
            die()


async def open_and_die(store):
    logging.getLogger("corridor").addHandler(DiesLate())
    await open_app(store, MADE_AT).runs(tenant="acme")


async def test_it_shows_progress_and_survives_a_kill(store, kept, caplog):
    for table, columns in COLUMNS.items():
        ask(store, COPIES.format(table=table, columns=columns, original=ORIGINALS[table]))
    counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in COLUMNS)
    before = ask(store, counts)
    assert before[0][0] == RUNS and min(before[0]) > RUNS - 14

    await Child(open_and_die, store).killed()
    untouched = Location(store).open(time.time, as_it_is=True)
    assert await format_of(untouched.sql) == 1
    await untouched.close()

    async with open_app(store, MADE_AT) as app:
        [request] = [request for request in await app.approvals(tenant="acme") if request.run_id == "approval"]
        assert ask(store, counts) == before
        await app.approve(request.id, tenant="acme", by="finance")
        assert (await app.resume("approval", tenant="acme")).status == "done"
        assert (await app.verify("approval", tenant="acme", head=kept["heads"]["acme"]["approval"])).problem is None
    assert happened == ["refund acme INV-2 900.50", "support turn 4"]
    first, *progress = caplog.messages
    done, of = (int(word) for word in progress[9].split() if word.isdigit())
    assert "100,000 runs" in first and len(progress) == 20 and done == of
    assert "100,000 of 100,000 runs' business keys" in progress[-1]
