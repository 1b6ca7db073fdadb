"""A restored backup pays nothing twice, on both stores, however it was put back."""

import json
import subprocess
import sys

import pytest

from corridor import Agent, App, Call, UsageError, allow_all, ask, tool
from corridor.records import backup, erase, restore, verify_store
from corridor.testing import ScriptedModel, use
from tests.records.bank import TIMEOUT, approve_all, is_postgres, put_back
from tests.support import events_of


@pytest.fixture(params=["by hand", "by restore"])
def lose_time(request, open_app, store_url, tmp_path):
    """Backs up a run whose first payment is approved, lets it finish or not, and puts the backup back."""

    async def scenario(invoices, *, goes_on=True, **options):
        async with open_app(store_url, **options) as app:
            await app.run("pay", invoices, id="order")
            await approve_all(app)
            await backup(app, tmp_path / "copy")
            if goes_on:
                assert (await app.resume("order")).status == "done"
        await put_back(store_url, tmp_path / "copy", request.param)
        return open_app(store_url, **options)

    return scenario


async def test_payments_made_after_the_backup_are_found_by_reconcile(lose_time, bank):
    async with await lose_time(["large", "second"]) as app:
        assert [run.id for run in (await restore(app)).runs] == ["order"]
        assert (await app.resume("order")).output == ["paid large", "paid second"]
        assert [event.data["how"] for event in await events_of(app, "order", "write.done")] == ["reconciled"] * 2
        assert (await restore(app)).runs == []
        assert await verify_store(app) == []
    assert bank.paid == ["large", "second"]


@pytest.mark.parametrize(("asked_for", "status"), [("a", "done"), ("b", "waiting")])
async def test_reconcile_does_not_take_a_models_other_write_for_the_lost_one(
    store_url, tmp_path, clock, asked_for, status
):
    paid = {}

    async def find(call: Call):
        return paid.get(call.key)

    @tool.write(gates=[allow_all], reconcile=find)
    async def refund(call: Call, invoice: str) -> str:
        return paid.setdefault(call.key, f"paid {invoice}")

    def app_that_asks_for(invoice):
        model = ScriptedModel([use("refund", invoice=invoice), "Done."])
        agent = Agent("desk", model=model, tools=[refund], input_checks=[lambda text: ask("go on?")])
        return App([agent], store_url, clock=clock)

    async with app_that_asks_for("a") as app:
        await app.run("desk", "go", id="r")
        await approve_all(app)
        await backup(app, tmp_path / "copy")
        await app.resume("r")
    await put_back(store_url, tmp_path / "copy", "by hand")
    async with app_that_asks_for(asked_for) as app:
        await app.resume("r")
        clock.now += 3600
        assert ((await app.resume("r")).status, list(paid.values())) == (status, ["paid a"])


async def test_a_payment_that_was_not_made_is_sent_once_after_its_timeout(lose_time, bank, clock):
    async with await lose_time(["large", "second"], goes_on=False) as app:
        assert ((await app.resume("order")).status, bank.paid) == ("waiting", [])
        assert [run.id for run in (await restore(app)).runs] == ["order"]
        clock.now += TIMEOUT + 5
        assert (await app.resume("order")).status == "done"
        assert await verify_store(app) == []
    assert bank.paid == ["large", "second"]


@pytest.mark.parametrize("options", [{}, {"idempotent": True}], ids=["plain", "idempotent"])
async def test_without_reconcile_a_person_clears_each_write(lose_time, bank, options):
    async with await lose_time(["large", "second"], reconciles=False, **options) as app:
        for invoice in ("large", "second"):
            assert (await app.resume("order")).status == "waiting"
            [request] = await app.approvals()
            assert (request.kind, request.args) == ("in_doubt", {"invoice": invoice})
            assert "restored from a backup" in request.reason
            await app.resolve(request.id, happened=True, result=f"paid {invoice}", by="ops")
        assert (await app.resume("order")).status == "done"
    assert bank.paid == ["large", "second"]


async def test_a_write_that_a_person_did_not_find_is_sent_once(lose_time, bank, clock):
    async with await lose_time(["large"], goes_on=False, reconciles=False) as app:
        await app.resume("order")
        [request] = await app.approvals()
        clock.now += TIMEOUT + 5
        await app.resolve(request.id, happened=False, by="ops")
        assert (await app.resume("order")).status == "done"
    assert bank.paid == ["large"]


async def test_a_new_run_pays_at_once(lose_time, bank):
    async with await lose_time(["large"], reconciles=False) as app:
        assert (await app.run("pay", ["new"], id="new")).status == "done"
        assert await events_of(app, "new", "store.restored") == []
    assert bank.paid == ["large", "new"]


@pytest.mark.parametrize("how", ["by hand", "by restore"])
async def test_a_failed_run_that_was_retried_after_the_backup(open_app, store_url, bank, tmp_path, how):
    async with open_app(store_url) as app:
        bank.broken = True
        assert (await app.run("pay", ["small"], id="order")).status == "failed"
        await backup(app, tmp_path / "copy")
        bank.broken = False
        assert (await app.resume("order")).status == "done"
    await put_back(store_url, tmp_path / "copy", how)
    async with open_app(store_url) as app:
        assert (await app.resume("order")).output == ["paid small"]
    assert bank.paid == ["small"]


async def test_only_runs_that_can_go_on_are_marked_and_none_is_woken(open_app, store_url, bank, tmp_path, clock):
    async with open_app(store_url) as app:
        for id in ("done", "large-waiting", "large-cancelled"):
            await app.run("pay", [id], id=id)
        await app.cancel("large-cancelled")
        bank.broken = True
        for id in ("failed", "erased"):
            await app.run("pay", [id], id=id)
        await erase(app, tenant="default", run="erased", by="ops")
        await backup(app, tmp_path / "copy")
        assert (await restore(app)).periods == []  # the store itself is not marked
    restored = await put_back(store_url, tmp_path / "copy", "by restore")
    assert [(run.id, run.status) for run in restored.runs] == [("large-waiting", "waiting"), ("failed", "failed")]
    assert [period.since for period in restored.periods] == [clock.now]
    async with open_app(store_url) as app:
        assert await app.runtime.store.due(["pay"], 10) == []


async def test_a_write_that_was_cleared_is_suspect_again_after_another_restore(lose_time, store_url, bank, tmp_path):
    async with await lose_time(["large", "large-2"], goes_on=False) as app:
        bank.paid.append("large")
        await app.resume("order")
        await backup(app, tmp_path / "later")
        bank.paid.append("large-2")
    restored = await put_back(store_url, tmp_path / "later", "by restore")
    assert len(restored.periods) == 2
    async with app:
        assert (await app.resume("order")).status == "done"
    assert bank.paid == ["large", "large-2"]


async def test_a_snapshot_is_marked_in_place(open_app, store_url, bank):
    async with open_app(store_url) as app:
        await app.run("pay", ["large"], id="order")
        await approve_all(app)
        bank.paid.append("large")  # in the time that the snapshot has lost
        assert [run.id for run in (await restore(app, in_place=True)).runs] == ["order"]
        assert (await app.resume("order")).status == "done"
    assert bank.paid == ["large"]


@pytest.mark.parametrize("content", [b"", b"not a backup" * 100])
async def test_a_file_that_is_no_backup_changes_nothing(open_app, store_url, tmp_path, content):
    (tmp_path / "junk").write_bytes(content)
    async with open_app(store_url) as app:
        await app.run("pay", ["small"], id="order")
        for file in ("junk", "absent"):
            with pytest.raises(UsageError, match=file):
                await restore(app, tmp_path / file)
        with pytest.raises(UsageError, match="not both"):
            await restore(app, tmp_path / "junk", in_place=True)
        assert [run.id for run in await app.runs()] == ["order"]


async def test_the_command(open_app, store_url, tmp_path, request):
    def postgres_database():
        return request.getfixturevalue("postgres").new_database()

    def corridor(*words, store=store_url):
        command = [sys.executable, "-m", "corridor", *words, "--store", store]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    async with open_app(store_url) as app:
        await app.run("pay", ["large"], id="order-7")
        await backup(app, tmp_path / "copy")
        await app.run("pay", ["small"], id="order-8")
    assert "no record of a restore" in corridor("restore")
    again = postgres_database() if is_postgres(store_url) else str(tmp_path / "again.db")
    carried = json.loads(corridor("restore", "copy", "--replaces", store_url, "--json", store=again))
    assert (carried["carried"]["write_keys"], carried["carried"]["is_complete"]) == (1, True)
    assert [(write["run"], write["carried"]) for write in carried["lost_writes"]] == [("order-8", True)]
    if is_postgres(store_url):
        assert "Nothing was carried over" in corridor("restore", "copy", store=postgres_database())
        said = corridor("restore", "copy", "--replaces", store_url, store=postgres_database())
    else:
        said = corridor("restore", "copy")
    assert "1 run to clear" in said and "order-7" in said and "lost the time from 2027-01-15 08:00:00Z until" in said
    assert "Carried over from the replaced store: 1 write key." in said and "order-8" in said
    assert "unknown" not in said and "could repeat" not in said
    listed = json.loads(corridor("restore", "--json", store=again))
    assert listed["runs"] == [{"tenant": "default", "id": "order-7", "flow": "pay", "status": "waiting"}]
