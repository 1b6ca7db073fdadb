"""A plan's arguments: no placeholder reaches a tool, and no value is guessed at."""

from decimal import Decimal
from typing import Annotated, Any

import pytest
from pydantic import AfterValidator, BaseModel

from corridor import Agent, Planner, allow_all, tool
from corridor.testing import ScriptedModel


class Customer(BaseModel):
    email: str
    owed: Decimal


@tool.read
async def find_customer() -> Customer:
    return Customer(email="ines@example.com", owed=Decimal("1.250"))


async def planned(make_app, args, task="Mail Ines.", kind=Any):
    """What reached the tool, and what the model was told."""
    sent, told = [], []

    @tool.write(gates=[allow_all])
    async def send(to: kind, copy: str = "") -> None:
        sent.append(to)

    def reply(prompt):
        told.append(prompt.messages[-1].text)
        steps = [{"id": "find", "tool": "find_customer"}, {"id": "mail", "tool": "send", "args": args}]
        return {"steps": steps} if prompt.output else "Done."

    planner = Planner("desk", model=ScriptedModel(reply), tools=[find_customer, send], max_revisions=1)
    await make_app(planner).run(planner, task)
    return sent, told[-1]


PLACEHOLDERS = [
    *["${find.email}", "${find}", "${customer}", "#{find.email}", "{{find.email}}", "{{ steps.find.output | lower }}"],
    *["{find.email}", "{email}", "{$find.email}", "<find.email>", "<customer_email>", "<<find>>", "[[find.email]]"],
    *["#E1", "#E1.email", "#find.email", "@find.email", "$(find.email)", "%find.email%", "%(email)s", "$.find.email"],
    *["$find['email']", "$1.email", "<result of step 1>", "[email from find]", "[CUSTOMER_EMAIL]", "<%= find.email %>"],
]
WHOLE = ["find.email", "steps.find.email", "find.result", "<email>", "<the email>", "<find>", "#find", "$1"]
OBJECTS = [{"$ref": "find.email"}, {"$ref": "#/find"}, {"from": "find", "path": "email"}, {"{{find.email}}": 1}]


async def test_no_placeholder_reaches_a_tool(make_app):
    inside = [f"Dear {text}, hello" for text in PLACEHOLDERS]
    for value in [*PLACEHOLDERS, *inside, *WHOLE, *OBJECTS, {"$text": "${find.email}"}, [{"a": ["{{x}}"]}]]:
        sent, told = await planned(make_app, {"to": value})
        assert (sent, '"$id.field"' in told) == ([], True), (value, told)


@pytest.mark.parametrize("value", ["$other[0]", "$find[0]", "$$5 for $find.email", "to $other.email now"])
async def test_nor_does_a_reference_that_cannot_be_filled(make_app, value):
    assert (await planned(make_app, {"to": value}))[0] == []


async def test_ordinary_text_is_no_placeholder(make_app):
    texts = ["$12.50", "It costs $5. Thanks", "Ines <ines@example.com>", "<p>Hi <b>Ines</b><br></p>", "order #E1001"]
    texts += ['{"a": {"b": 1}}', "a < b and c > d", "[urgent] see [this](https://a.example/x#find.it)", "find.pdf"]
    for value in [*texts, "find", "50% off, 20% more", "ines@find.email", {"from": "find", "to": "b"}]:
        assert (await planned(make_app, {"to": value}))[0] == [value]


async def test_a_template_passes_if_the_task_has_it_or_the_plan_says_that_it_is_text(make_app):
    assert (await planned(make_app, {"to": "Hi {{name}}"}, task="Save 'Hi {{name}}'."))[0] == ["Hi {{name}}"]
    assert (await planned(make_app, {"to": {"$text": "echo ${HOME}"}}))[0] == ["echo ${HOME}"]


@pytest.mark.parametrize("others", [{}, {"copy": "$find.email"}])
async def test_a_plan_with_a_value_that_could_be_misread_does_not_start(make_app, others):
    sent, told = await planned(make_app, {"to": "1.000"} | others, kind=int)
    assert (sent, "none of it was run" in told, "digits alone" in told) == ([], True, True)


@pytest.mark.parametrize(("kind", "meant"), [(Decimal, Decimal("1.250")), (float, 1.25), (Any, "1.250")])
async def test_a_decimal_from_an_earlier_step_has_one_reading(make_app, kind, meant):
    assert repr((await planned(make_app, {"to": "$find.owed"}, kind=kind))[0]) == repr([meant])


Cents = Annotated[int, AfterValidator(lambda dollars: dollars * 100)]


class Quote(BaseModel):
    lines: list[Cents]


async def test_a_planned_argument_is_converted_once(make_app):
    assert (await planned(make_app, {"to": 12}, kind=Cents))[0] == [1200]


async def test_a_typed_answer_is_read_by_the_same_rule_and_converted_once(make_app):
    def corrected(prompt):
        assert "lines.0" in prompt.messages[-1].text
        return {"lines": ["12"]}

    agent = Agent("quote", model=ScriptedModel([{"lines": [True]}, corrected]), output=Quote)
    assert (await make_app(agent).run(agent, "go")).output.lines == [1200]


async def test_a_planners_answer_is_converted_once(make_app):
    model = ScriptedModel([{"steps": []}, {"value": 12}])
    planner = Planner("quote", model=model, tools=[find_customer], output=Cents)
    assert (await make_app(planner).run(planner, "go")).output == 1200
