"""A model that asked for one amount must learn that an approver let another through."""

import pytest

from corridor import Agent, App, ControlLoop, Planner, Run, ToolError, ask, flow, tool
from corridor.shapes.control_loop import Source
from corridor.testing import ScriptedModel, use
from corridor.tools.verify import file_check

EDIT = "an approver changed cents of refund from 900 to 500"
ASKED = {"charge": "ch_7", "cents": 900}


def by_a_person():
    return ask("it is money")


@tool.write(gates=[by_a_person])
async def refund(charge: str, cents: int) -> str:
    """Refund a charge."""
    if cents == 13:
        raise ToolError("the bank refused")
    return "refunded"


@flow
async def settle(run: Run, charge: str) -> str:
    """Settle a charge."""
    await run.call(refund, charge, 900)
    return "settled"


def last_message(prompt):
    return prompt.messages[-1].text


async def answer_of(assistant, **edits):
    async with App([assistant], store="sqlite://") as app:
        waiting = await app.run(assistant, "I paid twice")
        [request] = await app.approvals()
        await app.approve(request.id, by="finance", args=edits or None)
        result = await app.resume(waiting.id)
    assert result.status == "done", result.reason
    return result.output


def agent(*calls):
    return Agent("support", model=ScriptedModel([*calls, last_message]), tools=[refund, settle])


@pytest.mark.parametrize("call", [use("refund", **ASKED), use("settle", input="ch_7")], ids=["tool", "flow"])
async def test_an_agent_is_told_what_was_changed(call):
    told = await answer_of(agent(call), cents=500)
    assert EDIT in told
    assert "charge of" not in told


@pytest.mark.parametrize("edits", [{}, {"cents": 900}])
async def test_an_approval_that_changes_nothing_leaves_the_result_as_it_is(edits):
    assert await answer_of(agent(use("refund", **ASKED)), **edits) == "refunded"


async def test_a_repeat_of_an_edited_write_tells_of_the_edit_again():
    told = await answer_of(agent(use("refund", **ASKED), use("refund", **ASKED)), cents=500)
    assert "already_done" in told
    assert EDIT in told


async def test_an_edited_write_that_fails_tells_of_the_edit():
    told = await answer_of(agent(use("refund", **ASKED)), cents=13)
    assert "the bank refused" in told
    assert "cents of refund from 900 to 13" in told


async def test_a_planner_is_told_what_was_changed():
    plan = {"steps": [{"id": "pay", "tool": "refund", "args": ASKED}]}
    planner = Planner("support", model=ScriptedModel([plan, last_message]), tools=[refund])
    assert EDIT in await answer_of(planner, cents=500)


async def test_a_control_loop_is_told_while_it_plans_and_for_its_answer(tmp_path):
    seen, ledger = [], tmp_path / "ledger.txt"

    @tool.write(name="refund", gates=[by_a_person], verify=file_check(ledger, content=lambda cents: str(cents)))
    def checked(charge: str, cents: int) -> None:
        """Refund a charge."""
        ledger.write_text(str(cents))

    def finish(prompt):
        seen.append(last_message(prompt))
        return '{"subgoal": "finish", "evidence": []}'

    pay = {"subgoal": "pay", "evidence": [{"kind": "paid", "about": ASKED}], "actions": ["write"]}
    loop = ControlLoop("support", model=ScriptedModel([pay, finish, last_message]), tools=[Source(checked, "paid")])
    assert EDIT in await answer_of(loop, cents=500)
    assert EDIT in seen[0]
