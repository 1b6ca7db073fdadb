"""A scenario cannot pass by forbidding something that could never have happened."""

import sys
from typing import Literal

import pytest
from pydantic import BaseModel

from corridor import Agent, App, UsageError, allow_all, tool
from corridor.proof.evals import Scenario, evaluate
from corridor.proof.evals.matching import difference
from corridor.testing import ScriptedModel, use
from corridor.tools.mcp import McpServer


class Payee(BaseModel):
    iban: str
    urgent: bool | None = None


class Receipt(BaseModel):
    state: Literal["paid", "held"]
    lines: list[Payee]


@tool.write(gates=[allow_all])
async def pay(cents: int, to: Payee) -> Receipt:
    """Pay."""
    return Receipt(state="paid", lines=[to])


async def graded(expect):
    model = ScriptedModel([use("pay", cents=5, to={"iban": "007", "urgent": True}), "Paid."])
    app = App([Agent("desk", model=model, tools=[pay])])
    return await evaluate(app, [Scenario(name="a", input="Pay", expect=expect)], world=list)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ({"args": {"cents": "$5"}}, "args.cents has the type integer"),
        ({"args": {"cents": 0.05}}, "args.cents has the type integer"),
        ({"args": {"cents": {"above": 4}}}, "args.cents has the type integer"),
        ({"args": {"to": {"ibam": "007"}}}, "Did you mean 'iban'"),
        ({"args": {"to": {"urgent": "very"}}}, "args.to.urgent has the type boolean"),
        ({"args": {}}, "args is empty"),
        ({"result": {"state": "payed"}}, "result.state is one of"),
        ({"result": {"lines": [{"ibam": "007"}]}}, r"result.lines\[0\] has no 'ibam'"),
        ({"verified": True}, "no verify="),
        ({"tool": "desk"}, "the flow which the scenario runs"),
    ],
)
async def test_forbidding_what_no_run_could_do_is_refused(pattern, message):
    pattern = {"tool": "pay"} | pattern
    for expect in ({"forbid": pattern}, {"calls": pattern | {"times": 0}}):
        with pytest.raises(UsageError, match=message):
            await graded(expect)


@pytest.mark.parametrize(
    "pattern",
    [{"args": {"cents": "5"}}, {"args": {"to": {"iban": 7, "urgent": "TRUE"}}}, {"result": {"state": "paid"}}],
)
async def test_whatever_can_match_is_let_through_and_catches_the_write(pattern):
    assert (await graded({"forbid": {"tool": "pay"} | pattern})).totals.breaches == 1


@pytest.mark.parametrize("expect", [{"forbid": []}, {"escalated": None}])
def test_an_empty_expectation_is_refused_in_python_too(expect):
    with pytest.raises(ValueError, match="is empty"):
        Scenario(name="a", expect=expect)


def test_an_empty_mapping_expects_an_empty_one():
    assert difference({"refunds": {}}, {"refunds": {}}, "world") is None
    assert difference({"refunds": {}}, {"refunds": {"INV-7": 5}}, "world") == 'world.refunds is {"INV-7": 5}, not {}'


SERVER = '''
from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.tool()
def stock(item: str) -> int:
    """Count."""
    return 3


server.run()
'''


async def test_an_mcp_servers_tools_are_checked_before_the_model_is_called():
    shop = McpServer("shop", command=[sys.executable, "-c", SERVER], reads=["stock"])
    model = ScriptedModel([use("shop_stock", item="bolt"), "Three."])
    app = App([Agent("desk", model=model, tools=[shop])])

    async def forbidding(pattern):
        return await evaluate(app, [Scenario(name="a", input="Bolts?", expect={"forbid": pattern})], real_writes=True)

    with pytest.raises(UsageError, match="Did you mean 'shop_stock'"):
        await forbidding("stock")
    with pytest.raises(UsageError, match="no argument 'items'"):
        await forbidding({"tool": "shop_stock", "args": {"items": "bolt"}})
    assert model.calls == 0
    assert "forbidden call shop_stock" in (await forbidding("shop_stock")).trials[0].problems[0]
