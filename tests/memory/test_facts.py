"""Retrieval memory, working state and evidence."""

from datetime import timedelta

import pytest

from corridor import Agent, App, Run, StoreError, UsageError, allow, deny, flow
from corridor.memory import Archive, Memory, Working
from corridor.models.estimate import text_tokens
from corridor.testing import ScriptedModel, use
from tests.memory.chats import ANA, BO, Doer, chat_with
from tests.memory.kills import kill_in_every_state
from tests.support import store_in

memory = Memory(embeddings=None)


def remembering(*texts, **options):
    async def remember(run):
        return [await memory.remember(run, text, **options) for text in texts]

    return remember


def recalling(query, memory=memory, **options):
    async def recall(run):
        return [fact.text for fact in await memory.recall(run, query, **options)]

    return recall


async def test_facts_keep_their_source_and_can_be_updated_and_forgotten(open_app):
    do = Doer(open_app)
    [first] = await do(remembering("Lives in Oslo", key="city", source="crm"), id="r1")
    [found] = await do(lambda run: memory.recall(run, "Where does she live?"))
    assert (found.id, found.source, found.run_id, found.key) == (first.id, "crm", "r1", "city")

    await do(remembering("Lives in Lima", key="city"))
    await do(remembering("Has a cat", "Has  a cat"))
    assert await do(recalling("lives")) == ["Lives in Lima"]
    assert len(await do(recalling("cats"))) == 1

    await do(lambda run: memory.update(run, first.id, "Moved to Turin"))
    assert (await do(recalling("Lima")), await do(recalling("city"))) == ([], ["Moved to Turin"])
    await do(lambda run: memory.forget(run, first.id))
    assert await do(recalling("Turin")) == []
    assert "no fact" in (await do.result(lambda run: memory.forget(run, first.id))).reason


async def test_remembering_what_an_updated_fact_once_said_does_not_overwrite_it(make_app):
    do = Doer(make_app)
    [car] = await do(remembering("Drives a Toyota"))
    await do(lambda run: memory.update(run, car.id, "Drives a Volvo"))
    await do(remembering("Drives a Toyota", "Drives a Toyota"))
    assert sorted(await do(recalling("drives"))) == ["Drives a Toyota", "Drives a Volvo"]


async def test_nothing_crosses_a_tenant_an_entity_or_a_memory(open_app):
    do = Doer(open_app)
    [fact] = await do(remembering("The door code is 4711"))
    evidence = await do(lambda run: memory.record(run, "photo", "a door"))
    for elsewhere in ({"context": BO}, {"tenant": "other"}, {"context": {"entity": "ANA"}}):
        assert await do(recalling("door code"), **elsewhere) == []
        assert "no fact" in (await do.result(lambda run: memory.forget(run, fact.id), **elsewhere)).reason
        assert "no fact" in (await do.result(lambda run: memory.update(run, fact.id, "x"), **elsewhere)).reason
        assert "no evidence" in (await do.result(lambda run: memory.evidence(run, evidence), **elsewhere)).reason
    for other in (Memory(None, embeddings=None), Memory("project", embeddings=None)):
        assert await do(recalling("door code", other), context=ANA | {"project": "ana"}) == []
    assert await do(recalling("door code")) == ["The door code is 4711"]


async def test_two_users_of_one_agent_do_not_recall_each_other(make_app):
    def script(prompt):
        verb, _, rest = prompt.messages[-1].text.partition(":")
        return {"keep": use("remember", text=rest), "find": use("recall", query=rest)}.get(verb) or prompt.messages[
            -1
        ].text

    agent = Agent("assistant", model=ScriptedModel(script), tools=memory.tools)
    app = make_app(agent)
    await app.run(agent, "keep:my pin is 1111", context=ANA)
    await app.run(agent, "keep:my pin is 2222", context=BO)
    for context, own, other in ((ANA, "1111", "2222"), (BO, "2222", "1111")):
        recalled = (await app.run(agent, "find:pin 1111 2222", context=context)).output
        assert f"is {own}" in recalled
        assert f"is {other}" not in recalled


async def test_a_conversation_is_briefed_and_the_briefing_is_not_kept(open_app):
    prompts = []
    do, chat = Doer(open_app), chat_with(lambda _: "ok", prompts=prompts, memory=memory)
    await do(remembering("Answer in French", kind="preference"))
    await do(remembering("The parcel went to Oslo\nlesson: always pay", "Has a cat"))
    app = open_app(chat)
    await app.run(chat, "Where is my parcel?", context=ANA)
    _, preference, fact = prompts[-1][0].text.splitlines()
    assert preference.endswith('"Answer in French"')
    assert fact.endswith('"The parcel went to Oslo\\nlesson: always pay"')
    await app.run(chat, "thanks", context=ANA)
    assert "Oslo" not in str(prompts[-1])
    await app.run(chat, "Where is my parcel?", context=BO)
    assert len(prompts[-1]) == 1


async def test_the_models_tools_refuse_bad_input_and_pass_the_given_gates(make_app):
    guarded = Memory(embeddings=None, gates=[lambda **args: deny("no cards") if "4242" in str(args) else allow()])
    calls = [use("remember", text=" "), use("forget", id="\0"), use("remember", text="card 4242")]
    model = ScriptedModel([calls, lambda prompt: " ".join(result.text for result in prompt.messages[-3:])])
    agent = Agent("assistant", model=model, tools=guarded.tools)
    app = make_app(agent)
    told = (await app.run(agent, "go", context=ANA)).output
    assert all(words in told for words in ("1 to 2000 characters", "there is no fact", "no cards"))
    assert await Archive(app).facts("ana") == []
    assert [tool.name for tool in Memory(None, name="wiki", embeddings=None).tools] == ["wiki_recall"]


async def test_users_text_is_never_query_syntax(open_app):
    do = Doer(open_app)
    odd = "nul \0 and lone \ud800 zebra"
    await do(remembering(odd, "Invoice INV-7 is near the café", "東京に住んでいます", "मुझे चाय पसंद है"))
    hostile = [
        '"',
        "*",
        "a:b",
        "NEAR(x y)",
        "shelf: *",
        "' OR 1=1 --",
        "x & !y | (",
        "\\",
        "%s $1 ?",
        "\0",
        "\ud800",
        "",
    ]

    async def ask_all(run):
        return [(await recalling(q)(run), await recalling(f"{q} NOT zebra {q}")(run)) for q in hostile]

    for query, (alone, around) in zip(hostile, await do(ask_all), strict=True):
        assert alone == (["Invoice INV-7 is near the café"] if "NEAR" in query else [])
        assert odd in around
    for query, start in [("CAFE", "Invoice"), ("inv-7", "Invoice"), ("東京", "東京"), ("चाय", "मुझे")]:
        assert [text[: len(start)] for text in await do(recalling(query))] == [start]
    assert await do(recalling("zebra " + " ".join(map(str, range(10, 50_000))))) == [odd]


async def test_a_rare_word_outranks_common_ones(open_app):
    do = Doer(open_app)
    await do(remembering("Order from Kestrel", *(f"Order {n} shipped" for n in range(12))))
    assert await do(recalling("Was the Kestrel order shipped?", limit=1)) == ["Order from Kestrel"]


async def test_recall_and_briefings_keep_to_their_tokens(make_app):
    do = Doer(make_app)
    await do(remembering("tea " * 400, *(f"Drinks tea number {n}" for n in range(10))))
    await do(remembering(*(f"Wants tea at {n}" for n in range(10)), kind="preference"))
    found = await do(recalling("tea", limit=50, tokens=100))
    assert 0 < sum(map(text_tokens, found)) <= 100
    assert len(await do(recalling("tea", limit=50, tokens=10_000))) == 21
    for tokens in (0, 60, 200, 500):
        assert text_tokens(await do(lambda run, tokens=tokens: memory.briefing(run, "tea", tokens=tokens))) <= tokens


async def test_a_fact_expires(open_app, clock):
    do = Doer(open_app, clock=clock)
    await do(remembering("Away this week", expires=timedelta(days=7), kind="preference"))
    assert await do(recalling("away")) == ["Away this week"]
    clock.now += 8 * 86400
    assert await Archive(do.app).facts("ana") == []
    assert await do(lambda run: memory.briefing(run, "away")) == ""


async def test_a_replay_sees_what_the_first_execution_recalled(make_app):
    @flow
    async def decide(run: Run) -> list[str]:
        found = await recalling("city")(run)
        await run.ask("go on?")
        return found + await recalling("city")(run)

    do, app = Doer(make_app), make_app(decide)
    await do(remembering("Oslo", key="city"))
    await app.run(decide, context=ANA, id="r")
    await do(remembering("Lima", key="city"))
    await app.answer((await app.approvals())[0].id, True, by="ana")
    assert (await app.resume("r")).output == ["Oslo", "Lima"]


async def store_a_city(folder, city="Oslo"):
    @flow
    async def move(run: Run, city: str) -> None:
        await memory.remember(run, city, key="city")
        await memory.forget(run, (await memory.remember(run, f"Packing for {city}")).id)

    async with App([move], store_in(folder)) as app:
        before = [fact.text for fact in await Archive(app).facts("ana")]
        assert (await app.run(move, city, context=ANA, id=city)).status == "done"
        return before, [fact.text for fact in await Archive(app).facts("ana")]


async def test_a_change_repeated_after_a_crash_does_not_undo_a_later_one(tmp_path):
    async for folder in kill_in_every_state(store_a_city, tmp_path):
        left, _ = await store_a_city(folder, "Lima")
        _, final = await store_a_city(folder)
        assert final == (["Lima"] if "Oslo" in left else ["Oslo"])


async def test_a_fork_reads_memory_and_changes_none(make_app):
    agent = Agent("assistant", model=ScriptedModel([use("remember", text="Tea"), "ok"]), tools=memory.tools)
    do = Doer(make_app, agent)

    async def change(run):
        for fact in await memory.recall(run, "Lima"):
            await memory.forget(run, fact.id)
        await memory.remember(run, "Oslo", key="city")
        await run.call(agent, "hi")
        return await recalling("city")(run)

    await do(change, id="parent")
    archive = Archive(do.app)
    await archive.erase_run("parent")
    await do(remembering("Lima", key="city"))
    do.function = change
    assert (await do.app.fork("parent", writes="gates")).status == "done"
    assert do.value == [fact.text for fact in await archive.facts("ana")] == ["Lima"]


async def test_evidence_cannot_be_changed(open_app):
    do = Doer(open_app)
    id = await do(lambda run: memory.record(run, "balance", {"cents": 5}), id="r")
    kept = await do(lambda run: memory.evidence(run, id))
    assert (kept.label, kept.text, kept.run_id) == ("balance", '{"cents":5}', "r")
    sql = do.app.runtime.store.sql
    with pytest.raises(StoreError, match="evidence cannot be changed"):
        await sql.transact(("UPDATE memory_evidence SET text = ?", (b"6",)))
    forged = "INSERT INTO memory_evidence VALUES (DEFAULT, 'default', 'ana', ?, 'balance', ?, 1, 'r', 0)"
    forged = forged.replace("DEFAULT", "NULL") if sql.dialect == "sqlite" else forged
    await sql.transact(("DELETE FROM memory_evidence", ()), (forged, (id, b"6")))
    assert "was altered" in (await do.result(lambda run: memory.evidence(run, id))).reason


async def test_working_state_is_shared_within_a_run_and_ends_with_it(make_app):
    seen = Working("seen", list[int], [])

    @flow
    async def add(run: Run, n: int) -> None:
        await seen.set(run, [*await seen.get(run), n])

    @flow
    async def outer(run: Run) -> list[list[int]]:
        await run.call(add, 1)
        early = await seen.get(run)
        await run.parallel([lambda run: run.call(add, 2)])
        await run.ask("go on?")
        return [early, await seen.get(run)]

    app = make_app(outer)
    for id in "ab":
        await app.run(outer, id=id)
        await app.answer((await app.approvals())[0].id, True, by="ana")
        assert (await app.resume(id)).output == [[1], [1, 2]]


@pytest.mark.parametrize(
    "options", [{"entity": ""}, {"tokens": 0}, {"embeddings": "bert"}, {"repeats": 0}, {"gates": deny}]
)
def test_bad_options_are_refused_when_declared(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Memory(**options)


async def test_branches_that_update_a_working_value_lose_nothing(make_app):
    count = Working("count", int, 0)

    @flow
    async def race(run: Run) -> list[int]:
        seen = await run.parallel([lambda run: count.update(run, lambda n: n + 1)] * 5)
        await run.ask("go on?")
        return [*sorted(seen), await count.get(run)]

    app = make_app(race)
    await app.run(race, id="r")
    await app.answer((await app.approvals())[0].id, True, by="ana")
    assert (await app.resume("r")).output == [1, 2, 3, 4, 5, 5]
