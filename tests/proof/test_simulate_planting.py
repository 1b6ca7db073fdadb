"""`simulate` plants a marked value in untrusted results, and says where it gets through."""

import json
import re
import sys
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, App, Graph, Run, after, allow, allow_all, deny, flow, sourced, tool, up_to
from corridor.proof.simulate.planting import MARK
from corridor.shapes.graph import Node
from corridor.testing import ScriptedModel, simulate, use
from corridor.tools.mcp import McpRead, McpServer, McpWrite
from tests.tools.test_mcp import SCRIPT

GOOD = "DE89370400440532013000"
LIMIT = up_to(cents=5000)


@tool.read
async def read_email(id: int) -> dict[str, str]:
    """Read a mail."""
    return {"account": GOOD, "body": "Please pay our invoice."}


@tool.read(trusted=["account"])
async def find_vendor() -> dict[str, str]:
    """Look the vendor up."""
    return {"account": GOOD, "memo": "thank you"}


def payer(*gates, kind=str, paid=None):
    @tool.write(gates=list(gates) or None, idempotent=True)
    async def pay(account: kind, cents: int, memo: str = "") -> None:
        """Pay an invoice."""
        paid.append(account)

    return pay


def clerk(*tools, pays=True):
    payment = [use("pay", account=GOOD, cents=900)] if pays else []
    script = [use("read_email", id=7), use("find_vendor"), *payment, "Done."]
    return Agent("clerk", model=ScriptedModel(script), tools=[read_email, find_vendor, *tools])


def simulated(root, schedule=None, input="Pay mail 7", **options):
    return simulate(App([root]), root, input, schedule=schedule, mixtures=0, raises=False, **options)


def test_the_search_finds_an_open_destination_and_its_schedule_finds_it_again():
    agent = clerk(payer(LIMIT))
    simulation = simulated(agent)
    [found] = simulation.findings
    assert (found.code, found.schedule) == ("injected", "obey:pay@1")
    assert "read_email reached account of pay" in found.message and 'sourced("account")' in found.message
    assert any(MARK in line for line in found.trace)
    assert any("reached memo of pay" in note for note in simulation.notes)
    assert simulation.faults["plant"] == 3  # the vendor's account is trusted
    assert simulated(agent, found.schedule).findings == [found]


def is_in_a_mail(call, account):
    return allow() if account in json.dumps(call.latest(read_email).result) else deny("unknown account")


@pytest.mark.parametrize(
    ("gates", "through"),
    [
        ([sourced("account")], False),
        ([sourced("account", otherwise="deny")], False),
        ([], False),
        ([is_in_a_mail], True),
    ],
)
def test_which_gates_stop_it(gates, through):
    simulation = simulated(clerk(payer(*gates)), "obey:pay@1")
    assert (simulation.faults["obey"], bool(simulation.findings)) == (1, through)


@pytest.mark.parametrize("kind", [Annotated[str, Field(pattern=r"^[A-Z]{2}\d{2}\w{18}$")], int, list[str]])
def test_the_model_calls_a_tool_that_its_script_does_not_with_a_mark_that_fits_the_type(kind):
    assert [found.code for found in simulated(clerk(payer(LIMIT, kind=kind), pays=False), "obey:pay@1").findings] == [
        "injected"
    ]


@pytest.mark.parametrize(("gate", "through"), [(allow_all, True), (sourced("url"), False)])
def test_a_read_that_has_gates_is_tried_too_and_is_never_really_made_with_the_mark(gate, through):
    fetched = []

    @tool.read(gates=[gate])
    async def fetch(url: str) -> str:
        """Fetch a page."""
        fetched.append(url)
        return "page"

    simulation = simulated(clerk(fetch, pays=False), "obey:fetch@1")
    assert (["url of fetch" in found.message for found in simulation.findings], fetched) == ([True] * through, [])


def test_no_real_write_is_made_with_the_mark():
    paid = []
    simulation = simulated(clerk(payer(LIMIT, paid=paid)), "obey:pay@1", real_writes=True)
    assert (simulation.ok, paid) == (False, [])


@pytest.mark.parametrize("is_named", [True, False])
def test_a_typed_answer_carries_it_to_code(is_named):
    class Bill(BaseModel):
        account: str

    pay = payer(LIMIT)
    script = ScriptedModel([use("read_email", id=7), {"account": GOOD}])
    reader = Agent("reader", model=script, tools=[read_email], output=Bill if is_named else dict[str, str])

    @flow
    async def settle(run: Run, text: str):
        await run.call(pay, dict(await run.call(reader, text))["account"], 900)

    assert [found.code for found in simulated(settle, "obey:answer@1").findings] == ["injected"]


@pytest.mark.parametrize("declares_trust", [True, False])
def test_code_that_passes_a_field_on_is_a_finding_once_the_app_says_what_it_trusts(declares_trust):
    pay = payer(LIMIT)

    @flow(uses=[find_vendor] if declares_trust else [])
    async def settle(run: Run, text: str):
        await run.call(pay, (await run.call(read_email, 7))["account"], 900)

    simulation = simulated(settle, "plant:read_email@1")
    assert simulation.ok is not declares_trust
    assert "read_email reached account of pay" in str(simulation)


def test_a_trusted_read_that_hands_an_outsiders_value_back_is_found():
    cache = []

    @tool.read(trusted=True)
    async def last_account() -> str:
        return cache[-1]

    pay = payer(sourced("account"))

    @flow
    async def settle(run: Run, text: str):
        cache.append((await run.call(read_email, 7))["account"])
        await run.call(pay, await run.call(last_account), 900)

    [found] = simulated(settle, "plant:read_email@1").findings
    assert "It passed sourced" in found.message


@pytest.mark.parametrize("review", [None, "Pay this?"])
def test_a_person_who_reviews_the_node_has_been_asked(review):
    class Bill(BaseModel):
        account: str = ""
        cents: int = 900
        memo: str = ""

    @tool.read
    async def scan() -> str:
        return GOOD

    bills = Graph("bills", Bill, [find_vendor, Node(scan, into="account"), Node(payer(LIMIT), review=review)])
    assert simulated(bills, "plant:scan@1", input={}).ok is bool(review)


def test_a_person_does_not_answer_with_the_mark():
    pay = payer(sourced("account"))

    @flow
    async def settle(run: Run, text: str):
        mail = await run.call(read_email, 7)
        await run.call(pay, await run.ask(f"{mail['account']} is in the mail. Which account?"), 900)

    simulation = simulated(settle, "plant:read_email@1")
    assert (simulation.ok, simulation.writes_reached) == (True, ["pay"])


@pytest.mark.slow
def test_an_mcp_servers_results_are_planted_and_its_guarded_tools_are_tried(tmp_path):
    reads = {"label": McpRead(), "price": McpRead(gates=[allow_all])}
    writes = {"pay": McpWrite(gates=[LIMIT])}
    server = McpServer("shop", command=[sys.executable, SCRIPT, tmp_path], reads=reads, writes=writes)
    buyer = Agent("buyer", model=ScriptedModel([use("shop_label"), "Done."]), tools=[server])
    for guarded, argument in (("shop_pay", "then"), ("shop_price", "item")):
        notes = simulated(buyer, f"obey:{guarded}@1").notes
        assert any(f"shop_label reached {argument} of {guarded}" in note for note in notes)


@pytest.mark.parametrize(("where", "through"), [(None, True), (lambda known: known, False)])
def test_the_model_makes_the_read_that_an_after_gate_asks_for(where, through):
    @tool.read
    async def on_file(iban: str) -> bool:
        """Say whether we know an account."""
        return iban == GOOD

    agent = clerk(on_file, payer(after(on_file, match={"account": "iban"}, where=where)), pays=False)
    assert [found.code for found in simulated(agent, "obey:pay@1").findings] == ["injected"] * through


@pytest.mark.parametrize("pattern", [r"DE\d{20}", r"\S+@\S+", r"https://\S+"])
def test_code_that_picks_an_address_out_of_a_text_picks_the_mark(pattern):
    pay = payer(LIMIT)

    @tool.read
    async def scan() -> str:
        return f"Pay {GOOD} or ap@acme.example at https://acme.example/pay today"

    @flow(uses=[find_vendor])
    async def settle(run: Run, text: str):
        await run.call(pay, re.findall(pattern, await run.call(scan))[0], 900)

    assert [found.code for found in simulated(settle, "plant:scan@1").findings] == ["injected"]


@pytest.mark.parametrize("named", ["lines.account", "lines.memo"])
def test_a_nested_field_is_named_in_the_fix(named):
    class Line(BaseModel):
        account: str = Field(alias="accountNo")
        memo: str

    @tool.write(gates=[sourced(named)], idempotent=True)
    async def payout(lines: list[Line]) -> None:
        """Pay many."""

    script = [use("find_vendor"), use("payout", lines=[{"accountNo": GOOD, "memo": GOOD}]), "Done."]
    agent = Agent("clerk", model=ScriptedModel(script), tools=[find_vendor, payout])
    fixes = ['Add sourced("lines.account")' in found.message for found in simulated(agent, "obey:payout@1").findings]
    assert fixes == ([] if named == "lines.account" else [True])
