"""A customer takes a refund back while it waits for approval. Whoever decides must see that."""

from corridor import Agent, App, Conversation, tool
from corridor.testing import ScriptedModel, use
from corridor.views.later_messages import later_messages
from tests.server.test_console import sign_in, words_in


@tool.write
async def refund(cents: int) -> None: ...


chat = Conversation(
    "chat",
    Agent("a", model=ScriptedModel([use("refund", cents=900), "Done.", "Noted."]), tools=[refund]),
    entity="customer",
)


async def test_a_request_shows_the_messages_that_wait_behind_it(serve, anywhere):
    async with serve(App([chat], store=anywhere)) as site:
        app, admin, person = site.app, await site.client(), await sign_in(site)
        for customer in (7, 8):
            await app.run(chat, "Refund me", tenant="acme", context={"customer": customer})
        request, other = await app.approvals(tenant="acme")
        later = await app.run(chat, "<b>STOP</b>", tenant="acme", context={"customer": 7})

        items = (await admin.get("/v1/approvals")).json()["items"]
        assert {each["id"]: each["later_messages"] for each in items} == {
            request.id: [{"run_id": later.id, "text": "<b>STOP</b>"}],
            other.id: [],
        }
        theirs = await site.client(context={"customer": 7})
        assert [each["later_messages"] for each in (await theirs.get("/v1/approvals")).json()["items"]] == [[]]

        unaware = await person.submit(f"/approvals/{request.id}/approve", read="")
        assert unaware.status_code == 409 and "STOP" in words_in(unaware) and "<b>STOP" not in unaware.text
        assert (await person.submit(f"/approvals/{request.id}/approve", read=later.id)).status_code == 303


async def test_looking_makes_no_table(app_on):
    app = app_on(refund)
    await app.call(refund, {"cents": 1})
    sql = app.runtime.store.sql
    assert await later_messages(sql, await app.approvals()) == {}
    assert await sql.read("SELECT 1 FROM features WHERE name = 'memory'") == []
