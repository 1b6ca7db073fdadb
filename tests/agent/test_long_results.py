"""Every shape passes a long result by reference, and its model can read the rest."""

import re

import pytest

from corridor import Agent, Concurrent, ControlLoop, Planner, Run, Sequential, Supervisor, Swarm, allow, flow, tool
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from tests.support import finish

STATEMENT = "".join(f"{line:09d}\n" for line in range(50_000)) + "NEEDLE-7"


@tool.read
async def statement(month: int = 0) -> str:
    return f"{month} {STATEMENT}"


@tool.write
async def file_it() -> str:
    return "filed"


@flow
async def fetch(run: Run, text: str) -> str:
    return STATEMENT


def find_needle(prompt):
    said = "\n".join(message.text for message in prompt.messages)
    assert len(said) < 150_000
    assert "NEEDLE" not in said
    assert "read_long_result" in [spec.name for spec in prompt.tools]
    return use("read_long_result", id=re.findall(r"res_\w+", said)[-1], find="needle")


def quote_it(prompt):
    return re.findall(r"NEEDLE-\d", prompt.messages[-1].text)[0]


def reading(name, *first, **options):
    return Agent(name, model=ScriptedModel([*first, find_needle, quote_it]), **options)


def an_agent():
    return reading("clerk", use("statement"), tools=[statement])


def an_agent_with_many_results_at_once():
    return reading("clerk", [use("statement", month=month) for month in range(20)], tools=[statement])


def the_next_owner():
    first = Agent("first", model=ScriptedModel([use("statement"), use("transfer_to_second")]), tools=[statement])
    return Swarm("swarm", [first, reading("second")], fallback=fetch)


def a_lead():
    worker = Worker(fetch, does="Fetches", returns="Text", does_not="Think")
    return Supervisor("desk", [worker], lead=reading("lead", use("fetch", input="all")))


def a_synthesis():
    return Concurrent("all", [fetch], merge=reading("merge"))


def the_next_stage():
    return Sequential("line", [fetch, reading("second")])


def a_control_loop():
    def intent(*kinds):
        needs = [{"kind": kind, "about": {}} for kind in kinds]
        return {"subgoal": "read", "evidence": needs, "actions": ["read"], "success": [], "approval": False}

    model = ScriptedModel([intent("statement"), intent(), find_needle, quote_it])
    return ControlLoop("loop", model=model, tools=[statement])


def a_planner():
    plan = {"steps": [{"id": "s", "tool": "statement", "args": {}}]}
    return Planner("plans", model=ScriptedModel([plan, find_needle, quote_it]), tools=[statement])


@pytest.mark.parametrize(
    "build",
    [
        an_agent,
        an_agent_with_many_results_at_once,
        the_next_owner,
        a_lead,
        a_synthesis,
        the_next_stage,
        a_control_loop,
        a_planner,
    ],
)
async def test_the_end_of_a_long_result_can_be_read(make_app, build):
    shape = build()
    result = await make_app(shape).run(shape, "Find the needle")
    assert result.output == "NEEDLE-7", result.reason


async def test_a_reference_can_be_read_after_a_wait_in_another_process(make_app):
    def build():
        return make_app(reading("clerk", use("statement"), use("file_it"), tools=[statement, file_it]))

    waiting = await build().run("clerk", "Find the needle")
    assert waiting.status == "waiting"
    assert (await finish(build(), waiting)).output == "NEEDLE-7"


async def test_another_run_cannot_read_a_reference(make_app):
    def script(prompt):
        last = prompt.messages[-1].text
        if len(prompt.messages) > 1:
            return last[-200:]
        return use("statement") if last == "fetch" else use("read_long_result", id=re.findall(r"res_\w+", last)[0])

    clerk = Agent("clerk", model=ScriptedModel(script), tools=[statement], large_result=100)
    app = make_app(clerk)
    reference = (await app.run(clerk, "fetch")).output
    assert "there is no long result" in (await app.run(clerk, reference)).output


async def test_the_reader_is_not_offered_without_need_and_an_input_is_never_cut(make_app):
    model = ScriptedModel([lambda prompt: f"{len(prompt.tools)} {len(prompt.messages[0].text)}"])
    clerk = Agent("clerk", model=model, input_checks=[lambda _: allow()])
    line = Sequential("line", [fetch, clerk])
    app = make_app(line, clerk)
    assert (await app.run(clerk, STATEMENT)).output == (await app.run(line, "")).output == f"0 {len(STATEMENT)}"
