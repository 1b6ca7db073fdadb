"""Code that repeats a write means to. A model or a cycle may not."""

import json
import uuid

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, Handoff, Planner, Supervisor, ToolError, allow, allow_all, ask, flow, tool, up_to
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from tests.support import events_of, finish
from tests.tools.bank import at_most, payer, told

REFUND = use("refund", invoice="A", cents=100)


def agent_of(refund, *turns, name="desk"):
    return Agent(name, model=ScriptedModel([*turns, told]), tools=[refund])


@pytest.mark.parametrize("key", [None, ["invoice"]])
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("again", [REFUND, use("refund", cents="100", invoice="A"), use("refund", invoice="A")])
async def test_a_models_repeat_gets_the_first_result_though_a_gate_would_now_deny(make_app, key, together, again):
    paid = []
    refund = payer(paid, at_most(paid, 100), key=key, takes=0.01)
    agent = agent_of(refund, [REFUND, again]) if together else agent_of(refund, REFUND, again)
    result = await make_app(agent).run(agent, "go")
    first, second = result.output.splitlines()
    assert (len(paid), first) == (1, "refund 1")
    assert "already_done" in second and "refund 1" in second
    assert sum("nothing was sent" in line for line in result.report.done) == 1


async def test_repeats_in_one_turn_ask_a_person_once_and_an_edit_does_not_free_the_original(make_app):
    refund = payer(paid := [], up_to(cents=50))
    app = make_app(agent := agent_of(refund, [REFUND, REFUND], use("refund", invoice="A", cents=70)))
    await app.run(agent, "go", id="r")
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"cents": 70})
    result = await app.resume("r")
    assert (result.status, paid, result.output.count("already_done")) == ("done", [("A", 70)], 2)


async def test_a_write_that_did_not_happen_may_be_asked_for_again(make_app):
    tries = []

    @tool.write(gates=[allow_all])
    async def refund(invoice: str, cents: int) -> str:
        tries.append(1)
        if len(tries) == 1:
            raise ToolError("busy")
        return "paid"

    agent = agent_of(refund, REFUND, REFUND, REFUND)
    lines = (await make_app(agent).run(agent, "go")).output.splitlines()
    assert (len(tries), "busy" in lines[0], lines[1], "already_done" in lines[2]) == (2, True, "paid", True)


@pytest.mark.parametrize("gate_relents", [False, True])
async def test_a_rejected_write_that_is_asked_for_again_shows_the_rejection(make_app, gate_relents):
    verdicts = iter([ask("large"), *[allow() if gate_relents else ask("large")] * 2])
    refund = payer(paid := [], lambda call: next(verdicts))
    app = make_app(agent := agent_of(refund, REFUND, REFUND))
    await app.run(agent, "go", id="r")
    await app.reject((await app.approvals())[0].id, by="finance", reason="a known fraud")
    await app.resume("r")
    [again] = await app.approvals()
    assert again.reason.endswith("asked for before, and rejected by finance: a known fraud") and not paid
    await app.approve(again.id, by="director")
    assert ((await app.resume("r")).status, len(paid)) == ("done", 1)


async def test_code_may_write_twice_but_a_model_may_not_call_that_code_twice(make_app):
    refund = payer(paid := [])

    @flow
    async def twice(run, invoice: str) -> list[str]:
        """Pay two instalments."""
        return [await run.call(refund, invoice), await run.call(refund, invoice)]

    agent = agent_of(twice, use("twice", input="A"), use("twice", input="A"), name="lead")
    first, second = (await make_app(agent).run(agent, "go")).output.splitlines()
    assert (len(paid), first) == (2, '["refund 1","refund 2"]')
    assert "already_done" in second and first in second


async def test_a_model_does_not_repeat_what_code_has_paid(make_app):
    refund = payer(paid := [])
    agent = agent_of(refund, REFUND)

    @flow
    async def main(run) -> str:
        await run.call(refund, "A")
        return await run.call(agent, "go")

    assert "already_done" in (await make_app(main).run(main)).output
    assert len(paid) == 1


def supervisor(refund):
    workers = [Worker(agent_of(refund, REFUND, name=n), does="pays", returns="text", does_not="chat") for n in "ab"]
    lead = Agent("lead", model=ScriptedModel([[use("a", input="go"), use("b", input="go")], told]))
    return Supervisor("desk", workers, lead=lead)


def planner(refund):
    steps = [{"id": name, "tool": name, "args": {"input": "go"}} for name in "ab"]
    model = ScriptedModel([{"steps": steps}, lambda prompt: prompt.messages[-1].text])
    return Planner("desk", model=model, tools=[agent_of(refund, REFUND, name=name) for name in "ab"])


def handoff(refund):
    @flow
    async def billing(run, text: str) -> str:
        """Pays."""
        return await run.call(refund, "A")

    front = Agent("front", model=ScriptedModel([REFUND, use("transfer_to_billing", reason="pay")]), tools=[refund])
    return Handoff("desk", [billing], router=front, fallback=agent_of(refund, name="general"))


def lead_after_its_worker(refund):
    worker = Worker(agent_of(refund, REFUND, name="a"), does="pays", returns="text", does_not="chat")
    return Supervisor("desk", [worker], lead=agent_of(refund, use("a", input="go"), REFUND, name="lead"))


@pytest.mark.parametrize("team", [supervisor, planner, handoff, lead_after_its_worker])
async def test_a_team_pays_once(make_app, team):
    result = await make_app(team(payer(paid := [], takes=0.01))).run("desk", "go")
    assert (result.status, len(paid)) == ("done", 1)
    assert sum("nothing was sent" in line for line in result.report.done) == 1


async def test_a_repeatable_write_is_new_each_time_for_a_model_and_a_plan(make_app):
    refund = payer(paid := [], repeatable=True)
    steps = [{"id": id, "tool": "refund", "args": {"invoice": "A"}} for id in "ab"]
    plan = Planner("plan", model=ScriptedModel([{"steps": steps}, "ok"]), tools=[refund])
    app = make_app(agent_of(refund, [REFUND, REFUND], REFUND), plan)
    assert [(await app.run(name, "go")).status for name in ("desk", "plan")] == ["done", "done"]
    assert len(paid) == 5


class Case(BaseModel):
    invoice: str = "A"
    rounds: int = 0


def cycle(work):
    async def review(case: Case):
        return {"rounds": case.rounds + 1}

    edges = {START: "work", "work": "review", "review": Route("rounds", {1: "work"}, fallback=END)}
    return Graph("desk", Case, [Node(work, name="work"), review], edges)


@pytest.mark.parametrize("inside", ["tool", "function", "subgraph"])
async def test_a_cycle_asks_before_it_repeats_a_write(make_app, inside):
    refund = payer(paid := [])

    async def function(run, case: Case):
        await run.call(refund, case.invoice)

    work = {"tool": refund, "function": function, "subgraph": Graph("inner", Case, [refund])}[inside]
    app = make_app(cycle(work))
    waiting = await app.run("desk", Case())
    [request] = await app.approvals()
    assert ("come round" in request.reason, len(paid)) == (True, 1)
    assert ((await finish(app, waiting)).status, len(paid)) == ("done", 2)


@pytest.mark.parametrize(("options", "payments"), [({"repeatable": True}, 2), ({"key": ["invoice"]}, 1)])
async def test_a_cycle_need_not_ask_if_the_tool_says_what_a_repeat_is(make_app, options, payments):
    result = await make_app(cycle(payer(paid := [], **options))).run("desk", Case())
    assert (result.status, len(paid)) == ("done", payments)


async def test_code_may_run_a_graph_twice(make_app):
    graph = Graph("once", Case, [payer(paid := [])])

    @flow
    async def main(run):
        await run.parallel([lambda run: run.call(graph, Case())] * 2)

    assert ((await make_app(main).run(main)).status, len(paid)) == ("done", 2)


async def test_a_repeat_after_a_wait_in_another_process_is_still_one(make_app):
    refund, sign = payer(paid := []), payer([], lambda call: ask("sign"), name="sign")
    script = [REFUND, use("sign", invoice="A"), REFUND, told]
    agent = Agent("desk", model=ScriptedModel(script), tools=[refund, sign])
    waiting = await make_app(agent).run(agent, "go")
    later = make_app(agent)
    assert "already_done" in (await finish(later, waiting)).output
    assert (len(paid), len(await events_of(later, waiting.id, "write.intent"))) == (1, 2)


async def test_a_worker_that_is_handed_the_task_does_not_repeat_its_lead(make_app):
    refund = payer(paid := [])

    @flow
    async def billing(run, text: str) -> str:
        return await run.call(refund, "A")

    worker = Worker(billing, does="pays", returns="text", does_not="chat", handoff=True)
    lead = agent_of(refund, REFUND, use("transfer_to_billing", reason="pay"), name="lead")
    assert (await make_app(Supervisor("desk", [worker], lead=lead)).run("desk", "go")).status == "done"
    assert len(paid) == 1


class Order(BaseModel):
    invoice: str
    reference: uuid.UUID = Field(default_factory=uuid.uuid4)


async def test_a_default_that_differs_each_time_does_not_hide_a_repeat(make_app):
    paid = []

    @tool.write(gates=[allow_all])
    async def refund(order: Order) -> None:
        paid.append(order)

    agent = agent_of(refund, *[use("refund", order={"invoice": "A"})] * 2)
    assert ("already_done" in (await make_app(agent).run(agent, "go")).output, len(paid)) == (True, 1)


async def test_an_edit_into_a_write_that_the_run_has_made_is_asked_about(make_app):
    refund = payer(paid := [], up_to(cents=100))
    app = make_app(agent_of(refund, REFUND, use("refund", invoice="A", cents=1000)))
    await app.run("desk", "go", id="r")
    await app.approve((await app.approvals())[0].id, by="finance", args={"cents": 100})
    assert ((await app.resume("r")).status, len(paid)) == ("waiting", 1)
    assert "made already" in (await app.approvals())[0].reason


async def test_a_rename_in_the_middle_of_a_run_does_not_hide_a_repeat(make_app):
    def app_with(refund):
        async def first(run):
            await run.call(refund, "A")

        agent = agent_of(refund, use(refund.name, invoice="A"))

        @flow
        async def main(run) -> str:
            await run.scope("first", first)
            await run.review("Go on?", {})
            return await run.call(agent, "go")

        return make_app(main)

    waiting = await app_with(payer(paid := [])).run("main")
    result = await finish(app_with(payer(paid, name="give_back", formerly="refund")), waiting)
    assert ("already_done" in result.output, len(paid)) == (True, 1)


async def test_a_repeat_that_began_before_a_rename_does_not_pay_beside_the_first(make_app):
    paid = []

    def release(name, **options):
        refund = payer(paid, up_to(cents=50), name=name, key=["invoice"], **options)
        return make_app(agent_of(refund, [use(name, invoice="A")] * 2))

    waiting = await release("refund").run("desk", "go")
    result = await finish(release("give_back", formerly="refund"), waiting)
    assert (result.status, paid) == ("done", [("A", 100)])


async def test_a_model_is_told_that_a_later_call_may_have_changed_what_it_repeats(make_app):
    @tool.write(gates=[allow_all])
    async def set_plan(plan: str) -> str:
        return plan

    plans = [use("set_plan", plan=plan) for plan in ("pro", "pro", "free", "pro", "free")]
    agent = Agent(
        "a", model=ScriptedModel([*plans, lambda prompt: [m.text for m in prompt.messages[2::2]]]), tools=[set_plan]
    )
    told = json.loads((await make_app(agent).run(agent, "go")).output)
    assert ["came later" in text for text in told] == [False, False, False, True, False]
    assert "set_plan(plan=pro) (but set_plan(plan=free) came later" in told[3]
