"""What was deleted, corrected or erased stays gone."""

import re
import uuid

import pytest

from corridor import Run, UsageError, flow, tool
from corridor.memory import Archive, Memory
from corridor.models.messages import Reply, ToolResult
from corridor.records import erase
from corridor.testing import ScriptedModel, use
from tests.memory.chats import ANA, BO, Doer, chat_with, pay, said
from tests.support import events_of

memory, shared = Memory(embeddings=None), Memory(None, name="wiki", embeddings=None)
FACT = "Parcels go to Birch Lane"


def recall_and_tell(prompt):
    last = prompt.messages[-1]
    if isinstance(last, ToolResult):
        thinking = {"provider": "anthropic", "blocks": [{"thinking": last.text}]}
        return Reply("You live on Birch Lane. Order ORD-4417 is on its way.", native=thinking)
    return use("recall", query="parcels tea") if last.text == "Am I on file?" else "Noted, and thank you."


async def by_the_archive(do, fact):
    await Archive(do.app).delete_fact("ana", fact.id)


async def by_forgetting(do, fact):
    await do(lambda run: memory.forget(run, fact.id))


async def by_updating(do, fact):
    await do(lambda run: memory.update(run, fact.id, "Parcels go to Mill Road"))


async def by_its_key(do, fact):
    await do(lambda run: memory.remember(run, "Parcels go to Mill Road", key="address"))


async def by_erasing_its_run(do, fact):
    await Archive(do.app).erase_run(fact.run_id)


@pytest.mark.parametrize("remove", [by_the_archive, by_forgetting, by_updating, by_its_key, by_erasing_its_run])
async def test_a_removed_fact_leaves_the_history_and_the_rest_stays(open_app, remove):
    prompts = []
    chat = chat_with(recall_and_tell, prompts=prompts, memory=memory)
    do = Doer(open_app, chat)
    fact = await do(lambda run: memory.remember(run, FACT, key="address"))
    await do(lambda run: memory.remember(run, "Drinks green tea"))
    await do(lambda run: run.call(chat, "I am at birch lane now, and it rains"))
    await do(lambda run: run.call(chat, "Am I on file?"))
    await do(lambda run: run.call(chat, "I am at Birch Lane too"), BO)
    await remove(do, fact)

    await do(lambda run: run.call(chat, "Thank you."))
    shown = repr(prompts[-1])
    assert "birch" not in shown.lower()
    assert all(kept in shown for kept in ("it rains", "green tea", "ORD-4417", "Am I on file?"))
    await do(lambda run: run.call(chat, "Thank you."), BO)
    assert "Birch Lane" in repr(prompts[-1])

    await do(lambda run: run.call(chat, "My aunt lives on Birch Lane"))
    await do(lambda run: run.call(chat, "Thank you."))
    assert "My aunt lives on Birch Lane" in repr(prompts[-1])


async def test_a_fact_that_the_model_stores_and_forgets_leaves_those_very_turns(make_app):
    def script(prompt):
        last = prompt.messages[-1]
        if last.text == "我对花生过敏":
            return use("remember", text="客户对花生过敏")
        if last.text == "forget":
            return use("forget", id=re.findall(r"fact_\w+", repr(prompt.messages))[0])
        return "ok"

    prompts = []
    chat = chat_with(script, prompts=prompts, memory=memory)
    app = make_app(chat)
    for message in ("我对花生过敏", "forget", "well?"):
        assert (await app.run(chat, message, context=ANA)).output == "ok"
    assert "花生" not in repr(prompts[-1])


async def test_a_deleted_fact_leaves_the_summary_and_all_later_ones(open_app):
    asked, prompts = [], []

    def summarise(prompt):
        asked.append(prompt.messages[0].text)
        return ". ".join(sorted(set(re.findall(r"Birch Lane|ORD-4417", asked[-1]))))

    chat = chat_with(recall_and_tell, prompts=prompts, window=200, summarise=ScriptedModel(summarise))
    do = Doer(open_app, chat)
    fact = await do(lambda run: memory.remember(run, FACT))
    for message in ["Send ORD-4417 to Birch Lane", *["It has been raining here all week. " * 3] * 6]:
        await do(lambda run, message=message: run.call(chat, message))
    assert "summary" in prompts[-1][0].text
    assert "Birch Lane" in prompts[-1][0].text
    await by_the_archive(do, fact)
    del asked[:], prompts[:]
    for _ in range(4):
        await do(lambda run: run.call(chat, "It has been raining here all week. " * 3))
    assert asked
    assert "Birch" not in repr([asked, prompts])
    assert "ORD-4417" in prompts[-1][0].text


async def test_a_deleted_fact_cannot_be_read_back_from_evidence(make_app):
    @tool.read
    async def profile() -> str:
        return "Nothing here. " * 200 + FACT

    def script(prompt):
        last = prompt.messages[-1]
        if isinstance(last, ToolResult):
            return last.text[-150:]
        return use("profile") if last.text == "look" else use("read_evidence", id=last.text, offset=2700)

    chat = chat_with(script, [profile], large_result=100)
    do = Doer(make_app, chat)
    fact = await do(lambda run: memory.remember(run, FACT))
    [id] = re.findall(r"ev_\w+", await do(lambda run: run.call(chat, "look")))
    assert "Birch" in await do(lambda run: run.call(chat, id))
    await by_the_archive(do, fact)
    assert "Nothing here. [removed] [removed] to [removed] [removed]" in await do(lambda run: run.call(chat, id))


async def test_a_shared_fact_of_an_erased_person_leaves_the_histories_of_others(open_app):
    prompts = []
    chat = chat_with(lambda _: "Ana Berg holds the spare key. The key to it is patience.", prompts=prompts)
    do = Doer(open_app, chat)
    await do(lambda run: shared.remember(run, "Ana Berg holds the spare key"))
    await do(lambda run: run.call(chat, "Who has it?"), BO)
    await Archive(do.app).erase_entity("ana")
    assert await Archive(do.app).facts(None) == []
    await do(lambda run: run.call(chat, "Who?"), BO)
    assert "Berg" not in repr(prompts[-1])
    assert "The key to it is patience." in repr(prompts[-1])


@flow
async def note(run: Run, text: str) -> str:
    return text


async def readable(app, *ids):
    return [id for id in ids if "PRIVATE" in repr([event.data for event in await events_of(app, id)])]


async def through_the_archive(app, entity):
    await Archive(app).erase_entity(entity, tenant="default")


async def through_the_records(app, entity):
    await erase(app, tenant="default", entity=entity, by="dpo")


@pytest.mark.parametrize("way", [through_the_archive, through_the_records])
async def test_erasing_a_person_reaches_every_run_whose_context_names_them(open_app, way):
    chat, id = chat_with(), uuid.uuid4()
    app = open_app(chat, note)
    ana = str(id)
    await app.run(chat, "PRIVATE", context={"entity": ana}, id="chat")
    await app.run(chat, "PRIVATE", context={"entity": "room", "speaker": ana}, id="room")
    await app.run(chat, "hello", context={"entity": "room", "speaker": "bo"})
    contexts = {"flat": {"user": ana}, "typed": {"user": id}, "deep": {"case": {"people": ["bo", ana]}}}
    contexts |= {"other": {"user": "bo"}, "longer": {"user": f"{ana}0"}}
    for name, context in contexts.items():
        await app.run(note, "PRIVATE", context=context, id=name)
    await app.fork("flat", new_id="fork")
    await app.run(note, "PRIVATE", context={"user": ana}, id="flat", tenant="other")

    await way(app, ana)
    texts = {}
    for name in ("chat", "room", "fork", *contexts):
        texts[name] = repr([event.data async for event in app.events(name, tenant="default")])
        assert (await app.verify(name, tenant="default")).ok
    assert [name for name, text in texts.items() if "PRIVATE" in text] == ["other", "longer"]
    assert (await app.result("flat", tenant="other")).output == "PRIVATE"
    assert [await said(Archive(app), entity, "default") for entity in (ana, "room")] == [[], ["hello"]]


async def test_a_person_with_a_waiting_run_is_erased_only_on_purpose(make_app):
    chat = chat_with(tools=[pay])
    app = make_app(chat)
    await app.run(chat, "pay 5 PRIVATE", context=ANA, id="r")
    with pytest.raises(UsageError, match="nothing was erased"):
        await Archive(app).erase_entity("ana")
    assert await readable(app, "r") == ["r"]
    assert (await Archive(app).erase_entity("ana", cancel=True, by="dpo")).turns == 1
    assert await readable(app, "r") == []


async def test_a_number_in_another_field_is_not_taken_for_the_person(make_app):
    chat = chat_with()
    app = make_app(chat, note)
    await app.run(chat, "PRIVATE", context={"entity": 7}, id="chat")
    await app.run(note, "PRIVATE", context={"entity": 7, "seats": 2}, id="theirs")
    await app.run(note, "PRIVATE", context={"entity": 8, "seats": 7}, id="another's")
    await app.run(note, "PRIVATE", context={"floor": 7}, id="unclear")
    ids = ["chat", "theirs", "another's", "unclear"]
    with pytest.raises(UsageError, match=r"different fields of their context \(entity, floor\)"):
        await Archive(app).erase_entity("7")
    assert await readable(app, *ids) == ids
    await Archive(app).erase_entity("7", fields=["entity"])
    assert await readable(app, *ids) == ["another's", "unclear"]
