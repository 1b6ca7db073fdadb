"""An approver cuts a payment, and it fails. Its fallback must not pay the whole amount unasked."""

import pytest
from pydantic import BaseModel

from corridor import Agent, ToolError, allow_all, flow, tool
from corridor.shapes.graph import END, START, Graph, Node
from corridor.testing import ScriptedModel, use


class Claim(BaseModel):
    cents: int = 9000


@tool.write
async def to_card(cents: int) -> None:
    raise ToolError("the card is closed")


def store_credit(paid):
    @tool.write(gates=[allow_all])
    async def to_credit(cents: int) -> None:
        paid.append(cents)

    return to_credit


async def approved(app, id, **edits):
    await app.approve((await app.approvals())[0].id, by="finance", args=edits or None)
    return await app.resume(id)


async def test_an_error_edge_asks_before_it_pays_the_old_amount(make_app):
    nodes = [Node(to_card, on_error="to_credit"), store_credit(paid := [])]
    graph = Graph("claim", Claim, nodes, {START: "to_card", "to_card": END, "to_credit": END})
    app = make_app(graph)
    held = await approved(app, (await app.run(graph, {})).id, cents=7000)
    assert (held.status, paid) == ("waiting", [])
    assert "changed cents of to_card from 9000 to 7000" in (await app.approvals())[0].reason
    assert ((await approved(app, held.id, cents=7000)).output.cents, paid) == (7000, [7000])


@pytest.mark.parametrize(
    ("edits", "cents", "asks"), [({}, 9000, 0), ({"cents": 7000}, 7000, 0), ({"cents": 7000}, 9000, 1)]
)
async def test_a_flow_is_asked_once_and_only_if_it_goes_against_the_edit(make_app, edits, cents, asks):
    to_credit = store_credit(paid := [])

    @flow
    async def claim(run):
        try:
            await run.call(to_card, 9000)
        except ToolError:
            await run.call(to_credit, cents)
            await run.call(to_credit, cents)

    app = make_app(claim)
    result = await approved(app, (await app.run(claim)).id, **edits)
    for _ in range(asks):
        result = await approved(app, result.id)
    assert (result.status, paid) == ("done", [cents, cents])


def falling_back(*calls):
    @flow
    async def claim(run, cents: int) -> None:
        try:
            await run.call(to_card, cents)
        except ToolError:
            for write, *args in calls:
                await run.call(write, *args)

    return claim


async def test_a_flow_that_a_model_called_is_asked_too(make_app):
    claim = falling_back((store_credit(paid := []), 9000))
    agent = Agent("a", model=ScriptedModel([use("claim", input=9000), "Done."]), tools=[claim])
    app = make_app(agent)
    assert ((await approved(app, (await app.run(agent, "go")).id, cents=2000)).status, paid) == ("waiting", [])


async def test_a_model_that_has_heard_of_the_edit_chooses_for_itself(make_app):
    model = ScriptedModel([use("claim", input=9000), use("to_credit", cents=1500), "Done."])
    agent = Agent("a", model=model, tools=[falling_back(), store_credit(paid := [])])
    app = make_app(agent)
    assert ((await approved(app, (await app.run(agent, "go")).id, cents=2000)).status, paid) == ("done", [1500])


async def test_the_approval_of_another_write_does_not_let_the_old_amount_through(make_app):
    @tool.write(gates=[allow_all])
    async def log(text: str) -> None: ...

    claim = falling_back((log, "the card failed"), (store_credit(paid := []), 9000))
    app = make_app(claim)
    held = await approved(app, (await app.run(claim, 9000)).id, cents=2000)
    assert ((await approved(app, held.id)).status, paid) == ("waiting", [])


async def test_the_new_amount_in_another_argument_does_not_let_the_old_one_through(make_app):
    @tool.write(gates=[allow_all])
    async def transfer(cents: int, fee: int) -> None: ...

    app = make_app(claim := falling_back((transfer, 9000, 2000)))
    assert (await approved(app, (await app.run(claim, 9000)).id, cents=2000)).status == "waiting"


async def test_a_model_that_chooses_the_old_amount_is_asked(make_app):
    model = ScriptedModel([use("to_credit", cents=9000), "Done."])
    claim = falling_back((Agent("other", model=model, tools=[store_credit(paid := [])]), "pay 9000"))
    app = make_app(claim)
    assert ((await approved(app, (await app.run(claim, 9000)).id, cents=2000)).status, paid) == ("waiting", [])


async def test_an_old_amount_inside_an_argument_is_asked_about(make_app):
    @tool.write
    async def pay_lines(lines: list[Claim]) -> None:
        raise ToolError("the card is closed")

    to_credit = store_credit(paid := [])

    @flow
    async def claim(run):
        try:
            await run.call(pay_lines, [Claim(cents=9000), Claim(cents=100)])
        except ToolError:
            await run.call(to_credit, 100)
            await run.call(to_credit, 9000)

    app = make_app(claim)
    held = await approved(app, (await app.run(claim)).id, lines=[{"cents": 3000}, {"cents": 100}])
    assert ((await approved(app, held.id)).status, paid) == ("waiting", [100])
