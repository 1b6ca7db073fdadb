"""The index of writes and words: it agrees with the journal, whoever else is writing, indexing or erasing."""

import asyncio
import random
from datetime import date

import pytest

from corridor import App, records
from corridor.server.indexes import Indexes
from corridor.server.reader import Reader
from corridor.server.scoping import digests_of
from corridor.server.service import Service
from corridor.server.settings import Quota
from corridor.server.tables import server_sql
from corridor.views import search
from corridor.views.index import lookup, upkeep
from corridor.views.ledger import END, WriteFilter
from corridor.views.listings import RunFilter
from tests.server.treasury import FLOWS, decide, every_outcome, order

pytestmark = pytest.mark.slow


class Clock:
    now = 1_800_000_000.0  # 15 January 2027

    def __call__(self):
        self.now += 0.0001
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def app(store_url, clock):
    async with App(FLOWS, store_url, clock=clock) as app:
        yield app


def reader_of(app, tenant="acme", **context):
    return Reader(Service(app, Quota(), (), 0), tenant, digests_of(tenant, context), bool(context), True)


async def writes(reader, text="", **wanted):
    assert await reader.index_is_current()
    return await reader.ledger(text).writes(WriteFilter(**wanted), END, 100)


async def summary(reader, text="", **wanted):
    found = await writes(reader, text, **wanted)
    return [(it.run_id, it.outcome, *map(str, it.amounts), *it.approvers) for it in reversed(found)]


async def sent(reader, text="", **wanted):
    assert await reader.index_is_current()
    totals = await reader.ledger(text).totals(WriteFilter(**wanted))
    return {(line.tool, line.unit.currency): sums["sent"] for line, sums in totals.sums.items() if "sent" in sums}


async def found(reader, text="", **wanted):
    return [run.id for run in (await reader.runs(RunFilter(text=text, **wanted), None, 50)).runs]


async def test_each_write_is_listed_once_with_what_became_of_it(app):
    await every_outcome(app)
    reader = reader_of(app)
    assert await summary(reader) == [
        ("small", "sent", "$9.00"),
        ("yen", "sent", "¥3,000"),
        ("approved", "sent", "$90.00", "dana"),
        ("edited", "sent", "$70.00", "omar"),
        ("voted", "sent", "€2,000.00", "dana", "omar"),
        ("rejected", "rejected", "$80.00", "dana"),
        ("denied", "denied", "$20,000.00"),
        ("waiting", "waiting", "$60.00"),
        ("failed", "failed", "$1.00"),
        ("in_doubt", "in_doubt", "$2.00"),
        ("repeat", "repeat", "$9.00"),
        ("undone", "undone", "$25.00"),
        ("undone", "sent", "$25.00"),
    ]
    everything = {("refund", "USD"): 16900, ("refund", "JPY"): 3000, ("refund", "EUR"): 200_000}
    assert await sent(reader, tool="refund") == everything
    assert await sent(reader, approver="OMAR") == {("refund", "USD"): 7000, ("refund", "EUR"): 200_000}
    assert await sent(reader, "cus_2", unapproved=True) == {("refund", "JPY"): 3000, ("release", "USD"): 2500}
    assert await summary(reader_of(app, "globex")) == [("theirs", "sent", "$7.77")]

    own = reader_of(app, customer="cus_3")
    assert [each[0] for each in await summary(own)] == ["voted", "rejected"]
    assert await summary(own, "cus_1") == await own.recent_writes({"customer": "cus_1"}, 5) == []
    assert {(it.reason, it.key) for it in await writes(own)} == {("", "")}
    assert (await own.ledger().totals(WriteFilter())).tools == {"refund"}
    recent = await reader.recent_writes({"customer": "cus_1"}, 2, ["sent"])
    assert [(it.run_id, it.shown["amount"]) for it in recent] == [("approved", "$90.00"), ("small", "$9.00")]


async def test_a_write_is_found_by_its_amount_as_people_write_it(app):
    await every_outcome(app)
    for text, ids in {
        "$70.00": ["edited"],
        "€2,000.00": ["voted"],
        "2000.00": ["voted"],
        "¥3,000": ["yen"],
        "20,000.00": ["denied"],
        "60.00": ["waiting"],
        "70.01": [],
    }.items():
        assert [write.run_id for write in await writes(reader_of(app), text)] == ids, text


async def test_a_run_that_goes_on_is_indexed_again_and_a_fork_adds_only_its_own(app):
    reader = reader_of(app)
    await app.run("support", "Charged twice: 9000", id="first", tenant="acme", context={"customer": "cus_1"})
    assert await summary(reader) == [("first", "waiting", "$90.00")]
    await decide(app, "first", "dana")
    last = (await reader.run("first")).seq
    await app.fork("first", tenant="acme", at=last - 1, new_id="fork")
    assert await summary(reader) == [("first", "sent", "$90.00", "dana")]
    assert await found(reader, "CH_3nx9000") == ["fork", "first"]
    assert await app.runtime.store.sql.read("SELECT * FROM stale_runs") == []


async def test_a_write_left_in_doubt_takes_the_outcome_that_another_run_finds(app, clock):
    reader = reader_of(app)
    await order(app, "left", 200, charge="ch_1", note="drop")
    await app.cancel("left", tenant="acme")
    assert await summary(reader) == [("left", "in_doubt", "$2.00")]
    clock.now += 3600
    await order(app, "later", 200, charge="ch_1", note="drop")
    [request] = await app.approvals(tenant="acme")
    assert await summary(reader, outcomes=["in_doubt"]) == [("left", "in_doubt", "$2.00")]
    await app.resolve(request.id, happened=True, result="re_1", by="dana", tenant="acme")
    await app.resume("later", tenant="acme")
    assert await summary(reader) == [("left", "sent", "$2.00"), ("later", "repeat", "$2.00")]


@pytest.mark.parametrize("meanwhile", ["approved", "approved and indexed", "erased"])
async def test_an_indexer_that_is_overtaken_loses_nothing_and_brings_nothing_back(app, monkeypatch, meanwhile):
    await order(app, "held", 9000)
    read = upkeep._events

    async def overtaken(sql, batch):
        rows = await read(sql, batch)
        monkeypatch.setattr(upkeep, "_events", read)
        await decide(app, "held", "dana")
        if meanwhile == "erased":
            await records.erase(app, tenant="acme", run="held", by="dpo")
        elif meanwhile == "approved and indexed":
            await reader_of(app).index_is_current()
        return rows

    monkeypatch.setattr(upkeep, "_events", overtaken)
    reader = reader_of(app)
    await reader.index_is_current()
    if meanwhile == "erased":
        assert await app.runtime.store.sql.read("SELECT run FROM run_words UNION SELECT run FROM ledger") == []
        assert await summary(reader) == [("held", "sent")]
    else:
        assert await summary(reader) == [("held", "sent", "$90.00", "dana")]


async def test_indexers_that_race_with_runs_count_every_write_once(app):
    sql, amounts = server_sql(app.runtime.store), random.Random(7).sample(range(1, 9000), 24)

    async def pay(amount):
        if (await order(app, f"r{amount}", amount, f"cus_{amount}")).status == "waiting":
            await decide(app, f"r{amount}", "dana")

    async def index():
        indexes = Indexes(lambda tool, args: {})
        while not paying.done():
            await indexes.catch_up(sql, "acme")
            await asyncio.sleep(0)

    paying = asyncio.gather(*map(pay, amounts))
    await asyncio.gather(paying, index(), index())
    assert await sent(reader_of(app)) == {("refund", "USD"): sum(amounts)}
    assert len(await writes(reader_of(app))) == len(amounts)


@pytest.mark.parametrize("how", ["erased", "pruned"])
async def test_removing_a_run_takes_its_words_amounts_and_names_at_once(app, clock, how):
    reader, sql = reader_of(app), app.runtime.store.sql
    await order(app, "gone", 9000)
    await decide(app, "gone", "dana")
    assert await sent(reader) == {("refund", "USD"): 9000}
    clock.now += 100
    if how == "erased":
        await records.erase(app, tenant="acme", entity="cus_1", by="dpo")
    else:
        await records.prune(app, 10, by="dpo")
    for table in ("ledger", "ledger_days", "run_words", "shadow_verdicts"):
        assert await sql.read(f"SELECT * FROM {table}") == [], table
    [write] = await writes(reader)
    assert (write.tool, write.outcome, write.is_erased, write.amounts) == ("refund", "sent", True, [])
    assert (await reader.ledger().totals(WriteFilter())).sent_without_amount == 1
    assert await found(reader, "ch_gone") == []
    assert await found(reader, flow="pay") == ["gone"]


async def test_pages_and_dates_divide_the_ledger_and_huge_amounts_add_up_exactly(app, clock):
    reader, huge = reader_of(app), 2**63 - 7
    for number in range(9):
        await order(app, f"r{number}", huge if number % 2 else number + 1)
        clock.now += 86400 * (number % 3 == 2)
    await reader.index_is_current()
    for text in ("", "cus_1"):
        ledger, place, seen = reader.ledger(text), END, []
        while page := await ledger.writes(WriteFilter(), place, 2):
            seen, place = seen + [write.run_id for write in page], page[-1].place
        assert seen == [f"r{number}" for number in range(8, -1, -1)]
        day = date(2027, 1, 16)
        assert [each[0] for each in await summary(reader, text, since=day, until=day)] == ["r3", "r4", "r5"]
        assert list((await ledger.totals(WriteFilter())).sums.values()) == [{"sent": 25, "denied": 4 * huge}]


async def test_old_runs_are_found_by_whole_words_and_by_part_of_one_with_a_scan(app, monkeypatch):
    monkeypatch.setattr(search, "RECENT", 1)
    monkeypatch.setattr(lookup, "STRETCH", 1)
    await order(app, "old", 2_000_000, note="See INV-7201, from Émile <emile@example.com>")
    for number in range(17):
        await order(app, f"new{number}", 1, "cus_2", note="see" if number % 2 else "from")
    reader, own = reader_of(app), reader_of(app, customer="cus_1")
    for text in ("inv-7201", "7201", "ÉMILE", "emile@example.com", "from see", "CH_OLD", "that large"):
        assert await found(reader, text) == ["old"], text
    assert await found(reader, "inv-720") == await found(reader, "7201", status="done") == []
    assert await found(reader, "inv-720", scan=True) == await found(own, "7201", flow="pay") == ["old"]
    assert await found(own, "that large") == await found(own, "ch_new1") == []  # a reason is not theirs to read
    assert await found(reader_of(app, "globex"), "7201") == []
    short = await reader.runs(RunFilter(flow="pay", text="usd"), None, 50)
    rest = await reader.runs(RunFilter(flow="pay", text="usd"), short.next, 50)
    assert (len(short.runs), len(rest.runs), rest.next) == (15, 3, None)
