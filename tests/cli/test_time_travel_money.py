"""`history`, `diff` and `fork` show and take amounts as the other commands do."""

import pytest

APP = """
from typing import Annotated
from pydantic import BaseModel
from corridor import App, Money, allow_all, flow, tool
from corridor.shapes.graph import Graph, Node

Cents = Annotated[int, Money("usd")]

class Case(BaseModel):
    currency: str
    amount: Annotated[int, Money(currency_from="currency")] = 0
    fees: list[Cents] = []
    tries: int = 0

@tool.read
def owed(currency: str) -> Cents:
    return 700

@tool.write(gates=[allow_all])
def pay(amount: Cents) -> Cents:
    return amount

@flow
async def quote(run, limit: Cents) -> Cents:
    return await run.ask("How much?", returns=Cents)

@flow
async def checked(run, limit: Cents) -> None:
    await run.review("Right?", Case(currency="usd", amount=limit))

app = App([Graph("refunds", Case, [Node(owed, into="amount"), pay]), quote, checked])
"""
CODE = ("--app", "cases:app")


@pytest.fixture(autouse=True)
def first_run(cli, folder):
    (folder / "cases.py").write_text(APP)
    assert cli("run", "cases:app", "refunds", '{"currency": "usd", "fees": [150]}', "--id", "r").code == 0


def test_history_shows_amounts_in_inputs_results_updates_and_states(cli):
    listed = cli("history", "r", *CODE).out
    assert "700" not in listed and "150" not in listed
    assert "(amount=$7.00) $7.00" in listed and "$1.50" in listed
    one = cli("history", "r", "--at", "owed", *CODE).out
    assert '"amount": "$7.00"' in one and '"tries": 0' in one and "700" not in one
    assert cli("history", "r", "--at", "owed", "--json", *CODE).json["state"]["amount"] == 700
    assert "smallest unit" in cli("history", "r").out


@pytest.mark.parametrize(("flow", "decision"), [("quote", ["answer", "$3.00"]), ("checked", ["approve"])])
def test_history_shows_the_amounts_that_people_decided(cli, flow, decision):
    cli("run", "cases:app", flow, "$3.00", "--id", "q")
    [request] = cli("approvals", "--json").json
    assert cli(decision[0], request["id"], *decision[1:], *CODE).code == 0
    listed = cli("history", "q", *CODE).out
    assert "$3.00" in listed and "300" not in listed


def test_diff_shows_each_side_in_its_own_currency(cli):
    cli("fork", "r", "--at", "owed", "--set", "amount=20", "--set", "currency=jpy", "--id", "f", *CODE)
    said = cli("diff", "f", *CODE).out
    assert "state amount\n  - $7.00\n  + ¥20\n" in said and "700" not in said


@pytest.mark.parametrize(
    ("words", "field", "value"),
    [
        (["--at", "owed", "--set", "amount=$20.00"], "amount", 2000),
        (["--at", "owed", "--set", "amount=20.00"], "amount", 2000),
        (["--at", "owed", "--set", 'fees=["$2.00", 5]'], "fees", [200, 5]),
        (["--at", "owed", "--set", "tries=20"], "tries", 20),
        (["--change", "/owed#0/owed#0=20 USD"], "amount", 2000),
        (["--change", 'owed={"amount": "$20.00"}'], "amount", 2000),
        (["--change", 'start={"currency": "usd", "fees": ["$2.00"]}'], "fees", [200]),
    ],
)
def test_fork_takes_amounts_as_people_type_them(cli, words, field, value):
    assert cli("fork", "r", *words, "--repeat-writes", "--json", *CODE).json["output"][field] == value


@pytest.mark.parametrize(
    "words", [["--at", "owed", "--set", "amount=20"], ["--set", "amount=20"], ["--change", "/owed#0/owed#0=20"]]
)
def test_fork_refuses_a_bare_number_for_an_amount(cli, words):
    ran = cli("fork", "r", *words, *CODE)
    assert ran.code == 2 and "could be $20.00 or $0.20" in ran.err
