"""A validator that converts is applied once, wherever the value goes and however often the run is replayed."""

import dataclasses
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    RootModel,
    WrapValidator,
    field_validator,
    model_validator,
)
from typing_extensions import TypedDict

from corridor import Agent, InvalidValue, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.values.codec import codec_for
from corridor.values.packing import dumps, loads
from tests.support import finish

Cents = Annotated[int, AfterValidator(lambda dollars: dollars * 100)]


class Before(BaseModel):
    amount: int
    note: str = ""

    @field_validator("amount", mode="before")
    @classmethod
    def to_cents(cls, dollars):
        if dollars > 500:
            raise ValueError("too much")
        return dollars * 100


class Bounded(BaseModel):
    amount: float = Field(le=500)
    note: str = ""
    receipt: Path = Path("a")

    @field_validator("amount")
    @classmethod
    def to_cents(cls, dollars):
        return round(dollars * 100)


class WholeBefore(BaseModel):
    amount: int
    note: str = ""

    @model_validator(mode="before")
    @classmethod
    def to_cents(cls, data):
        data["amount"] *= 100
        return data


class WholeAfter(BaseModel):
    amount: int
    note: str = ""

    @model_validator(mode="after")
    def to_cents(self):
        self.amount *= 100
        return self


@dataclasses.dataclass
class PostInit:
    amount: int
    note: str = ""

    def __post_init__(self):
        self.amount *= 100


class Tree(BaseModel):
    amount: Cents
    note: str = ""
    parts: list["Tree"] = []


class Keyed(TypedDict):
    amount: Cents


RECORDS = [Before, Bounded, WholeBefore, WholeAfter, PostInit, Tree]
CASES = [
    *[(kind, {"amount": 12}, lambda value: value.amount) for kind in RECORDS],
    (Keyed, {"amount": 12}, lambda value: value["amount"]),
    (list[Cents], [12], lambda value: value[0]),
    (RootModel[list[Cents]], [12], lambda value: value.root[0]),
    (Cents | None, 12, int),
    (Annotated[int, BeforeValidator(lambda text: int(text.removeprefix("$")) * 100)], "$12", int),
    (Annotated[int, WrapValidator(lambda dollars, read: read(dollars) * 100)], 12, int),
    (Annotated[int, PlainValidator(lambda dollars: dollars * 100)], 12, int),
    (Annotated[str, AfterValidator(lambda text: Decimal(text) * 100)], "12", int),
    (Annotated[Cents, PlainSerializer(lambda cents: cents // 100)], 12, int),
]


@pytest.mark.parametrize(("kind", "given", "cents"), CASES, ids=range(len(CASES)))
@pytest.mark.parametrize("through", ["tool", "flow"])
async def test_a_models_argument_is_converted_once(make_app, kind, given, cents, through):
    paid = []

    @tool.write
    async def pay(value: kind) -> None:
        paid.append(cents(value))

    @flow(name="pay")
    async def pay_later(run, value: list[kind]) -> None:
        await run.review("Go ahead?", "yes")
        paid.append(cents(value[0]))

    call = use("pay", value=given) if through == "tool" else use("pay", input=[given])
    agent = Agent("clerk", model=ScriptedModel([call, "Done."]), tools=[pay if through == "tool" else pay_later])
    await finish(make_app(agent), await make_app(agent).run(agent, "go"))
    assert paid == [1200]


@pytest.mark.parametrize(("kind", "given", "cents"), CASES, ids=range(len(CASES)))
async def test_inputs_results_and_context_are_converted_once(make_app, kind, given, cents):
    seen = []

    @tool.read
    async def price() -> kind:
        return given

    @flow
    async def main(run, value: kind) -> kind:
        stepped = await run.step("price", lambda: given, returns=kind)
        seen.extend(map(cents, [value, stepped, await run.call(price)]))
        await run.review("Go ahead?", "yes")
        return given

    waiting = await make_app(main).run(main, given, id="one")
    assert (await make_app(main).run(main, given, id="one")).id == waiting.id
    assert cents((await finish(make_app(main), waiting)).output) == 1200
    assert len(seen) >= 6
    assert set(seen) == {1200}


@pytest.mark.parametrize("kind", RECORDS)
async def test_an_instance_is_passed_on_as_it_is(make_app, kind):
    @tool.write
    async def pay(money: kind) -> kind:
        return money

    @flow
    async def main(run, money: kind) -> kind:
        return await run.call(pay, money=money)

    money = kind(amount=12)
    result = await finish(make_app(main), await make_app(main).run(main, money))
    assert (result.output.amount, money.amount) == (1200, 1200)


@pytest.mark.parametrize("kind", RECORDS)
def test_an_edit_converts_only_what_it_changes(kind):
    @tool.write
    async def pay(fee: Cents, lines: list[kind], due: date, memo: str = "") -> None: ...

    parameters = pay.parameters
    recorded = parameters.encode({"fee": 1, "lines": [{"amount": 2}, {"amount": 3}], "due": "2025-03-01"})
    first, second = recorded["lines"]

    def after(**edits):
        values = parameters.decode(parameters.edit(recorded, edits))
        return values["fee"], [line.amount for line in values["lines"]]

    assert after(memo="late") == after(fee=100, due="2025-03-01") == (100, [200, 300])
    assert after(fee=4) == (400, [200, 300])
    assert after(lines=[first, second | {"amount": 4}]) == (100, [200, 400])
    assert after(lines=[first | {"note": "late"}, second]) == (100, [200, 300])
    assert after(lines=[second]) == (100, [300])
    assert after(lines=[kind(amount=5), {"amount": 4}, first]) == (100, [500, 400, 200])
    with pytest.raises(InvalidValue, match="fee"):
        after(fee="lots")


class Checked(BaseModel):
    cents: int = Field(gt=0)
    _double: int = PrivateAttr(0)

    @field_validator("cents")
    @classmethod
    def at_most(cls, cents):
        if cents > 500:
            raise ValueError("too much")
        return cents

    @model_validator(mode="after")
    def derive(self):
        self._double = 2 * self.cents
        return self


def test_what_a_validator_derives_comes_back():
    codec = codec_for(Checked)
    assert codec.decode(loads(dumps(codec.encode({"cents": 4}, "it")[0])), "it")._double == 8


@pytest.mark.parametrize(("cents", "message"), [(-1, "greater than 0"), (501, "too much")])
def test_an_instance_that_was_made_invalid_is_refused(cents, message):
    class Payment(BaseModel):
        cents: int = Field(gt=0)
        _check = field_validator("cents")(Checked.at_most.__func__)

    with pytest.raises(InvalidValue, match=message):
        codec_for(Payment).encode(Payment(cents=1).model_copy(update={"cents": cents}), "it")


def test_a_validator_may_read_data_from_before_a_field_was_renamed():
    class Renamed(BaseModel):
        cents: int = 0

        @model_validator(mode="before")
        @classmethod
        def rename(cls, data):
            return {"cents": data["amount"]} if "amount" in data else data

    assert codec_for(Renamed).decode({"amount": 7}, "it").cents == 7


def test_a_field_gained_since_does_not_make_the_others_convert_again():
    assert codec_for(Tree).decode({"amount": 1200, "gone": 1}, "it").amount == 1200
    assert codec_for(Tree).same({"amount": 1200}, {"amount": 1200, "note": "", "parts": []})


@pytest.mark.parametrize("knows_the_tool", [True, False])
@pytest.mark.parametrize(
    ("edits", "meant"),
    [({"memo": "late"}, (100, 1200)), ({"fee": 2}, (200, 1200)), ({"money": {"amount": 5}}, (100, 500))],
)
async def test_an_approvers_edit_is_converted_once(make_app, knows_the_tool, edits, meant):
    paid = []

    @tool.write
    async def pay(fee: Cents, money: Before, memo: str = "") -> None:
        paid.append((fee, money.amount))

    agent = Agent("clerk", model=ScriptedModel([use("pay", fee=1, money={"amount": 12}), "Done."]), tools=[pay])
    waiting = await make_app(agent).run(agent, "go")
    desk = make_app(agent) if knows_the_tool else make_app()
    [request] = await desk.approvals()
    await desk.approve(request.id, by="finance", args=edits)
    await make_app(agent).resume(waiting.id)
    assert paid == [meant]


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize(("edits", "meant"), [(None, 1200), ({"note": "late"}, 1200), ({"amount": 4}, 400)])
async def test_a_review_and_an_answer_are_converted_once(make_app, kind, edits, meant):
    @flow
    async def main(run):
        reviewed = await run.review("Go ahead?", kind(amount=12))
        answers = [await run.ask("How much?", returns=kind) for _ in range(2)]
        return [each.amount for each in (reviewed, *answers)]

    app = make_app(main)
    waiting = await app.run(main)
    await app.approve((await app.approvals())[0].id, by="finance", args=edits)
    for answer in ({"amount": 1}, kind(amount=2)):
        await app.resume(waiting.id)
        await app.answer((await app.approvals())[0].id, answer, by="finance")
    assert (await app.resume(waiting.id)).output == [meant, 100, 200]


@pytest.mark.parametrize(
    ("kind", "answer", "meant"), [(Cents, {"value": 12}, 1200), (Keyed, {"amount": 12}, {"amount": 1200})]
)
async def test_an_agents_answer_is_converted_once(make_app, kind, answer, meant):
    agent = Agent("quote", model=ScriptedModel([answer]), output=kind)
    assert (await make_app(agent).run(agent, "go")).output == meant
