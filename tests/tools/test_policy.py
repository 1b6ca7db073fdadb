"""The policy engine, and the gates and checks that it judges."""

import functools
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel

from corridor import Agent, App, Call, Denied, Planner, UsageError, after, allow, ask, deny, flow, tool, up_to
from corridor.shapes.machine import END, START, Stage, StateMachine
from corridor.testing import ScriptedModel, use
from corridor.tools.policy import Opinion, Snapshot, weigh
from tests.support import finish
from tests.tools.bank import calling, payer, told


@pytest.mark.parametrize(
    ("said", "approved", "expected"),
    [
        ([allow(), allow()], [], allow()),
        ([ask("a"), deny("no")], ["a"], deny("no")),
        ([ask("a", expires=9), allow(), ask("b", expires=5)], [], ask("a; b", expires=5)),
        ([ask("a"), ask("b")], ["a"], ask("a; b")),
        ([ask("a"), ask("b")], ["b", "a"], allow()),
        ([ask("$90 used", topic="total")], ["total"], allow()),
        ([ask("")], [], ask("")),
    ],
)
def test_a_snapshot_gives_a_verdict_with_no_store_and_no_event_loop(said, approved, expected):
    assert weigh([Opinion("gate", each) for each in said], Snapshot((), approved=approved)).decision == expected


@pytest.mark.parametrize(("cents", "status"), [(-1, "gave_up"), (0, "gave_up"), (5000, "done"), (5001, "waiting")])
async def test_up_to(make_app, cents, status):
    pay = calling(payer(paid := [], up_to(cents=5000)))
    assert (await make_app(pay).run(pay, {"invoice": "A", "cents": cents})).status == status
    assert len(paid) == (status == "done")


@pytest.mark.parametrize(
    ("amount", "verdict"),
    [(Decimal("0.30"), "allow"), (0.31, "ask"), (None, "deny"), (True, "deny"), ("1", "deny"), (float("nan"), "deny")],
)
def test_up_to_takes_only_numbers_and_a_bound_as_it_was_typed(amount, verdict):
    assert up_to(amount=0.3).judge({"amount": amount}).verdict == verdict


@tool.read
def policy(invoice: str) -> int:
    return 100


def with_setting(cents: int, limit: int, amount: int = 0):
    return allow()


@pytest.mark.parametrize(
    "gate",
    [
        lambda call, amount=0: allow(),
        lambda amount=0: allow(),
        lambda amount: allow(),
        lambda cents, *, amount: allow(),
        functools.partial(with_setting, limit=5),
        up_to(amount=5),
        after(policy, where=lambda most, amount=0: amount <= most),
    ],
)
def test_a_gate_that_names_what_the_tool_lacks_is_refused(gate):
    with pytest.raises(UsageError, match="'amount'"):
        payer([], gate)


async def test_a_setting_is_bound_with_partial_or_is_keyword_only_and_no_argument_overrides_it(make_app):
    seen = []

    def gate(call: Call, cents: int, invoice: str, *, limit: int = 7):
        seen.append((cents, invoice, limit))
        return allow()

    pay = calling(payer([], gate, functools.partial(gate, invoice="bound", limit=8)))
    await make_app(pay).run(pay, {"invoice": "A"})
    assert seen == [(100, "A", 7), (100, "bound", 8)]


async def test_an_approval_covers_its_reasons_and_a_new_one_shows_them_all(make_app):
    flags = []
    pay = calling(payer(paid := [], up_to(cents=50), lambda call: ask(flags[-1]) if flags else allow()))
    app = make_app(pay)
    await app.run(pay, {"invoice": "A"}, id="r")
    for flag in ("fraud", "chargeback"):
        await app.approve((await app.approvals())[0].id, by="finance")
        flags.append(flag)
        assert ((await app.resume("r")).status, paid) == ("waiting", [])
        assert (await app.approvals())[0].reason == f"cents is above the automatic limit of 50; {flag}"
    assert ((await finish(app, await app.resume("r"))).status, len(paid)) == ("done", 1)


async def test_a_gates_outage_leads_to_no_fallback_and_keeps_the_approval(make_app):
    paid, outage = [], []

    def gate(call: Call):
        if outage:
            raise ConnectionError("postgresql://app:hunter2@db/ledger is down")
        return ask("large")

    card, credit = payer(paid, gate), payer(paid, name="credit")

    @flow
    async def pay(run):
        try:
            return await run.call(card, "card")
        except Exception:
            return await run.call(credit, "credit")

    app = make_app(pay)
    await app.run(pay, id="r")
    await app.approve((await app.approvals())[0].id, by="finance")
    outage.append(1)
    failed = await app.resume("r")
    assert (failed.status, "is down" in failed.reason, "hunter2" in failed.reason) == ("failed", True, False)
    outage.clear()
    assert ((await app.resume("r")).status, paid) == ("done", [("card", 100)])


def edits(text):
    if "iban" in text:
        return ask("it names an account")
    return deny("never") if "secret" in text else ask("look")


class Note(BaseModel):
    value: str


async def keep(note: Note):
    return None


def checked(where):
    if where == "stage":
        stage = Stage(keep, gates=[lambda note: edits(note.value)])
        return StateMachine("desk", Note, [stage], {START: "keep", "keep": END}, input="value")
    return Agent("desk", model=ScriptedModel(["Hello"]), **{where: [edits]})


@pytest.mark.parametrize("where", ["input_checks", "output_checks", "stage"])
async def test_an_edit_that_gives_a_check_a_new_reason_is_asked_about(make_app, where):
    app = make_app(checked(where))
    await app.run("desk", "Hello", id="r")
    await app.approve((await app.approvals())[0].id, by="desk", args={"value": "my iban"})
    assert (await app.resume("r")).status == "waiting"
    assert [request.reason for request in await app.approvals()] == ["it names an account"]


async def test_a_plan_that_a_gate_is_sure_to_deny_is_not_started(make_app):
    refund = payer(paid := [], up_to(cents=500))
    steps = [{"id": id, "tool": "refund", "args": {"invoice": id, "cents": n}} for id, n in [("a", 5), ("b", -5)]]
    model = ScriptedModel([{"steps": steps}, {"steps": []}, lambda prompt: prompt.messages[2].text])
    desk = Planner("desk", model=model, tools=[refund])
    assert "step b: it would be denied" in (await make_app(desk).run(desk, "go")).output
    assert paid == []


async def test_gates_read_earlier_calls_from_an_index(tmp_path):
    decoded = []

    @tool.read
    async def look(invoice: Annotated[str, AfterValidator(lambda text: decoded.append(text) or text)]) -> bool:
        return True

    async def once(call: Call, invoice: str):
        return allow() if len(call.earlier(look, invoice=invoice)) == 1 else deny("look once")

    refund = payer([], after(look), after(look, match=["invoice"]), once)

    @flow
    async def batch(run) -> list[int]:
        work = []
        for n in range(60):
            decoded.clear()
            await run.call(look, str(n))
            await run.call(refund, str(n))
            work.append(len(decoded))
        return work

    async with App([batch], store=tmp_path / "store.db") as app:
        assert len(set((await app.run(batch)).output)) == 1


async def test_a_denial_is_told_to_the_model_and_to_code(make_app):
    refund = payer([], up_to(cents=5))
    agent = Agent("a", model=ScriptedModel([use("refund", invoice="A", cents=0), told]), tools=[refund])

    @flow
    async def main(run) -> str:
        with pytest.raises(Denied, match="above 0"):
            await run.call(refund, "A", 0)
        return await run.call(agent, "go")

    assert "cents must be a number above 0" in (await make_app(main).run(main)).output
