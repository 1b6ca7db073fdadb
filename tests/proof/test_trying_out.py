"""`check=True`: an edit or an answer is judged before it is accepted."""

from datetime import date

import pytest
from pydantic import BaseModel, field_validator

from corridor import Agent, Conversation, Denied, InvalidValue, after, allow, ask, cap, deny, flow, tool, up_to
from corridor.testing import ScriptedModel, use
from tests.tools.bank import asked, calling, payer

LARGE = {"invoice": "a", "cents": 9000}


def not_round(cents: int):
    return deny("no round amounts") if cents == 1000 else allow()


async def snapshot(app, id):
    return [event.seq async for event in app.events(id)], await app.approvals(), await app.caps()


@pytest.mark.parametrize(("cents", "why"), [(0, "above 0"), (1000, "no round amounts"), (20_000, "daily")])
async def test_an_edit_that_a_gate_denies_changes_nothing(app_on, cents, why):
    paid = []
    pay = calling(payer(paid, up_to(cents=5000), not_round, cap("daily", sum="cents", at_most=10_000, over="deny")))
    app = app_on(pay)
    run = await app.run(pay, LARGE)
    request, before = await asked(app, run), await snapshot(app, run.id)
    with pytest.raises(Denied, match=why):
        await app.approve(request.id, by="fin", args={"cents": cents}, check=True)
    assert (await snapshot(app, run.id), paid) == (before, [])
    assert await app.approve(request.id, by="fin", args={"cents": 7000}, check=True) == "accepted"
    assert paid == []
    assert ((await app.resume(run.id)).status, paid) == ("done", [("a", 7000)])


async def test_each_of_two_approvers_edits_is_judged(make_app):
    pay = calling(payer([], lambda: ask("large", approvers=2), not_round))
    app = make_app(pay)
    run = await app.run(pay, LARGE)
    assert await app.approve((await asked(app, run)).id, by="one", args={"cents": 700}, check=True) == "counted"
    revised = await asked(app, run)
    with pytest.raises(Denied, match="round"):
        await app.approve(revised.id, by="two", args={"cents": 1000}, check=True)
    assert await app.approve(revised.id, by="two", check=True) == "accepted"


async def test_beside_another_held_write_which_is_not_sent(make_app):
    paid = []
    refund = payer(paid, up_to(cents=5000))

    @flow
    async def both(run):
        await run.parallel([lambda run, name=name: run.call(refund, name, 9000) for name in "ab"])

    app = make_app(both)
    await app.run(both)
    first, second = await app.approvals()
    await app.approve(first.id, by="fin")
    with pytest.raises(Denied):
        await app.approve(second.id, by="fin", args={"cents": -1}, check=True)
    assert paid == []


@tool.read
def look(invoice: str) -> bool:
    return True


async def test_gates_see_the_earlier_turns_of_a_conversation(app_on):
    refund = payer([], after(look, match=["invoice"]), up_to(cents=5000))
    model = ScriptedModel([use("look", invoice="a"), "seen", use("refund", **LARGE), "done"])
    chat = Conversation("chat", Agent("support", model=model, tools=[look, refund]))
    app = app_on(chat)
    await app.run(chat, "look", context={"entity": "c"})
    run = await app.run(chat, "pay", context={"entity": "c"})
    request = await asked(app, run)
    with pytest.raises(Denied, match="call look"):
        await app.approve(request.id, by="fin", args={"invoice": "b"}, check=True)
    assert await app.approve(request.id, by="fin", args={"cents": 100}, check=True) == "accepted"
    assert (await app.resume(run.id)).output == "done"


async def test_gates_see_the_session_of_a_call(app_on):
    paid = []
    app = app_on(look, payer(paid, after(look, match=["invoice"]), up_to(cents=5000)))
    await app.call(look, {"invoice": "a"}, session="s")
    [request] = (await app.call("refund", LARGE, session="s")).requests
    with pytest.raises(Denied, match="call look"):
        await app.approve(request.id, by="fin", args={"invoice": "b"}, check=True)
    assert await app.approve(request.id, by="fin", args={"cents": 100}, check=True) == "accepted"


async def test_an_edited_read(make_app):
    fetched = []

    @tool.read(gates=[lambda url: deny("not there") if "evil" in url else ask("outside")])
    def fetch(url: str) -> None:
        fetched.append(url)

    app = make_app(fetch)
    [request] = (await app.call(fetch, {"url": "one"})).requests
    with pytest.raises(Denied, match="not there"):
        await app.approve(request.id, by="fin", args={"url": "evil"}, check=True)
    assert (await app.approve(request.id, by="fin", args={"url": "two"}, check=True), fetched) == ("accepted", [])


async def test_an_edit_of_an_answer_meets_the_checks(make_app):
    checks = [lambda text: ask("read it"), lambda text: deny("no promises") if "promise" in text else allow()]
    agent = Agent("support", model=ScriptedModel(["hello"]), output_checks=checks)
    app = make_app(agent)
    request = await asked(app, await app.run(agent, "hi"))
    with pytest.raises(Denied, match="no promises"):
        await app.approve(request.id, by="fin", args={"value": "I promise"}, check=True)
    with pytest.raises(InvalidValue):
        await app.approve(request.id, by="fin", args={"value": [1]}, check=True)
    assert await app.approve(request.id, by="fin", args={"value": "good day"}, check=True) == "accepted"


class Visit(BaseModel):
    day: date

    @field_validator("day")
    @classmethod
    def on_a_weekday(cls, day):
        if day.weekday() > 4:
            raise ValueError("choose a weekday")
        return day


@pytest.mark.parametrize(("value", "why"), [("soon", "Visit"), ({"day": "2026-01-03"}, "weekday"), ({}, "day")])
async def test_an_answer_that_does_not_fit_leaves_the_question_open(make_app, value, why):
    booked = []

    @flow
    async def book(run):
        visit = await run.ask("When?", returns=Visit)
        await run.step("book", booked.append, visit.day)

    app = make_app(book)
    run = await app.run(book)
    request = await asked(app, run)
    with pytest.raises(InvalidValue, match=why):
        await app.answer(request.id, value, by="ops", check=True)
    assert await app.answer(request.id, {"day": "2026-01-02"}, by="ops", note="by phone", check=True) == "accepted"
    assert booked == []
    await app.resume(run.id)
    assert booked == [date(2026, 1, 2)]
    assert [e.data["note"] async for e in app.events(run.id) if e.type == "request.decided"] == ["by phone"]


async def test_a_process_without_the_code_leaves_it_to_the_run(make_app):
    pay = calling(payer([], up_to(cents=5000)))
    app = make_app(pay)
    run = await app.run(pay, LARGE)
    assert await make_app().approve((await asked(app, run)).id, by="fin", args={"cents": 0}, check=True) == "accepted"
    assert (await app.resume(run.id)).status == "gave_up"
