import json

import pytest

from corridor import UsageError
from corridor.cli.demo_folder import read_billing
from corridor.cli.tickets import load_tickets
from corridor.examples.refunds.assistant import SAMPLES
from corridor.examples.refunds.billing import Billing, load_billing
from corridor.examples.refunds.tickets import Ticket

TICKETS = [
    Ticket(id="1", tenant="harbor", customer="c1", text='Café; "twice", really\nthanks'),
    Ticket(id="2", tenant="harbor", customer="c2", text="Refund 5 €"),
]
CSV = 'id,tenant,customer,text\n1,harbor,c1,"Café; ""twice"", really\nthanks"\n2,harbor,c2,Refund 5 €\n'
EXCEL = (
    "sep=;\nTickets, June;;;\n;;;\nText;ID; TENANT ;Customer;Note\n"
    '"Café; ""twice"", really\nthanks";1;harbor;c1;x\n;;;\n\nRefund 5 €; 2 ;harbor;c2;;\n'
)
LINES = "".join(f"{ticket.model_dump_json()}\n\n" for ticket in TICKETS)
ARRAY = json.dumps([ticket.model_dump() | {"id": int(ticket.id)} for ticket in TICKETS], indent=2)
GOOD = '{"id": "9", "tenant": "t", "customer": "c", "text": "a\u2028b"}'


def write(folder, content):
    path = folder / "input"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("text", [CSV, EXCEL, LINES, ARRAY], ids=["csv", "excel", "lines", "array"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\n"), ("utf-8", "\r")])
def test_tickets_load_as_people_save_them(tmp_path, text, encoding, newline):
    loaded = load_tickets(Ticket, write(tmp_path, text.replace("\n", newline).encode(encoding)))
    assert (loaded.tickets, loaded.problems) == (TICKETS, [])


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        ('{"id": "1", "tenant": "t"', "not JSON"),
        ('{"id": "1", "tenant": "t", "customer": "c", "text": "cut', "not JSON"),
        ('"just text"', "no JSON object"),
        ("[1, 2]", "no JSON object"),
        ('{"a": ' + "[" * 100_000, "not JSON"),
        ('{"id": "1", "customer": "c", "text": "x"}', "tenant: is missing"),
        ('{"id": "1", "tenant": "t", "customer": "c", "text": ["x"]}', "text: "),
        ('{"id": "1", "tenant": "t", "customer": "c", "text": " "}', "text: "),
        ('{"id": "1\\u001b", "tenant": "t", "customer": "c", "text": "x"}', "id: "),
        ('{"id": "1", "tenant": "t", "customer": "c", "tenant": "u", "text": "x"}', "'tenant' twice"),
        (GOOD.replace("9", "8"), "8 is already on line 1"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_and_the_rest_load(tmp_path, bad, problem):
    loaded = load_tickets(Ticket, write(tmp_path, f"{GOOD.replace('9', '8')}\n{bad}\n{GOOD}\n"))
    assert [ticket.id for ticket in loaded.tickets] == ["8", "9"]
    [message] = loaded.problems
    assert "line 2: " in message and problem in message


@pytest.mark.parametrize("bad", ['1,t,c,"never closed', "1,t,c,one, two", "1,t", "1,,c,hello"])
def test_a_bad_row_is_named_and_swallows_no_other(tmp_path, bad):
    loaded = load_tickets(Ticket, write(tmp_path, f'id,tenant,customer,text\n{bad}\n2,t,c,"fine, thanks"\n3,t,c,ok\n'))
    assert [(ticket.id, ticket.text) for ticket in loaded.tickets] == [("2", "fine, thanks"), ("3", "ok")]
    [message] = loaded.problems
    assert "line 2: " in message


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "no tickets"),
        (b"id,text\n1,hi", "columns id, tenant, customer, text"),
        (b"PK\x03\x04\xb5", "workbook"),
        (CSV.encode("cp1252"), "not UTF-8 text: see line 2"),
    ],
)
def test_a_file_that_holds_no_tickets_says_why(tmp_path, content, problem):
    with pytest.raises(UsageError, match=problem):
        load_tickets(Ticket, write(tmp_path, content))
    with pytest.raises(UsageError, match="No such file"):
        load_tickets(Ticket, tmp_path / "absent")


EXPORT = (
    'Open tickets, June\n"Subject, short",Ticket ID,Requester,Requester ID,Description\nHi,#7,Ada,c1,"Refund, please"\n'
)
COLUMNS = {"id": "ticket id", "customer": "Requester ID", "text": "Description"}


@pytest.mark.parametrize(
    "export", [EXPORT, '{"Ticket ID": "#7", "id": 1, "Requester ID": "c1", "Description": "Refund, please"}']
)
def test_a_help_desks_export_loads_once_its_columns_and_its_tenant_are_named(tmp_path, export):
    loaded = load_tickets(Ticket, write(tmp_path, export), COLUMNS, "harbor")
    assert loaded.tickets == [Ticket(id="#7", tenant="harbor", customer="c1", text="Refund, please")]
    with pytest.raises(UsageError, match=r"(?is)It has: .*ticket.id.*--tenant NAME.*--customer-column.*--text-column"):
        load_tickets(Ticket, write(tmp_path, export))
    with pytest.raises(UsageError, match=r"Descripton\n.*\n.*--text-column HEADING$"):
        load_tickets(Ticket, write(tmp_path, export), COLUMNS | {"text": "Descripton"}, "harbor")


def test_an_id_that_a_spreadsheet_took_for_a_number_is_restored_or_named(tmp_path):
    loaded = load_tickets(Ticket, write(tmp_path, "id,tenant,customer,text\n4711.0,t,c,a\n4.71E+11,t,c,b\n1.10,t,c,c"))
    assert [ticket.id for ticket in loaded.tickets] == ["4711", "1.10"]
    assert "line 3: id: has lost digits" in loaded.problems[0]


@pytest.mark.parametrize("text", [CSV, LINES], ids=["csv", "lines"])
def test_tickets_may_be_pasted_from_markdown(tmp_path, text):
    loaded = load_tickets(Ticket, write(tmp_path, f"```text\n{text}```\n"))
    assert (loaded.tickets, loaded.problems) == (TICKETS, [])


def test_a_given_tenant_fills_gaps_and_overrules_no_row(tmp_path):
    loaded = load_tickets(
        Ticket, write(tmp_path, "id,tenant,customer,text\n1,,c,a\n2,summit,c,b\n3,harbor,c,c"), None, "harbor"
    )
    assert [(ticket.id, ticket.tenant) for ticket in loaded.tickets] == [("1", "harbor"), ("3", "harbor")]
    assert "line 3: its tenant is 'summit'" in loaded.problems[0]


def test_billing_survives_windows(tmp_path):
    text = (SAMPLES / "billing.json").read_text().replace("\n", "\r\n").replace("succeeded", "Succeeded")
    assert read_billing(Billing, write(tmp_path, text.encode("utf-8-sig"))) == load_billing(SAMPLES / "billing.json")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"cents": 2400', '"cents": 24.5', r"invoices\[0\]\.cents"),
        ('"cents": 2400', '"cents": "24.00"', "whole number of cents"),
        ('"cents": 2400', '"cents": true', "whole number of cents"),
        ('"cents": 2400', '"cents": -1', r"invoices\[0\]\.cents"),
        ('"cents": 2400', '"cents": 2400, "cents": 1', "'cents' twice"),
        ("2026-06-15", "06/07/2026", "as_of: must be a date written as YYYY-MM-DD"),
        ('"refunded_cents": 0', '"refunded": 0', "refunded_cents: is missing"),
        ('"refunded_cents": 0', '"refunded_cents": 9999', "more refunded than was charged"),
        ("ch_3101_2", "ch_3101_1", "lists a charge twice"),
        ("INV-3102", "INV-3101", "INV-3101 of harbor is listed twice"),
        ('"tenant": "harbor"', '"tenant": "haven"', "not among the tenants"),
        ('"tenants"', "tenants", "not JSON at line 3"),
    ],
)
def test_doubtful_billing_is_refused_by_name(tmp_path, old, new, problem):
    with pytest.raises(UsageError, match=problem):
        read_billing(Billing, write(tmp_path, (SAMPLES / "billing.json").read_text().replace(old, new, 1)))
