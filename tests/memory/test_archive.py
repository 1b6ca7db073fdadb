"""Lessons; and reading and erasing from outside a run."""

import pytest

from corridor import NotFound, ToolError, UsageError, flow, tool
from corridor.memory import Archive, Memory
from corridor.memory.erasure import Erased
from corridor.models.messages import User
from corridor.testing import use
from tests.memory.chats import ANA, BO, Doer, approve_all, chat_with, pay, said

memory, shared = Memory(embeddings=None), Memory(None, name="wiki", embeddings=None)


@tool.read
async def invoice(id: str) -> str:
    """Fetch an invoice."""
    raise ToolError(f"{id} is no invoice id: they start with INV")


def look_up(prompt):
    last = prompt.messages[-1]
    return [use("invoice", id=f"{last.text}{n}") for n in range(3)] if isinstance(last, User) else "sorry"


async def test_a_failure_becomes_a_lesson_when_it_recurs_in_another_run_and_lapses(open_app, clock):
    prompts = []
    chat = chat_with(look_up, [invoice], prompts, memory=[memory, shared])
    app = open_app(chat, clock=clock)
    archive = Archive(app)
    await app.run(chat, "a", context=ANA, id="first")
    await app.run(chat, "b", context=BO)
    await app.fork("first")
    assert await archive.lessons("ana") == []

    await app.run(chat, "c", context=ANA)
    [lesson] = await archive.lessons("ana")
    assert (lesson.kind, lesson.runs) == ("failure", 2)
    await app.run(chat, "d", context=ANA)
    assert 'lesson: "invoice failed: c2 is no invoice id' in prompts[-2][-2].text
    assert await archive.lessons("bo") == await archive.lessons(None) == await archive.lessons("ana", tenant="x") == []

    clock.now += 91 * 86400
    assert await archive.lessons("ana") == []


async def test_a_reviewers_rejection_or_edit_is_a_lesson_at_once(open_app):
    chat = chat_with(memory=memory)
    app = open_app(chat)
    archive = Archive(app)
    await app.run(chat, "pay 900", context=ANA)
    await app.reject((await app.approvals())[0].id, by="finance", reason="never above the invoice")
    await app.run(chat, "pay 70", context=ANA)
    await app.work(until_idle=True)
    await approve_all(app, args={"cents": 7})
    await app.run(chat, "pay 1", context=ANA)
    await app.work(until_idle=True)
    await approve_all(app, args={"cents": 1})
    await app.work(until_idle=True)
    edited, rejected = await archive.lessons("ana")
    assert edited.text == "A reviewer corrected pay(cents=70), changing cents to 7."
    assert rejected.text == "A reviewer rejected pay(cents=900). They said: never above the invoice"
    assert await Doer(open_app)(lambda run: memory.lessons(run, "my invoice")) == [rejected, edited]

    with pytest.raises(NotFound):
        await archive.delete_lesson("bo", edited.id)
    await archive.delete_lesson("ana", edited.id)
    assert await archive.lessons("ana") == [rejected]


async def populate(open_app):
    chat = chat_with(look_up, [invoice, pay], memory=memory)
    do = Doer(open_app, chat)
    for tenant, entity in [("acme", "ana"), ("acme", "bo"), ("other", "ana")]:

        async def work(run, secret=f"secret{tenant}{entity}"):
            await run.call(chat, secret)
            await memory.remember(run, f"{secret} {run.id}")
            await shared.remember(run, f"{secret} {run.id}")
            await memory.record(run, "note", secret)

        for n in (1, 2):
            await do(work, {"entity": entity}, tenant=tenant, id=f"{entity}{n}")
    return do, Archive(do.app)


async def holdings(archive, tenant, entity):
    lists = (archive.turns, archive.facts, archive.lessons, archive.runs)
    return [len(await listing(entity, tenant=tenant)) for listing in lists]


async def test_erasing_a_run_an_entity_and_a_tenant_takes_theirs_and_no_others(open_app):
    do, archive = await populate(open_app)
    assert await archive.entities(tenant="acme") == ["ana", "bo"]
    assert await holdings(archive, "acme", "ana") == [2, 2, 1, 2]

    assert await archive.erase_run("ana1", tenant="acme") == Erased(turns=1, facts=2, evidence=1, lessons=1)
    assert await holdings(archive, "acme", "ana") == [1, 1, 0, 1]
    assert await archive.erase_entity("ana", tenant="acme") == Erased(turns=1, facts=2, evidence=1, lessons=1)
    assert await holdings(archive, "acme", "ana") == [0, 0, 0, 0]
    assert [fact.text for fact in await archive.facts(None, tenant="acme")] == ["secretacmebo bo2", "secretacmebo bo1"]
    assert await holdings(archive, "acme", "bo") == [2, 2, 1, 2]

    await archive.erase_tenant("acme")
    assert await holdings(archive, "acme", "bo") == [0, 0, 0, 0]
    assert await holdings(archive, "other", "ana") == [2, 2, 1, 2]
    assert await said(archive, "ana", "other") == ["secretotherana"] * 2
    assert len(await do(lambda run: memory.recall(run, "secretotherana"), tenant="other")) == 2


async def test_a_person_is_erased_from_a_store_in_which_memory_was_never_used(open_app):
    @flow
    async def greet(run, name: str) -> str:
        return f"Hello, {name}"

    app = open_app(greet)
    result = await app.run(greet, "Ana Ruiz", context={"customer": "ana"})
    assert await Archive(app).erase_entity("ana") == Erased(turns=0, facts=0, evidence=0, lessons=0)
    assert "Ruiz" not in str([event.data async for event in app.events(result.id)])


async def test_erased_words_leave_the_text_index(make_app):
    do, archive = await populate(make_app)
    sql = do.app.runtime.store.sql

    async def index():
        return b"".join(block for (block,) in await sql.read("SELECT block FROM memory_words_data"))

    assert b"otherana" in await index()
    await archive.erase_tenant("other")
    assert b"otherana" not in await index()


async def test_facts_are_paged_and_deleted_only_by_their_owner(open_app):
    _, archive = await populate(open_app)
    [older] = await archive.facts("ana", tenant="acme", offset=1, limit=1)
    assert older.run_id == "ana1"
    for entity, tenant, id in [("bo", "acme", older.id), ("ana", "other", older.id), ("ana", "acme", "\0")]:
        with pytest.raises(NotFound):
            await archive.delete_fact(entity, id, tenant=tenant)
    await archive.delete_fact("ana", older.id, tenant="acme")
    assert [fact.run_id for fact in await archive.facts("ana", tenant="acme")] == ["ana2"]


async def test_a_missing_tenant_or_entity_never_means_all(make_app):
    archive = Archive(make_app(multi_tenant=True))
    for mistake in (archive.facts("ana"), archive.erase_entity("", tenant="acme"), archive.erase_tenant(None)):
        with pytest.raises(UsageError):
            await mistake
