"""Instructions that are a function of the run's context."""

import pytest

from corridor import Agent, ControlLoop, Council, UsageError, tool
from corridor.shapes.council import Verdict
from corridor.testing import ScriptedModel, use
from tests.support import events_of, finish


@tool.write
async def pay() -> str:
    return "paid"


@tool.read
async def price() -> int:
    return 5


def echo(prompt):
    return prompt.instructions


def in_their_language(context):
    return f"Answer in {context.language}."


async def in_their_language_later(context):
    return in_their_language(context)


@pytest.mark.parametrize("instructions", [in_their_language, in_their_language_later])
async def test_each_run_gets_its_own(make_app, instructions):
    clerk = Agent("clerk", model=ScriptedModel([echo]), instructions=instructions)
    app = make_app(clerk)
    for language in ("Danish", "Thai"):
        assert (await app.run(clerk, "Hi", context={"language": language})).output == f"Answer in {language}."


async def test_a_resumed_run_keeps_what_the_function_first_returned(make_app):
    texts = ["second", "first"]
    clerk = Agent("clerk", model=ScriptedModel([use("pay"), echo]), tools=[pay], instructions=lambda _: texts.pop())
    app = make_app(clerk)
    assert (await finish(app, await app.run(clerk, "Hi", id="r"))).output == "first"
    assert [event.data["value"] for event in await events_of(app, "r", "step.done")] == ["first"]


async def test_a_control_loop_plans_and_answers_by_them(make_app):
    def plan(prompt):
        assert prompt.instructions.startswith("Answer in Thai.")
        return {"subgoal": "none", "evidence": [], "actions": ["read"], "success": [], "approval": False}

    loop = ControlLoop("loop", model=ScriptedModel([plan, echo]), tools=[price], instructions=in_their_language)
    assert (await make_app(loop).run(loop, "Hi", context={"language": "Thai"})).output == "Answer in Thai."


def test_one_function_is_one_lens():
    def seat(name, instructions):
        return Agent(name, model=ScriptedModel([]), output=Verdict, instructions=instructions)

    Council("council", [seat("a", in_their_language), seat("b", in_their_language_later)])
    with pytest.raises(UsageError, match="same instructions"):
        Council("council", [seat("a", in_their_language), seat("b", in_their_language)])


@pytest.mark.parametrize("instructions", [None, ["Be kind"], lambda: "", lambda run, context: "", price])
def test_anything_else_is_refused_when_declared(instructions):
    with pytest.raises(UsageError, match="a function that takes the run's context"):
        Agent("clerk", model=ScriptedModel([]), instructions=instructions)


async def test_a_function_that_returns_no_text_fails_the_run(make_app):
    clerk = Agent("clerk", model=ScriptedModel([echo]), instructions=lambda _: None)
    result = await make_app(clerk).run(clerk, "Hi")
    assert result.status == "failed"
    assert "must return a string" in result.reason
