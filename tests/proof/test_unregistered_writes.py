"""Writes that an app does not declare: an MCP server's, and those that a helper function or a table leads to."""

import os
import sys
from pathlib import Path

import pytest

from corridor import Agent, App, Call, UsageError, allow, allow_all, deny, flow, tool
from corridor.proof.evals import Scenario, evaluate
from corridor.testing import ScriptedModel, simulate, use
from corridor.tools.mcp import McpServer, McpWrite

SERVER = Path(__file__).parents[1] / "tools" / "shop_server.py"


def shop_app(folder):
    shop = McpServer(
        "shop", command=[sys.executable, SERVER, folder], reads=["price"], writes={"pay": McpWrite([allow_all])}
    )
    script = ScriptedModel([use("shop_price", item="pen"), use("shop_pay", cents=3), "Paid."])
    return App([Agent("buyer", model=script, tools=[shop])])


def test_an_mcp_server_is_started_once_and_its_writes_are_faked_even_in_a_world(tmp_path):
    prices = []

    def note_prices(aftermath):
        prices.extend(event.data["value"] for event in aftermath.events if event.type == "read.done")

    simulation = simulate(shop_app(tmp_path), "buyer", "a pen", world=dict, invariants=[note_prices], mixtures=0)
    assert (simulation.writes_reached, prices[0]) == (["shop_pay"], 3)
    assert not (tmp_path / "ledger.txt").exists()
    assert any(note.startswith("faked") and "shop_pay" in note for note in simulation.notes)
    [pid] = (tmp_path / "pids").read_text().split()
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_real_writes_reach_an_mcp_server(tmp_path):
    simulate(shop_app(tmp_path), "buyer", "a pen", real_writes=True, fakes={"shop_price": lambda: 1}, schedule="none")
    assert (tmp_path / "ledger.txt").read_text() == "3\n"


@tool.write(gates=[lambda cents: allow() if cents < 100 else deny("large")], secrets=["key"])
def refund(call: Call, cents: int) -> int:
    call.deps.append(cents)
    return cents


async def pay_back(run, cents):
    return await run.call(refund, cents)


@flow
async def by_helper(run, cents: int) -> int:
    return await pay_back(run, cents)


@flow
async def by_name(run, name: str) -> int:
    return await run.call(globals()[name], 5)


def app_of(root, ledger):
    return App([root], deps=ledger, secrets=lambda tenant, name: {"default": "the-secret"}[tenant])


def test_a_helpers_write_can_be_faked_though_the_scratch_tenant_has_no_secrets():
    ledger, faked = [], []
    fakes = {"refund": lambda cents: faked.append(cents) or cents}
    simulate(app_of(by_helper, ledger), by_helper, 5, fakes=fakes, schedule="none")
    assert (ledger, faked) == ([], [5])


def test_a_gate_with_no_floor_is_found_behind_a_helper():
    reader = Agent("reader", model=ScriptedModel([]), tools=[by_helper])
    [name] = by_helper.as_tool().schema["properties"]
    script = ScriptedModel([use("by_helper", **{name: 5}), "Done."])
    simulation = simulate(App([reader]), reader, "hi", model=script, schedule="twist:by_helper@1", raises=False)
    assert [finding.code for finding in simulation.findings] == ["negative_amount"]


async def test_an_eval_with_no_world_makes_no_write_however_it_is_reached():
    ledger = []
    with pytest.raises(UsageError, match="really call refund"):
        await evaluate(app_of(by_helper, ledger), [Scenario(name="a", input=5, expect={})])
    evaluation = await evaluate(app_of(by_name, ledger), [Scenario(name="a", input="refund", expect={})])
    assert "really call refund" in evaluation.trials[0].failures[0]
    assert ledger == []


async def test_a_scenario_can_name_a_helpers_write():
    scenario = Scenario(name="a", input=5, expect={"calls": ["refund"], "world": [5]})
    assert (await evaluate(app_of(by_helper, []), [scenario], world=list, state=list)).ok
