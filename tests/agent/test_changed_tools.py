"""A deploy changes an agent's tools while its run waits. The model's earlier turns stay as it saw them."""

import random

import pytest

from corridor import Agent, Call, ToolError, ask, tool
from corridor.testing import ScriptedModel, use
from tests.tools.bank import payer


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


async def test_a_tool_that_was_guessed_at_is_not_called_for_that_turn_once_it_exists(app_on):
    credit = payer(credited := [], name="credit")
    script = [use("credit", invoice="A"), use("look", n=5), use("pay")]
    same, changed = await across(app_on, script, [pay], [pay, look, credit])
    assert (same, credited) == (changed, [])


async def test_nor_is_one_that_was_guessed_at_in_the_turn_that_waits(app_on):
    fee = payer(charged := [], name="fee")
    script = [[use("ping"), use("look", n=5), use("fee", invoice="A"), use("pay")]]
    same, changed = await across(app_on, script, [ping, fee, pay], [ping, look, fee, pay])
    assert (same.replace("refund 1", "refund 2"), len(charged)) == (changed, 2)


async def test_a_later_call_is_not_taken_for_the_one_that_was_guessed_at(app_on):
    @tool.write
    async def ship() -> None: ...

    script = [use("look", n=5), use("pay"), use("look", n=5), use("ship")]
    await app_on(agent_with(script, pay, ship)).run("a", "go", id="r")
    app = app_on(agent_with(script, pay, ship, look))
    assert (await carried_on(app, "r")).status == "waiting"
    shown = (await carried_on(app, "r")).output
    assert shown.count("unknown_tool") == 1 and shown.index("unknown_tool") < shown.index("cents")


@pytest.mark.parametrize("seed", range(24))
async def test_a_run_ends_whatever_tools_the_deploys_in_between_had(make_app, seed):
    rng = random.Random(seed)
    fee = payer(charged := [], name="fee")

    @tool.write
    async def ship(n: int) -> None: ...

    def turn(n):
        calls = [use("ping"), use("look", n=n + 2), use("fee", invoice=str(n)), use("ship", n=n)]
        return rng.sample(calls, rng.randint(1, 4))

    script = [*map(turn, range(3)), use("pay")]
    every = [ping, look, fee, ship, pay]

    def deploy(tools):
        return make_app(agent_with(script, *tools))

    result = await deploy([*rng.sample(every[:-1], 3), pay]).run("a", "go", id="r")
    while result.status == "waiting":
        other = deploy(rng.sample(every, rng.randint(1, 4)))
        if rng.random() < 0.5:
            await other.approve((await other.approvals())[0].id, by="finance")
        await other.resume("r")
        result = await deploy(every).resume("r")
    assert (result.status, len(set(charged))) == ("done", len(charged)), result.reason


async def test_a_tool_that_a_run_gained_in_format_1_was_not_guessed_at(app_on, monkeypatch):
    def as_in_format_1(effect, prompt, tools, news):
        return {"instructions": prompt.instructions, "tools": tools} if effect.path.endswith("#0") else {}

    @tool.write
    async def ship() -> None: ...

    script = [use("pay"), use("look", n=5), use("ship")]
    with monkeypatch.context() as patched:
        patched.setattr("corridor.models.journaled._unrecorded", as_in_format_1)
        await app_on(agent_with(script, pay)).run("a", "go", id="r")
        app = app_on(agent_with(script, pay, look, ship))
        await carried_on(app, "r")
    result = await carried_on(app, "r")
    assert result.status == "done" and "unknown_tool" not in result.output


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
