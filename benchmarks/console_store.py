"""A store with as many runs as a busy tenant has after 90 days, for `benchmarks/console.py`.

Two hundred real runs are indexed by the server's own code, and then copied in SQL with their rows in the index. Each
copy has its own id, time and charge, and one of 100,000 customers, each with a total under a cap. Its hash chain is its
original's, which no page that is timed checks.
"""

import contextlib
import random
import sqlite3
from functools import partial
from typing import Annotated

from corridor import Agent, App, Money, Run, allow, ask, cap, deny, flow, shadow, tool, up_to
from corridor.server.indexes import Indexes
from corridor.server.scoping import digests_of
from corridor.server.tables import server_sql
from corridor.store.portable import key_of
from corridor.testing import ScriptedModel, use
from corridor.views.index.upkeep import DAY
from corridor.views.index.words import digest_of

LONG_RUN = 5000  # events
ORIGINALS = 200
CUSTOMERS = 100_000
APPROVERS = [f"approver-{number}" for number in range(8)]
Amount = Annotated[int, Money(currency_from="currency")]


@tool.read
async def lookup(charge: str) -> str:
    """Find a charge."""
    return "paid twice on one day"


def policy(amount: int):
    if amount > 10**6:
        return deny("not owed")
    return ask("above the limit", expires=86400 * 365) if amount > 5000 else allow()


monthly = cap("monthly", at_most=500, per=["context.customer"], window=30 * 86400)


@tool.write(gates=[policy, monthly, shadow(up_to(amount=2000))], turns=False)
async def refund(charge: str, amount: Amount, currency: str) -> str:
    """Refund a charge."""
    return "refunded"


@tool.write(gates=[policy], turns=False)
async def credit(charge: str, amount: Amount, currency: str) -> str:
    """Credit an account."""
    return "credited"


def settle(write, prompt):
    *_, amount, currency = prompt.messages[0].text.split()
    args = {"charge": "ch_N", "amount": int(amount), "currency": currency}
    return [use("lookup", charge="ch_N"), use(write, **args), "That is settled."][len(prompt.messages) // 2]


@flow
async def long(run: Run) -> None:
    for number in range(LONG_RUN):
        await run.call(lookup, charge=f"old_{number}")


def agent(name, write):
    return Agent(name, model=ScriptedModel(partial(settle, write.name), price=(3, 15)), tools=[lookup, write])


app = App([agent("refunds", refund), agent("credits", credit), long, lookup])


async def build(file, runs):
    async with App(app.runtime.registry.roots, store=file) as seeding:
        sql, indexes = server_sql(seeding.runtime.store), Indexes(lambda tool, args: {})
        await make_originals(seeding)
        await indexes.catch_up(sql, "acme", fully=True)
    copy_runs(file, runs)
    async with App(app.runtime.registry.roots, store=file) as seeding:
        await seeding.run(long, tenant="acme", id="long")


async def make_originals(app):
    """Of 200, one waits, 4 are rejected, 25 are approved, 10 are denied, and 10 are calls in a session."""
    chance = random.Random(7)
    for number in range(1, ORIGINALS + 1):
        if number > ORIGINALS - 10:
            given = {"id": f"run_{number}", "session": "chat_N", "context": {"customer": "cus_N"}}
            await app.call(lookup, {"charge": "ch_N"}, tenant="acme", **given)
            continue
        amount = chance.randint(5001, 90_000) if number <= 30 else chance.randint(100, 5000)
        currency = chance.choice(["usd"] * 6 + ["eur", "eur", "gbp", "jpy"])
        ticket = f"My card shows two payments. Could you refund {10**7 if 30 < number <= 40 else amount} {currency}"
        name, id = "credits" if number % 10 == 0 else "refunds", f"run_{number}"
        await app.run(name, ticket, tenant="acme", id=id, context={"customer": "cus_N"})
        if 1 < number <= 30:
            request = (await app.approvals(tenant="acme"))[-1]
            await (app.reject if number <= 5 else app.approve)(request.id, tenant="acme", by=chance.choice(APPROVERS))
            await app.resume(id, tenant="acme")


def copy_runs(file, runs):
    word = partial(digest_of, "acme")
    own = {f"run_{number}" for number in range(1, ORIGINALS + 1)} | {"ch_n", "cus_n", "chat_n"}
    customer = f"'cus_' || (n % {CUSTOMERS})"
    session = f"'chat_' || (n / {ORIGINALS})"

    def renamed(column):
        return f"replace(replace(replace({column}, 'ch_N', 'ch_' || n), 'cus_N', {customer}), 'chat_N', {session})"

    def bucket(id):
        return monthly.claim(refund, "acme", {"customer": id}, {}).bucket

    def of_originals(table, run="run"):
        return f"FROM copies CROSS JOIN {table} WHERE {run} = original"

    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.create_function("word", 1, word, deterministic=True)
        db.create_function("context", 1, lambda id: min(digests_of("acme", {"customer": id})), deterministic=True)
        db.create_function("bucket", 1, bucket, deterministic=True)
        db.create_function("session_key", 1, partial(key_of, "session", "acme"), deterministic=True)
        [(now,)] = db.execute("SELECT min(created_at) FROM runs")
        [(by_run,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'run_words_by_run'")
        step = 90 * 86400 / runs
        db.executescript(
            f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; BEGIN;
            CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY, original INTEGER, shift INTEGER);
            WITH RECURSIVE numbers (n) AS (SELECT {ORIGINALS + 1} UNION ALL SELECT n + 1 FROM numbers WHERE n < {runs})
            INSERT INTO copies SELECT n, (n + n / {CUSTOMERS}) * 37 % {ORIGINALS} + 1,
                (n - {runs}) * {round(step * 1e6)} FROM numbers;
            INSERT INTO runs SELECT tenant, 'run_' || n, flow, {now} + shift / 1e6, {now} + shift / 1e6, parent, status,
                reason, usage, epoch, owner, lease_until, wake_at, seq, head, n {of_originals("runs", "number")};
            DELETE FROM unindexed_runs; DELETE FROM stale_runs;
            INSERT INTO events SELECT position + ((n - original) << 32), at + shift, type, path, salt,
                {renamed("payload")}, digest, hash FROM copies CROSS JOIN events
                WHERE position > original << 32 AND position < (original + 1) << 32;
            INSERT INTO requests SELECT 'req_' || n, n, tenant, 'run_' || n, path, kind, {renamed("subject")}, digest,
                created_at + shift / 1e6, expires_at + shift / 1e6, state, decision, votes {of_originals("requests")};
            INSERT INTO indexed_runs SELECT n, seq {of_originals("indexed_runs")};
            INSERT INTO ledger SELECT n, seq, part, at + shift, tenant, (at + shift) / {DAY}, tool, outcome, approvers,
                field, currency, digits, high, low, latest, open_key {of_originals("ledger")};
            INSERT INTO shadow_verdicts SELECT n, seq, place, at + shift, tenant, tool, gate, verdict, enforced
                {of_originals("shadow_verdicts")};
            CREATE TEMP TABLE customers (id INTEGER PRIMARY KEY, context TEXT, word INTEGER, bucket TEXT);
            INSERT OR IGNORE INTO customers SELECT n % {CUSTOMERS}, context({customer}), word({customer}),
                bucket({customer}) FROM copies LIMIT {CUSTOMERS};
            INSERT INTO run_contexts SELECT context, n FROM copies CROSS JOIN customers WHERE id = n % {CUSTOMERS};
            CREATE TEMP TABLE counted AS SELECT * FROM cap_entries;
            CREATE INDEX temp.counted_by_run ON counted (run);
            INSERT INTO cap_entries SELECT 'key_' || n, customers.bucket, n, at + shift / 1e6, amount,
                {renamed("label")} {of_originals("counted CROSS JOIN customers")} AND id = n % {CUSTOMERS};
            INSERT OR IGNORE INTO cap_totals SELECT e.bucket, tenant, name, series, unit, seconds, at_most, count(*),
                max(at) FROM (SELECT * FROM cap_totals LIMIT 1) CROSS JOIN cap_entries e GROUP BY e.bucket;
            INSERT INTO session_calls (session, mark, run_id) SELECT session_key({session}), '', 'run_' || n
                FROM copies WHERE original > {ORIGINALS - 10};
            INSERT INTO run_words SELECT n, word({session}), 0 FROM copies WHERE original > {ORIGINALS - 10};
            CREATE TEMP TABLE shared AS SELECT * FROM run_words
                WHERE digest NOT IN ({", ".join(str(word(each)) for each in own)});
            CREATE INDEX temp.shared_by_run ON shared (run, digest, withheld);
            DROP INDEX run_words_by_run;
            INSERT INTO run_words SELECT n, digest, withheld {of_originals("shared")};
            INSERT INTO run_words SELECT n, word('run_' || n), 0 FROM copies;
            INSERT INTO run_words SELECT n, word('ch_' || n), 0 FROM copies;
            INSERT INTO run_words SELECT n, word, 0 FROM copies CROSS JOIN customers WHERE id = n % {CUSTOMERS};
            {by_run}; COMMIT;"""
        )
