"""`check` finds the destinations that untrusted text can choose, and the amounts that `sourced` cannot hold."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, App, Graph, Money, Planner, Run, after, allow, ask, cap, flow, shadow, sourced, tool, up_to
from corridor.proof.check import check
from corridor.proof.destinations import is_destination_name
from corridor.shapes.graph import Node
from corridor.testing import ScriptedModel
from corridor.tools.mcp import McpRead, McpServer, McpWrite

MODEL = ScriptedModel([])
LIMIT = up_to(cents=5000)


class Vendor(BaseModel):
    account: str
    memo: str


@tool.read
def read_email(id: int) -> dict[str, str]:
    """Read a mail."""


@tool.read(trusted=["account"])
def find_vendor(account: str) -> Vendor:
    """Look a vendor up."""


def payer(*gates):
    @tool.write(gates=list(gates) or None, idempotent=True)
    def pay(account: str, cents: int) -> None:
        """Pay an invoice."""

    return pay


pay = payer(LIMIT)


def clerk(*tools):
    return Agent("clerk", model=MODEL, tools=tools, description="Does the books.")


def found(*roots, code="open-destination"):
    return [each for each in check(App(roots)).findings if each.code == code]


def test_a_destination_that_no_gate_judges_is_a_warning_with_its_fix():
    app = App([clerk(read_email, pay)])
    [finding] = check(app).findings
    assert (finding.code, finding.path, finding.file) == ("open-destination", ("clerk", "pay"), __file__)
    assert finding.message == "text from read_email can choose account of pay, and no gate judges that"
    assert 'sourced("account")' in finding.fix and "trusted=" in finding.fix
    assert (check(app).ok, check(app, strict=True).ok) == (True, False)


@pytest.mark.parametrize(
    ("gates", "is_open"),
    [
        ([], False),
        ([sourced("account"), LIMIT], False),
        ([after(find_vendor, match=["account"])], False),
        ([after(find_vendor, where=lambda vendor, account: vendor.account == account)], False),
        ([lambda account: allow()], False),
        ([lambda: ask("every payment is checked")], False),
        ([after(find_vendor)], True),
        ([lambda cents: allow() if cents < 9 else ask("large")], True),
        ([shadow(sourced("account")), LIMIT], True),
        ([cap("daily", at_most=9, per=["account"])], True),
    ],
)
def test_which_gates_constrain_a_destination(gates, is_open):
    assert bool(found(clerk(read_email, find_vendor, payer(*gates)))) is is_open


@pytest.mark.parametrize(
    ("returns", "trusted", "is_open"),
    [
        (str, False, True),
        (list[Vendor], ["account"], True),
        (dict, ["account"], True),
        (list[Vendor], ["account", "memo"], False),
        (str, True, False),
        (bool, False, False),
        (dict[str, int], False, False),
        (Literal["open", "paid"] | date, False, False),
    ],
)
def test_which_reads_bring_untrusted_text(returns, trusted, is_open):
    @tool.read(trusted=trusted)
    def look() -> returns: ...

    assert bool(found(clerk(look, pay))) is is_open


def test_the_read_may_be_anywhere_in_the_run_but_not_in_another_flow():
    reader = Agent("reader", model=MODEL, tools=[read_email])
    assert found(clerk(reader, pay))
    assert not found(reader, clerk(pay))


@pytest.mark.parametrize(("options", "is_open"), [(McpRead(), True), (McpRead(trusted=True), False)])
def test_an_mcp_servers_reads_count(options, is_open):
    assert bool(found(clerk(McpServer("mail", command=["unused"], reads={"get": options}), pay))) is is_open


def test_a_tool_that_is_given_straight_to_the_app_is_called_by_an_agent_that_may_have_read_anything():
    [finding] = found(pay)
    assert (finding.path, "its caller" in finding.message) == (("pay",), True)
    assert not found(payer(sourced("account"), LIMIT), read_email)


def test_in_plain_code_the_value_is_followed():
    @flow
    async def obeys(run: Run):
        mail = await run.call(read_email, 7)
        for line in mail["body"].splitlines():
            await run.call(pay, line.strip(), 100)

    @flow
    async def extracts(run: Run):
        await run.call(pay, **await run.call(clerk(read_email), "which account?"))

    @flow
    async def knows_better(run: Run, account: str):
        mail = await run.call(read_email, 7)
        vendor = await run.call(find_vendor, mail["sender"])
        await run.call(pay, vendor.account, int(mail["cents"]))
        await run.call(pay, run.context.account, 1)
        await run.call(pay, account, 1)
        await run.call(pay, await run.ask(f"Which account? {mail}"), 1)

    assert [bool(found(each)) for each in (obeys, extracts, knows_better)] == [True, True, False]


def test_a_shape_that_fills_the_arguments_in_counts_unless_a_person_reviews_the_node():
    class Bill(BaseModel):
        id: int
        account: str = ""
        cents: int = 0

    assert found(Planner("plan", model=MODEL, tools=[read_email, pay]))
    assert found(Graph("bills", Bill, [read_email, pay]))
    assert not found(Graph("bills", Bill, [read_email, Node(pay, review="Pay this?")]))


def test_a_destination_is_found_in_nested_models_and_not_among_fixed_choices():
    @tool.write(gates=[LIMIT])
    def payout(lines: list[Vendor], cents: int, channel: Literal["sepa", "swift"], to: date) -> None: ...

    assert "choose lines.account of payout" in found(clerk(read_email, payout))[0].message


def test_which_names_are_destinations():
    yes = ["to", "bcc", "recipients", "toAccount", "account_number", "user_email", "email_address", "callback_url"]
    no = ["email_id", "email_body", "order_id", "from_account", "to_currency", "date_to", "accounting_period", "total"]
    assert [name for name in yes + no if is_destination_name(name)] == yes


@pytest.mark.parametrize("kind", [int, float, Decimal, Annotated[int, Money("USD")], int | None])
def test_sourced_does_not_hold_an_amount(kind):
    @tool.write(gates=[sourced("account", "invoice_id", "fee")], idempotent=True)
    def charge(account: int, invoice_id: int, fee: kind) -> None: ...

    [finding] = found(charge, code="sourced-amount")
    assert (finding.severity, "fee of charge" in finding.message, "by accident" in finding.message) == (
        "warning",
        True,
        True,
    )
    assert "up_to(fee=" in finding.fix and "cap(" in finding.fix


@pytest.mark.parametrize(
    ("bound", "warned"), [(LIMIT, False), (cap("sum", at_most=9, sum="cents"), False), (cap("count", at_most=9), True)]
)
def test_a_bound_on_the_amount_answers_that(bound, warned):
    gates = [sourced("account", "cents"), bound]
    server = McpServer("bank", command=["unused"], writes={"pay": McpWrite(gates=gates)})
    assert bool(found(payer(*gates), code="sourced-amount")) is warned
    assert bool(found(clerk(server), code="sourced-amount")) is warned


def test_the_read_that_is_named_is_one_with_no_trusted_field():
    [found] = check(App([clerk(find_vendor, read_email, pay)])).findings
    assert found.message.startswith("text from read_email can choose account")


class Line(BaseModel):
    account: str
    email: str = Field(alias="remittanceEmail")
    cents: int


@pytest.mark.parametrize(
    ("named", "code", "said"),
    [
        (["lines.account", "lines.email"], None, ""),
        (["lines.account"], "open-destination", 'add sourced("lines.email")'),
        (["lines"], "sourced-amount", "bound lines.cents with a gate that takes lines"),
    ],
)
def test_nested_fields_are_judged_one_by_one(named, code, said):
    @tool.write(gates=[sourced(*named)], idempotent=True)
    def payout(lines: list[Line]) -> None:
        """Pay many."""

    findings = check(App([clerk(read_email, payout)])).findings
    assert [(each.code, said in each.fix) for each in findings] == ([(code, True)] if code else [])


def test_a_field_is_trusted_only_in_the_result_of_the_read_that_declares_it():
    @tool.read(trusted=["*.account"])
    def vendors() -> dict[str, dict[str, str]]: ...

    @flow
    async def pays_the_invoices_account(run: Run):
        mail = await run.call(read_email, 7)
        await run.call(find_vendor, mail["sender"])
        await run.call(pay, mail["account"], 1)

    @flow
    async def falls_back_on_it(run: Run):
        mail = await run.call(read_email, 7)
        vendor = (await run.call(vendors))[mail["sender"]]
        await run.call(pay, vendor.get("account", mail["account"]), 1)

    @flow
    async def chooses_a_vendor(run: Run):
        mail = await run.call(read_email, 7)
        known = await run.call(vendors)
        await run.call(pay, known[mail["sender"]].get("account"), 1)
        await run.call(pay, next(each for each in known.values() if each["name"] == mail["sender"])["account"], 1)

    flows = (pays_the_invoices_account, falls_back_on_it, chooses_a_vendor)
    assert [bool(found(each)) for each in flows] == [True, True, False]
