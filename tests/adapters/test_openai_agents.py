import json

import pytest
from agents import Agent, RunHooks, Runner, RunState, UserError, function_tool, tool_input_guardrail

from benchmarks.outside.on_openai_agents import Desk, Scripted, gated
from benchmarks.outside.script import User, prompt_for, use
from corridor import UsageError
from corridor.adapters.openai_agents import corridor_tools, release_decided
from tests.adapters.shop import approve_all

SMALL = use("refund", charge="ch_1", cents=900)
LARGE = use("refund", charge="ch_2", cents=14900)


def test_a_session_must_be_named(app):
    with pytest.raises(UsageError, match="session=lambda run"):
        corridor_tools(app)


def test_schemas_are_strict_where_they_can_be(app):
    strict = {each.name: each.strict_json_schema for each in gated(app)}
    assert strict["refund"] and not strict["configure"]


async def test_a_yes_that_comes_too_early_tells_the_model_that_the_call_is_pending(app, ledger, tmp_path):
    desk = Desk(gated(app), tmp_path)
    await desk.start(User(), prompt_for(LARGE))
    [told] = (await desk.say_yes(User())).told
    assert json.loads(told)["status"] == "pending" and ledger.lines == []


async def test_the_approvals_of_other_tools_are_left_alone(app, tmp_path):
    @function_tool(needs_approval=True)
    def close_account() -> str:
        return "closed"

    desk = Desk([*gated(app), close_account], tmp_path)
    await desk.start(User(), prompt_for([LARGE, use("close_account")]))
    await approve_all(app)
    assert [item.tool_name for item in (await desk.resume(User())).paused] == ["close_account"]


async def test_a_held_call_keeps_its_id_late_in_a_conversation(app, ledger, tmp_path):
    desk = Desk(gated(app), tmp_path)
    await desk.start(User(), prompt_for(SMALL))
    await desk.start(User(), prompt_for(use("payments"), use("tip", cents=7000)))
    await approve_all(app)
    assert (await desk.resume(User())).told == ["1", "tipped"]
    assert len(ledger.lines) == 2 and await app.approvals(tenant="acme") == []


@pytest.mark.parametrize("depth", [1, 2])
async def test_a_held_call_keeps_its_id_in_an_agent_that_is_a_tool(depth, app, ledger):
    agent = Agent("desk", model=Scripted(), tools=gated(app))
    prompt = prompt_for(use("tip", cents=7000))
    for level in range(depth):
        agent = Agent(f"manager {level}", model=Scripted(), tools=[agent.as_tool("delegate", "Pass it on.")])
        prompt = prompt_for(use("delegate", input=prompt))

    async def resume(result):
        saved = result.to_state().to_string(context_serializer=vars)
        state = await RunState.from_string(agent, saved, context_override=User())
        await release_decided(state, User())
        return await Runner.run(agent, state)

    too_early = await resume(await Runner.run(agent, prompt, context=User()))
    assert too_early.interruptions and len(await app.approvals(tenant="acme")) == 1
    await approve_all(app)
    assert "tipped" in (await resume(too_early)).final_output
    assert len(ledger.lines) == 1 and await app.approvals(tenant="acme") == []


@pytest.mark.parametrize("arguments", ['{"charge": "ch_1", "cents": 9', "[1]"])
async def test_arguments_that_are_no_object_go_back_to_the_model(arguments, app, ledger, tmp_path):
    desk = Desk(gated(app), tmp_path)
    assert (await desk.start(User(), prompt_for(use("refund") | {"args": arguments}))).paused  # the SDK's own rule
    [told] = (await desk.resume(User())).told
    assert json.loads(told)["error"] == "invalid_arguments" and ledger.lines == []


async def test_a_context_that_changes_before_the_tool_is_invoked_makes_no_second_write(app, ledger):
    class Changing(RunHooks):
        async def on_tool_start(self, context, agent, tool):
            context.context.customer = "cus_2"

    agent = Agent("desk", model=Scripted(), tools=gated(app))
    await Runner.run(agent, prompt_for(SMALL), context=User(), hooks=Changing())
    assert ledger.lines == ["acme cus_1 ch_1 900"]


async def test_a_guardrail_that_would_come_too_late_is_refused(app, ledger):
    tools = gated(app)
    tools[0].tool_input_guardrails = [tool_input_guardrail(lambda data: None)]
    with pytest.raises(UserError, match="make them gates"):
        await Runner.run(Agent("desk", model=Scripted(), tools=tools), prompt_for(SMALL), context=User())
    assert ledger.lines == []
