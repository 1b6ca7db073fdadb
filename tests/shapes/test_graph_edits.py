"""An approver's edit to a tool node goes back to where the argument came from, and nowhere else."""

from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel

from corridor import allow_all, tool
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
    ],
)
async def test_an_edit_changes_only_what_was_passed_on_as_it_is(make_app, input, changed):
    graph = Graph("claims", Claim, [Node(pay, input=input)])
    app = make_app(graph)
    waiting = await app.run(graph, {})
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"cents": 7000})
    assert (await app.resume(waiting.id)).output == Claim(**changed)


class Bill(BaseModel):
    dollars: int = 90
    limit: int = 9000
    memo: str = ""
    receipt: str = ""


@tool.write
async def send(cents: int, memo: str = "", note: str = "") -> str:
    return f"sent {cents}"


@tool.write
async def send_dollars(cents: Annotated[int, AfterValidator(lambda dollars: dollars * 100)]) -> None: ...


async def edited(make_app, node, **edits):
    booked = []

    @tool.write(gates=[allow_all])
    async def book(dollars: int) -> None:
        booked.append(dollars)

    graph = Graph("bills", Bill, [node, book])
    app = make_app(graph)
    waiting = await app.run(graph, {})
    await app.approve((await app.approvals())[0].id, by="finance", args=edits)
    return app, await app.resume(waiting.id), booked


@pytest.mark.parametrize(
    "node",
    [
        Node(send, input=lambda bill: {"cents": bill.dollars * 100}),
        Node(send, input=lambda bill: min(bill.dollars * 100 + 1, bill.limit)),
        Node(send, each=lambda bill: [bill.dollars * 100]),
        Node(send_dollars, input="dollars"),
    ],
)
async def test_a_person_corrects_the_state_when_an_edit_cannot_go_back(make_app, node):
    app, result, booked = await edited(make_app, node, cents=7000)
    assert (result.status, booked) == ("waiting", [])
    [request] = await app.approvals()
    assert "from 9000 to 7000" in request.reason
    await app.approve(request.id, by="finance", args={"dollars": 70})
    assert ((await app.resume(result.id)).output, booked) == (Bill(dollars=70), [70])


@pytest.mark.parametrize("approves", [True, False])
async def test_the_correction_keeps_the_result_and_the_other_edits_or_stops_the_graph(make_app, approves):
    node = Node(send, input=lambda bill: {"cents": bill.dollars * 100, "memo": bill.memo}, into="receipt")
    app, result, booked = await edited(make_app, node, cents=7000, memo="less")
    [request] = await app.approvals()
    if approves:
        await app.approve(request.id, by="finance", args={"dollars": 70})
        assert (await app.resume(result.id)).output == Bill(dollars=70, memo="less", receipt="sent 7000")
    else:
        await app.reject(request.id, by="finance")
        assert ((await app.resume(result.id)).status, booked) == ("gave_up", [])


async def test_an_edit_to_an_argument_that_the_node_did_not_give_asks_nobody(make_app):
    _, result, booked = await edited(make_app, Node(send, input=lambda bill: bill.dollars * 100), note="late")
    assert (result.status, booked) == ("done", [90])


async def test_an_edit_goes_back_through_a_validator_that_only_checks(make_app):
    @tool.write
    async def checked(dollars: Annotated[int, AfterValidator(abs)]) -> None: ...

    _, result, booked = await edited(make_app, Node(checked), dollars=70)
    assert (result.status, booked) == ("done", [70])
