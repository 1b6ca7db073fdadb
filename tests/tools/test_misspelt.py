"""A field that a model misspells inside an argument must not leave its default in force."""

import pytest
from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from corridor import Agent, Planner, allow_all, ask, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.tools.signature import Parameters
from tests.tools.bank import told


class Line(BaseModel):
    sku: str
    quantity: int = Field(1, validation_alias=AliasChoices("quantity", "qty"))


class Notes(BaseModel):
    model_config = ConfigDict(extra="allow")


MISSPELT = {"lines": [{"sku": "cup"}, {"sku": "pot", "quantiy": 3}]}
HINT = "no field 'lines.1.quantiy'. Did you mean 'quantity'?"


def orderer(ordered, declare=None):
    @(declare or tool.write(gates=[allow_all]))
    def order(lines: list[Line], notes: Notes | None = None) -> None:
        ordered.append([line.quantity for line in lines])

    return order


@pytest.mark.parametrize("declare", [None, tool.read])
async def test_an_agent_is_told_and_can_put_it_right(make_app, declare):
    ordered, right = [], {"lines": [{"sku": "pot", "qty": 3.0}], "notes": {"gift": True}}
    script, heard = [use("order", **MISSPELT), use("order", **right), "Done."], []

    def reply(prompt):
        heard.append(prompt.messages[-1].text)
        return script[len(heard) - 1]

    agent = Agent("shop", model=ScriptedModel(reply), tools=[orderer(ordered, declare)])
    assert (await make_app(agent).run(agent, "Three pots")).output == "Done."
    assert ordered == [[3]] and HINT in heard[1]


class Basket(BaseModel):
    lines: list[Line]


def flow_taking(kind, ordered):
    @flow
    async def order(run, basket: kind) -> None:
        """Place an order."""
        await run.ask("Sure?")
        ordered.append([line.quantity for line in getattr(basket, "lines", basket)])

    return order


@pytest.mark.parametrize(("kind", "field"), [(Basket, "lines"), (list[Line], "input")])
async def test_a_flow_that_is_a_tool_refuses_it_too(make_app, kind, field):
    calls = [use("order", **{field: lines}) for lines in (MISSPELT["lines"], [{"sku": "pot", "qty": 3}])]
    agent = Agent("shop", model=ScriptedModel([*calls, told]), tools=[flow_taking(kind, ordered := [])])
    app = make_app(agent)
    await app.run(agent, "Three pots", id="r")
    await app.answer((await app.approvals())[0].id, "yes", by="ana")
    assert "Did you mean 'quantity'?" in (await app.resume("r")).output and ordered == [[3]]


async def test_a_flow_that_was_called_with_a_field_which_it_has_since_lost_carries_on(make_app):
    class Gift(Basket):
        wrapped: bool = False

    def app_for(kind):
        model = ScriptedModel([use("order", lines=[{"sku": "pot"}], wrapped=True), "Done."])
        return make_app(Agent("shop", model=model, tools=[flow_taking(kind, ordered)]))

    ordered = []
    app = app_for(Basket)
    await app_for(Gift).run("shop", "A pot", id="r")
    await app.answer((await app.approvals())[0].id, "yes", by="ana")
    assert ((await app.resume("r")).output, ordered) == ("Done.", [[1]])


async def test_a_plan_may_not_misspell_a_field_of_a_flow(make_app):
    heard = []

    def reply(prompt):
        heard.append(prompt.messages[-1].text)
        return {"steps": [{"id": "buy", "tool": "order", "args": MISSPELT}]}

    planner = Planner("shop", model=ScriptedModel(reply), tools=[flow_taking(Basket, [])], max_revisions=1)
    assert (await make_app(planner).run(planner, "Buy it")).status == "gave_up" and HINT in heard[-1]


async def test_a_call_from_another_agent_is_refused(make_app):
    ordered = []
    result = await make_app(orderer(ordered)).call("order", MISSPELT, session="s")
    assert (result.code, ordered) == ("invalid_arguments", []) and HINT in result.for_model()


@pytest.mark.parametrize(("args", "wanted"), [(MISSPELT, []), ({"lines": "$find"}, [[2]])])
async def test_a_plan_is_refused_but_may_pass_on_a_result_that_has_more_fields(make_app, args, wanted):
    ordered, heard = [], []

    @tool.read
    def basket() -> list[dict]:
        return [{"sku": "pot", "quantity": 2, "colour": "red"}]

    def reply(prompt):
        heard.append(prompt.messages[-1].text)
        steps = [{"id": "find", "tool": "basket"}, {"id": "buy", "tool": "order", "args": args}]
        return {"steps": steps} if prompt.output else "Done."

    planner = Planner("shop", model=ScriptedModel(reply), tools=[basket, orderer(ordered)], max_revisions=1)
    await make_app(planner).run(planner, "Buy it")
    assert (ordered, HINT in heard[-1]) == (wanted, not wanted)


async def test_code_may_pass_more_fields(make_app):
    order = orderer(ordered := [])

    @flow
    async def main(run):
        await run.call(order, **MISSPELT)

    assert ((await make_app(main).run(main)).status, ordered) == ("done", [[1, 1]])


@pytest.mark.parametrize("args", [MISSPELT, {"lines": [{"sku": "cup"}, {"sku": "pot", "quantity": "1.000"}]}])
async def test_a_write_that_waits_under_a_looser_reading_still_finishes(make_app, monkeypatch, args):
    ordered = []
    order = orderer(ordered, tool.write(gates=[lambda call: ask("always")]))
    agent = Agent("shop", model=ScriptedModel([use("order", **args), "Done."]), tools=[order])
    with monkeypatch.context() as earlier:
        earlier.setattr(Parameters, "as_written", lambda self, arguments: arguments)
        waiting = await make_app(agent).run(agent, "Three pots")
    app = make_app(agent)
    await app.approve((await app.approvals())[0].id, by="finance")
    assert ((await app.resume(waiting.id)).output, ordered) == ("Done.", [[1, 1]])
