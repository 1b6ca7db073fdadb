"""An approver's edit to a tool node goes back to where the argument came from, and nowhere else."""

import pytest
from pydantic import BaseModel

from corridor import tool
from corridor.shapes.graph import Graph, Node


class Charge(BaseModel):
    cents: int = 9000


class Claim(BaseModel):
    limit: int = 9000
    amount: int = 9000
    charge: Charge = Charge()
    form: dict[str, int] = {"cents": 9000}
    lines: list[int] = [9000, 9000]


@tool.write
async def pay(cents: int, memo: str = "") -> None: ...


@pytest.mark.parametrize(
    ("input", "changed"),
    [
        ("amount", {"amount": 7000}),
        ("form", {"form": {"cents": 7000}}),
        (lambda claim: {"cents": claim.amount}, {"amount": 7000}),
        (lambda claim: claim.charge.model_dump(), {"charge": {"cents": 7000}}),
        (
            lambda claim: {"cents": claim.charge.cents, "memo": str(claim.charge.cents / 100)},
            {"charge": {"cents": 7000}},
        ),
        (lambda claim: claim.lines[1], {"lines": [9000, 7000]}),
        (lambda claim: claim.amount + 1, {}),
        (lambda claim: min(claim.amount + 1, claim.limit), {}),
    ],
)
async def test_an_edit_changes_only_what_was_passed_on_as_it_is(make_app, input, changed):
    graph = Graph("claims", Claim, [Node(pay, input=input)])
    app = make_app(graph)
    waiting = await app.run(graph, {})
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"cents": 7000})
    assert (await app.resume(waiting.id)).output == Claim(**changed)
