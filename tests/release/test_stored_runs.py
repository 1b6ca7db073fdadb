"""Every version must carry on the stores that each release wrote. When one of these fails, mend the code."""

import json
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import httpx2
import pytest

from corridor import Budget
from corridor.cli.migrate import feature_tables
from corridor.memory import Archive
from corridor.records import verify_export
from corridor.server import Server
from corridor.server.reader import Reader
from corridor.store.tables import FeatureSql
from corridor.views.ledger import END, WriteFilter
from corridor.views.listings import RunFilter
from tests.release.format_1.application import MADE_AT, NAP, Order, Receipt, happened, open_app
from tests.support import events_of, sql

YEARS_LATER = MADE_AT + timedelta(days=20 * 365)
CUSTOMER = {"tenant": "acme", "context": {"customer": "cus_9"}}


@pytest.fixture(params=["format_1", "format_2"])
def folder(request):
    happened.clear()
    return request.param


@pytest.fixture
async def app(store, kept):
    """Whatever a test adds, each chain must still extend the head that was taken when the store was made."""
    async with open_app(store, YEARS_LATER) as app:
        yield app
        for tenant, heads in kept["heads"].items():
            for id, head in heads.items():
                assert (await app.verify(id, tenant=tenant, head=head)).problem is None, id


async def request_of(app, tenant, id):
    [request] = [request for request in await app.approvals(tenant=tenant) if request.run_id == id]
    return request


async def approve(app, tenant, id):
    assert await app.approve((await request_of(app, tenant, id)).id, tenant=tenant, by="finance") == "accepted"


async def output_of(app, tenant, id, **options):
    result = await app.resume(id, tenant=tenant, **options)
    assert result.status == "done", result.reason
    assert not await events_of(app, id, "code.drifted", tenant)
    return result.output


async def test_every_chain_verifies_and_an_undecided_run_replays_to_where_it_was(store, kept):
    async with open_app(store, MADE_AT + NAP / 2) as app:
        runs = await app.runs(all_tenants=True)
        requests = await app.approvals(all_tenants=True)
        assert (len(runs), len(requests)) == (13, 7)
        for run in runs:
            checked = await app.verify(run.id, tenant=run.tenant)
            assert (checked.problem, checked.head) == (None, kept["heads"][run.tenant][run.id])
            assert (await app.resume(run.id, tenant=run.tenant)).status == run.status, run.id
        assert await app.approvals(all_tenants=True) == requests
    assert happened == []


async def test_an_agent_goes_on_from_its_approval_in_each_tenant(app):
    ours, theirs = await request_of(app, "acme", "approval"), await request_of(app, "globex", "approval")
    assert (ours.kind, ours.tool, ours.args["amount"]) == ("approval", "refund", Decimal("900.50"))
    await approve(app, "acme", "approval")
    await app.reject(theirs.id, tenant="globex", by="finance", reason="not owed")

    asked, invoice, first, second = (await output_of(app, "acme", "approval")).splitlines()
    assert asked == "I paid twice"
    assert [json.loads(result)["amount"] for result in (invoice, first, second)] == ["20.10", "20.10", "900.50"]
    assert "not owed" in await output_of(app, "globex", "approval")
    assert happened == ["refund acme INV-2 900.50", "support turn 4", "support turn 4"]
    assert (await app.result("approval", tenant="acme")).usage.steps == 4


async def test_a_branch_gets_its_answer_and_its_sibling_does_not_pay_again(app):
    await app.answer((await request_of(app, "acme", "question")).id, Decimal("0.5"), tenant="acme", by="analyst")
    assert await output_of(app, "acme", "question") == (Decimal("3.30"), Decimal("10.05"))
    assert happened == []


async def test_a_sleeper_is_woken_by_a_worker_with_its_values_intact(app):
    await app.work(until_idle=True)
    assert (await app.result("sleep", tenant="globex")).output == (MADE_AT, Decimal("1.50"), MADE_AT, b"\x00\xff")
    assert happened == ["refund globex INV-5 1.50"]


async def test_a_graph_joins_its_branches_and_takes_its_next_route(app):
    await app.answer((await request_of(app, "acme", "graph")).id, "good", tenant="acme", by="analyst")
    assert await output_of(app, "acme", "graph") == ["classified", "good", "2 invoices", "refunded 40.20"]
    assert happened == ["tally", "refund acme INV-6 40.20"]


async def test_a_reviewed_plan_runs_without_being_made_again(app):
    await approve(app, "globex", "plan")
    assert await output_of(app, "globex", "plan") == "INV-8 is refunded."
    assert happened == ["read INV-8", "refund globex INV-8 20.10", "desk turn 2"]


async def test_a_write_in_doubt_is_settled_and_never_sent_again(app):
    request = await request_of(app, "acme", "doubt")
    assert (request.kind, request.tool) == ("in_doubt", "wire")
    await app.resolve(request.id, tenant="acme", by="finance", happened=True, result="wire 77")
    assert await output_of(app, "acme", "doubt") == "wire 77"
    assert (await app.run("transfer", "NO-93", tenant="acme")).output == "wire 77"
    assert happened == []


async def test_a_run_that_gave_up_goes_on_with_a_larger_budget(app):
    before = await app.result("budget", tenant="globex")
    assert (before.status, before.usage.steps) == ("gave_up", 2)
    assert await output_of(app, "globex", "budget", budget=Budget(steps=4)) == "All three are paid."
    assert happened == ["digger turn 3", "read OLD-3", "digger turn 4"]


async def test_a_finished_run_keeps_its_output_its_id_and_its_business_key(app):
    order = Order(invoice_id="INV-9", amount=Decimal("9.90"))
    receipt = Receipt(invoice_id="INV-9", amount=Decimal("9.90"), paid=MADE_AT, proof=b"proof")
    assert await output_of(app, "acme", "done") == receipt
    assert (await app.run("pay", order, tenant="acme", id="done")).output == receipt
    assert (await app.run("pay", order, tenant="acme")).output == receipt
    other_amount = await app.run("pay", Order(invoice_id="INV-9", amount=Decimal(1)), tenant="acme")
    [refused] = await events_of(app, other_amount.id, "write.failed", "acme")
    assert refused.data["error"]["code"] == "conflict"
    assert happened == []
    assert (await app.run("pay", order, tenant="globex")).output == receipt
    assert happened == ["refund globex INV-9 9.90"]


async def test_a_conversation_keeps_its_line_its_history_and_its_facts(app):
    await approve(app, "acme", "turn-2")
    assert await output_of(app, "acme", "turn-2") == await output_of(app, "acme", "turn-3") == "Noted."
    assert happened == ["refund acme INV-10 100.00", "chat", "chat"]
    shown = (await app.run("chat", "Where is my parcel?", **CUSTOMER)).output
    assert shown.index("My name is Åse") < shown.index("Refund INV-10") < shown.index("Thank you")
    assert "Parcels go to the Oslo office" in shown
    [fact] = await Archive(app).facts("cus_9", tenant="acme")
    assert (fact.key, fact.source) == ("address", "crm")


async def test_the_api_key_still_opens_its_own_tenant(store, kept):
    server = Server(open_app(store, MADE_AT + NAP / 2))
    headers = {"Authorization": f"Bearer {kept['key']}"}
    client = httpx2.AsyncClient(transport=httpx2.ASGITransport(server), base_url="http://site", headers=headers)
    async with server.lifespan(), client:
        runs = (await client.get("/v1/runs")).json()["items"]
        assert {run["id"] for run in runs} == set(kept["heads"]["acme"])
        assert (await client.post("/v1/runs", json={"flow": "survey"})).status_code == 403
        for run in runs:
            for view in ("trace", "flow", "checkpoints"):
                assert (await client.get(f"/runs/{run['id']}", params={"view": view})).status_code == 200


async def test_a_migrated_store_has_the_schema_of_a_new_one(app, store, kind, request, tmp_path):
    """It fails if a released migration is edited, which would leave existing stores without the change."""
    new = f"sqlite:///{tmp_path}/new.db" if kind == "sqlite" else request.getfixturevalue("postgres").new_database()
    async with open_app(new, YEARS_LATER) as other:
        assert await other.runs(all_tenants=True) == []
        await FeatureSql(other.runtime.store.sql, *feature_tables()).prepare()
    assert await app.runs(all_tenants=True)
    await FeatureSql(app.runtime.store.sql, *feature_tables()).prepare()
    assert schema_of(store) == schema_of(new)


def schema_of(url):
    if url.startswith("sqlite"):
        rows = sql(url.removeprefix("sqlite:///"), "SELECT coalesce(sql, name) FROM sqlite_master")
    else:
        from benchmarks.servers import query

        rows = query(
            url,
            """SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable)
                   FROM information_schema.columns WHERE table_schema = 'corridor'
               UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'corridor'
               UNION ALL SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
               UNION ALL SELECT proname || prosrc FROM pg_proc WHERE pronamespace = 'corridor'::regnamespace""",
        )
    return sorted(" ".join(text.split()) for (text,) in rows)


@pytest.mark.parametrize("kind", ["sqlite"])
def test_the_export_still_verifies(folder, kept):
    heads = {("acme", "done"): kept["heads"]["acme"]["done"]}
    found = verify_export(Path(__file__).parent / folder / "export.jsonl", heads=heads)
    assert {key: run.problem for key, run in found.items()} == {("acme", "done"): None}


async def test_its_writes_are_in_the_ledger_and_its_runs_are_found_by_their_arguments(app):
    reader = Reader(Server(app).service, "acme", frozenset(), redacts=False, decides=True)
    assert await reader.index_is_current()
    writes = await reader.ledger().writes(WriteFilter(), END, 100)
    outcomes = {(write.args.get("invoice_id", write.tool), write.outcome) for write in writes}
    assert {("INV-1", "sent"), ("INV-2", "waiting"), ("INV-3", "sent"), ("wire", "in_doubt")} <= outcomes
    assert [run.flow for run in (await reader.runs(RunFilter(text="INV-4"), None, 10)).runs] == ["survey"]
