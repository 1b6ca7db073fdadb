"""A deploy changes an agent's tools while its run waits. The model's earlier turns stay as it saw them."""

import pytest

from corridor import Agent, Call, ToolError, ask, tool
from corridor.testing import ScriptedModel, use


@tool.read
async def look(n: int) -> dict[str, int]:
    if n == 1:
        raise ToolError("not that one")
    return {"cents": n}


@tool.read
async def ping() -> str:
    return "pong"


@tool.write
async def pay() -> str:
    return "paid"


def agent_with(script, *tools):
    return Agent("a", model=ScriptedModel([*script, lambda prompt: [m.text for m in prompt.messages]]), tools=tools)


async def carried_on(app, id):
    await app.approve((await app.approvals())[0].id, by="finance")
    return await app.resume(id)


async def across(app_on, script, before, after):
    """What the model is shown at the end: with no deploy, and with one."""
    shown = []
    for id, tools in (("same", before), ("changed", after)):
        assert (await app_on(agent_with(script, *before)).run("a", "go", id=id)).status == "waiting"
        shown.append((await carried_on(app_on(agent_with(script, *tools)), id)).output)
    return shown


@pytest.mark.parametrize("last", [use("pay"), [use("look", n=99), use("ping"), use("pay")]])
async def test_a_read_that_is_gone_keeps_its_results(app_on, last):
    script = [*(use("look", n=n) for n in range(9)), use("ping"), [use("look", n=20), use("look", n=21)], last]
    same, changed = await across(app_on, script, [look, ping, pay], [pay])
    assert same == changed


async def test_a_read_that_is_gone_is_unknown_in_a_new_turn(app_on):
    _, changed = await across(app_on, [use("look", n=0), use("pay"), use("look", n=2)], [look, pay], [pay])
    assert changed.count("unknown_tool") == 1


async def test_a_run_goes_on_after_code_that_lacked_its_write_has_tried_it(app_on):
    script = [use("pay")]
    await app_on(agent_with(script, pay)).run("a", "go", id="r")
    assert (await app_on(agent_with(script, look)).resume("r")).status == "blocked"
    assert (await carried_on(app_on(agent_with(script, pay)), "r")).status == "done"


async def test_a_gate_that_cannot_read_an_earlier_call_names_its_tool(app_on):
    @tool.read(name="look")
    async def by_region(n: int, region: str) -> dict[str, int]: ...

    def deploy(read):
        def looked(call: Call):
            return ask(f"{len(call.earlier(read))} looks")

        return app_on(agent_with([use("look", n=5), use("pay")], read, tool.write(gates=[looked])(pay.function)))

    await deploy(look).run("a", "go", id="r")
    failed = await carried_on(deploy(by_region), "r")
    assert failed.status == "failed" and "look has changed" in failed.reason
    assert (await deploy(look).resume("r")).status == "done"
