"""Runs that the first release left around a write must finish, with nothing paid twice and no decision lost."""

from collections import Counter
from datetime import timedelta

import pytest

from corridor import App, Run, allow_all, flow
from tests.release.format_1.writes.application import MADE_AT, Bank, Order, open_app, payment, receipt

LATER = MADE_AT + timedelta(hours=1)  # past every timeout and lease, while the bank still knows its keys
BY = {"tenant": "acme", "by": "finance"}


@pytest.fixture
def folder():
    return "format_1/writes"


@pytest.fixture
def bank(kept, tmp_path):
    """It has what was paid when the store was made, and no trouble any more."""
    file = tmp_path / "bank.txt"
    file.write_text("".join(f"{line}\n" for line in kept["bank"]))
    return Bank(file)


@pytest.fixture
async def app(kept, store, bank):
    """Whatever a test adds, each chain must still extend the head that was taken when the store was made."""
    async with open_app(store, bank, LATER) as app:
        yield app
        for id, (tenant, _, head) in kept["runs"].items():
            assert (await app.verify(id, tenant=tenant, head=head)).problem is None, id


async def requests_of(app, id, tenant="acme"):
    return [request for request in await app.approvals(tenant=tenant) if request.run_id == id]


async def output_of(app, id, tenant="acme"):
    result = await app.resume(id, tenant=tenant)
    assert result.status == "done", (id, result.reason, await requests_of(app, id, tenant))
    return result.output


async def approve_and_finish(app, id):
    """The requests that the first release opened are all that the run needs."""
    for request in await requests_of(app, id):
        assert await app.approve(request.id, **BY) == "accepted"
    return await output_of(app, id)


def paid_since(bank, kept):
    return Counter(line.rpartition(" ")[0] for line in bank.lines[len(kept["bank"]) :])


async def test_every_run_opens_as_it_was_left(app, kept):
    found = {}
    for run in await app.runs(all_tenants=True):
        found[run.id] = [run.tenant, run.status, (await app.verify(run.id, tenant=run.tenant)).head]
    assert found == kept["runs"]


async def test_an_undecided_run_replays_to_the_same_request_and_pays_nothing(app, bank, kept):
    for id in ("gated-asks", "fork", "cycle", "stages", "screened", "censored", "repeater", "worker", "specialist"):
        [before] = await requests_of(app, id)
        assert (await app.resume(id, tenant="acme")).status == "waiting", id
        assert await requests_of(app, id) == [before]
    assert not paid_since(bank, kept)


async def test_a_worker_pays_just_what_is_owed(app, bank, kept):
    await app.work(until_idle=True)
    paid = paid_since(bank, kept)
    owed = ["approved 500", "gated-approved 500", "edited 300", "started 10"]
    owed += [f"{how}-lost 10" for how in ("reconciled", "idempotent", "verified", "resolved")]
    may_be_reached = ["blocked 500", "batch 4", "batch 5"]
    assert set(owed) <= set(paid) <= {*owed, *may_be_reached}
    assert set(paid.values()) == {1}


async def test_a_decision_that_was_never_acted_on_holds(app, bank, kept):
    for id, cents in (("approved", 500), ("gated-approved", 500), ("edited", 300)):
        assert await output_of(app, id) == receipt(id, cents)
    rejected = await app.resume("rejected", tenant="acme")
    assert rejected.status == "gave_up"
    assert "not owed" in rejected.reason
    assert paid_since(bank, kept) == Counter(["approved 500", "gated-approved 500", "edited 300"])


async def test_a_doubt_that_was_resolved_and_never_acted_on_stays_resolved(app, bank, kept):
    assert await output_of(app, "resolved-landed") == "seen at the bank"
    assert await output_of(app, "resolved-lost") == receipt("resolved-lost", 10)
    assert paid_since(bank, kept) == Counter(["resolved-lost 10"])


@pytest.mark.parametrize("tool", ["reconciled", "idempotent", "verified"])
async def test_a_write_whose_process_was_killed_is_recovered_under_its_first_key(app, bank, tool):
    for id in (f"{tool}-landed", f"{tool}-lost"):
        assert await output_of(app, id) == receipt(id, 10)
        assert bank.paid(id) == [10]


async def test_a_killed_write_that_cannot_be_looked_up_waits_for_a_person(app, bank):
    for id, happened in (("plain-landed", True), ("keyed-landed", True), ("plain-lost", False)):
        assert (await app.resume(id, tenant="acme")).status == "waiting"
        [request] = await requests_of(app, id)
        assert (request.kind, bank.has(request.key)) == ("in_doubt", happened)
        result = receipt(id, 10) if happened else None
        assert await app.resolve(request.id, happened=happened, result=result, **BY) == "accepted"
        assert await output_of(app, id) == receipt(id, 10)
        assert bank.paid(id) == [10]


async def test_the_key_of_a_killed_write_stops_a_new_run(app, bank):
    again = await app.run("pay", Order(tool="keyed", invoice="keyed-landed", cents=10), tenant="acme")
    assert (again.status, bank.paid("keyed-landed")) == ("waiting", [10])


async def test_writes_with_a_gate_of_the_users_own_go_on_and_leave_the_tool_free(app, bank, kept):
    assert await approve_and_finish(app, "gated-asks") == receipt("gated-asks", 500)
    [doubt] = await requests_of(app, "gated-doubt", "globex")
    assert await app.resolve(doubt.id, tenant="globex", by="finance", happened=True, result="seen") == "accepted"
    assert await output_of(app, "gated-doubt", "globex") == "seen"
    for tenant in ("acme", "globex"):
        assert (await app.run("pay", Order(tool="gated", invoice=tenant, cents=5), tenant=tenant)).status == "done"
    assert paid_since(bank, kept) == Counter(["gated-asks 500", "acme 5", "globex 5"])


async def test_a_write_in_doubt_holds_its_turn_until_it_is_resolved(app, bank, kept):
    behind = await app.run("pay", Order(tool="gated", invoice="behind", cents=5), tenant="globex")
    assert behind.status == "waiting"
    assert not paid_since(bank, kept)
    [doubt] = await requests_of(app, "gated-doubt", "globex")
    assert await app.resolve(doubt.id, tenant="globex", by="finance", happened=True, result="seen") == "accepted"
    assert await output_of(app, "gated-doubt", "globex") == "seen"
    assert await output_of(app, behind.id, "globex") == receipt("behind", 5)
    assert paid_since(bank, kept) == Counter(["behind 5"])


async def test_a_failed_run_is_retried_from_its_failure_and_keeps_its_fallback(app, bank, kept):
    assert await output_of(app, "failed") == receipt("failed", 20)
    assert await output_of(app, "fallback") == receipt("fallback-wire", 10)
    assert paid_since(bank, kept) == Counter(["failed 20"])


async def test_a_failure_that_was_answered_with_a_write_and_raised_again_is_not_retried(app, bank, kept):
    assert (await app.resume("reraised", tenant="acme")).status == "failed"
    assert bank.paid("reraised-wire") == [10]
    assert not paid_since(bank, kept)


async def test_a_blocked_run_keeps_its_approval_and_a_started_one_begins(app, bank, kept):
    assert await output_of(app, "blocked") == receipt("blocked", 500)
    assert await output_of(app, "started") == receipt("started", 10)
    assert paid_since(bank, kept) == Counter(["blocked 500", "started 10"])


async def test_a_cancel_that_was_requested_is_carried_out(app, bank, kept):
    for id in ("cancel", "cancel-in-flight"):
        assert (await app.resume(id, tenant="acme")).status == "cancelled"
    assert await requests_of(app, "cancel") == []
    assert not paid_since(bank, kept)


@pytest.mark.parametrize(
    ("id", "output", "paid"),
    [
        ("stages", 1, [10]),
        ("screened", "screened is paid", [10]),
        ("censored", "censored is paid", [10]),
        ("repeater", "repeater is paid", [10, 10, 500]),
        ("cycle", 2, [10, 10]),
        ("worker", "The worker has paid", [10, 500]),
        ("specialist", "specialist is paid", [10, 500]),
        ("batch", [receipt("batch", cents) for cents in range(1, 6)], [1, 2, 3, 4, 5]),
    ],
)
async def test_a_shape_finishes_on_the_approvals_that_it_had_asked_for(app, bank, id, output, paid):
    assert await approve_and_finish(app, id) == output
    assert sorted(bank.paid(id)) == paid


async def test_a_fork_pays_again_only_on_its_approval(app, bank):
    assert bank.paid("parent") == [10]
    assert await approve_and_finish(app, "fork") == receipt("parent", 10)
    assert bank.paid("parent") == [10, 10]


async def test_a_used_key_gives_its_result_in_an_equal_context_and_is_paid_in_none(app, bank, kept):
    for id, context in (("keyed-ada", {"region": "eu", "customer": "cus_1"}), ("keyed-bare", None)):
        order = Order(tool="keyed", invoice=id, cents=10)
        assert (await app.run("pay", order, tenant="acme", context=context)).output == receipt(id, 10)
        await app.run("pay", order, tenant="acme", context={"customer": "cus_2"})
    assert not paid_since(bank, kept)


@pytest.mark.parametrize(("formerly", "status"), [(["keyed"], "done"), ([], "waiting")], ids=["declared", "undeclared"])
async def test_a_used_key_is_found_after_its_tool_is_renamed(store, bank, kept, formerly, status):
    renamed = payment("renamed", gates=[allow_all], key=["invoice"], formerly=formerly)

    @flow
    async def settle(run: Run, invoice: str) -> str:
        return await run.call(renamed, invoice=invoice, cents=10)

    async with App([settle, renamed], store=store, deps=bank, multi_tenant=True, clock=LATER.timestamp) as app:
        again = await app.run(settle, "keyed-bare", tenant="acme")
        assert again.status == status
        if formerly:
            assert again.output == receipt("keyed-bare", 10)
        assert not paid_since(bank, kept)
        assert (await app.run(settle, "unused", tenant="acme")).output == receipt("unused", 10)
