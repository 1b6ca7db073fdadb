from decimal import Decimal

import pytest
from pydantic import BaseModel

from corridor import Budget, Sequential, UsageError, allow, ask, deny, flow
from corridor.testing import use
from tests.shapes.teams import agent, look_up, owners, says, seen


class Claim(BaseModel):
    invoice: str
    amount: Decimal


@flow
async def with_fee(run, claim: Claim) -> Claim:
    return Claim(invoice=claim.invoice, amount=claim.amount + 1)


def extractor():
    return agent(
        "extract", use("look_up", invoice="7"), {"invoice": "7", "amount": "9.50"}, output=Claim, tools=[look_up]
    )


async def test_a_stage_sees_only_its_input_and_every_output_can_be_read(make_app):
    writer = agent("write", "We owe you 10.50")
    pipeline = Sequential("claims", [extractor(), with_fee, writer])
    app = make_app(pipeline)
    result = await app.run(pipeline, "my card is 4242")
    assert result.output == "We owe you 10.50"
    assert seen(writer) == '{"invoice":"7","amount":"10.50"}'
    assert await owners(app, result) == ["extract", "with_fee", "write"]
    outputs = await pipeline.outputs(app.events(result.id))
    assert [outputs["extract"].amount, outputs["with_fee"].amount] == [Decimal("9.50"), Decimal("10.50")]


async def test_outputs_are_found_when_nested_and_when_a_stage_repeats(make_app):
    inner = Sequential("fees", [with_fee, with_fee])
    outer = Sequential("outer", [with_fee, inner])
    app = make_app(outer)
    result = await app.run(outer, {"invoice": "7", "amount": 0})
    outputs = await inner.outputs(app.events(result.id))
    assert {name: claim.amount for name, claim in outputs.items()} == {"with_fee": 2, "with_fee-2": 3}
    assert list(await outer.outputs(app.events(result.id))) == ["with_fee", "fees"]


def test_types_that_cannot_fit_are_refused_when_it_is_built():
    with pytest.raises(UsageError, match="'draft' returns str, but 'with_fee' takes Claim"):
        Sequential("claims", [agent("draft"), with_fee])


async def test_a_value_that_breaks_the_contract_stops_at_that_boundary(make_app):
    last = agent("write", "never")
    pipeline = Sequential("claims", [says("guess", {"invoice": "7"}), with_fee, last])
    result = await make_app(pipeline).run(pipeline, "x")
    assert result.status == "failed"
    assert "stage 'with_fee'" in result.reason and "amount: Field required" in result.reason
    assert last.model.calls == 0


async def test_a_check_keeps_a_plausible_but_wrong_output_from_going_on(make_app):
    last = agent("write", "never")
    checks = {"extract": lambda claim: allow() if claim.amount < 5 else deny("more than was charged")}
    pipeline = Sequential("claims", [extractor(), last], checks=checks)
    result = await make_app(pipeline).run(pipeline, "x")
    assert (result.status, last.model.calls) == ("gave_up", 0)
    assert "more than was charged" in result.reason
    assert result.report.partial == {"extract": {"invoice": "7", "amount": "9.50"}}


async def test_the_next_stage_gets_a_reviewers_edit(make_app):
    pipeline = Sequential("claims", [extractor(), with_fee], checks={"extract": lambda claim: ask("look")})
    app = make_app(pipeline)
    result = await app.run(pipeline, "x")
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"amount": "2"})
    assert (await app.resume(result.id)).output.amount == 3


async def test_out_of_budget_it_returns_the_finished_stages_and_can_go_on(make_app):
    stages = [agent(name, f"{name} done") for name in ("research", "draft", "edit")]
    pipeline = Sequential("article", stages, budget=Budget(steps=1))
    app = make_app(pipeline)
    result = await app.run(pipeline, "x")
    assert (result.status, result.report.partial) == ("gave_up", {"research": "research done"})
    assert result.report.remaining[-2:] == ["run the stage draft", "run the stage edit"]
    assert (await app.resume(result.id, budget=Budget(steps=3))).output == "edit done"
    assert [stage.model.calls for stage in stages] == [1, 1, 1]


@pytest.mark.parametrize(
    ("stages", "options", "message"),
    [
        ([], {}, "one flow or more"),
        ([len], {}, "must be an Agent"),
        ([with_fee], {"checks": {"typo": len}}, "with_fee"),
    ],
)
def test_mistakes_are_named(stages, options, message):
    with pytest.raises(UsageError, match=message):
        Sequential("claims", stages, **options)
