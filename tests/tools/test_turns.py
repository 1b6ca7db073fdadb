"""A gate that reads the outside world sees each write land before it judges the next."""

import asyncio
import functools

import pytest

from corridor import App, Budget, after, allow, allow_all, ask, deny, flow, tool, up_to
from tests.support import Child, Ledger, events_of, finish, until
from tests.tools.bank import at_most, calling, payer


async def test_racing_runs_and_branches_and_tools_stay_under_one_gates_total(make_app):
    paid = []
    gate = at_most(paid, 700)
    refund, credit = payer(paid, gate, takes=0.01), payer(paid, functools.partial(gate), name="credit", takes=0.01)

    @flow
    async def both(run, n: int):
        async with run.branches() as group:
            group.spawn({w.name: lambda run, w=w: run.call(w, str(n)) for w in (refund, credit)})
            await group.join()

    app = make_app(both)
    results = await asyncio.gather(*(app.run(both, n) for n in range(8)))
    assert ({result.status for result in results}, len(paid)) == ({"done"}, 7)


async def race(folder, store):
    ledger = Ledger(folder)

    @tool.write(gates=[lambda call: allow() if len(ledger.lines) < 25 else deny("enough")])
    async def pay() -> None:
        await asyncio.sleep(0.005)
        ledger.add("paid")

    async with App([calling(pay)], store=store) as app:
        results = await asyncio.gather(*(app.run("pay", {}) for _ in range(15)))
    return {result.status for result in results}


async def test_processes_take_turns(tmp_path, store_url):
    children = [Child(race, tmp_path, store_url) for _ in range(3)]
    assert set().union(*[await child.result() for child in children]) == {"done", "gave_up"}
    assert len(Ledger(tmp_path).lines) == 25


def overlapping(count, *gates, name="refund", **options):
    """A write that ends only once `count` calls to it are under way together."""
    arrived, all_here = [], asyncio.Event()

    @tool.write(gates=list(gates), name=name, **options)
    async def refund(invoice: str) -> None:
        arrived.append(invoice)
        if len(arrived) == count:
            all_here.set()
        await all_here.wait()

    return refund


def own_gate(call):
    return allow()


@pytest.mark.parametrize(
    ("gate", "options", "tenants"),
    [
        (allow_all, {}, "aa"),
        (own_gate, {"turns": False}, "aa"),
        (own_gate, {"turns": ["invoice"]}, "aa"),
        (own_gate, {"turns": ["context.user"]}, "aa"),
        (own_gate, {}, "ab"),
    ],
)
async def test_writes_that_need_no_turns_overlap(make_app, gate, options, tenants):
    app = make_app(calling(overlapping(2, gate, **options)))
    runs = [app.run("pay", {"invoice": str(n)}, tenant=t, context={"user": n}) for n, t in enumerate(tenants)]
    assert [result.status for result in await asyncio.gather(*runs)] == ["done", "done"]


async def in_doubt(app, **options):
    await app.run("pay", {"invoice": "lost"}, id="first", **options)
    [request] = await app.approvals()
    return request


async def test_a_write_in_doubt_keeps_its_turn_and_says_who_waits(make_app):
    app = make_app(calling(payer(paid := [], own_gate)), calling(payer(paid, lambda call: allow(), name="b"), "other"))
    await in_doubt(app)
    behind = [await app.run("pay", {"invoice": invoice}) for invoice in "ABC"]
    assert ({result.status for result in behind}, paid) == ({"waiting"}, [])
    assert "behind a write of the run 'first'" in behind[0].reason
    assert (await app.run("other", {"invoice": "elsewhere"})).status == "done"
    await app.cancel(behind[0].id)
    [request] = await app.approvals()
    assert (request.waiting, request.reason.endswith("2 runs wait behind it")) == (2, True)
    await app.resolve(request.id, by="ops", happened=True, result="found")
    await app.work(until_idle=True)
    assert [invoice for invoice, _ in paid] == ["elsewhere", "B", "C"]


@pytest.mark.parametrize(("first", "second"), [(["cents"], True), (True, ["cents"]), (["cents"], ["cents"])])
async def test_tools_that_share_a_gate_wait_for_each_other_however_they_are_narrowed(make_app, first, second):
    credit = calling(payer([], own_gate, name="credit", turns=second), "other")
    app = make_app(calling(payer([], own_gate, turns=first)), credit)
    await in_doubt(app)
    assert (await app.run("other", {"invoice": "A"})).status == "waiting"


@pytest.mark.parametrize(("gate", "name"), [(own_gate, "give_back"), (lambda call: allow(), "refund")])
async def test_a_write_in_doubt_keeps_its_turn_when_its_tool_or_gate_is_renamed(make_app, gate, name):
    await in_doubt(make_app(calling(payer([], own_gate))))
    assert (await make_app(calling(payer([], gate, name=name))).run("pay", {"invoice": "A"})).status == "waiting"


@pytest.mark.parametrize("happened", [True, False])
async def test_cancelling_a_write_in_doubt_passes_the_question_to_the_next_in_line(make_app, happened):
    app = make_app(calling(payer(paid := [], own_gate)))
    await in_doubt(app)
    for invoice in "AB":
        await app.run("pay", {"invoice": invoice}, id=invoice)
    await app.cancel("first")
    await app.work(until_idle=True)
    [request] = await app.approvals()
    assert (request.kind, request.run_id, request.waiting, paid) == ("in_doubt", "A", 1, [])
    await app.resolve(request.id, by="ops", happened=happened)
    await app.work(until_idle=True)
    assert sorted(invoice for invoice, _ in paid) == ["A", "B"]


async def test_a_write_that_waits_for_approval_holds_no_turn(make_app):
    paid = []
    app = make_app(calling(payer(paid, at_most(paid, 200), up_to(cents=100))))
    large = await app.run("pay", {"invoice": "A", "cents": 150})
    assert (large.status, (await app.run("pay", {"invoice": "B"})).status) == ("waiting", "done")
    assert ((await finish(app, large)).reason, paid) == ("over the total", [("B", 100)])


async def test_a_gate_that_fails_gives_up_its_turn(make_app):
    app = make_app(calling(payer([], lambda invoice: allow() if invoice == "B" else 1 / 0)))
    assert [(await app.run("pay", {"invoice": invoice})).status for invoice in "AB"] == ["failed", "done"]


async def test_waiting_in_line_spends_no_seconds_and_holds_no_worker(make_app):
    entered, release = asyncio.Event(), asyncio.Event()

    @tool.write(gates=[own_gate])
    async def refund(invoice: str) -> None:
        entered.set()
        await release.wait()

    @flow
    async def later(run, invoice: str):
        await run.ask("Now?")
        if invoice:
            await run.call(refund, invoice)

    app = make_app(calling(refund), later)
    ids = [(await app.run(later, invoice, budget=Budget(seconds=1.5))).id for invoice in ("A", "B", "")]
    await app.start("pay", {"invoice": "slow"})
    await entered.wait()
    direct = asyncio.create_task(app.run("pay", {"invoice": "C"}, budget=Budget(seconds=1.5)))
    for request in await app.approvals():
        await app.answer(request.id, True, by="desk")
    worker = asyncio.create_task(app.work(concurrency=1))

    async def has_ended(id):
        return (await app.result(id)).status not in ("waiting", "running")

    await until(lambda: has_ended(ids[-1]))
    await asyncio.sleep(2)
    release.set()
    for id in ids:
        await until(functools.partial(has_ended, id))
    results = [await direct, *[await app.result(id) for id in ids]]
    worker.cancel()
    await asyncio.wait([worker])
    assert [(result.status, result.usage.seconds < 2) for result in results] == [("done", True)] * 4


async def test_a_waiting_branch_gives_up_its_slot_and_must_win_one_back(make_app):
    working, most = [], []

    async def work():
        working.append(1)
        most.append(len(working))
        await asyncio.sleep(0.02)
        working.pop()

    async def branch(run):
        await run.sleep(0.01)
        await run.step("work", work)

    refund = payer(paid := [], lambda invoice: ask("look") if invoice == "held" else allow())

    @flow
    async def batch(run):
        calls = [lambda run, invoice=invoice: run.call(refund, invoice) for invoice in ("held", "held", "A")]
        await run.parallel([*calls, *[branch] * 8], limit=2)

    app = make_app(batch)
    await app.run(batch, id="r")
    while len(await events_of(app, "r", "step.done")) < 8:
        await app.resume("r")
    assert (max(most), paid, len(await app.approvals())) == (2, [("A", 100)], 2)


def test_a_where_takes_turns_if_it_can_see_more_than_it_is_given():
    @tool.read
    def policy() -> int:
        return 5

    total = []
    assert payer([], after(policy, where=lambda most, cents: abs(cents) <= most)).write.turns is None
    assert payer([], after(policy, where=lambda most, cents: sum(total) + cents <= most)).write.turns
    assert payer([], after(policy, where=lambda most: own_gate(None))).write.turns
