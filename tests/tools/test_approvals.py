"""No write runs without passing its gates, and a person's decision applies to exactly what they saw."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import AfterValidator

from corridor import (
    Agent,
    App,
    Call,
    Denied,
    InvalidValue,
    NotFound,
    UsageError,
    after,
    allow,
    allow_all,
    ask,
    deny,
    flow,
    tool,
)
from corridor.testing import ScriptedModel, use
from tests.support import Child, Ledger, events_of, finish, sql, store_in, until


def build(folder, gates=None, **options):
    ledger = Ledger(folder)

    @tool.write(gates=gates, **options)
    async def refund(call: Call, cents: int) -> int:
        ledger.add(call.tenant, cents)
        return cents

    @flow
    async def pay(run, amounts: list[int]) -> list[str]:
        told = []
        for cents in amounts:
            try:
                told.append(f"paid {await run.call(refund, cents=cents)}")
            except Denied as denial:
                told.append(f"{denial.code}: {denial.reason}")
        return told

    return pay, refund, ledger


async def decide(folder, verb, id):
    (folder / f"ready-{verb}").touch()
    await until(lambda: len(list(folder.glob("ready-*"))) == 2)
    async with App([], store=store_in(folder)) as app:
        return await getattr(app, verb)(id, by=verb)


async def test_approve_races_reject(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay)
    waiting = await app.run(pay, [5])
    [request] = await app.approvals()
    children = [Child(decide, tmp_path, verb, request.id) for verb in ("approve", "reject")]
    approve, reject = [await child.result() for child in children]
    assert sorted([approve, reject]) == ["accepted", "already_decided"]
    told = (await app.resume(waiting.id)).output
    assert (told, len(ledger.lines)) == (
        (["paid 5"], 1) if approve == "accepted" else (["rejected: rejected by reject"], 0)
    )


async def test_an_approval_is_single_use(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay)
    waiting = await app.run(pay, [5, 5])
    [first] = await app.approvals()
    assert await app.approve(first.id, by="finance") == "accepted"
    assert (await app.resume(waiting.id)).status == "waiting"
    assert await app.approve(first.id, by="finance") == "already_decided"
    assert (await app.resume(waiting.id)).status == "waiting"
    assert len(ledger.lines) == 1


async def test_expiry_is_checked_when_deciding(make_app, tmp_path, clock):
    pay, _, ledger = build(tmp_path, gates=[lambda call: ask("large", expires=60)])
    app = make_app(pay, clock=clock)
    late, timely = await app.run(pay, [5]), await app.run(pay, [6])
    first, second = await app.approvals()
    assert await app.approve(second.id, by="finance") == "accepted"
    clock.now += 61
    assert await app.approvals() == []
    assert await app.approve(first.id, by="finance") == "expired"
    await app.work(until_idle=True)
    assert (await app.result(late.id)).output[0].startswith("expired")
    assert (await app.result(timely.id)).output == ["paid 6"]
    assert ledger.lines == ["default 6"]


async def test_a_changed_request_is_stale_and_is_asked_again(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay)
    waiting = await app.run(pay, [9000])
    sql(tmp_path / "corridor.db", "UPDATE requests SET subject = replace(subject, '9000', '1')")
    [request] = await app.approvals()
    assert await app.approve(request.id, by="finance") == "stale"
    assert (await app.resume(waiting.id)).status == "waiting"
    assert [request.args for request in await app.approvals()] == [{"cents": 9000}]
    assert ledger.lines == []


async def test_a_changed_journal_blocks_the_run(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay)
    waiting = await app.run(pay, [9000])
    await app.approve((await app.approvals())[0].id, by="finance")
    sql(tmp_path / "corridor.db", "UPDATE events SET payload = replace(payload, '[9000]', '[9999]')")
    blocked = await app.resume(waiting.id)
    assert (blocked.status, ledger.lines) == ("blocked", [])
    assert "event 1 (run.started) was changed" in blocked.reason
    sql(tmp_path / "corridor.db", "UPDATE events SET payload = replace(payload, '[9999]', '[9000]')")
    assert (await app.resume(waiting.id)).output == ["paid 9000"]


async def test_another_tenant_finds_nothing(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay, multi_tenant=True)
    await app.run(pay, [5], tenant="acme", id="r")
    [request] = await app.approvals(tenant="acme")
    assert await app.approvals(tenant="globex") == await app.runs(tenant="globex") == []
    for method in (app.resume, app.cancel, app.fork, app.result, app.verify):
        with pytest.raises(NotFound):
            await method("r", tenant="globex")
    with pytest.raises(NotFound):
        await events_of(app, "r", tenant="globex")
    with pytest.raises(NotFound):
        await app.approve(request.id, tenant="globex", by="finance")
    with pytest.raises(UsageError, match="pass tenant="):
        await app.resume("r")
    await app.approve(request.id, tenant="acme", by="finance")
    sql(tmp_path / "corridor.db", "UPDATE runs SET tenant = 'globex'")
    assert (await app.resume("r", tenant="globex")).status == "blocked"
    assert ledger.lines == []


async def test_the_ordering_gate(make_app):
    paid, told = [], []

    @tool.read
    async def policy(invoice: str) -> int:
        return {"A": 5, "B": 0}[invoice]

    @tool.write(gates=[after(policy, match=["invoice"], where=lambda owed, cents: owed == cents)])
    async def refund(invoice: str, cents: int) -> None:
        paid.append((invoice, cents))

    def finish_up(prompt):
        told.extend(message.text for message in prompt.messages if getattr(message, "error", False))
        return "ok"

    script = [
        [use("refund", invoice="A", cents=5), use("policy", invoice="B")],
        use("refund", invoice="A", cents=5),
        use("refund", invoice="B", cents=5),
        [use("policy", invoice="A"), use("refund", invoice="A", cents=5)],
        finish_up,
    ]
    agent = Agent("a", model=ScriptedModel(script), tools=[policy, refund])
    await make_app(agent).run(agent, "go")
    assert paid == [("A", 5)]
    assert ["call policy(invoice='A') first" in text for text in told] == [True, True, False]
    assert "does not allow" in told[2]


def broken(call):
    raise KeyError("limit")


@pytest.mark.parametrize("gates", [[allow_all, broken], [lambda call: True], [lambda call: None]])
async def test_a_faulty_gate_fails_the_run_and_no_code_can_catch_that(make_app, tmp_path, gates):
    pay, _, ledger = build(tmp_path, gates)
    result = await make_app(pay).run(pay, [5])
    assert (result.status, ledger.lines) == ("failed", [])
    assert "was not sent, as the gate" in result.reason


async def test_deny_beats_ask(make_app, tmp_path):
    pay, _, ledger = build(tmp_path, [lambda call: ask("?"), lambda call: deny("no")])
    assert (await make_app(pay).run(pay, [5])).output[0].startswith("denied")
    assert ledger.lines == []


async def test_gates_run_again_after_approval_and_on_edits(make_app, tmp_path):
    most = [100]
    pay, _, ledger = build(tmp_path, [lambda call, cents: deny("too much") if cents > most[0] else ask("check")])
    app = make_app(pay)

    async def approve(**options):
        waiting = await app.run(pay, [50])
        [request] = await app.approvals()
        with pytest.raises(InvalidValue, match="cents"):
            await app.approve(request.id, by="finance", args={"cents": "lots"})
        with pytest.raises(UsageError, match="not among the arguments"):
            await app.approve(request.id, by="finance", args={"cent": 1})
        await app.approve(request.id, by="finance", **options)
        return waiting.id

    assert (await app.resume(await approve(args={"cents": 20}))).output == ["paid 20"]
    assert (await app.resume(await approve(args={"cents": 500}))).output == ["denied: too much"]
    approved = await approve()
    most[0] = 10
    assert (await app.resume(approved)).output == ["denied: too much"]
    assert ledger.lines == ["default 20"]


async def test_an_open_request_is_not_bypassed_when_the_gate_relents(make_app, tmp_path):
    verdict = [ask("check")]
    pay, _, ledger = build(tmp_path, [lambda call: verdict[0]])
    app = make_app(pay)
    waiting = await app.run(pay, [5])
    verdict[0] = allow()
    assert ((await app.resume(waiting.id)).status, ledger.lines) == ("waiting", [])


async def test_an_approval_is_bound_to_the_tools_version(make_app, tmp_path):
    old, _, ledger = build(tmp_path)
    app = make_app(old)
    waiting = await app.run(old, [5])
    await app.approve((await app.approvals())[0].id, by="finance")
    assert "version" in (await make_app(build(tmp_path, version="2")[0]).resume(waiting.id)).reason
    assert ledger.lines == []
    assert (await app.resume(waiting.id)).output == ["paid 5"]


async def test_each_call_of_a_turn_is_decided_alone(make_app, tmp_path):
    _, refund, ledger = build(tmp_path, [lambda call, cents: ask("large") if cents > 1 else allow()])
    agent = Agent("a", model=ScriptedModel([[use("refund", cents=n) for n in (1, 2, 3, 4)], "ok"]), tools=[refund])
    app = make_app(agent)
    waiting = await app.run(agent, "go")
    two, three, four = await app.approvals()
    assert ledger.lines == ["default 1"]
    await app.approve(four.id, by="finance")
    assert (await app.resume(waiting.id)).status == "waiting"
    assert ledger.lines == ["default 1", "default 4"]
    await app.reject(two.id, by="finance")
    await app.approve(three.id, by="finance")
    assert (await app.resume(waiting.id)).output == "ok"
    assert ledger.lines == ["default 1", "default 4", "default 3"]


def three_levels(folder):
    agent = Agent("level3", model=ScriptedModel([use("refund", cents=5), "three"]), tools=[build(folder)[1]])
    for name in ("level2", "level1"):
        agent = Agent(name, model=ScriptedModel([use(agent.name, input="go"), name]), tools=[agent.as_tool()])
    return App([agent], store=store_in(folder))


async def start_three_levels(folder):
    return await three_levels(folder).run("level1", "go")


async def test_an_approval_three_levels_down(tmp_path):
    waiting = await Child(start_three_levels, tmp_path).result()
    async with three_levels(tmp_path) as app:
        result = await finish(app, waiting)
    assert (result.output, result.usage.steps, len(Ledger(tmp_path).lines)) == ("level1", 6, 1)


async def test_a_decision_reaches_a_run_that_is_still_working(make_app, tmp_path):
    _, refund, ledger = build(tmp_path)

    @flow
    async def both(run):
        await run.parallel([lambda r: r.call(refund, cents=5), lambda r: r.step("busy", until, lambda: ledger.lines)])

    running = asyncio.create_task(make_app(both).run(both))
    desk = make_app()
    [request] = await until(desk.approvals)
    await desk.approve(request.id, by="finance")
    assert (await running).status == "done"


async def test_cancelling_closes_requests(make_app, tmp_path):
    pay, _, ledger = build(tmp_path)
    app = make_app(pay)
    waiting = await app.run(pay, [5])
    [request] = await app.approvals()
    assert (await make_app().cancel(waiting.id, by="ops")).reason == "cancelled by ops"
    assert await app.approve(request.id, by="finance") == "stale"
    assert ((await app.resume(waiting.id)).status, ledger.lines) == ("cancelled", [])


async def test_a_question_is_asked_again_until_the_answer_fits(make_app):
    @flow
    async def how_much(run) -> Decimal:
        return await run.ask("How much?", returns=Decimal)

    app = make_app(how_much)
    waiting = await app.run(how_much)
    await app.answer((await app.approvals())[0].id, "plenty", by="lead")
    await app.resume(waiting.id)
    [again] = await app.approvals()
    assert (again.kind, "Asked again" in again.reason) == ("question", True)
    await app.answer(again.id, Decimal("1.50"), by="lead")
    assert str((await app.resume(waiting.id)).output) == "1.50"


@dataclass
class Draft:
    to: str
    text: str


async def test_a_review_returns_the_edited_subject(make_app):
    @flow
    async def send(run) -> Draft:
        return await run.review("Send this?", Draft("cus_1", "helo"))

    app = make_app(send)
    waiting = await app.run(send)
    await app.approve((await app.approvals())[0].id, by="lead", args={"text": "hello"})
    assert (await app.resume(waiting.id)).output == Draft("cus_1", "hello")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gates": []}, "allow_all"),
        ({"gates": allow_all}, "must be a list"),
        ({"gates": [allow]}, "must be a function of the tool's arguments"),
        ({"gates": ["policy"]}, "must be a function"),
        ({"gates": [lambda call, cent: allow()]}, "'cent'"),
        ({"gate": [allow_all]}, "no option 'gate'"),
        ({"key": ["cent"]}, "'cent'"),
        ({"key": "cents"}, "list of names"),
        ({"key": []}, "is empty"),
        ({"reconcile": lambda call, charge: None}, "'charge'"),
        ({"timeout": 0}, "more than 0"),
        ({"idempotent": "no"}, "True or False"),
    ],
)
def test_mistakes_are_refused_at_declaration(options, message):
    def refund(call: Call, cents: int) -> None: ...

    with pytest.raises(UsageError, match=message):
        tool.write(**options)(refund)


def test_tools_are_not_bare_and_not_callable(tmp_path):
    with pytest.raises(UsageError, match=r"tool\.read"):
        tool(lambda: None)
    with pytest.raises(UsageError, match="skip its gates"):
        build(tmp_path)[1](cents=1)


async def test_a_gate_sees_the_writes_of_its_own_turn(make_app, tmp_path):
    async def once(call):
        await asyncio.sleep(0)
        return deny("one refund a run") if call.earlier(refund) else allow()

    _, refund, ledger = build(tmp_path, [once])
    agent = Agent("a", model=ScriptedModel([[use("refund", cents=n) for n in (1, 2, 3)], "ok"]), tools=[refund])
    await make_app(agent).run(agent, "go")
    assert ledger.lines == ["default 1"]


async def test_an_approval_does_not_answer_a_gate_that_asks_later(make_app, tmp_path):
    flagged = []

    def fraud(call):
        return ask("flagged for fraud") if flagged else allow()

    pay, _, ledger = build(tmp_path, [lambda call: ask("large"), fraud])
    app = make_app(pay)
    waiting = await app.run(pay, [5])
    await app.approve((await app.approvals())[0].id, by="finance")
    flagged.append(True)
    for _ in range(2):
        await app.resume(waiting.id)
    assert ([request.reason for request in await app.approvals()], ledger.lines) == (["large; flagged for fraud"], [])
    assert (await finish(app, waiting)).output == ["paid 5"]


async def test_a_denial_from_where_is_no_yes(make_app, tmp_path):
    look = tool.read(name="look")(lambda: 1)
    pay, _, ledger = build(tmp_path, [after(look, where=lambda result: deny("no"))])

    @flow
    async def main(run):
        await run.call(look)
        return await run.call(pay, [5])

    assert ((await make_app(main).run(main)).output, ledger.lines) == (["denied: no"], [])


async def test_a_gate_judges_the_converted_value_that_would_be_paid(make_app):
    @tool.write(gates=[lambda call, amount: deny("too much") if amount > 5000 else allow()])
    async def pay(amount: Annotated[int, AfterValidator(lambda n: n * 100)]) -> None: ...

    agent = Agent("a", model=ScriptedModel([use("pay", amount=51), use("pay", amount=12), "Done."]), tools=[pay])
    assert (await make_app(agent).run(agent, "go")).report.done == ["pay(amount=1200)"]


@pytest.mark.parametrize(("kind", "sent"), [(float, "nan"), (float, float("nan"))])
async def test_what_a_gate_could_not_judge_is_not_paid(make_app, kind, sent):
    @tool.write(gates=[lambda call, amount: deny("too much") if amount > 5000 else allow()])
    async def pay(amount: kind) -> None: ...

    agent = Agent("a", model=ScriptedModel([use("pay", amount=sent), lambda p: p.messages[-1].text]), tools=[pay])
    assert "invalid_arguments" in (await make_app(agent).run(agent, "go")).output
