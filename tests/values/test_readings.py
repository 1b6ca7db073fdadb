"""A model's value converts only where one reading is possible. Any other is sent back, with how to write it."""

import enum
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, create_model

from corridor import Agent, InvalidValue, allow_all, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.tools.mcp.schema import RemoteParameters


class Tier(enum.IntEnum):
    LOW = 1
    HIGH = 2


UNCLEAR = [
    *[(int, sent, "digits alone") for sent in (True, False, "1.000", "1_000", "1,000", "1 000", "-12.000")],
    *[(float, sent, "JSON number") for sent in (True, "1.000", "1_0.5", "nan", "inf", "1e999")],
    *[(bool, sent, "true or false") for sent in ("yes", "no", "on", "t", "1", 1, 0, 1.0)],
    *[(date, sent, "YYYY-MM-DD") for sent in (0, 86400, "86400", "01/02/2025")],
    *[(datetime, sent, "YYYY-MM-DDTHH") for sent in (20250301, "20250301", 1.7e9, "2025")],
    *[(time, sent, "HH:MM:SS") for sent in (930, "930")],
    *[(timedelta, sent, "PT30M") for sent in (30, "30", 1.5, True, "01:30")],
    (int | None, True, "digits alone"),
    (Tier, True, "digits alone"),
    (Literal[1, 2], True, "digits alone"),
]
CLEAR = [
    (int, "42", 42),
    (int, " -7 ", -7),
    (int, 42.0, 42),
    (float, "12.50", 12.5),
    (float, "0.125", 0.125),
    (float, 1.125, 1.125),
    (bool, "true", True),
    (bool, "False", False),
    (int | str, "1.000", "1.000"),
    (int | bool, True, True),
    (str, "yes", "yes"),
    (int | None, None, None),
]
TYPED = [
    (Decimal, "12.50", Decimal("12.50")),
    (date, "2025-03-01", date(2025, 3, 1)),
    (datetime, "2025-03-01T09:30:00Z", datetime.fromisoformat("2025-03-01T09:30Z")),
    (time, "09:30", time(9, 30)),
    (timedelta, "PT30M", timedelta(minutes=30)),
    (Annotated[int, BeforeValidator(lambda text: int(text.removeprefix("$")))], "$12", 12),
]
ONLY_IN_PYTHON = [
    (Decimal, "1.000", "JSON number"),
    (Decimal, "1_000", "JSON number"),
    (dict[int, str], {"1_0": "a"}, "digits alone"),
    (Annotated[int, BeforeValidator(lambda dollars: round(float(dollars) * 100))], True, "JSON number"),
]


def nested(kind):
    return create_model("Order", lines=(list[create_model("Line", value=(kind, ...))], ...))


def offer(how, kind, got):
    """A tool or a flow that takes a `kind`, and the arguments that carry a value to it."""

    async def take(value: kind) -> None:
        got.append(value)

    async def take_deep(order: nested(kind)) -> None:
        got.append(order.lines[0].value)

    async def whole(run, value: list[kind]) -> None:
        got.append(value[0])

    async def spread(run, order: nested(kind)) -> None:
        got.append(order.lines[0].value)

    write = tool.write(gates=[allow_all], name="take")
    return {
        "tool": (write(take), lambda sent: {"value": sent}),
        "deep": (write(take_deep), lambda sent: {"order": {"lines": [{"value": sent}]}}),
        "flow": (flow(whole, name="take"), lambda sent: {"input": [sent]}),
        "fields": (flow(spread, name="take"), lambda sent: {"lines": [{"value": sent}]}),
    }[how]


async def told_after(make_app, offered, arguments):
    model = ScriptedModel([use(offered.name, **arguments), lambda prompt: prompt.messages[-1].text])
    agent = Agent("clerk", model=model, tools=[offered])
    return (await make_app(agent).run(agent, "go")).output


@pytest.mark.parametrize("how", ["tool", "deep", "flow", "fields"])
async def test_a_value_with_two_readings_is_sent_back_with_how_to_write_it(make_app, how):
    for kind, sent, advice in UNCLEAR + ONLY_IN_PYTHON:
        got = []
        offered, arguments = offer(how, kind, got)
        told = await told_after(make_app, offered, arguments(sent))
        assert (got, "invalid_arguments" in told, advice in told) == ([], True, True), (kind, sent, told)


@pytest.mark.parametrize("how", ["tool", "deep", "flow", "fields"])
async def test_a_value_with_one_reading_converts(make_app, how):
    for kind, sent, meant in CLEAR + TYPED:
        got = []
        offered, arguments = offer(how, kind, got)
        told = await told_after(make_app, offered, arguments(sent))
        assert (got, type(got[0])) == ([meant], type(meant)), told


def remote(kind, sent):
    parameters = RemoteParameters(nested(kind).model_json_schema())
    return parameters.encode(parameters.mend({"lines": [{"value": sent}]}))["lines"][0]["value"]


@pytest.mark.parametrize(("kind", "sent", "advice"), UNCLEAR)
def test_a_servers_schema_sends_back_the_same_values(kind, sent, advice):
    with pytest.raises(InvalidValue, match=rf"lines\.0\.value: .*{advice}"):
        remote(kind, sent)


@pytest.mark.parametrize(("kind", "sent", "meant"), CLEAR)
def test_a_servers_schema_converts_the_same_values(kind, sent, meant):
    assert remote(kind, sent) == meant


def test_a_servers_schema_may_refer_to_itself():
    parameters = RemoteParameters({"properties": {"a": {"$ref": "#/properties/a"}, "n": {"type": "integer"}}})
    assert parameters.mend({"n": "1"}) == {"n": 1}
    with pytest.raises(InvalidValue, match="cannot be used"):
        parameters.encode(parameters.mend({"a": 1}))


async def test_an_object_sent_as_text_is_read_by_the_same_rule(make_app):
    got = []
    offered, _ = offer("deep", int, got)
    assert "lines.0.value" in await told_after(make_app, offered, {"order": '{"lines": [{"value": true}]}'})
    assert got == []


async def test_code_may_still_give_a_duration_in_seconds(make_app):
    got = []
    offered, _ = offer("tool", timedelta, got)

    @flow
    async def main(run):
        await run.call(offered, value=30)

    await make_app(main).run(main)
    assert got == [timedelta(seconds=30)]


@dataclass
class Leg:
    __pydantic_config__ = ConfigDict(strict=True)
    days: tuple[date, date]


class Transfer(BaseModel):
    model_config = ConfigDict(strict=True)
    account: UUID
    cents: int
    tier: Tier
    fee: Decimal
    tags: set[str]
    legs: list[Leg]


@pytest.mark.parametrize("how", ["tool", "deep", "flow", "fields"])
async def test_a_strict_model_takes_its_json_and_stays_strict(make_app, how):
    leg = Leg((date(2025, 3, 1), date(2025, 3, 2)))
    meant = Transfer(account=UUID(int=7), cents=5, tier=Tier.LOW, fee=Decimal("0.10"), tags={"a"}, legs=[leg])
    sent, got = TypeAdapter(Transfer).dump_python(meant, mode="json"), []
    offered, arguments = offer(how, Transfer, got)
    await told_after(make_app, offered, arguments(sent))
    assert "cents" in await told_after(make_app, offered, arguments(sent | {"cents": "5"}))
    assert got == [meant]
