"""Tickets that the first release left open finish under this one."""

import shutil

import pytest

from corridor.examples.refunds import replies
from corridor.examples.refunds.assistant import Assistant
from corridor.examples.refunds.currencies import money_with_code
from tests.examples.first_release.make import CASES, FOLDER, billing, model, ticket
from tests.examples.world import rows
from tests.support import sql

REPLYING = [case for case in CASES if case[2] != "at the approval"]


async def finish(folder, case):
    """Approve whatever is asked. Returns the run's status, its replies and its refunds."""
    for name in ("corridor", "payments"):
        shutil.copy(FOLDER / f"{name}.sqlite", folder / f"{name}.db")
    ours = ticket(CASES.index(case))
    [(made_at,)] = sql(folder / "corridor.db", "SELECT max(updated_at) FROM runs")
    assistant = Assistant(folder, billing(), model(case[2] == "before the holding reply"), lambda: made_at + 3600)
    async with assistant.app as app:
        result = await app.resume(ours.id, tenant=ours.tenant)
        while result.status == "waiting":
            [request] = await app.approvals(tenant=ours.tenant)
            await app.approve(request.id, tenant=ours.tenant, by="finance")
            result = await app.resume(ours.id, tenant=ours.tenant)
    refunds = [cents for tenant, cents in rows(folder, "refunds", "tenant, cents") if tenant == ours.tenant]
    return result.status, assistant.systems.replies.about(ours.tenant, ours.id), refunds


@pytest.mark.parametrize("case", REPLYING, ids=" ".join)
async def test_a_reply_that_was_on_its_way_is_sent_once_in_its_own_words(tmp_path, case):
    _, currency, stop = case
    told = f"We have refunded {'24.00 USD' if currency == 'usd' else '2,400 JPY'} for invoice INV-1."
    if stop == "before the holding reply":
        assert await finish(tmp_path, case) == ("failed", [f"{told} {replies.HOLDING}"], [2400])
    else:
        assert await finish(tmp_path, case) == ("done", [told], [2400])


async def test_a_held_refund_is_paid_and_told_in_todays_words(tmp_path):
    ending = await finish(tmp_path, ("hybrid", "usd", "at the approval"))
    assert ending == ("done", ["We have refunded $24.00 for invoice INV-1."], [2400])


async def test_a_held_refund_that_does_not_name_its_currency_goes_to_a_person(tmp_path):
    assert await finish(tmp_path, ("hybrid", "eur", "at the approval")) == ("done", [replies.HANDED_OVER], [])


def test_an_amount_on_its_way_keeps_the_first_releases_digits():
    told = [money_with_code(123_400, code) for code in ("usd", "isk", "kwd")]
    assert told == ["1,234.00 USD", "123,400 ISK", "123.400 KWD"]
