"""The agent loop: what the model is offered, and what it is told when it goes wrong."""

import asyncio
import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, App, Call, Limits, ToolError, UsageError, allow, allow_all, ask, deny, flow, tool
from corridor.models.messages import Reply, ToolCall, ToolResult
from corridor.testing import ScriptedModel, use


@tool.read
async def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


def last_message(prompt):
    return prompt.messages[-1].text


@pytest.fixture
def converse(make_app):
    async def go(script, tools=(add,), **options):
        agent = Agent("a", model=ScriptedModel(script), tools=list(tools), **options)
        return await make_app(agent).run(agent, "go")

    return go


def test_a_schema_comes_from_the_signature_and_the_docstring():
    @tool.read
    def search(call: Call, query: str, limit: Annotated[int, Field(gt=0)] = 5, mode: Literal["a", "b"] = "a") -> str:
        """Search invoices.

        Args:
            query: Words to look for.
        """

    assert search.description == "Search invoices."
    assert search.parameters.schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["query"],
        "properties": {
            "query": {"type": "string", "description": "Words to look for."},
            "limit": {"type": "integer", "exclusiveMinimum": 0, "default": 5},
            "mode": {"type": "string", "enum": ["a", "b"], "default": "a"},
        },
    }


async def test_any_argument_name_works(converse):
    names = ["self", "run", "tool", "target", "name", "call", "model_config", "_x", "function", "args", "kwargs"]

    @tool.read
    def echo(c: Call, self, run, tool, target, name, call, model_config, _x, function, args, kwargs) -> int:
        return self + run + tool + target + name + call + model_config + _x + function + args + kwargs

    assert (await converse([use("echo", **dict.fromkeys(names, 1)), last_message], [echo])).output == "11"


@pytest.mark.parametrize(
    ("reply", "code", "detail"),
    [
        (ToolCall("add", malformed='{"a": 1,,'), "invalid_arguments", '{"a": 1,,'),  # A13
        (use("plus", a=1), "unknown_tool", "['add']"),  # B16
        (Reply(tool_calls=[use("add", a=1)], stop="length"), "truncated", "token limit"),  # B19
        (use("add", a="one"), "invalid_arguments", "a: Input should be a valid integer"),
        (use("add"), "invalid_arguments", "a: Field required"),
        (use("add", a=1, tenant="other"), "invalid_arguments", "tenant: Extra inputs"),
    ],
)
async def test_a_bad_call_gets_a_structured_error_and_bounded_retries(converse, reply, code, detail):
    told = json.loads((await converse([reply, last_message])).output)
    assert (told["error"], detail in told["message"]) == (code, True)
    stubborn = await converse([reply] * 50)
    assert (stubborn.status, stubborn.usage.steps, stubborn.report.done) == ("gave_up", 6, [])


async def test_sloppy_but_unambiguous_arguments_are_understood(converse):
    @tool.read
    async def find(id: str, tags: list[str], n: int, limit: int = 3) -> list:
        return [id, tags, n, limit]

    result = await converse([use("find", id=7, tags='["a"]', n="2", limit=None), last_message], [find])
    assert json.loads(result.output) == ["7", ["a"], 2, 3]


@pytest.mark.parametrize(("how", "code"), [("hang", "timeout"), ("raise", "failed"), ("lie", "invalid_result")])
async def test_a_failed_read_goes_back_to_the_model(converse, how, code):
    @tool.read(timeout=0.05)
    async def flaky() -> int:
        if how == "raise":
            raise TimeoutError("upstream")
        await asyncio.sleep(3600 if how == "hang" else 0)
        return "many"

    assert json.loads((await converse([use("flaky"), last_message], [flaky])).output)["error"] == code


async def test_every_call_has_its_own_id_and_result(converse):
    def inspect(prompt):
        calls = [call.id for m in prompt.messages if isinstance(m, Reply) for call in m.tool_calls]
        results = [m for m in prompt.messages if isinstance(m, ToolResult)]
        return [calls == [m.call_id for m in results], len(set(calls) - {""}), [m.error for m in results]]

    turn = [ToolCall("add", {"a": n}, id) for n, id in enumerate(["", "x", "x"])]
    result = await converse([turn, turn, inspect], limits=Limits(calls_per_turn=2))
    assert json.loads(result.output) == [True, 6, [False, False, True] * 2]


async def test_calls_of_one_turn_run_at_once(converse):
    barrier = asyncio.Barrier(3)

    @tool.read
    async def meet(n: int) -> int:
        await barrier.wait()
        return n

    assert (await converse([[use("meet", n=n) for n in range(3)], last_message], [meet])).output == "2"


class Finding(BaseModel):
    invoice: str
    cents: int


@pytest.mark.parametrize(
    ("output", "text", "expected"),
    [
        (Finding, 'Here it is:\n```json\n{"invoice": "A", "cents": "5"}\n```', Finding(invoice="A", cents=5)),
        (int, '{"value": 4}', 4),
        (int, "4", 4),
        (list[int], "[1, 2]", [1, 2]),
        (Literal["yes", "no"], "yes\n", "yes"),
        (Literal["yes", "no"], "<think>yes? no.</think>\nno", "no"),
    ],
)
async def test_typed_output(converse, output, text, expected):
    result = await converse(["I am not sure.", text], output=output)
    assert (result.output, result.usage.steps) == (expected, 2)


async def test_a_refusal_ends_the_run_with_its_text(converse):
    result = await converse([Reply("I cannot help with that.", stop="refusal")] * 5, output=Finding)
    assert (result.status, result.usage.steps, "I cannot help" in result.reason) == ("gave_up", 1, True)


async def test_a_repeated_call_is_stopped_but_polling_is_not(converse):
    calls = []

    @tool.read
    async def status(changing: bool) -> int:
        calls.append(changing)
        return len(calls) if changing else 0

    assert (await converse([use("status", changing=False)] * 20, [status])).status == "gave_up"
    assert (await converse([use("status", changing=True)] * 20 + ["ok"], [status])).output == "ok"
    assert (calls.count(False), calls.count(True)) == (3, 20)


async def test_a_tool_that_keeps_failing_is_called_no_more(converse):
    calls = []

    @tool.read
    async def down(n: int) -> int:
        calls.append(n)
        raise ToolError("503")

    script = [[use("down", n=n), use("add", a=n)] for n in range(10)]
    assert (await converse([*script, "ok"], [down, add])).output == "ok"
    assert calls == [0, 1, 2, 3, 4]


async def test_a_child_that_failed_after_a_write_is_not_simply_run_again(converse):
    paid = []

    @tool.write(gates=[allow_all])
    async def pay(cents: int) -> None:
        paid.append(cents)

    @flow
    async def settle(run, finding: Finding) -> None:
        await run.call(pay, cents=finding.cents)
        raise ToolError("the receipt could not be sent")

    call = use("settle", invoice="A", cents=5)
    result = await converse([call, call, lambda prompt: prompt.messages[2].text], [settle.as_tool()])
    assert (json.loads(result.output)["already_done"], paid) == (["pay(cents=5)"], [5])


async def test_checks_on_input_and_output(converse):
    refused = await converse(["hello"], input_checks=[lambda call, text: deny(f"{call.tenant} may not {text}")])
    assert (refused.status, refused.reason, refused.usage.steps) == ("gave_up", "default may not go", 0)
    polite = [lambda text: deny("promises money") if "$" in text else allow()]
    assert "promises money" in (await converse(["Have $5", last_message], output_checks=polite)).output


async def test_a_person_can_review_and_edit_an_answer(make_app):
    agent = Agent("a", model=ScriptedModel(["helo"]), output_checks=[lambda text: ask("new agent")])
    app = make_app(agent)
    waiting = await app.run(agent, "go")
    await app.approve((await app.approvals())[0].id, by="lead", args={"value": "hello"})
    assert (await app.resume(waiting.id)).output == "hello"


async def test_one_stream_holds_nested_flows_and_a_shared_model_is_counted_once(make_app):
    def script(prompt):
        return use("inner", input="go") if prompt.tools and len(prompt.messages) == 1 else "ok"

    model = ScriptedModel(script)
    outer = Agent("outer", model=model, tools=[Agent("inner", model=model).as_tool()])
    events = [event async for event in make_app(outer).stream(outer, "go", context={"hidden": "cus_9"})]
    assert ("model.text", "/inner#0/model#0") in [(event.type, event.path) for event in events]
    assert (events[0].type, events[-1].type) == ("run.started", "run.done")
    assert events[-1].data["usage"]["steps"] == model.calls == 3


@pytest.mark.parametrize(
    "turns", [[use("pay", n=1)] * 20, [[use("pay", n=1)] * 20], [use("pay", n=1), use("pay", n=2)] * 10]
)
async def test_even_a_repeatable_write_is_stopped_whatever_it_returns(converse, turns):
    paid = []

    @tool.write(gates=[allow_all], repeatable=True)
    async def pay(n: int) -> int:
        paid.append(n)
        return len(paid)

    await converse([*turns, "ok"], [pay])
    assert paid.count(1) == 3


def test_limits_of_the_wrong_type_are_refused_when_the_agent_is_made():
    with pytest.raises(UsageError, match="must be a Limits"):
        Agent("a", model=ScriptedModel(["hi"]), limits={"repeats": 1})


@pytest.mark.parametrize(("edit", "status"), [("Corrected", "done"), ("The key is sk-1", "waiting")])
async def test_a_reviewers_edit_can_still_be_denied(edit, status):
    checks = [lambda answer: deny("it holds a key") if "sk-" in answer else ask("look")]
    agent = Agent("desk", model=ScriptedModel(["First", "Second"]), output_checks=checks)
    async with App([agent], store="sqlite://") as app:
        await app.run(agent, "Hello", id="run")
        [request] = await app.approvals()
        await app.approve(request.id, by="finance", args={"value": edit})
        result = await app.resume("run")
        assert (result.status, result.output) == (status, edit if status == "done" else None)
        assert [request.args for request in await app.approvals()] == [{"value": "Second"}] * (status == "waiting")
