"""What a node hands to a tool, and to a subgraph behind a saga."""

import operator
from typing import Annotated

import pytest
from pydantic import BaseModel

from corridor import Saga, allow_all, tool
from corridor.shapes.graph import Graph, Node


class Order(BaseModel):
    cents: int = 900
    customer: str = "ana"
    notes: Annotated[list[str], operator.add] = ["placed"]


class Payment(BaseModel):
    cents: int
    notes: Annotated[list[str], operator.add] = []
    attempts: int = 0


@pytest.mark.parametrize(("input", "status"), [("cents", "failed"), (lambda _: None, "failed"), (lambda _: {}, "done")])
async def test_a_tool_with_no_parameters_refuses_a_value(make_app, input, status):
    sent = []

    @tool.write(gates=[allow_all])
    async def pay_all() -> None:
        sent.append("all")

    graph = Graph("orders", Order, [Node(pay_all, input=input)])
    result = await make_app(graph).run(graph, {})
    assert (result.status, sent) == (status, ["all"] if status == "done" else [])
    assert status == "done" or "takes no arguments" in result.reason


def charged(payment: Payment):
    return {"notes": [f"charged {payment.cents}"], "cents": 0, "attempts": 1}


@pytest.mark.parametrize("wrap", [lambda flow: Saga("s", flow), lambda flow: Saga("s", Saga("t", flow))])
@pytest.mark.parametrize(("field", "cents"), [(None, 0), ("notes", 900)])
async def test_a_saga_around_a_subgraph_is_a_node_as_the_subgraph_is(make_app, wrap, field, cents):
    graph = Graph("orders", Order, [Node(wrap(Graph("payment", Payment, [charged], output=field)), into=field)])
    assert (await make_app(graph).run(graph, {})).output == Order(cents=cents, notes=["placed", "charged 900"])
