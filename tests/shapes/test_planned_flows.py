"""Flows as a planner's or a control loop's tools: they can be called, and their writes are not made again."""

import pytest
from pydantic import BaseModel

from corridor import ControlLoop, Planner, ToolError, allow_all, flow, tool
from corridor.shapes.graph import Graph, Node
from corridor.testing import ScriptedModel
from corridor.tools.verify import Check
from tests.shapes.test_control_loop import DONE, intent
from tests.shapes.test_planner import plan, step


class Claim(BaseModel):
    invoice: str
    receipt: str = ""


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    @tool.write(gates=[allow_all], verify=Check(lambda invoice: invoice in paid, lambda: True))
    def refund(invoice: str) -> str:
        paid.append(invoice)
        return f"refunded {invoice}"

    return refund


def calling(shape, tools, *calls):
    """A planner of that shape which asks for each call in turn, and then ends."""
    if shape is Planner:
        lines = [plan(step(f"s{n}", name, **args), final=False) for n, (name, args) in enumerate(calls)]
        return Planner("desk", model=ScriptedModel([*lines, plan(), "ok"]), tools=tools)
    lines = [intent(name, ["read", "write"], **args) for name, args in calls]
    return ControlLoop("desk", model=ScriptedModel([*lines, DONE, "ok"]), tools=tools)


async def carried_on(app):
    result = await app.run("desk", "refund A", id="r")
    for request in await app.approvals():
        await app.answer(request.id, "go on", by="ops")
        result = await app.resume("r")
    return result


@pytest.mark.parametrize("shape", [Planner, ControlLoop])
@pytest.mark.parametrize("input", [None, ["invoice"]])
async def test_a_graph_is_called_once_with_its_own_arguments(make_app, refund, paid, shape, input):
    settle = Graph("settle", Claim, [Node(refund, into="receipt")], input=input, output="receipt")
    calls = [("settle", {"invoice": invoice}) for invoice in "AAB"]
    assert (await carried_on(make_app(calling(shape, [settle], *calls)))).output == "ok"
    assert paid == ["A", "B"]


@pytest.mark.parametrize("shape", [Planner, ControlLoop])
@pytest.mark.parametrize("fails", [True, False])
async def test_a_write_that_a_flow_made_is_not_made_again_directly(make_app, refund, paid, shape, fails):
    @flow
    async def settle(run, invoice: str) -> None:
        await run.call(refund, invoice)
        if fails:
            raise ToolError("the mail is down")

    calls = [("settle", {"input": "A"}), ("refund", {"invoice": "A"}), ("refund", {"invoice": "B"})]
    assert (await carried_on(make_app(calling(shape, [settle, refund], *calls)))).output == "ok"
    assert paid == ["A", "B"]


@pytest.mark.parametrize("shape", [Planner, ControlLoop])
async def test_a_flow_that_fails_after_an_undeclared_write_is_not_tried_again(make_app, refund, paid, shape):
    async def pay(run, invoice):
        await run.call(refund, invoice)

    @flow
    async def settle(run, invoice: str) -> None:
        await pay(run, invoice)
        raise ToolError("the mail is down")

    assert (await carried_on(make_app(calling(shape, [settle], *[("settle", {"input": "A"})] * 2)))).output == "ok"
    assert paid == ["A"]


async def test_a_write_that_missed_its_condition_is_still_in_the_answer(make_app, refund):
    missed = intent("refund", ["write"], [("refund", "equals", "done")], invoice="A")
    model = ScriptedModel([missed, DONE, lambda prompt: prompt.messages[-1].text])
    result = await carried_on(make_app(ControlLoop("desk", model=model, tools=[refund], requires=["refund"])))
    assert "gave refunded A" in result.output


async def test_a_flow_is_no_way_round_an_order(make_app, refund, paid):
    @tool.read
    def check() -> None:
        paid.append("checked")

    @flow
    async def settle(run, invoice: str) -> None:
        await run.call(refund, invoice)

    pay = step("pay", "settle", input="A")
    model = ScriptedModel([plan(pay), plan(step("first", "check"), pay), "ok"])
    await carried_on(make_app(Planner("desk", model=model, tools=[check, refund, settle], order=[(check, refund)])))
    assert paid == ["checked", "A"]
