"""An equal id in another organisation of the tenant opens no history and no memory."""

import asyncio

import pytest

from corridor.memory import Archive, Memory
from corridor.memory.tables import memory_sql
from corridor.records import erase, prune
from tests.memory.chats import Doer, approve_all, chat_with, said

memory = Memory(embeddings=None)
O1, O2 = {"org": "o1", "entity": "ana"}, {"org": "o2", "entity": "ana"}


@pytest.mark.parametrize("name", ["org", "org_id", "organizationId", "company"])
async def test_another_organisation_is_shown_no_history(open_app, clock, name):
    prompts = []
    chat = chat_with(prompts=prompts)
    app = open_app(chat, clock=clock)
    await app.run(chat, "secret", context={name: "o1", "entity": "ana"})
    clock.now += 100
    await prune(app, 50, by="cron")
    other = await app.run(chat, "hello", context={name: "o2", "entity": "ana"})
    assert (other.status, len(prompts)) == ("failed", 1)
    assert "another organisation" in other.reason and "tenant=" in other.reason
    assert (await app.run(chat, "again", context={name: "o1", "entity": "ana"})).output == "heard secret, again"


async def test_another_organisation_neither_reads_nor_changes_a_memory(open_app):
    do = Doer(open_app)
    await do(lambda run: memory.remember(run, "Lives in Oslo", key="home"), O1)
    assert (await do.result(lambda run: memory.recall(run, "Oslo"), O2)).status == "failed"
    assert (await do.result(lambda run: memory.remember(run, "Lives in Rome", key="home"), O2)).status == "failed"
    assert [fact.text for fact in await do(lambda run: memory.recall(run, "lives"), O1)] == ["Lives in Oslo"]


async def test_contexts_that_differ_otherwise_share_one_history(make_app):
    chat = chat_with()
    app = make_app(chat)
    await app.run(chat, "a", context={"entity": "ana"})
    await app.run(chat, "b", context={**O1, "ticket": 1})
    await app.run(chat, "c", context={"org": {"id": "o1", "name": "One"}, "entity": "ana", "ticket": 2})
    assert (await app.run(chat, "d", context={"entity": "ana", "speaker": "bo"})).output == "heard a, b, c, d"


async def test_of_two_organisations_that_race_one_gets_the_id(open_app):
    chat = chat_with()
    app = open_app(chat)
    results = await asyncio.gather(*(app.run(chat, context["org"], context=context) for context in (O1, O2)))
    assert sorted(result.status for result in results) == ["done", "failed"]
    assert len(await said(Archive(app))) == 1


async def test_a_history_from_before_organisations_were_recorded_stays_with_its_own(open_app):
    chat = chat_with()
    app = open_app(chat)
    await app.run(chat, "pay 5", context=O1, id="waiting")
    await memory_sql(app.runtime.store).transact(("UPDATE entity_runs SET organisation = NULL", ()))
    assert (await app.run(chat, "hello", context=O2)).status == "failed"
    await approve_all(app)
    assert (await app.resume("waiting")).output == "paid 5"
    assert (await app.run(chat, "again", context=O1)).output == "heard pay 5, again"


async def test_an_erased_id_is_free_again(make_app):
    chat = chat_with()
    app = make_app(chat)
    await app.run(chat, "secret", context=O1)
    await erase(app, tenant="default", entity="ana", by="dpo")
    assert (await app.run(chat, "hello", context=O2)).output == "heard hello"
