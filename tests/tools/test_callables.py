"""Whatever Python can call can be a tool, and it may return more than JSON."""

import dataclasses
import enum
import functools
import gc
import weakref
from datetime import date
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Any, NamedTuple

import numpy
import numpy.typing
import pytest
from pydantic import BaseModel, Field
from typing_extensions import Doc

from corridor import Agent, Call, UsageError, after, allow, deny, flow, tool
from corridor.models import read_json
from corridor.testing import ScriptedModel, use
from tests.support import finish


async def told_after(make_app, tools, *calls):
    model = ScriptedModel([*calls, lambda prompt: prompt.messages[-1].text])
    agent = Agent("clerk", model=model, tools=tools)
    return (await make_app(agent).run(agent, "go")).output


class Bank:
    def __init__(self, limit):
        self.limit, self.paid = limit, []

    @tool.read
    def balance(self, account: str) -> int:
        """The cents in an account."""
        return self.limit

    def within_limit(self, cents: int):
        return allow() if cents <= self.limit else deny("over the limit")

    async def find(self, account: str):
        return "found" if self.paid else None

    @tool.write(gates=[after(balance, match=["account"]), within_limit], reconcile=find)
    async def pay(self, call: Call, account: str, cents: int) -> str:
        self.paid.append((cents, bool(call.key)))
        if account == "slow":
            raise ConnectionError("no answer")
        return "paid"

    @tool.write
    async def close(self) -> None:
        self.paid.append("closed")

    @tool.read
    @classmethod
    def kind(cls) -> str:
        return cls.__name__

    @tool.read
    @staticmethod
    def fee(cents: int) -> int:
        return cents // 100


async def test_a_method_and_its_gates_belong_to_their_instance(make_app):
    small, large = Bank(10), Bank(1000)
    calls = use("balance", account="A"), use("pay", account="A", cents=500)
    assert "over the limit" in await told_after(make_app, [small.balance, small.pay], *calls)
    assert "denied" in await told_after(make_app, [large.balance, large.pay], calls[1])
    assert await told_after(make_app, [large.balance, large.pay], *calls) == "paid"
    assert (small.paid, large.paid) == ([], [(500, True)])
    assert list(large.pay.parameters.schema["properties"]) == ["account", "cents"]
    assert large.balance.description == "The cents in an account."


async def test_a_method_reconciles_on_its_instance(make_app):
    bank = Bank(1000)
    calls = use("balance", account="slow"), use("pay", account="slow", cents=5)
    assert await told_after(make_app, [bank.balance, bank.pay], *calls) == "found"
    assert len(bank.paid) == 1


async def test_a_flow_finds_the_methods_that_it_names_and_resumes_with_them(make_app):
    bank = Bank(1000)

    @flow
    async def main(run):
        await run.call(bank.close)

    assert main.parts() == [bank.close]
    await finish(make_app(main), await make_app(main).run(main))
    assert bank.paid == ["closed"]


async def test_class_methods_static_methods_and_inherited_ones_are_tools(make_app):
    class Branch(Bank): ...

    assert await told_after(make_app, [Branch.kind], use("kind")) == "Branch"
    assert await told_after(make_app, [Branch(1).fee], use("fee", cents=300)) == "3"
    assert await told_after(make_app, [Branch(7).balance], use("balance", account="A")) == "7"


async def test_a_method_taken_from_its_class_says_what_to_do(make_app):
    @flow
    async def main(run):
        await run.call(Bank.balance, account="A")

    assert "take it from an instance" in (await make_app(main).run(main)).reason


def test_a_methods_mistakes_show_when_its_class_is_declared():
    with pytest.raises(UsageError, match="'order'"):

        class Shop:
            @tool.write(key=["order"])
            def ship(self, parcel: str) -> None: ...


def test_a_tool_does_not_keep_its_instance_alive():
    bank = Bank(1)
    assert bank.balance is bank.balance
    gone = weakref.ref(bank)
    del bank
    gc.collect()
    assert gone() is None


class Client:
    """Nothing that could be journaled."""


async def search(client: Client, query: "Query", key: str = "public") -> "list[str]":
    """Search the catalogue."""
    return [query, key]


Query = Annotated[str, "What to look for"]


class Search:
    """Search the catalogue."""

    async def __call__(self, query: "Query") -> "list[str]":
        return [query, "secret"]

    def run(self, query: "Query", key: str) -> "list[str]":
        """Search the catalogue."""
        return [query, key]


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (functools.partial(search, Client(), key="secret"), "search"),
        (functools.partial(functools.partial(search, key="secret"), Client()), "search"),
        (functools.update_wrapper(functools.partial(search, Client(), key="secret"), search), "search"),
        (functools.partial(Search().run, key="secret"), "run"),
        (Search(), "Search"),
        (functools.partial(Search()), "Search"),
    ],
)
async def test_what_is_bound_is_hidden_and_fixed(make_app, function, name):
    offered = tool.read(function)
    assert (offered.name, offered.description) == (name, "Search the catalogue.")
    assert offered.parameters.schema["properties"] == {"query": {"type": "string", "description": "What to look for"}}
    assert read_json(await told_after(make_app, [offered], use(name, query="tea"))) == ["tea", "secret"]
    assert "invalid_arguments" in await told_after(make_app, [offered], use(name, query="tea", key="mine"))


def test_text_in_annotated_describes_a_parameter():
    @tool.read
    def look_up(
        a: Annotated[int, "first", Field(gt=0)],
        b: Annotated[int, Doc("second")] = 1,
        c: Annotated[int, "third"] | None = None,
        d: Annotated[int, "ignored", Field(description="fourth")] = 1,
        e: Annotated[int, "fifth"] = Field(5, ge=0),
    ) -> None: ...

    described = [field["description"] for field in look_up.parameters.schema["properties"].values()]
    assert described == ["first", "second", "third", "fourth", "fifth"]


class Colour(enum.Enum):
    RED = "red"


class Invoice(BaseModel):
    total: Decimal


@dataclasses.dataclass
class Line:
    colour: Colour


class Point(NamedTuple):
    x: int


@pytest.mark.parametrize("kind", [None, Any, dict, dict[str, Any]])
@pytest.mark.parametrize(
    ("value", "recorded"),
    [
        (Decimal("1.50"), Decimal("1.50")),
        ((date(2025, 3, 1), {1}), (date(2025, 3, 1), {1})),
        ([Invoice(total=2), Line(Colour.RED)], [{"total": Decimal(2)}, {"colour": "red"}]),
        ([Point(1), PurePosixPath("a/b"), numpy.arange(2)], [{"x": 1}, "a/b", [0, 1]]),
    ],
)
async def test_a_result_of_no_declared_type_is_recorded_as_its_data(make_app, kind, value, recorded):
    seen = []

    def fetch():
        return {"it": value}

    fetch.__annotations__ = {} if kind is None else {"return": kind}
    fetch = tool.read(fetch)

    @flow
    async def main(run):
        seen.append(await run.call(fetch))
        await run.review("Go ahead?", "yes")

    await finish(make_app(main), await make_app(main).run(main))
    assert len(seen) > 1
    assert {repr(each) for each in seen} == {repr({"it": recorded})}


@pytest.mark.parametrize("kind", [numpy.ndarray, numpy.typing.NDArray[numpy.int64], list[numpy.int64]])
async def test_a_result_may_be_declared_as_an_array(make_app, kind):
    @tool.read
    def counts() -> kind:
        return numpy.arange(3)

    assert await told_after(make_app, [counts], use("counts")) == "[0,1,2]"


async def test_a_result_that_is_no_data_is_still_refused(make_app):
    @tool.read
    def connect():
        return {"client": Client()}

    assert "invalid_result" in await told_after(make_app, [connect], use("connect"))
