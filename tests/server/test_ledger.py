"""The ledger page and its CSV file."""

import csv
import io

import pytest

from corridor import App
from corridor.server.console.spreadsheet import as_text
from tests.server.browser import PHONE, check_page
from tests.server.test_console import words_in
from tests.server.treasury import FLOWS, every_outcome, order


@pytest.fixture
async def site(serve, store):
    async with serve(App(FLOWS, store=store)) as started:
        yield started


def rows_of(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


async def test_an_operator_filters_the_ledger_opens_a_write_and_exports(site, browser):
    from playwright.async_api import expect

    await every_outcome(site.app)
    page = await browser.signed_in(site, "/runs", role="viewer", name="finance")
    await page.keyboard.type("gl")
    rows, dollars = page.locator("#writes tbody tr"), page.locator("#total-USD-2")
    await expect(rows).to_have_count(13)
    await expect(page.locator(".sum")).to_have_text(["€2,000.00", "¥3,000", "$194.00"])
    lines = ["refund$169.00", "release$25.00", "In doubt$2.00", "Waiting$60.00", "Undone$25.00", "Not sent$20,090.00"]
    await expect(dollars.locator("dl > div")).to_have_text(lines)
    await check_page(page, "ledger")

    await page.set_viewport_size(PHONE)
    await page.get_by_label("Decided by").select_option("omar")
    await page.get_by_label("Outcome").select_option("Sent")
    await page.get_by_role("button", name="Filter").click()
    await expect(rows.locator(".amount")).to_have_text(["€2,000.00", "$70.00"])
    await page.get_by_role("link", name="Today").click()
    await expect(page.get_by_label("Decided by")).to_have_value("omar")
    await page.get_by_role("link", name="All time").click()
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Export CSV").click()
    saved = rows_of((await (await started.value).path()).read_text(encoding="utf-8"))
    assert [(row["amount"], row["currency"], row["decided_by"], row["arguments.charge"]) for row in saved] == [
        ("2000.00", "EUR", "dana, omar", "ch_voted"),
        ("70.00", "USD", "omar", "ch_edited"),
    ]
    await rows.last.get_by_role("link").click()
    await expect(page.locator("details[open]")).to_contain_text("Approved by omar")


async def test_the_file_streams_exact_amounts_and_keeps_text_as_text(site, admin, monkeypatch):
    monkeypatch.setattr("corridor.server.console.spreadsheet.PAGE", 2)
    notes = ['=HYPERLINK("x")', " +1+1", "@SUM(A1)", "a;=1+1", 'two\r\n"lines", é', "0012345678901234567", "\ud800\x00"]
    for number, note in enumerate(notes):
        await order(site.app, f"-r{number}", 2**63 - 1 - number, f"cus_{number}", note=note)
    await order(site.app, "yen", -3000, currency="jpy")
    await order(site.app, "dinar", 1005, currency="kwd")
    answer = await admin.get("/ledger.csv")
    assert "content-length" not in answer.headers and answer.headers["content-type"] == "text/csv; charset=utf-8"
    *rest, yen, dinar = rows_of(answer.content.decode())[::-1]
    assert (yen["amount"], dinar["amount"], rest[0]["amount"]) == ("-3000", "1.005", "92233720368547758.07")
    assert [row["run"] for row in rest] == [f"'-r{number}" for number in range(len(notes))]
    assert [row["arguments.note"] for row in rest] == [
        '\'=HYPERLINK("x")',
        "' +1+1",
        "'@SUM(A1)",
        "a;'=1+1",
        'two\r\n"lines", é',
        "'0012345678901234567",
        "\\ud800\\x00",
    ]
    assert [as_text(value) for value in ("1e5", "3/4", "TRUE", "INV-7", 12, 10**15)] == [
        *("'1e5", "'3/4", "'TRUE", "INV-7", "12", "'1000000000000000")
    ]


async def test_pages_follow_on_and_bad_filters_are_explained(site, admin, monkeypatch):
    monkeypatch.setattr("corridor.server.console.ledger.PAGE", 2)
    monkeypatch.setattr("corridor.server.console.ledger.MOST_RUNS", 3)
    for number in (1, 2, 3):
        await order(site.app, f"r{number}", number, note="<img src=x>")
    first = await admin.get("/ledger")
    older = await admin.get(first.text.partition('">Older')[0].rpartition('href="')[2])
    assert ["ch_r3" in first.text, "ch_r1" in first.text, "ch_r1" in older.text] == [True, False, True]
    assert "Sent in USD $0.06" in words_in(older) and "<img" not in first.text
    found = words_in(await admin.get("/ledger?q=CH_R2"))
    assert "1 write, 1 sent" in found and "A search finds whole runs" in found
    assert "No writes match" in words_in(await admin.get("/ledger?tool=%00&approver=%00"))
    for query, why in [
        ("since=31/01/2027", "is not a date"),
        ("since=2027-02-01&until=2027-01-01", "is after the last"),
        ("outcome=paid", "is no outcome"),
        ("q=%25", "needs a word or a number"),
        ("q=usd", "search for an id"),
    ]:
        for url in ("/ledger", "/ledger.csv"):
            answer = await admin.get(f"{url}?{query}")
            assert answer.is_client_error and why in words_in(answer), (url, query)
    assert "start again from the newest" in words_in(await admin.get("/ledger?cursor=1-2"))


async def test_while_the_index_is_behind_the_page_says_so_and_the_file_is_whole(site, admin, monkeypatch):
    for loop in site.server.service.loops[-1:]:
        loop.cancel()  # or it might catch up first
    monkeypatch.setattr("corridor.server.indexes.MOST_WHILE_WAITING", 0)
    monkeypatch.setattr("corridor.views.index.upkeep.BATCH", 1)
    for number in range(5):
        await order(site.app, f"r{number}", 1)
    assert "This is not all of it yet" in words_in(await admin.get("/ledger"))
    assert len((await admin.get("/v1/runs?flow=pay")).json()["items"]) == 5
    assert len(rows_of((await admin.get("/ledger.csv")).content.decode())) == 5
    assert "This is not all" not in words_in(await admin.get("/ledger"))
