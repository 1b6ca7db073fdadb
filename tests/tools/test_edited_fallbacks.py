"""An approver cuts a payment, and it fails. Its fallback must not pay the whole amount unasked."""

import pytest
from pydantic import BaseModel

from corridor import ToolError, allow_all, flow, tool
from corridor.shapes.graph import END, START, Graph, Node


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
