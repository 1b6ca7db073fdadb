"""A restore keeps what was ended since the backup, on both stores."""

import os

import pytest

from corridor import Agent, App, Conversation, Run, Saga, StoreError, UsageError, allow, ask, cap, flow, tool
from corridor.memory import Archive, Memory, Trust
from corridor.records import backup, erase, prune, restore, verify_store
from corridor.server.tables import access, server_sql
from corridor.testing import ScriptedModel
from tests.records.bank import approve_all, drop_store, is_postgres, path_of
from tests.support import Child, die, sql

PAID = []
memory = Memory(entity="customer", embeddings=None)
trust = Trust("refunds", ceiling="automatic", promote_after=(1, 1), sample=1)
chat = Conversation("chat", Agent("echo", model=ScriptedModel([lambda prompt: "noted"])), entity="customer")


def large(invoice: str):
    return ask("large") if invoice.startswith("large") else allow()


@tool.write(gates=[large, cap("all", sum="cents", at_most=1000, over="deny")], key=["invoice"])
async def refund(invoice: str, cents: int) -> str:
    PAID.append(invoice)
    return f"receipt of {invoice}"


@tool.write(gates=[trust.gate, large])
async def credit(invoice: str) -> None:
    pass


@tool.write(gates=[large])
async def release(invoice: str) -> None:
    pass


@tool.write(gates=[large], key=["invoice"], undo=release)
async def hold(invoice: str) -> None:
    PAID.append(invoice)


@flow
async def pay(run: Run, invoices: list[str]) -> list[str]:
    return [await run.call(refund, invoice=invoice, cents=400) for invoice in invoices]


@flow(uses=[hold])
async def booking(run: Run, fails: bool) -> None:
    await run.call(hold, invoice="room")
    assert not fails


book = Saga("book", booking)


@flow
async def ordering(run: Run) -> None:
    await run.call(hold, invoice="room")
    assert await run.ask("Packed?", returns=bool)
    await run.call(refund, invoice="shipped", cents=1)


@tool.write(gates=[large])
async def tip(invoice: str) -> None:
    PAID.append(invoice)


@flow
async def tipping(run: Run) -> None:
    await run.call(tip, invoice="tip")


order = Saga("order", ordering)


@flow
async def note(run: Run, text: str) -> None:
    await memory.remember(run, text, key=run.id[0])
    await memory.record(run, "said", text)


@flow
async def listen(run: Run) -> str:
    return await run.receive("letter", "box", returns=str)


class World:
    """A store, its backup, and the store that takes its place."""

    def __init__(self, url, file, new_database):
        self.url, self.file, self._new_database = url, file, new_database
        self.app = self.open(url)

    def open(self, url):
        return App([pay, book, booking, order, tipping, note, listen, chat, credit, hold], url)

    async def back_up(self, file=None):
        await backup(self.app, file or self.file)

    async def restore(self, file=None):
        await self.app.aclose()
        replaces = self.url if is_postgres(self.url) else None
        self.url = self._new_database() if replaces else self.url
        self.app = self.open(self.url)
        restored = await restore(self.app, file or self.file, **({"replaces": replaces} if replaces else {}))
        assert await verify_store(self.app) == []
        assert all([(await self.app.verify(run.id)).problem is None for run in await self.app.runs()])
        return restored

    async def holds(self, text):
        if not is_postgres(self.url):
            return any(
                text.encode() in file.read_bytes()
                for file in self.file.parent.glob("corridor.db*")
                if ".replaced-" not in file.name
            )
        store = self.app.runtime.store.sql
        tables = await store.read("SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()")
        return any([text in str(await store.read(f"SELECT * FROM {table}")) for (table,) in tables])

    async def facts(self, entity):
        return sorted(fact.text for fact in await Archive(self.app).facts(entity))


@pytest.fixture
async def world(store_url, tmp_path, request):
    PAID.clear()
    world = World(store_url, tmp_path / "copy", lambda: request.getfixturevalue("postgres").new_database())
    yield world
    await world.app.aclose()


@pytest.mark.parametrize("what", [{"entity": "cus_secret"}, {"whole_tenant": True}], ids=["entity", "tenant"])
@pytest.mark.parametrize("pruned", ["never", "before", "since"])
async def test_what_was_erased_stays_erased(world, what, pruned):
    app, theirs = world.app, {"customer": "cus_secret"}
    await app.run(pay, ["secret-1"], id="paid", context=theirs)
    await app.run(note, "a secret address", id="noted", context=theirs)
    await app.run(chat, "a secret message", id="said", context=theirs)
    await app.run(note, "another's address", id="other", context={"customer": "cus_4"})
    await app.send("letter", "cus_secret", "a secret letter")
    if pruned == "before":
        await prune(app, 0, by="cron")
    await world.back_up()
    if pruned == "since":
        await prune(app, 0, by="cron")
    await erase(app, tenant="default", by="privacy", **what)
    for _ in range(2):  # the second replaces a store that was itself restored
        await world.restore()
        assert not await world.holds("secret")
        assert await world.facts("cus_4") == (["another's address"] if "entity" in what else [])
    assert (await erase(world.app, tenant="default", entity="cus_secret", by="privacy", dry_run=True)).runs == []
    assert "already made" in (await world.app.run(pay, ["secret-1"])).reason


async def test_a_run_that_was_pruned_since_is_pruned_and_keeps_its_memories_and_results(world):
    await world.app.run(pay, ["a"], id="paid", context={"customer": "cus_9"})
    await world.app.run(note, "an address", id="noted", context={"customer": "cus_9"})
    await world.back_up()
    await prune(world.app, 0, by="cron")
    assert (await world.restore()).carried.erased_runs == 2
    assert [event.data async for event in world.app.events("paid")][-1] == {"by": "cron", "why": "pruned"}
    assert await world.facts("cus_9") == ["an address"]
    assert (await world.app.run(pay, ["a"], context={"customer": "cus_9"}, id="again")).output == ["receipt of a"]
    assert "paid" in (await erase(world.app, tenant="default", entity="cus_9", by="privacy")).runs


async def test_an_open_run_that_was_erased_since_stays_ended_and_its_keys_taken(world):
    await world.app.run(pay, ["large-secret"], id="order")
    await approve_all(world.app)
    await world.back_up()
    await world.app.resume("order")
    await erase(world.app, tenant="default", run="order", by="privacy")
    restored = await world.restore()
    assert (restored.runs, await world.holds("secret")) == ([], False)
    assert (await world.app.resume("order")).status == "done"
    assert "already made" in (await world.app.run(pay, ["large-secret"])).reason
    assert PAID == ["large-secret"]


async def test_a_run_that_was_cancelled_since_pays_no_more(world):
    await world.app.run(pay, ["large-1", "large-2"], id="order")
    await approve_all(world.app)
    await world.back_up()
    await world.app.resume("order")
    await world.app.cancel("order", by="ana")
    assert (await world.restore()).carried.cancelled_runs == 1
    assert (await world.app.resume("order")).status == "cancelled"
    assert "already made" in (await world.app.run(pay, ["large-1"])).reason
    assert PAID == ["large-1"]


async def test_a_failed_run_that_was_cancelled_since_stays_cancelled(world):
    assert (await world.app.run(booking, True, id="order")).status == "failed"
    await world.back_up()
    await world.app.cancel("order", by="ana")
    assert (await world.restore()).carried.cancelled_runs == 1
    assert (await world.app.resume("order")).reason == "cancelled by ana"


async def test_a_total_keeps_its_label_when_a_lost_write_is_carried_into_it(world):
    await world.app.run(pay, ["a"])
    await world.back_up()
    await world.app.run(pay, ["b"])
    await world.restore()
    assert [(use.used, use.per) for use in await world.app.caps()] == [(800, {})]


async def test_a_lost_write_from_before_its_tool_had_a_key_is_still_asked_about(world):
    @tool.write(gates=[large], key=["invoice"], name="tip")
    async def keyed(invoice: str) -> None:
        PAID.append(invoice)

    await world.app.run(pay, [])
    await world.back_up()
    await world.app.run(tipping)
    async with App([keyed], world.url) as app:
        await app.call(keyed, {"invoice": "other"})
    await world.restore()
    async with App([keyed], world.url) as app:
        assert ((await app.call(keyed, {"invoice": "tip"})).status, PAID) == ("waiting", ["tip", "other"])


async def test_an_event_that_an_erased_run_received_stays_gone(world):
    await world.app.send("letter", "box", "a secret letter")
    await world.app.send("letter", "elsewhere", "a plain letter")
    await world.back_up()
    await world.app.run(listen, id="reader")
    await erase(world.app, tenant="default", run="reader", by="privacy")
    await world.restore()
    assert [event.value for event in await world.app.unclaimed()] == ["a plain letter"]


async def test_facts_that_were_deleted_or_corrected_stay_gone_and_masked(world):
    app, theirs = world.app, {"customer": "cus_9"}
    await app.run(chat, "I live in Oslo", context=theirs)
    for id, text in {"a": "Lives in Oslo", "b": "Pays by cheque", "c": "Likes tea"}.items():
        await app.run(note, text, id=id, context=theirs)
    await world.back_up()
    [oslo] = [fact for fact in await Archive(app).facts("cus_9") if "Oslo" in fact.text]
    await Archive(app).delete_fact("cus_9", oslo.id)
    await app.run(note, "Pays by card", id="b2", context=theirs)
    await app.run(note, "Likes tea", id="c2", context=theirs)
    query = "SELECT entity, trace FROM memory_removals ORDER BY number"
    traces = await app.runtime.store.sql.read(query)
    assert (await world.restore()).carried.memories == 2
    assert await world.facts("cus_9") == ["Likes tea"]
    assert await world.app.runtime.store.sql.read(query) == traces != []


async def test_what_the_replaced_store_never_had_is_not_taken_for_deleted(world, tmp_path):
    theirs = {"customer": "cus_9"}
    await world.app.run(note, "deleted", id="a", context=theirs)
    await world.back_up()
    await world.app.run(note, "later", id="b", context=theirs)
    await world.back_up(tmp_path / "later")
    await world.restore()
    [fact] = await Archive(world.app).facts("cus_9")
    await Archive(world.app).delete_fact("cus_9", fact.id)
    assert not (await world.restore(tmp_path / "later")).carried.is_complete
    assert await world.facts("cus_9") == ["later"]
    assert await Archive(world.app).runs("cus_9") == ["a", "b"]


async def test_a_store_that_was_started_afresh_gives_its_keys_and_takes_no_memories(world):
    await world.app.run(note, "kept", id="a", context={"customer": "cus_9"})
    await world.back_up()
    await world.app.aclose()
    drop_store(world.url) if is_postgres(world.url) else path_of(world.url).unlink()
    await world.app.run(note, "new", id="a", context={"customer": "cus_4"})
    await world.app.run(pay, ["since"])
    assert not (await world.restore()).carried.is_complete
    assert await world.facts("cus_9") == ["kept"]
    assert "already made" in (await world.app.run(pay, ["since"])).reason


async def test_revoked_keys_stay_revoked_and_pauses_stay_in_force(world):
    tables = server_sql(world.app.runtime.store)
    (leaked, leaked_secret), (kept, kept_secret) = [await access.create_key(tables, 1, "a", "admin") for _ in "12"]
    cookie = await access.open_session(tables, 1, kept, "cookie", 100)
    await world.back_up()
    await access.revoke_key(tables, 2, leaked.id)
    await access.close_session(tables, cookie)
    await world.app.pause(refund, by="ana", reason="wrong amounts")
    await world.app.pause(credit, by="ana")
    await world.app.unpause(credit, by="ana")
    carried = (await world.restore()).carried
    assert (carried.revoked_keys, carried.pauses, carried.is_complete) == (1, 1, True)
    tables = server_sql(world.app.runtime.store)
    assert [await access.key_for_secret(tables, secret) for secret in (leaked_secret, kept_secret)] == [None, kept]
    assert await access.key_for_session(tables, 2, cookie, "cookie") is None
    assert [(pause.tool, pause.by) for pause in await world.app.pauses()] == [("refund", "ana")]
    assert ((await world.app.run(pay, ["a"])).status, PAID) == ("waiting", [])


@pytest.mark.parametrize(
    ("how", "expected"), [("rejected", ("review", "automatic")), ("capped", ("sampled", "sampled"))]
)
async def test_trust_that_was_lowered_stays_low(world, how, expected):
    app = world.app
    for id in "ab":
        await app.call(credit, {"invoice": id}, id=id)
        await approve_all(app)
        await app.resume(id)
    await world.back_up()
    if how == "rejected":  # and not counted yet
        await app.call(credit, {"invoice": "large"})
        await app.reject((await app.approvals())[0].id, by="finance")
    else:
        await Archive(app).set_trust("refunds", ceiling="sampled", by="ana")
    assert (await world.restore()).carried.trust_levels == 1
    assert [(each.level, each.ceiling) for each in await Archive(world.app).trust()] == [expected]


async def test_the_keys_and_amounts_of_lost_runs_are_carried_over(world):
    await world.app.run(pay, ["early"])
    await world.back_up()
    await world.app.run(pay, ["lost"], id="lost")
    restored = await world.restore()
    assert [(write.run, write.carried) for write in restored.lost_writes] == [("lost", True)]
    assert "by a run that was lost" in (await world.app.run(pay, ["lost"])).reason
    assert (await world.app.run(pay, ["over"])).status == "gave_up"
    assert PAID == ["early", "lost"]


@pytest.mark.parametrize("context", [None, {"ticket": 2}])
async def test_a_new_run_does_not_repeat_what_an_open_run_paid_in_the_lost_time(world, context):
    await world.app.run(pay, ["large", "x"], id="open")
    await approve_all(world.app)
    await world.back_up()
    await world.app.resume("open")
    assert [write.carried for write in (await world.restore()).lost_writes] == [True, True]
    app = world.app
    assert (await app.run(pay, ["x"], id="new", context=context)).status == "waiting"
    assert (await app.run(pay, ["over the cap"])).status == "gave_up"
    for receipt in ("first", "second"):
        await app.resume("open")
        [request] = [request for request in await app.approvals() if request.run_id == "open"]
        await app.resolve(request.id, by="ops", happened=True, result=receipt)
    assert (await app.resume("open")).output == ["first", "second"]
    assert (await app.resume("new")).output == (None if context else ["second"])
    assert (PAID, [use.used for use in await app.caps()], await verify_store(app)) == (["large", "x"], [800], [])


async def test_a_saga_that_finished_in_the_lost_time_is_not_undone_unasked(world):
    async def answer(packed):
        await world.app.answer((await world.app.approvals())[0].id, packed, by="ops")
        return await world.app.resume("r")

    await world.app.run(order, id="r")
    await world.back_up()
    assert (await answer(True)).status == "done"
    await world.restore()
    await answer(False)
    [doubt] = await world.app.approvals()
    await world.app.resolve(doubt.id, by="ops", happened=False)
    await world.app.resume("r")
    [request] = await world.app.approvals()
    assert (request.kind, request.tool) == ("approval", "release") and "a restore has lost writes" in request.reason


async def test_a_write_that_was_edited_in_the_lost_time_is_not_reported_as_it_was_asked(world):
    await world.app.run(pay, ["large"], id="r")
    await world.back_up()
    await world.app.approve((await world.app.approvals())[0].id, by="finance", args={"cents": 5})
    await world.app.resume("r")
    await world.restore()
    await approve_all(world.app)
    result = await world.app.resume("r")
    assert (result.status, result.report.done, PAID) == ("failed", [], ["large"])
    assert "with other arguments, in the time that was lost" in result.reason


async def test_a_new_run_with_the_id_of_a_lost_one_asks_before_it_writes(world):
    await world.app.run(pay, [])
    await world.back_up()
    await world.app.run(tipping, id="ticket-7")
    await world.restore()
    assert ((await world.app.run(tipping, id="ticket-7")).status, PAID) == ("waiting", ["tip"])
    assert (await world.app.run(tipping, id="ticket-8")).status == "done"


async def test_a_write_that_was_undone_and_made_again_is_not_made_a_third_time(world):
    await world.app.run(pay, [])
    await world.back_up()
    assert [(await world.app.run(book, fails)).status for fails in (True, False)] == ["failed", "done"]
    await world.restore()
    await world.app.run(book, False)
    assert PAID == ["room", "room"]


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
async def test_a_damaged_store_gives_what_can_be_read_and_deletes_nothing_by_mistake(world):
    await world.app.run(note, "kept", id="a", context={"customer": "cus_9"})
    await world.back_up()
    await world.app.pause(refund, by="ana")
    await world.app.aclose()
    [(page,)] = sql(path_of(world.url), "SELECT rootpage FROM sqlite_master WHERE name = 'memory_facts'")
    with path_of(world.url).open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    carried = (await world.restore()).carried
    assert (carried.unread, carried.pauses, carried.is_complete) == (["memories"], 1, False)
    assert await world.facts("cus_9") == ["kept"]


async def restore_and_die(url, file, replaces, step):
    """Dies just before the given transaction, or the given run of a program."""
    import subprocess

    from corridor.store.postgres.sql import PostgresSql
    from corridor.store.sqlite_file import SqliteFile

    calls = iter(range(10**6))

    def mortal(function):
        return lambda *args, **named: die() if next(calls) == step else function(*args, **named)

    SqliteFile.write, PostgresSql.once = mortal(SqliteFile.write), mortal(PostgresSql.once)
    subprocess.run, os.replace = mortal(subprocess.run), mortal(os.replace)
    async with App([], url) as app:
        await restore(app, file, replaces=replaces)


async def test_a_restore_that_is_killed_leaves_no_usable_store_that_has_lost_a_pause(world, tmp_path, request):
    await world.app.run(pay, ["secret"], id="order")
    await world.back_up()
    await erase(world.app, tenant="default", run="order", by="privacy")
    await world.app.pause(refund, by="ana")
    await world.app.aclose()
    outcomes, step, code = set(), 0, None
    while code != 0:
        url = request.getfixturevalue("postgres").new_database() if is_postgres(world.url) else tmp_path / f"{step}.db"
        code = await Child(restore_and_die, url, world.file, world.url, step).exit_code()
        async with App([], url) as app:
            try:
                events = [str([event async for event in app.events(run.id)]) for run in await app.runs()]
                outcomes.add((len(events), len(await app.pauses()), "secret" in str(events)))
            except StoreError as error:
                assert "loaded in part" in error.reason
                with pytest.raises(UsageError, match="cut short"):
                    await restore(app, world.file, replaces=world.url)
        step += 1
    assert outcomes == {(0, 0, False), (1, 1, False)}


async def test_a_replaced_store_that_is_missing_or_in_use_changes_nothing(world, tmp_path, request):
    await world.app.run(pay, ["large"], id="order")
    await world.back_up()
    if is_postgres(world.url):
        target, missing = (request.getfixturevalue("postgres").new_database() for _ in "12")
    else:
        target, missing = tmp_path / "new.db", tmp_path / "missing.db"
    await world.app.runtime.store.claim(await world.app.runtime.find("order", None), "a worker", 60)
    async with App([], target) as app:
        with pytest.raises(UsageError, match="no Corridor store"):
            await restore(app, world.file, replaces=missing)
        with pytest.raises(StoreError, match="in use"):
            await restore(app, world.file, replaces=world.url)
        with pytest.raises(UsageError, match="needs a backup"):
            await restore(app, replaces=world.url)
        assert await app.runs() == []
