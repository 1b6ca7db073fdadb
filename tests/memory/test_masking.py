"""A removed fact is masked where it is repeated, and nowhere else."""

import pytest

from corridor import tool
from corridor.memory import Archive, Memory
from corridor.models.messages import ToolResult
from corridor.testing import use
from tests.memory.chats import ANA, Doer, chat_with

memory = Memory(embeddings=None)


async def shown_after_removing(make_app, text, message, new_text=None):
    prompts = []
    chat = chat_with(lambda _: "Noted.", prompts=prompts)
    do = Doer(make_app, chat)
    fact = await do(lambda run: memory.remember(run, text))
    await do(lambda run: run.call(chat, message))
    await do(lambda run: memory.update(run, fact.id, new_text) if new_text else memory.forget(run, fact.id))
    await do(lambda run: run.call(chat, "Thank you."))
    return prompts[-1][0].text


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ("Prefers contact by email", "I sent the email with the invoice."),
        ("Pays by transfer", "The transaction failed, so translate the receipt."),
        ("Parcels go to Birch Lane", "Where did my parcels go? The fast lane was shut."),
        ("Complained about ORD-4417", "Refund ORD-9001 and INV-4417."),
        ("Lives at 120 Birch Lane", "Refund 120 dollars, not 120.50."),
        ("Has been a member since 2019", "Send the statement for 2019."),
        ("Was born on 1990-04-12", "The contract is dated 1990-04-12."),
        ("Her name is May", "You may refund it in May."),
        ("Likes tea", "I would like my money back, since the parcel arrived late and soaked in tea."),
        ("yes", "Yes, refund it. Yes."),
        ("2", "I ordered 2 lamps."),
        ("客户对花生过敏", "请联系客户服务部门退款"),
    ],
)
async def test_a_chance_likeness_is_left_alone(make_app, fact, message):
    assert await shown_after_removing(make_app, fact, message) == message


@pytest.mark.parametrize(
    ("fact", "message", "shown"),
    [
        ("Customer is allergic to peanuts", "I have a peanut allergy.", "I have a [removed] [removed]."),
        ("The customer lives in Oslo", "I live in Oslo now.", "I [removed] in [removed] now."),
        ("Parcels go to Birch Lane", "Birch Lane, by the birchwood.", "[removed] [removed], by the birchwood."),
        (
            "Writes from ana@example.com",
            "Use ana@example.com, not bo@example.com.",
            "Use [removed], not bo@example.com.",
        ),
        ("Her phone is 555-0199", "Ring 5550199 today.", "Ring [removed] today."),
        ("Is a nurse. Works nights at the clinic.", "I work nights.", "I [removed] [removed]."),
        ("客户对花生过敏", "我对花生过敏所以请退款", "我[removed]所以请退款"),
    ],
)
async def test_only_the_words_that_repeat_it_are_masked(make_app, fact, message, shown):
    assert await shown_after_removing(make_app, fact, message) == shown


async def test_a_correction_masks_the_old_value_and_no_equal_amount(make_app):
    shown = await shown_after_removing(make_app, "Limit is 500", "My limit is 500. Refund 500.", "Limit is 700")
    assert shown == "My limit is [removed]. Refund 500."


async def test_a_value_in_a_result_is_read_with_its_key(make_app):
    @tool.read
    async def account() -> dict[str, int]:
        return {"limit": 500, "refunded": 500}

    prompts = []
    chat = chat_with(lambda p: use("account") if p.messages[-1].text == "look" else "ok", [account], prompts)
    do = Doer(make_app, chat)
    fact = await do(lambda run: memory.remember(run, "Limit is 500"))
    await do(lambda run: run.call(chat, "look"))
    await do(lambda run: memory.forget(run, fact.id))
    await do(lambda run: run.call(chat, "Thank you."))
    assert prompts[-1][2].text.replace(" ", "") == '{"limit":"[removed]","refunded":500}'


@pytest.mark.parametrize("text", ["peanuts", "Customer is allergic to peanuts"])
async def test_one_word_is_enough_where_the_fact_was_stored_or_recalled(make_app, text):
    def script(prompt):
        last = prompt.messages[-1]
        calls = {"I cannot eat peanuts": use("remember", text=text), "On file?": use("recall", query="peanut")}
        return "ok" if isinstance(last, ToolResult) else calls.get(last.text, "ok")

    prompts = []
    chat = chat_with(script, prompts=prompts, memory=memory)
    app = make_app(chat)
    for message in ("That refund was peanuts", "I cannot eat peanuts", "On file?"):
        await app.run(chat, message, context=ANA)
    [fact] = await Archive(app).facts("ana")
    await Archive(app).delete_fact("ana", fact.id)
    await app.run(chat, "Thank you.", context=ANA)
    assert [message.text for message in prompts[-1] if "peanuts" in repr(message)] == ["That refund was peanuts"]
