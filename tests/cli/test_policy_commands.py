"""Caps, approvers, money and the stop switch, at a terminal."""

import getpass

import pytest

APP = "bank:app"
BANK = """
from pathlib import Path
from typing import Annotated
from pydantic import BaseModel
from corridor import App, Money, Run, allow, ask, cap, flow, tool

def policy(cents):
    if cents > 50000:
        return ask("large", approvers=2, group="finance", not_starter=True)
    return ask("check") if cents >= 7000 else allow()

daily = cap("daily", at_most=200000, sum="cents", per=["who"], window=86400)

@tool.write(gates=[policy, daily], turns=False)
def refund(who: str, cents: Annotated[int, Money(currency_from="currency")], currency: str) -> str:
    with Path("ledger.txt").open("a") as lines:
        print(cents, currency, file=lines)
    return "sent"

class Order(BaseModel):
    cents: Annotated[int, Money(currency_from="currency")]
    currency: str

@flow
async def pay(run: Run, cents: Annotated[int, Money("usd")]) -> str:
    return await run.call(refund, "cus_1", cents, "usd")

@flow
async def order(run: Run, order: Order) -> str:
    return await run.call(refund, "cus_2", order.cents, order.currency)

@flow
async def haggle(run: Run) -> Annotated[int, Money("usd")]:
    return await run.ask("How much?", returns=Annotated[int, Money("usd")])

app = App([pay, order, haggle])
"""


@pytest.fixture(autouse=True)
def bank(folder):
    (folder / "bank.py").write_text(BANK)


def waiting(cli, *words):
    return cli("run", APP, *words, "--id", "r", "--json").json["requests"][0]["id"]


def approve(cli, request, by, *more):
    return cli("approve", request, "--by", by, "--app", APP, *more)


def test_caps_shows_use_and_room_as_money(cli):
    assert cli("run", APP, "pay", "$60.00", "--tenant", "acme").code == 0
    assert cli("run", APP, "order", '{"cents": "¥6,500", "currency": "jpy"}', "--tenant", "globex").code == 0
    _, yen, dollars = (line.split() for line in cli("caps").out.splitlines())
    assert yen[:6] == ["daily", "globex", 'who="cus_2"', "¥6,500", "¥200,000", "¥193,500"]
    assert dollars[:6] == ["daily", "acme", 'who="cus_1"', "$60.00", "$2,000.00", "$1,940.00"]
    [use] = cli("caps", "daily", "--tenant", "acme", "--json").json
    assert (use["used"], use["left"], use["currency"], use["per"]) == (6000, 194000, "USD", {"who": "cus_1"})
    assert "larger --limit" in cli("caps", "--limit", 1).err
    assert "No cap named 'dayly'" in cli("caps", "dayly").out


@pytest.mark.parametrize(("currency", "shown"), [("usd", "$70.00"), ("jpy", "¥7,000"), ("kwd", "KD 7.000")])
def test_every_command_shows_an_amount_as_money(cli, currency, shown):
    ran = cli("run", APP, "order", f'{{"cents": 7000, "currency": "{currency}"}}', "--id", "r")
    listed, waits = cli("approvals"), cli("show", "r")
    approved = cli(*ran.command("approve"))
    for text in (ran.out, listed.out, waits.out, approved.out, approved.err, cli("history", "r").out):
        assert f"cents={shown}" in text and "cents=7000" not in text


@pytest.mark.parametrize("typed", ["$50.00", "50.00", "50 USD", "$50"])
def test_an_edit_is_typed_as_money(cli, ledger, typed):
    ran = approve(cli, waiting(cli, "pay", "$70.00"), "ana", "--set", f"cents={typed}")
    assert (ran.code, ledger()) == (0, ["5000 usd"])
    assert "cents=$50.00" in ran.out and "with cents=$50.00" in cli("show", "r").out


@pytest.mark.parametrize(
    ("typed", "fix"), [("50", "$50.00 or $0.50"), ("€50.00", "not in USD"), ("50,00", "write it as"), ("", "write it")]
)
def test_an_amount_that_has_no_single_reading_is_refused_with_the_fix(cli, ledger, typed, fix):
    request = waiting(cli, "pay", "$70.00")
    for ran in (approve(cli, request, "ana", "--set", f"cents={typed}"), cli("run", APP, "pay", typed)):
        assert (ran.code, fix in ran.err) == (2, True), ran.err
    assert ledger() == [] and len(cli("approvals", "--json").json) == 1


def test_an_answer_is_typed_as_money_and_an_output_is_shown_as_money(cli):
    request = waiting(cli, "haggle")
    assert cli("answer", request, "12").code == 2
    assert "\n$12.50\n" in cli("answer", request, "$12.50", "--app", APP).out
    assert "output: $12.50" in cli("show", "r", "--app", APP).out
    assert cli("show", "r", "--app", APP, "--json").json["output"] == 1250


def test_two_people_of_the_group_approve_and_not_the_starter(cli, ledger):
    request = waiting(cli, "pay", "$700.00", "--by", "sam")
    for refused in (approve(cli, request, "Sam", "--group", "finance"), approve(cli, request, "ana")):
        assert (refused.code, "2 people from finance" in refused.out) == (1, True)
    assert approve(cli, request, "ana", "--json").json["verdict"] == "not_allowed"
    for _ in range(2):
        counted = approve(cli, request, "ana", "--group", "finance", "--json")
        assert (counted.code, counted.json["verdict"], ledger()) == (0, "counted", [])
    for text in (cli("approvals").out, cli("show", "r").out):
        assert "1 of 2 so far" in text and "approved by ana" in text
    assert cli(*cli("approvals", "--app", APP).command("approve"), "--by", "ben").code == 0
    assert ledger() == ["70000 usd"]
    assert "by ana" in cli("show", "r").out and "by ben" in cli("show", "r").out


def test_an_edit_starts_the_count_again_under_the_id_that_is_printed(cli, ledger):
    request = waiting(cli, "pay", "$700.00", "--by", "sam")
    approve(cli, request, "ana", "--group", "finance")
    edited = approve(cli, request, "ben", "--group", "finance", "--set", "cents=$600.00")
    assert "starts the count again" in edited.out and request not in edited.command("approve")
    assert (approve(cli, request, "cy", "--group", "finance").code, ledger()) == (1, [])
    assert (cli(*edited.command("approve"), "--by", "ana").code, ledger()) == (0, ["60000 usd"])


def test_mine_lists_only_what_a_person_can_still_decide(cli):
    def mine(*more):
        return len(cli("approvals", "--mine", "--json", *more).json)

    approve(cli, waiting(cli, "pay", "$700.00"), "ana", "--group", "finance")
    assert mine("--by", "ben", "--group", "finance") == 1
    assert mine("--by", "ben") == mine("--by", "ana", "--group", "finance") == mine("--group", "finance") == 0
    assert cli("approvals", "--group", "finance").code == 2


def test_whoever_forks_a_run_has_started_the_fork(cli):
    waiting(cli, "pay", "$700.00")
    [request] = cli("fork", "r", "--by", "flo", "--app", APP, "--json").json["requests"]
    assert "flo" in request["starters"]
    assert cli("approvals", "--json").json[0]["starters"] == [getpass.getuser()]


def test_a_key_is_made_with_groups(cli):
    made = cli("keys", "create", "--role", "approver", "--group", "finance", "--group", "risk", "--json")
    assert made.json["groups"] == ["finance", "risk"]
    assert "in finance, in risk" in cli("keys", "list").out


def test_a_pause_holds_a_tenants_writes_until_it_ends_and_is_audited(cli, ledger):
    cli("run", APP, "pay", "$1.00", "--tenant", "acme")
    paused = cli("pause", "refund", "--tenant", "acme", "--by", "ops", "--reason", "the bank is down")
    assert (paused.code, paused.err) == (0, "")
    assert cli("run", APP, "pay", "$2.00", "--tenant", "acme", "--json").json["status"] == "waiting"
    assert cli("run", APP, "pay", "$3.00", "--tenant", "globex", "--json").json["status"] == "done"
    assert "the bank is down" in cli("pauses").out
    assert cli("unpause", "refund").code == 2  # it is paused for one tenant
    assert cli(*paused.command("unpause"), "--by", "lead").code == cli("worker", APP, "--until-idle").code == 0
    assert ledger() == ["100 usd", "300 usd", "200 usd"]
    assert cli("pauses", "--json").json == []
    assert "Nothing was changed" in cli("unpause", "refund").out
    trail = cli("pauses", "--history", "--json").json
    assert [(each["paused"], each["by"]) for each in trail] == [(False, "lead"), (True, "ops")]


def test_a_misspelt_tool_does_not_pass_for_a_stop(cli):
    cli("run", APP, "pay", "$1.00")
    assert cli("pause", "refnd", "--app", APP).code == 3
    assert "no recent run has called a write tool named 'refnd'" in cli("pause", "refnd").err
