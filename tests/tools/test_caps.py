"""A cap's total is exact across runs, tools, processes and time."""

import asyncio
from decimal import Decimal
from typing import Annotated

import pytest

from corridor import App, Money, ToolError, UsageError, allow_all, cap, flow, tool, up_to
from corridor.records import erase, prune
from tests.support import Child, Ledger, events_of, finish, kill_everywhere, store_in
from tests.tools.bank import asked, calling, payer

DAY = 86_400


def daily(at_most=500, **options):
    return cap("daily", **{"at_most": at_most, "sum": "cents", "window": DAY, "over": "deny"} | options)


async def pay(app, cents, invoice="a", flow="pay", **options):
    return await app.run(flow, {"invoice": invoice, "cents": cents}, **options)


async def statuses(app, *amounts, **options):
    return [(await pay(app, cents, **options)).status for cents in amounts]


async def test_racing_runs_fill_a_cap_and_do_not_pass_it(app_on):
    paid = []
    app = app_on(calling(payer(paid, daily(1000), takes=0.01)))
    results = await asyncio.gather(*(pay(app, 100, str(n)) for n in range(40)))
    assert (len(paid), sum(result.status == "gave_up" for result in results)) == (10, 30)
    [use] = await app.caps()
    assert (use.name, use.used, use.left, use.at_most) == ("daily", 1000, 0, 1000)


async def race(folder, store):
    @tool.write(gates=[daily(2500)])
    async def refund(invoice: str, cents: int) -> None:
        await asyncio.sleep(0.005)
        Ledger(folder).add(cents)

    async with App([calling(refund)], store=store) as app:
        await asyncio.gather(*(pay(app, 100, str(n)) for n in range(15)))


async def test_racing_processes_share_one_total(tmp_path, store_url):
    for child in [Child(race, tmp_path, store_url) for _ in range(3)]:
        await child.result()
    assert len(Ledger(tmp_path).lines) == 25


async def test_a_refusal_says_what_is_used_and_left_and_when_there_is_room(app_on, clock):
    @tool.write(gates=[daily(20_000)])
    async def refund(invoice: str, cents: Annotated[int, Money("usd")]) -> None: ...

    app = app_on(calling(refund), clock=clock)
    await pay(app, 3000)
    clock.now += 3600
    await pay(app, 12_000)
    refused = await pay(app, 9000)
    assert "$90.00 more would pass the cap 'daily' of $200.00: $150.00 is used and $50.00 is left" in refused.reason
    assert "room again at 2027-01-16T09:00:00+00:00" in refused.reason
    assert "never be room" in (await pay(app, 20_001)).reason


async def test_the_window_rolls(app_on, clock):
    app = app_on(calling(payer([], daily())), clock=clock)
    assert await statuses(app, 300) == ["done"]
    clock.now += DAY / 2
    assert await statuses(app, 200, 1) == ["done", "gave_up"]
    clock.now += DAY / 2 - 1
    assert await statuses(app, 1) == ["gave_up"]
    clock.now += 2
    assert await statuses(app, 301, 300, 1) == ["gave_up", "done", "gave_up"]
    clock.now += 2 * DAY
    assert await app.caps() == []


async def test_each_tenant_and_each_value_of_per_has_its_own_total(app_on):
    app = app_on(calling(payer([], daily(per=["context.customer", "invoice"]))))
    calls = [("t", "ann", "a"), ("t", "ann", "b"), ("t", "bob", "a"), ("u", "ann", "a")]
    for expected in ("done", "gave_up"):
        for tenant, customer, invoice in calls:
            assert (await pay(app, 500, invoice, tenant=tenant, context={"customer": customer})).status == expected
    assert [use.per for use in await app.caps(tenant="u")] == [{"context.customer": "ann", "invoice": "a"}]
    assert len(await app.caps(all_tenants=True)) == 4


@pytest.mark.parametrize("context", [None, {}, {"customer": None}, {"customer": ""}, {"Customer": "ann"}])
async def test_a_missing_context_field_is_an_error_and_not_a_shared_total(make_app, context):
    paid = []
    result = await pay(make_app(calling(payer(paid, daily(per=["context.customer"])))), 1, context=context)
    assert (result.status, paid) == ("failed", [])
    assert "context.customer" in str(result.reason)


async def test_tools_share_a_cap_whatever_they_call_the_amount(app_on):
    @tool.write(gates=[daily(sum="amount")])
    async def credit(amount: int) -> None: ...

    app = app_on(calling(payer([], daily())), calling(credit, "credit"))
    assert await statuses(app, 300) == ["done"]
    assert [(await app.run("credit", {"amount": n})).status for n in (201, 200)] == ["gave_up", "done"]
    assert await statuses(app, 1) == ["gave_up"]


async def test_an_id_has_one_total_as_a_number_and_as_text(make_app):
    app = make_app(calling(payer([], daily(per=["context.customer"]))))
    assert [(await pay(app, 500, context={"customer": id})).status for id in (7, "7")] == ["done", "gave_up"]


@pytest.mark.parametrize("other", [{"per": ["context.shop", "invoice"]}, {"per": ["invoice"]}, {"sum": None}])
def test_tools_that_would_part_a_shared_total_are_an_error(other):
    per = {"per": ["invoice", "context.shop"]}
    with pytest.raises(UsageError, match="cannot share the cap"):
        App([payer([], daily(**per)), payer([], daily(**per | other), name="credit")], store="sqlite://")


async def test_without_sum_calls_are_counted(app_on):
    app = app_on(calling(payer([], cap("twice", at_most=2, over="deny"))))
    assert await statuses(app, 900, 900, 1) == ["done", "done", "gave_up"]


async def test_a_write_must_fit_every_cap_and_one_that_does_not_uses_no_room_in_the_others(app_on):
    app = app_on(calling(payer([], daily(1000), cap("each", at_most=300, sum="cents", per=["invoice"], over="deny"))))
    await asyncio.gather(*(pay(app, 100, "ab"[n % 2]) for n in range(20)))
    assert sorted((use.name, use.used) for use in await app.caps()) == [("daily", 600), ("each", 300), ("each", 300)]


@pytest.mark.parametrize("over", ["ask", "deny"])
async def test_a_negative_amount_is_denied_and_makes_no_room(make_app, over):
    app = make_app(calling(payer([], daily(over=over))))
    assert await statuses(app, 500, -500) == ["done", "gave_up"]
    assert (await app.caps())[0].used == 500


async def test_decimal_amounts_add_up_exactly(app_on):
    @tool.write(gates=[cap("total", at_most=Decimal("0.3"), sum="amount", over="deny")])
    async def credit(amount: float) -> None: ...

    app = app_on(calling(credit))
    assert [(await app.run("pay", {"amount": 0.1})).status for _ in range(4)] == ["done"] * 3 + ["gave_up"]


async def test_a_write_approved_over_the_cap_counts(app_on):
    paid = []
    app = app_on(calling(payer(paid, daily(over="ask"))))
    await pay(app, 400)
    first, second = await pay(app, 300), await pay(app, 100)
    assert (first.status, second.status) == ("waiting", "done")
    await app.approve((await asked(app, first)).id, by="finance")
    assert (await app.resume(first.id)).status == "done"  # though the total moved after the request was made
    assert ((await app.caps())[0].used, await statuses(app, 1)) == (800, ["waiting"])


async def test_an_approval_for_another_reason_does_not_lift_a_cap_that_filled_meanwhile(app_on):
    paid = []
    app = app_on(calling(payer(paid, up_to(cents=200), daily(over="ask"))))
    waiting = await pay(app, 400)
    await pay(app, 200)
    await app.approve((await asked(app, waiting)).id, by="finance")
    again = await app.resume(waiting.id)
    assert (again.status, len(paid)) == ("waiting", 1)
    assert "cap 'daily'" in (await asked(app, again)).reason


async def test_a_write_that_did_not_happen_frees_its_room(app_on):
    @tool.write(gates=[daily()])
    async def refund(invoice: str, cents: int) -> None:
        if invoice == "closed":
            raise ToolError("the invoice is closed")

    app = app_on(calling(refund))
    assert (await pay(app, 500, "closed")).status != "done"
    assert await statuses(app, 500, 1) == ["done", "gave_up"]


@pytest.mark.parametrize(("happened", "used"), [(True, 400), (False, 0)])
async def test_a_write_in_doubt_counts_until_a_person_says_that_it_did_not_happen(app_on, happened, used):
    app = app_on(calling(payer([], daily())))
    doubt = await pay(app, 400, "lost")
    assert ((await asked(app, doubt)).kind, await statuses(app, 101)) == ("in_doubt", ["gave_up"])
    await app.resolve((await asked(app, doubt)).id, by="ops", happened=happened, result="refund 1")
    if happened:
        await app.resume(doubt.id)
    else:
        await app_on(calling(payer([], daily(0)))).resume(doubt.id)  # the second attempt has no room
    assert sum(use.used for use in await app.caps()) == used


async def test_a_repeat_under_a_business_key_gets_its_first_result_from_a_full_cap(app_on):
    paid = []
    app = app_on(calling(payer(paid, daily(), key=["invoice"])))
    results = [await pay(app, 500) for _ in range(2)]
    assert ([result.output for result in results], (await app.caps())[0].used) == (["refund 1"] * 2, 500)


async def test_a_new_cap_counts_the_writes_already_in_its_window(app_on, clock):
    before = app_on(calling(payer([], allow_all)), clock=clock)
    await pay(before, 400, context={"customer": "ann"})
    clock.now += DAY + 1
    await pay(before, 200, context={"customer": "ann"})
    await pay(before, 100, "lost", context={"customer": "ann"})
    await pay(before, 500, context={"customer": "bob"})
    for _ in range(2):  # a second process counts none of them again
        app = app_on(calling(payer([], daily(per=["context.customer"]))), clock=clock)
        assert await statuses(app, 201, context={"customer": "ann"}) == ["gave_up"]
    assert await statuses(app, 200, 1, context={"customer": "ann"}) == ["done", "gave_up"]


async def test_writes_made_while_a_cap_was_taken_out_count_when_it_is_back(app_on, clock):
    for gate in (daily(), allow_all):
        await pay(app_on(calling(payer([], gate)), clock=clock), 200)
        clock.now += 3600
    assert await statuses(app_on(calling(payer([], daily())), clock=clock), 101, 100) == ["gave_up", "done"]


async def test_a_cap_counts_what_older_processes_pay_during_a_deploy(app_on, clock):
    old, new = (app_on(calling(payer([], gate)), clock=clock) for gate in (allow_all, daily()))
    for app in (new, old, new, old):
        await pay(app, 100)
        clock.now += 300
    assert await statuses(new, 101, 100) == ["gave_up", "done"]


async def test_a_new_cap_counts_the_earlier_writes_of_every_tool_that_shares_it(app_on):
    def flows(gate):
        return calling(payer([], gate)), calling(payer([], gate, name="credit"), "credit")

    await pay(app_on(*flows(allow_all)), 400, flow="credit")
    assert await statuses(app_on(*flows(daily())), 101, 100) == ["gave_up", "done"]


async def test_a_changed_limit_or_window_keeps_what_was_used(app_on):
    await pay(app_on(calling(payer([], daily()))), 400)
    assert await statuses(app_on(calling(payer([], daily(600)))), 201, 100) == ["gave_up", "done"]
    assert await statuses(app_on(calling(payer([], daily(600, window=2 * DAY)))), 101, 100) == ["gave_up", "done"]


async def test_the_limit_may_depend_on_the_call(make_app):
    app = make_app(calling(payer([], daily(lambda call: {"gold": 900}.get(call.tenant, 100)))))
    assert await statuses(app, 900, tenant="gold") + await statuses(app, 101, tenant="tin") == ["done", "gave_up"]


async def test_currencies_are_never_summed(app_on):
    @tool.write(gates=[daily({"usd": 500, "JPY": 70})])
    async def refund(cents: Annotated[int, Money(currency_from="currency")], currency: str) -> None: ...

    app = app_on(calling(refund))
    calls = [(500, "usd"), (70, "jpy"), (1, "USD "), (1, "jpy"), (1, "eur"), (1, "dollars")]
    results = [await app.run("pay", {"cents": cents, "currency": currency}) for cents, currency in calls]
    assert [result.status for result in results] == ["done"] * 2 + ["gave_up"] * 4
    assert sorted(use.show(use.used) for use in await app.caps()) == ["$5.00", "¥70"]


async def test_branches_of_one_run_share_the_total(app_on):
    paid = []
    refund = payer(paid, daily(300), takes=0.01)

    @flow
    async def many(run):
        async with run.branches() as group:
            group.spawn({str(n): lambda run, n=n: run.call(refund, str(n)) for n in range(6)})
            await group.join()

    await app_on(many).run(many)
    assert len(paid) == 3


async def two_payments(folder):
    ledger = Ledger(folder)

    @tool.write(gates=[daily()], idempotent=True)
    async def refund(invoice: str, cents: int) -> None:
        if invoice not in ledger.lines:
            ledger.add(invoice)

    async with App([calling(refund)], store=store_in(folder), lease=0.2) as app:
        for invoice in "ab":
            await finish(app, await pay(app, 300, invoice, id=invoice))
        return [use.used for use in await app.caps()]


async def test_a_kill_at_any_point_leaves_the_total_equal_to_the_ledger(tmp_path):
    async for folder in kill_everywhere(two_payments, tmp_path):
        assert (await two_payments(folder), Ledger(folder).lines) == ([300], ["a"])


async def test_the_verdict_is_on_the_audit_trail(make_app):
    app = make_app(calling(payer([], daily())))
    [gates] = await events_of(app, (await pay(app, 501)).id, "write.gates")
    assert [(each["gate"], each["verdict"]) for each in gates.data["verdicts"]] == [("cap(daily)", "deny")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sum": "cent"}, "sum=.*'cent'"),
        ({"per": ["customer"]}, "per=.*'customer'"),
        ({"per": "invoice"}, "a list of names"),
        ({"at_most": -1}, "0 or more"),
        ({"at_most": "200"}, "0 or more"),
        ({"at_most": float("nan")}, "0 or more"),
        ({"window": 0}, "more than 0"),
        ({"over": "allow"}, "'ask' or 'deny'"),
    ],
)
def test_a_mistake_is_an_error_when_it_is_declared(options, message):
    with pytest.raises(UsageError, match=message):
        payer([], daily(**options))


async def test_a_new_process_reads_no_journal_of_other_tools_writes(app_on):
    flows = calling(payer([], daily())), calling(payer([], name="mail"), "other")
    await pay(app_on(*flows), 100)
    app = app_on(*flows)
    for _ in range(3):
        await pay(app, 1, flow="other")
    store, read = app.runtime.store, []
    events = store.events
    store.events = lambda number, *rest: (read.append(number), events(number, *rest))[1]
    assert ((await pay(app, 100)).status, read) == ("done", [])


@pytest.mark.parametrize("window", [400 * DAY, 200 * DAY, None])
async def test_a_cap_whose_window_changes_keeps_what_pruned_runs_paid(app_on, clock, window):
    def deploy(window):
        @tool.write(gates=[daily(500, window=window, per=["context.customer"])])
        async def refund(invoice: str, cents: Annotated[int, Money("usd")]) -> None: ...

        return app_on(calling(refund), clock=clock)

    app = deploy(365 * DAY)
    await pay(app, 300, context={"customer": 7})
    clock.now += 91 * DAY
    await pay(app, 100, context={"customer": 7})
    assert len((await prune(app, 90 * DAY, by="cron")).runs) == 1
    app = deploy(window)
    assert await statuses(app, 101, 100, 1, context={"customer": 7}) == ["gave_up", "done", "gave_up"]
    assert await statuses(app, 500, context={"customer": 8}) == ["done"]


@pytest.mark.parametrize("window", [7 * DAY, None])
async def test_a_cap_whose_window_changes_still_binds_a_customer_who_was_erased(app_on, window):
    app = app_on(calling(capped(per=["context.customer"])))
    first = await pay(app, 200, context={"customer": "cus_9"})
    await erase(app, tenant="default", by="privacy", run=first.id)
    for _ in range(2):
        app = app_on(calling(capped(per=["context.customer"], window=window)))
        assert await statuses(app, 51, context={"customer": "cus_9"}) == ["gave_up"]
    assert "cus_9" not in repr(await app.caps())
    assert await statuses(app, 50, 1, context={"customer": "cus_9"}) == ["done", "gave_up"]
    assert await statuses(app, 250, context={"customer": "cus_8"}) == ["done"]


async def test_a_cap_that_is_per_less_than_it_was_keeps_what_pruned_runs_paid(app_on, clock):
    app = app_on(calling(capped(per=["context.agent", "context.customer"], window=None)), clock=clock)
    for agent in ("one", "two"):
        await pay(app, 100, context={"agent": agent, "customer": 7})
    clock.now += 2 * DAY
    assert len((await prune(app, DAY, by="cron")).runs) == 2
    app = app_on(calling(capped(per=["context.customer"], window=None)), clock=clock)
    assert await statuses(app, 51, 50, context={"customer": 7}) == ["gave_up", "done"]


@pytest.mark.parametrize("old", [{"per": ["context.agent"]}, {"per": ["context.customer"], "sum": "fee"}])
async def test_a_changed_cap_counts_what_older_workers_make_during_the_deploy(app_on, clock, old):
    context = {"agent": "one", "customer": "cus_9"}
    older = app_on(calling(capped(**old)), clock=clock)
    newer = [app_on(calling(capped(per=["context.customer"])), clock=clock) for _ in range(2)]
    for app in (older, *newer):
        assert await statuses(app, 10, context=context) == ["done"]
    assert await statuses(older, 200, context=context) == ["done"]
    clock.now += 11
    assert await statuses(newer[1], 21, 20, context=context) == ["gave_up", "done"]


def capped(**options):
    @tool.write(gates=[daily(250, **options)])
    async def refund(invoice: str, cents: int, fee: int = 1) -> None: ...

    return refund


def marked_as_money():
    @tool.write(gates=[daily(250)])
    async def refund(invoice: str, cents: Annotated[int, Money("usd")], fee: int = 1) -> None: ...

    return refund


def with_a_currency():
    @tool.write(gates=[daily(250)])
    async def refund(invoice: str, cents: int, fee: int = 1, currency: str = "usd") -> None: ...

    return refund


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (capped(), marked_as_money()),
        (capped(), with_a_currency()),
        (capped(per=["context.agent"]), capped(per=["context.customer"])),
        (capped(sum="fee"), capped()),
    ],
    ids=["money", "currency", "per", "sum"],
)
async def test_a_cap_that_is_changed_in_place_counts_its_earlier_writes_anew(app_on, old, new):
    context = {"agent": "ann", "customer": "cus_9"}
    assert await statuses(app_on(calling(old)), 120, 80, context=context) == ["done", "done"]
    app = app_on(calling(new))
    assert await statuses(app, 51, 50, 1, context=context) == ["gave_up", "done", "gave_up"]
    assert (await app.caps())[0].used == 250


async def test_a_cap_that_is_changed_and_rolled_back_counts_what_was_made_meanwhile(app_on):
    context = {"agent": "ann", "customer": "cus_9"}
    for per, cents in [("customer", 100), ("agent", 100), ("customer", 50)]:
        app = app_on(calling(capped(per=[f"context.{per}"])))
        assert await statuses(app, cents, context=context) == ["done"]
    assert await statuses(app, 1, context=context) == ["gave_up"]


async def test_a_cap_that_now_adds_up_a_smaller_argument_has_room_again(app_on):
    await pay(app_on(calling(capped())), 250)
    app = app_on(calling(capped(sum="fee")))
    assert (await statuses(app, 5), (await app.caps())[0].used) == (["done"], 2)


@pytest.mark.parametrize("restarts", [True, False])
async def test_a_cap_counts_what_its_other_form_paid_even_if_that_is_pruned_before_it_looks(app_on, clock, restarts):
    def deploy(window):
        return app_on(calling(capped(window=window)), clock=clock)

    first = deploy(None)
    await pay(first, 10)
    await pay(deploy(365 * DAY), 200)
    clock.now += 100 * DAY
    assert len((await prune(first, 90 * DAY, by="cron")).runs) == 2
    assert await statuses(deploy(None) if restarts else first, 41, 40) == ["gave_up", "done"]
