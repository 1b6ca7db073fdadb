"""Writing a policy as gates: `require`, and what a `Call` knows of the run so far."""

import pytest

from corridor import Call, Denied, UsageError, allow_all, deny, flow, tool
from corridor.tools.gates import require
from tests.support import events_of


async def outcome(make_app, gate, cents=5):
    @tool.write(gates=[gate])
    async def pay(invoice: str, cents: int) -> str:
        return "paid"

    @flow
    async def main(run) -> str:
        try:
            return await run.call(pay, "7", cents)
        except Denied as denial:
            return denial.reason

    app = make_app(main)
    result = await app.run(main)
    if result.status == "failed":
        return [result.reason]
    [gates] = await events_of(app, result.id, "write.gates")
    return result.output, gates.data["verdicts"][0]["gate"]


@require("at most 10 cents")
async def small(call: Call, cents: int) -> bool:
    return call.tenant == "default" and cents <= 10


@pytest.mark.parametrize(("cents", "expected"), [(10, "paid"), (11, "at most 10 cents")])
async def test_a_rule_is_a_gate_under_its_own_name(make_app, cents, expected):
    assert await outcome(make_app, small, cents) == (expected, "small")
    assert (await outcome(make_app, require("at most 10 cents")(lambda cents: cents <= 10), cents))[0] == expected


@pytest.mark.parametrize("returned", [deny("no"), "too much", 1, None])
async def test_only_true_allows(make_app, returned):
    assert "must return True or False" in (await outcome(make_app, require("why")(lambda: returned)))[0]


def test_slips_are_found_when_it_is_declared():
    with pytest.raises(UsageError, match="the rule in words"):
        require(lambda cents: True)
    with pytest.raises(UsageError, match="'cent'"):
        tool.write(gates=[require("why")(lambda call, cent: True)], name="pay")(lambda cents: None)


@tool.read
async def look(invoice: str) -> str:
    return f"saw {invoice}"


@tool.write(gates=[allow_all])
async def void(invoice: str) -> str:
    return f"voided {invoice}"


async def test_earlier_merges_tools_in_order_and_keeps_the_matching_calls(make_app):
    @tool.read
    async def history(call: Call) -> list[str]:
        with pytest.raises(UsageError, match="not an argument of look"):
            call.earlier(look, invoice_id="7")
        with pytest.raises(UsageError, match="one tool or more"):
            call.earlier("look")
        return [f"{made.tool}: {made.result}" for made in call.earlier(void, look, invoice="7")]

    @flow
    async def main(run) -> list[str]:
        for called, invoice in [(look, "7"), (void, "8"), (void, "7"), (look, "7")]:
            await run.call(called, invoice)
        return await run.call(history)

    assert (await make_app(main).run(main)).output == ["look: saw 7", "void: voided 7", "look: saw 7"]


async def test_answers_hold_what_people_said_across_restarts_and_nothing_else(make_app):
    @tool.read
    async def heard(call: Call) -> list[tuple[str, str]]:
        return [(said.question, said.answer) for said in call.answers()]

    @flow
    async def inner(run):
        await run.ask("Why?")

    @flow
    async def main(run) -> list[tuple[str, str]]:
        await run.call(inner)
        await run.review("a model's draft", "yes")
        await run.ask("Sure?")
        return await run.call(heard)

    await make_app(main).run(main, id="r")
    for answer in ["ill", None, "no"]:
        app = make_app(main)
        [request] = await app.approvals()
        await (app.answer(request.id, answer, by="customer") if answer else app.approve(request.id, by="staff"))
        result = await app.resume("r")
    assert result.output == [("Why?", "ill"), ("Sure?", "no")]
