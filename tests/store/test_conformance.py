"""What `Store` promises, on every back end."""

import asyncio
import itertools
from dataclasses import replace

import pytest

from corridor import StoreError
from corridor.kernel.origin import first_events
from corridor.store import Location
from corridor.store.chain import first_fault, link
from corridor.store.protocol import (
    CloseRequest,
    Conditional,
    DropSignal,
    Fenced,
    Release,
    RequestRow,
    Ruling,
    RunRow,
    WriteRow,
    commit,
)

AWKWARD = b'{"a": "\\u0000 \xed\xa0\x80 \x00 \xff \' ? %s $1 \\\\"}'


@pytest.fixture
async def open_store(store_url, clock):
    stores = []

    def open():
        stores.append(Location(store_url).open(clock))
        return stores[-1]

    yield open
    for store in stores:
        await store.close()


@pytest.fixture
def store(open_store):
    return open_store()


def event(seq, payload=b"{}"):
    return link(b"", seq, 1_800_000_000_000_000 + seq, "step.done", f"/é#{seq}", payload)


async def new_run(store, id="r", tenant="acme", flow="f", **fields):
    return await store.create(RunRow(tenant, id, flow, 1.1, 2.2, **fields), [event(1)])


def release(status, wake_at=None):
    return Release(status, "why ' é", '{"steps": 1}', wake_at, 1, b"\x00\xff")


def request_for(run, id, expires_at=None):
    return RequestRow(id, run.number, run.tenant, run.id, "/w#0", "approval", AWKWARD, "d", 0.1 + 0.2, expires_at)


def attempt(name="a", state="pending", version=1, tenant="acme"):
    return WriteRow(tenant, "k", version, state, "r", "digest", name, "process", 1_800_000_030.0)


async def test_rows_and_bytes_come_back_as_they_went_in(store):
    events = [event(1, AWKWARD), event(2, b""), event(3)._replace(salt=None, payload=None, digest=b"\x00d")]
    given = RunRow("é'", "?%s", "f", 0.1 + 0.2, 1e-7, "parent", wake_at=1e300, seq=3, head=b"\x00")
    made = await store.create(given, events)
    assert made == replace(given, number=made.number) == await store.run("é'", "?%s")
    assert await store.events(made.number) == events
    assert await store.events(made.number, 1, 1) == events[1:2]
    assert await store.events(made.number, -5, 0) == await store.events(made.number, 2**70) == []


async def test_an_id_is_taken_once_for_each_tenant(open_store):
    stores = [open_store() for _ in range(4)]  # they also race to build the schema
    made = [run for run in await asyncio.gather(*map(new_run, stores)) if run]
    assert len(made) == len(await stores[0].events(made[0].number)) == 1
    assert await stores[0].run("other", "r") is None
    assert (await new_run(stores[0], tenant="other")).number > made[0].number


async def test_one_claim_wins_and_the_old_owner_writes_nothing(open_store, store, clock):
    old = await new_run(store, owner="old", lease_until=clock() + 5)
    claims = await asyncio.gather(*(open_store().claim(old, f"new{n}", 10) for n in range(4)))
    [new] = [claim for claim in claims if claim]
    assert replace(await store.run("acme", "r"), lease_until=new.lease_until) == new
    with pytest.raises(Fenced):
        await commit(store, old, [event(2)], [attempt(), request_for(old, "q"), release("done")])
    assert (await store.write("acme", "k"), await store.request("acme", "q")) == (None, None)
    assert await store.renew([old], 10) == await store.renew([], 10) == set()
    await commit(store, new, [event(2)], [])
    assert len(await store.events(new.number)) == 2


async def test_a_lease_is_renewed_until_it_is_released(store, clock):
    run = await new_run(store, owner="me", lease_until=clock() + 5)
    clock.now += 1000
    assert await store.renew([run], 500) == {run.number}
    [held] = await store.owned()
    assert clock() + 499.99 < held.lease_until < clock() + 560
    await commit(store, run, [], [release("waiting", 7.5)])
    released = replace(run, owner=None, lease_until=0, epoch=1, updated_at=clock(), **release("waiting", 7.5)._asdict())
    assert await store.run("acme", "r") == released
    assert (await store.owned(), await store.renew([run], 5)) == ([], set())


async def test_a_failed_append_leaves_nothing_behind(store):
    run = await new_run(store)
    with pytest.raises(StoreError):
        await commit(store, run, [event(2)], [attempt(), request_for(run, "q"), request_for(run, "q")])
    assert (len(await store.events(run.number)), await store.write("acme", "k")) == (1, None)
    await commit(store, run, [event(2)], [])


async def test_many_runs_append_at_once(store):
    async def fill(n):
        run = await new_run(store, f"r{n}")
        for seq in range(2, 6):
            await commit(store, run, [event(seq, b"%d" % n)], [])
        return [(row.seq, row.payload) for row in await store.events(run.number, 1)]

    filled = await asyncio.gather(*map(fill, range(50)))
    assert filled == [[(seq, b"%d" % n) for seq in range(2, 6)] for n in range(50)]


async def test_listing(store, clock):
    await new_run(store, "a", wake_at=clock())
    b = await new_run(store, "b", flow="g", status="waiting", wake_at=clock() - 1)
    await new_run(store, "c", tenant="other", wake_at=clock() + 1)
    await new_run(store, "d", owner="me", wake_at=0)

    async def listed(tenant, **given):
        filters = {"status": None, "flow": None, "before": None, "limit": 9} | given
        return "".join(run.id for run in await store.runs(tenant, **filters))

    assert [await listed(None), await listed("acme"), await listed(None, limit=1)] == ["dcba", "dba", "d"]
    assert await listed("acme", status="waiting") == await listed(None, flow="g") == "b"
    assert [await listed("acme", before=b.number), await listed(None, flow="f\0")] == ["a", ""]
    assert [run.id for run in await store.due(["f", "g"], 9)] == ["b", "a"]
    assert [run.id for run in await store.due(["f"], 9)] == ["a"]
    assert await store.due([], 9) == []


@pytest.mark.parametrize(("status", "due", "kept"), [("waiting", True, 1), ("blocked", False, 1), ("done", False, 0)])
async def test_a_signal_that_comes_before_the_release_is_not_lost(store, status, due, kept):
    run = await new_run(store, owner="me")
    for payload in (b"1", AWKWARD):
        await store.signal(run.number, "ping", "/p#0", payload)
    first, second = await store.inbox(run.number)
    assert (first[1:], second.payload) == (("ping", "/p#0", b"1"), AWKWARD)
    assert (await store.signalled("me"), await store.signalled("you")) == ({run.number}, set())
    await commit(store, run, [], [DropSignal(first.number), release(status)])
    assert (bool(await store.due(["f"], 9)), len(await store.inbox(run.number))) == (due, kept)
    await store.signal(run.number, "ping", "", b"3")
    assert len(await store.inbox(run.number)) == kept * 2


async def test_a_signal_racing_a_release_always_leaves_the_run_due(store, open_store):
    other = open_store()
    for n in range(20):
        run = await new_run(store, f"r{n}", owner="me")
        await asyncio.gather(other.signal(run.number, "ping", "", b"{}"), commit(store, run, [], [release("waiting")]))
    assert len(await store.due(["f"], 99)) == 20


async def test_requests_are_listed_in_order_and_decided_once(store, open_store, clock):
    run = await new_run(store)
    rows = [request_for(run, "z"), request_for(run, "y", clock() + 10), request_for(run, "x")]
    await commit(store, run, [], rows)
    assert await store.requests("acme", run=None, limit=None) == rows
    assert await store.requests(None, run=run.number, limit=2) == rows[:2]
    assert (await store.requests("other", run=None, limit=None), await store.request("other", "z")) == ([], None)

    verdicts = await asyncio.gather(*(open_store().decide(rows[0], Ruling.of("decided", n)) for n in range(3)))
    assert sorted(verdicts) == ["accepted", "already_decided", "already_decided"]
    [signal] = await store.inbox(run.number)
    assert signal.payload == (await store.request("acme", "z")).decision == b"%d" % verdicts.index("accepted")

    clock.now += 10
    await commit(store, run, [], [CloseRequest("x"), CloseRequest("z")])
    assert await store.requests("acme", run=None, limit=None) == []
    later = [await store.decide(row, Ruling.of("decided", {})) for row in (*rows, request_for(run, "unknown"))]
    assert later == ["already_decided", "expired", "stale", "stale"]
    assert [await store.decide(rows[1], Ruling.of("expired", {})) for _ in range(2)] == ["accepted", "expired"]


async def test_a_write_key_changes_exactly_when_the_rule_says(store):
    run, states = await new_run(store), ["pending", "free", "done"]
    for n, (before, after, name, version) in enumerate(itertools.product(states, states, "ab", [1, 2, 3])):
        first, second = attempt("a", before, tenant=f"t{n}"), attempt(name, after, version, tenant=f"t{n}")
        await commit(store, run, [], [first, second])
        expected = replace(second, version=2) if second.replaces(first) else first
        stored = await store.write(f"t{n}", "k")
        assert replace(stored, deadline=expected.deadline) == expected
        assert -0.01 < stored.deadline - expected.deadline < 60


async def test_racing_runs_get_one_attempt_at_a_key(open_store):
    stores = [open_store() for _ in range(4)]
    runs = [await new_run(store, f"r{n}") for n, store in enumerate(stores)]
    await asyncio.gather(*(commit(s, run, [], [attempt(run.id)]) for s, run in zip(stores, runs, strict=True)))
    assert (await stores[0].write("acme", "k")).version == 1


async def test_a_late_attempt_reports_without_a_lease(store):
    await commit(store, await new_run(store), [], [attempt("a")])
    await store.end_attempt(attempt("other"), None)
    assert not (await store.write("acme", "k")).over
    await store.end_attempt(attempt("a"), None)
    ended = await store.write("acme", "k")
    assert (ended.over, ended.state) == (True, "pending")
    await store.end_attempt(attempt("other"), AWKWARD)
    landed = await store.write("acme", "k")
    assert (landed.state, landed.result) == ("done", AWKWARD)


async def test_shared_queries_mean_the_same(store):
    blob = {"sqlite": "BLOB", "postgres": "BYTEA"}[store.sql.dialect]
    await store.sql.transact((f"CREATE TABLE things (name TEXT PRIMARY KEY, n BIGINT, flag INTEGER, data {blob})", ()))
    insert = "INSERT INTO things VALUES (?, ?, ?, ?)"
    results = await store.sql.transact(
        (insert, ("it's 100%?", 2**40, True, AWKWARD)),
        ("SELECT '?''?', name /* ? */, flag, data FROM things -- ?\n WHERE name LIKE '%100%' AND n > ?", (1,)),
    )
    assert results == [[], [("?'?", "it's 100%?", 1, AWKWARD)]]
    [(total, mean)] = await store.sql.read("SELECT sum(n), avg(flag) FROM things")
    assert (total, type(total), mean, type(mean)) == (2**40, int, 1.0, float)
    with pytest.raises(StoreError):
        await store.sql.transact((insert, ("new", 1, None, None)), (insert, ("new", 1, None, None)))
    assert await store.sql.read("SELECT count(*) FROM things") == [(1,)]


async def test_transactions_act_as_if_in_turn(open_store):
    stores = [open_store() for _ in range(3)]
    await stores[0].sql.transact(("CREATE TABLE counts (n INTEGER)", ()))
    add = ("INSERT INTO counts SELECT count(*) FROM counts", ())
    await asyncio.gather(*(store.sql.transact(add) for store in stores * 8))
    assert await stores[0].sql.read("SELECT n FROM counts ORDER BY n") == [(n,) for n in range(24)]


async def test_a_faulty_append_does_not_undo_the_others_in_its_commit(store):
    faulty, sound = await new_run(store, "a"), await new_run(store, "b")
    appends = commit(store, faulty, [event(1)], []), commit(store, sound, [event(2)], [])
    refused, kept = await asyncio.gather(*appends, return_exceptions=True)
    assert isinstance(refused, StoreError)
    assert not kept
    assert [len(await store.events(run.number)) for run in (faulty, sound)] == [1, 2]


async def test_a_refusal_changes_one_event_and_leaves_the_rest_of_its_commit_standing(store):
    runs = []
    for name in "ab":
        row = RunRow("acme", name, "f", 0.0, 0.0)
        runs.append(await store.create(row, first_events(row, {})))

    async def offer(run, *offers):
        events = await store.events(run.number)
        for _ in offers:
            events.append(link(events[-1].hash, len(events) + 1, 5, "write.intent", "/é#0", AWKWARD))
        changes = [Conditional(seq, replace(attempt(), key=key), unused) for seq, (key, unused) in enumerate(offers, 2)]
        end = Release("waiting", "", "{}", None, events[-1].seq, events[-1].hash)
        return list(await commit(store, run, events[1:], [*changes, end]))

    assert await offer(runs[0], ("k", ())) == []
    assert await offer(runs[1], ("k", ()), ("m", ("free",)), ("n", ("k",)), ("o", ())) == [2, 4]
    events = await store.events(runs[1].number)
    assert [event.type for event in events[1:]] == ["write.refused", "write.intent"] * 2
    assert first_fault(await store.run("acme", "b"), events) is None
    assert [bool(await store.write("acme", key)) for key in "mno"] == [True, False, True]
