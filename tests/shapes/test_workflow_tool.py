import json

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, Saga, Sequential, Supervisor, after, allow_all, ask, flow, tool
from corridor.shapes.graph import Graph, Node
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from tests.support import finish


class Job(BaseModel):
    invoice_id: str = Field(description="As printed on it.")
    note: str = ""
    cents: int = 0
    receipt: str = ""


def workflow(calls, gate=allow_all, **options):
    @tool.read
    def owed(invoice_id: str) -> int:
        calls.append("owed")
        return 700

    @tool.write(gates=[after(owed, match=["invoice_id"]), gate], key=["invoice_id"])
    def pay(invoice_id: str, cents: int) -> str:
        calls.append(f"pay {cents}")
        return f"paid {cents}"

    steps = [Node(owed, into="cents"), Node(pay, into="receipt")]
    return Graph("refund", Job, steps, output="receipt", description="Refund an invoice.", **options)


def agent(tool, *turns):
    def report(prompt):
        return json.dumps([message.text for message in prompt.messages if hasattr(message, "error")])

    return Agent("support", model=ScriptedModel([*turns, report]), tools=[tool])


async def test_one_call_runs_every_step_in_order_across_an_approval(make_app):
    calls = []
    support = agent(workflow(calls, lambda: ask("sure?")), use("refund", invoice_id="INV-1"))
    waiting = await make_app(support).run(support, "refund it")
    assert waiting.status == "waiting"
    assert json.loads((await finish(make_app(support), waiting)).output) == ["paid 700"]
    assert calls == ["owed", "pay 700"]


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (use("pay", invoice_id="INV-1", cents=9999), "unknown_tool"),
        (use("refund", invoice_id="INV-1", cents=9999), "invalid_arguments"),
        (use("refund", input={"invoice_id": "INV-1", "cents": 9999}), "invalid_arguments"),
        (use("refund"), "invalid_arguments"),
    ],
)
async def test_a_model_can_neither_call_a_step_nor_preset_what_a_step_works_out(make_app, call, code):
    calls = []
    support = agent(workflow(calls), call)
    [answer] = json.loads((await make_app(support).run(support, "refund it")).output)
    assert json.loads(answer)["error"] == code
    assert calls == []


async def test_calling_it_twice_pays_once(make_app):
    calls = []
    support = agent(workflow(calls), [use("refund", invoice_id="INV-1")] * 2)
    first, second = json.loads((await make_app(support).run(support, "refund it")).output)
    assert (first, json.loads(second)["status"], json.loads(second)["result"]) == ("paid 700", "already_done", first)
    assert calls.count("pay 700") == 1


@pytest.mark.parametrize(
    ("input", "names"),
    [(None, ["invoice_id"]), (["invoice_id", "note"], ["invoice_id", "note"]), ("invoice_id", ["input"])],
)
async def test_the_model_is_shown_only_the_input(make_app, input, names):
    offered = workflow([], input=input).as_tool()
    assert (list(offered.schema["properties"]), offered.schema["required"]) == (names, names[:1])
    assert input == "invoice_id" or offered.schema["properties"]["invoice_id"]["description"] == "As printed on it."
    assert offered.description == "Refund an invoice."
    support = agent(offered, use("refund", **{names[0]: "INV-1"}))
    assert json.loads((await make_app(support).run(support, "refund it")).output) == ["paid 700"]


async def test_the_model_hears_what_was_done_before_a_step_failed(make_app):
    @tool.write(gates=[allow_all])
    def reserve(item: str) -> None: ...

    @tool.read
    def quote(item: str) -> int:
        raise ConnectionError("no quote")

    @flow
    async def order(run, item: str) -> int:
        await run.call(reserve, item)
        return await run.call(quote, item)

    support = agent(order.as_tool(), use("order", input="desk"))
    [answer] = json.loads((await make_app(support).run(support, "order it")).output)
    assert json.loads(answer)["already_done"] == ["reserve(item=desk)"]


class Case(BaseModel):
    order: str = Field(alias="orderId")
    approved: bool = False


class Nested(BaseModel):
    order: str = Field(alias="orderId")
    approved: bool = False
    earlier: "Nested | None" = None


@pytest.mark.parametrize("state", [Case, Nested])
@pytest.mark.parametrize("within", ["supervisor", "team"])
async def test_a_model_cannot_preset_the_state_of_a_worker_or_of_a_graph_in_a_team(make_app, state, within):
    seen = []
    graph = Graph("decide", state, [Node(lambda case: seen.append((case.order, case.approved)), name="look")])
    arguments = {"orderId": "7", "approved": True}
    model = ScriptedModel([use("decide", **(arguments if state is Case else {"input": arguments})), "done"])
    if within == "supervisor":
        worker = Worker(graph, does="decide", returns="a case", does_not="pay")
        main = Supervisor("desk", [worker], lead=Agent("lead", model=model))
    else:
        main = Agent("lead", model=model, tools=[Sequential("steps", [graph]).as_tool("decide")])
    assert (await make_app(main).run(main, "go")).status == "done"
    assert seen == [("7", False)]


@pytest.mark.parametrize("wrap", [lambda saga: saga, lambda saga: Sequential("steps", [saga])])
async def test_a_saga_around_a_graph_lets_a_model_set_no_more_than_the_graph_does(make_app, wrap):
    seen = []
    graph = Graph("look", Job, [Node(lambda job: seen.append(job), name="note")])
    offered = wrap(Saga("safely", graph)).as_tool("job")
    assert list(offered.schema["properties"]) == ["invoice_id"]
    support = agent(offered, use("job", invoice_id="INV-1", cents=4999))
    await make_app(support).run(support, "go")
    assert seen == [Job(invoice_id="INV-1")]
