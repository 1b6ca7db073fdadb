import pytest
from pydantic_ai import ToolApproved
from pydantic_ai.models.test import TestModel

from benchmarks.outside.on_pydantic_ai import agent_with, gated
from benchmarks.outside.script import User, prompt_for, use
from corridor import UsageError
from corridor.adapters.pydantic_ai import corridor_tools
from tests.adapters.shop import desk_on, look_up
from tests.support import events_of

LARGE = prompt_for(use("refund", charge="ch_2", cents=14900))


async def test_the_model_is_shown_the_tools_own_schema(app):
    model = TestModel()
    result = await agent_with(corridor_tools(app, [look_up])).run("Hello", model=model)
    [shown] = model.last_model_request_parameters.function_tools
    assert shown.parameters_json_schema == look_up.parameters.schema and "paid twice" in result.output


async def test_the_deferred_call_names_its_request_and_the_run_names_its_user_and_conversation(app):
    result = await agent_with(gated(app)).run(LARGE, deps=User(), user_id="ann")
    [request] = await app.approvals(tenant="acme")
    held = {"tool": "refund", "run_id": request.run_id, "requests": [request.id]}
    assert list(result.output.metadata.values()) == [{"corridor": held}]
    started = (await events_of(app, request.run_id, tenant="acme"))[0].data
    assert (started["by"], started["session"]) == ("ann", result.conversation_id)


async def test_arguments_that_are_edited_on_the_frameworks_side_make_no_second_write(app, ledger, tmp_path):
    desk = desk_on("pydantic_ai", app, tmp_path)
    await desk.start(User(), LARGE)
    with pytest.raises(UsageError, match="edit arguments in Corridor's inbox"):
        await desk.resume(User(), ToolApproved(override_args={"charge": "ch_2", "cents": 900}))
    assert ledger.lines == []


@pytest.mark.parametrize("arguments", ['{"charge": "ch_1", "cents": 9', "[1]", '"text"'])
async def test_arguments_that_are_no_object_go_back_to_the_model(arguments, app, ledger, tmp_path):
    stop = await desk_on("pydantic_ai", app, tmp_path).start(User(), prompt_for(use("refund") | {"args": arguments}))
    assert (stop.errors, ledger.lines) == ([True], [])
