"""Erasing a person takes nothing of another's, and does not guess whose a run is."""

import pytest

from corridor import Run, UsageError, flow
from corridor.memory import Archive, Memory
from corridor.records import erase, prune
from tests.memory.chats import chat_with, said


@flow
async def note(run: Run, text: str) -> str:
    return text


async def erased(app, entity, *fields):
    return (await erase(app, tenant="default", entity=entity, fields=fields, by="dpo")).runs


@pytest.mark.parametrize("pruned", [False, True])
@pytest.mark.parametrize("id", ["cus_9", "1001"])
async def test_a_run_that_only_mentions_the_person_stays(open_app, clock, id, pruned):
    app = open_app(note, clock=clock)
    await app.run(note, "theirs", context={"customer": id, "channel": "web"}, id="theirs")
    await app.run(note, "other", context={"customer": "cus_4", "referred_by": id}, id="other")
    if pruned:
        clock.now += 100
        await prune(app, 50, by="cron")
    with pytest.raises(UsageError, match=r"nothing was erased.*customer.*--field"):
        await Archive(app).erase_entity(id)
    assert await erased(app, id, "customer") == ["theirs"]
    with pytest.raises(UsageError, match="nothing was erased"):  # the mention is now all that there is
        await erased(app, id)
    assert (await app.result("other")).output == (None if pruned else "other")


@pytest.mark.parametrize(
    "context",
    [{"order": "A7"}, {"customer": "cus_4", "user": "A7"}, {"customer": ["cus_4", "A7"]}, {"referrer": {"user": "A7"}}],
)
async def test_one_field_is_not_thereby_the_right_one(make_app, context):
    app = make_app(note)
    await app.run(note, "other", context=context, id="other")
    with pytest.raises(UsageError, match="nothing was erased"):
        await erased(app, "A7")
    assert (await app.result("other")).output == "other"


async def test_a_usual_field_or_a_conversations_needs_no_naming(make_app):
    chat = chat_with(entity="member")
    app = make_app(chat, note)
    await app.run(note, "a", context={"customer_id": "cus_9", "channel": "web"}, id="a")
    await app.run(chat, "b", context={"member": "ana", "payer": "ana"}, id="b")
    await app.run(note, "c", context={"member": "ana", "channel": "web"}, id="c")
    assert [await erased(app, "cus_9"), await erased(app, "ana")] == [["a"], ["b", "c"]]


async def test_a_second_field_of_their_own_run_does_not_pass_for_the_id(make_app):
    chat = chat_with(entity="member")
    app = make_app(chat, note)
    await app.run(chat, "hello", context={"member": "ana", "payer": "ana"})
    await app.run(note, "other", context={"member": "bo", "payer": "ana"})
    with pytest.raises(UsageError, match="member, payer"):
        await erased(app, "ana")
    assert await said(Archive(app)) == ["hello"]


@pytest.mark.parametrize("pruned", [False, True])
async def test_the_memory_of_an_order_with_an_equal_id_stays(make_app, clock, pruned):
    orders = Memory("order", embeddings=None)

    @flow
    async def pack(run: Run) -> None:
        await orders.remember(run, "Is fragile")

    app = make_app(pack, note, clock=clock)
    await app.run(note, "theirs", context={"customer": 7})
    await app.run(pack, context={"customer": 8, "order": 7})
    if pruned:
        clock.now += 100
        await prune(app, 50, by="cron")
    with pytest.raises(UsageError, match=r"nothing was erased.*--field"):
        await erased(app, "7")
    with pytest.raises(UsageError, match=r"nothing was erased.*conversation or memory.*--run"):
        await erased(app, "7", "customer")
    assert [fact.text for fact in await Archive(app).facts("7")] == ["Is fragile"]


async def test_an_event_that_only_mentions_the_person_stays(make_app):
    app = make_app(note)
    await app.send("paid", "theirs", {"customer": "cus_9"})
    await app.send("paid", "other", {"customer": "cus_4", "referred_by": "cus_9"})
    with pytest.raises(UsageError, match="customer, referred_by"):
        await erased(app, "cus_9")
    await erased(app, "cus_9", "customer")
    assert [event.key for event in await app.unclaimed()] == ["other"]


async def test_an_equal_id_in_two_organisations_is_not_taken_for_one_person(make_app):
    app = make_app(note)
    for org in ("o1", "o2"):
        await app.run(note, org, context={"org": org, "user": "ines"}, id=org)
    with pytest.raises(UsageError, match=r"nothing was erased.*organisations.*--run"):
        await erased(app, "ines")
    assert [(await app.result(org)).output for org in ("o1", "o2")] == ["o1", "o2"]
