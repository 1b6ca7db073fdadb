"""People see and type amounts as money, and a model is told the unit."""

import random
from typing import Annotated

import pytest
from pydantic import BaseModel

from corridor import Agent, InvalidValue, Money, UsageError, tool, up_to
from corridor.testing import ScriptedModel
from tests.tools.bank import asked, calling

Dollars = Annotated[int, Money("usd")]
Amount = Annotated[int, Money(currency_from="currency")]


def unit(currency):
    return Money(currency).unit({})


@pytest.mark.parametrize(("currency", "text"), [("usd", "$70.00"), ("JPY", "¥7,000"), ("kwd", "KD 7.000")])
def test_an_amount_is_shown_in_its_currencys_own_way(currency, text):
    assert unit(currency).show(7000) == text


def test_whatever_is_shown_can_be_typed_back():
    pick = random.Random(1)
    for currency in ("usd", "eur", "jpy", "kwd", "cad", "chf", "inr", "xof", "clf", "brl"):
        for amount in (0, 1, -1, *(pick.randrange(10 ** pick.randrange(1, 19)) for _ in range(50))):
            assert unit(currency).read(unit(currency).show(amount)) == amount


@pytest.mark.parametrize("text", ["$1,070.50", "1070.5", " 1070.50 USD", "usd 1,070.50", "$ 1070.50"])
def test_the_ways_to_type_one_amount(text):
    assert unit("usd").read(text) == 107_050


@pytest.mark.parametrize("text", ["70,50", "1.070,50", "$70.005", "€70", "70 EUR", "", "$", "1e3", "--5", "7 0", "٧٠"])
def test_text_that_could_be_misread_is_refused(text):
    with pytest.raises(InvalidValue, match=r"write it as \$1,234.50"):
        unit("usd").read(text)


def refunding(paid):
    @tool.write(gates=[up_to(cents=5000)])
    async def refund(cents: Amount, currency: str) -> None:
        """Refund."""
        paid.append((cents, currency))

    return refund


async def test_a_request_shows_money_and_an_edit_takes_it(make_app):
    paid = []
    app = make_app(calling(refunding(paid)))
    result = await app.run("pay", {"cents": 7000, "currency": "usd"})
    request = await asked(app, result)
    assert (request.args["cents"], request.shown_args["cents"]) == (7000, "$70.00")
    assert "$50.00" in request.reason
    for unclear in (60.0, "60", "¥60", True):
        with pytest.raises(InvalidValue):
            await app.approve(request.id, by="cy", args={"cents": unclear})
    await make_app().approve(request.id, by="cy", args={"cents": "$40.00"})  # an app without the tool
    await app.resume(result.id)
    assert paid == [(4000, "usd")]


async def test_an_edit_is_read_in_the_currency_that_it_sets(make_app):
    paid = []
    app = make_app(calling(refunding(paid)))
    result = await app.run("pay", {"cents": 7000, "currency": "usd"})
    await app.approve((await asked(app, result)).id, by="cy", args={"cents": "¥4,000", "currency": "jpy"})
    await app.resume(result.id)
    assert paid == [(4000, "jpy")]


class Line(BaseModel):
    cents: Amount
    currency: str


async def test_amounts_inside_lists_and_models_are_money_too(make_app):
    @tool.write
    async def payout(lines: list[Line], fee: Dollars | None = None) -> None: ...

    lines = [{"cents": 7000, "currency": currency} for currency in ("jpy", "kwd", "unknown")]
    app = make_app(calling(payout))
    request = await asked(app, await app.run("pay", {"lines": lines, "fee": 5}))
    shown = request.shown_args
    assert ([line["cents"] for line in shown["lines"]], shown["fee"]) == (["¥7,000", "KD 7.000", 7000], "$0.05")


async def test_a_model_is_told_the_unit(make_app):
    @tool.write
    async def refund(cents: Dollars) -> None:
        """Refund.

        Args:
            cents: What to give back.
        """

    model = ScriptedModel([lambda prompt: prompt.tools[0].parameters["properties"]["cents"]["description"]])
    agent = Agent("clerk", model=model, tools=[refund])
    said = (await make_app(agent).run(agent, "hello")).output
    assert "What to give back" in said
    assert "7000 is $70.00" in said


def test_mistakes_are_errors_when_declared():
    for options in ({}, {"currency": "dollars"}, {"currency": "usd", "currency_from": "currency"}):
        with pytest.raises(UsageError, match="usd"):
            Money(**options)

    async def no_currency(cents: Amount) -> None: ...
    async def not_whole(dollars: Annotated[float, Money("usd")]) -> None: ...

    for function, message in ((no_currency, "names nothing"), (not_whole, "use an int")):
        with pytest.raises(UsageError, match=message):
            tool.write(function)
