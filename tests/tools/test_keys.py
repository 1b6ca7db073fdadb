"""Business keys, across contexts, tenants and renames."""

import asyncio

import pytest

from corridor import Agent, App, Call, UsageError, allow, allow_all, deny, flow, tool, up_to
from corridor.records import erase, verify_store
from corridor.testing import ScriptedModel, use
from tests.support import events_of, finish
from tests.tools.bank import asked, at_most, calling, payer


async def test_another_context_is_told_that_it_is_done_and_gets_no_result(make_app):
    pay = calling(payer(paid := [], key=["invoice"], takes=0.05))
    app = make_app(pay)
    contexts = [{"user": "a", "n": 1}, {"n": 1.0, "user": "a"}, {"user": "b", "n": 1}, None]
    first = await app.run(pay, {"invoice": "A"}, context=contexts[0])
    rest = await asyncio.gather(*(app.run(pay, {"invoice": "A"}, context=context) for context in contexts[1:]))
    assert [result.output for result in (first, *rest)] == ["refund 1", "refund 1", None, None]
    assert "nothing was sent" in rest[0].report.done[0]
    events = await events_of(app, rest[1].id)
    assert [e.data["error"]["code"] for e in events if e.type == "write.failed"] == ["already_done"]
    assert ("refund 1" in repr(events), len(paid)) == (False, 1)


async def test_racing_contexts_pay_once_and_one_sees_the_result(make_app):
    pay = calling(payer(paid := [], key=["invoice"], takes=0.05))
    app = make_app(pay)
    results = await asyncio.gather(*(app.run(pay, {"invoice": "A"}, context={"user": n}) for n in range(6)))
    assert (sorted(result.status for result in results), len(paid)) == (["done", *["failed"] * 5], 1)
    assert all([(await app.verify(result.id)).ok for result in results])


async def test_another_context_that_reconciles_a_write_is_not_shown_it(make_app):
    seen = []
    pay = calling(payer([], key=["invoice"], reconcile=lambda: seen[0]))
    app = make_app(pay)
    assert (await app.run(pay, {"invoice": "lost"}, context={"user": "a"}, id="first")).status == "waiting"
    seen.append("private")
    second = await app.run(pay, {"invoice": "lost"}, context={"user": "b"})
    assert ("another context" in second.reason, "private" in repr(await events_of(app, second.id))) == (True, False)
    assert (await app.resume("first")).output == "private"


async def test_a_key_with_no_values_is_refused(make_app):
    pay = calling(payer(paid := [], key=["invoice"]))
    result = await make_app(pay).run(pay, {"invoice": None})
    assert (result.status, "needs a value for invoice" in result.reason, paid) == ("failed", True, [])


def renamed(paid, name, key, **options):
    @tool.write(gates=[allow_all], name=name, key=key, **options)
    async def refund(bill: str, cents: int = 100) -> str:
        paid.append((bill, cents))
        return "again"

    return refund


RENAMES = {
    "tool": (lambda paid, **o: payer(paid, name="give_back", key=["invoice"], **o), "invoice", "refund"),
    "field": (lambda paid, **o: renamed(paid, "refund", ["bill"], **o), "bill", {"bill": "invoice"}),
    "both": (lambda paid, **o: renamed(paid, "give_back", ["bill"], **o), "bill", ["refund", "invoice"]),
    "wider key": (lambda paid: payer(paid, key=["invoice", "cents"]), "invoice", None),
    "no key": (payer, "invoice", None),
}


@pytest.mark.parametrize("change", RENAMES)
async def test_a_key_that_was_used_under_an_old_name_asks(make_app, change):
    make, field, _ = RENAMES[change]
    await make_app(calling(payer(paid := [], key=["invoice"]))).run("pay", {"invoice": "A"})
    app = make_app(calling(make(paid)))
    waiting = await app.run("pay", {field: "A"})
    [request] = await app.approvals()
    assert ("refund with the key invoice" in request.reason, len(paid)) == (True, 1)
    assert (await app.run("pay", {field: "B"})).status == "done"
    assert ((await finish(app, waiting)).status, len(paid)) == ("done", 3)


@pytest.mark.parametrize("change", ["tool", "field", "both"])
async def test_formerly_keeps_the_old_keys(make_app, change):
    make, field, formerly = RENAMES[change]
    await make_app(calling(payer(paid := [], key=["invoice"]))).run("pay", {"invoice": "A"})
    app = make_app(calling(make(paid, formerly=formerly)))
    assert (await app.run("pay", {field: "A"})).output == "refund 1"
    assert "other arguments" in (await app.run("pay", {field: "A", "cents": 5})).reason
    assert len(paid) == 1


async def test_a_rollback_asks_about_what_the_new_name_paid(make_app):
    await make_app(calling(payer(paid := [], name="give_back", key=["invoice"], formerly="refund"))).run(
        "pay", {"invoice": "A"}
    )
    result = await make_app(calling(payer(paid, key=["invoice"]))).run("pay", {"invoice": "A"})
    assert (result.status, len(paid)) == ("waiting", 1)


async def test_old_and_new_code_that_race_pay_once(make_app):
    paid = []
    apps = [make_app(calling(payer(paid, name=name, key=["invoice"]), name)) for name in ("old", "new")]
    runs = [(app, name) for app, name in zip(apps, ("old", "new"), strict=True)]
    for app, name in runs:
        await app.run(name, {"invoice": name})
    await asyncio.gather(*(app.run(name, {"invoice": str(n)}) for n in range(10) for app, name in runs))
    assert len(paid) == len(set(paid)) == 12


async def test_two_tools_that_the_app_has_may_use_the_same_values(make_app):
    flows = [calling(payer(paid := [], name=name, key=["invoice"]), name) for name in ("refund", "notify")]
    await make_app(*flows).run("refund", {"invoice": "A"})
    assert ((await make_app(*flows).run("notify", {"invoice": "A"})).status, len(paid)) == ("done", 1)


async def test_a_missing_tenant_is_refused_where_all_are_named(make_app):
    app = make_app(pay := calling(payer(paid := [], key=["invoice"])))
    await app.run(pay, {"invoice": "A"}, tenant="acme")
    for start in (app.run, app.start):
        with pytest.raises(UsageError, match="pass tenant="):
            await start(pay, {"invoice": "A"})
    await app.run(pay, {"invoice": "B"}, tenant="default")
    assert ((await app.run(pay, {"invoice": "B"})).status, len(paid)) == ("done", 2)


async def test_the_default_store_is_the_commands(tmp_path, monkeypatch):
    from corridor.app import App as Unreplaced

    monkeypatch.setenv("CORRIDOR_STORE", str(tmp_path / "named.db"))
    async with Unreplaced([calling(payer([]))]) as app:
        await app.run("pay", {"invoice": "A"})
    assert (tmp_path / "named.db").exists()


async def test_each_of_many_writes_has_one_intent_however_slowly_they_start(tmp_path, clock):
    @tool.write(gates=[allow_all], key=["n"])
    async def slow(n: int) -> None:
        clock.now += 0.05

    @flow
    async def batch(run):
        await run.parallel([lambda run, n=n: run.call(slow, n) for n in range(300)])

    async with App([batch], store=tmp_path / "store.db", clock=clock, lease=3600) as app:
        result = await app.run(batch)
        assert (result.status, len(await events_of(app, result.id, "write.intent"))) == ("done", 300)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": ["invoice"], "repeatable": True}, "leave out repeatable"),
        ({"formerly": {"a": "b"}}, "one must be an old name"),
        ({"turns": ["customer"]}, "'customer'"),
        ({"turns": "invoice"}, "a list of names"),
        ({"turns": []}, "turns=False"),
        ({"idempotent": "yes"}, "how long"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        payer([], **options)


@pytest.mark.parametrize(("old", "new"), [(7, "7"), ("7", 7)])
async def test_an_id_that_changed_its_type_asks(make_app, old, new):
    def deploy(kind):
        @tool.write(gates=[allow_all], key=["invoice"])
        async def refund(invoice: kind) -> None: ...

        return make_app(calling(refund))

    statuses = [(await deploy(type(id)).run("pay", {"invoice": id})).status for id in (old, new)]
    assert statuses == ["done", "waiting"]


async def test_an_app_that_has_a_tool_under_both_its_names_pays_once(make_app):
    old, new = payer(paid := [], key=["invoice"]), payer(paid, name="new", key=["invoice"], formerly="refund")
    app = make_app(calling(old, "old"), calling(new, "new"))
    calls = [("old", "A"), ("new", "A"), ("new", "B"), ("old", "B")]
    statuses = [(await app.run(name, {"invoice": invoice})).status for name, invoice in calls]
    assert (statuses, len(paid)) == (["done", "done", "done", "waiting"], 2)


async def test_a_declared_rename_casts_no_doubt_on_other_tools(make_app):
    paid = []
    ship = payer(paid, name="ship", key=["invoice"])
    await make_app(calling(payer(paid, key=["invoice"]))).run("pay", {"invoice": "a"})
    renamed = payer(paid, name="give_back", key=["invoice"], formerly="refund")
    assert (await make_app(calling(renamed), calling(ship, "send")).run("send", {"invoice": "a"})).status == "done"


@pytest.mark.parametrize("shape", ["flow", "agent", "call"])
async def test_open_runs_carry_on_after_a_declared_rename(make_app, shape):
    paid = []

    def release(name, **options):
        def session_total(call: Call, cents: int):
            return deny("too much") if sum(each.args["cents"] for each in call.earlier(refund)) > 9000 else allow()

        refund = payer(paid, up_to(cents=5000), session_total, name=name, key=["invoice"], **options)

        @flow(name="main", uses=[refund])
        async def three(run, _: str):
            for args in calls:
                await run.call(refund, **args)

        model = ScriptedModel([*(use(name, **args) for args in calls), "done"])
        return make_app({"flow": three, "agent": Agent("main", model=model, tools=[refund]), "call": refund}[shape])

    async def carry_on(app, name):
        if shape != "call":
            return await app.run("main", "go", id="r")
        for args in calls:
            if (result := await app.call(name, args, id=args["invoice"], session="s")).status != "done":
                break
        return result

    calls = [{"invoice": "a", "cents": 100}, {"invoice": "b", "cents": 9000}, {"invoice": "c", "cents": 1}]
    held = await carry_on(release("refund"), "refund")
    new = release("give_back", formerly="refund")
    await new.approve((await asked(new, held)).id, by="fin")
    ended = await carry_on(new, "give_back")
    assert (ended.status, paid) == ("done" if shape == "agent" else "gave_up", [("a", 100), ("b", 9000)])


@pytest.mark.parametrize("renamed", [{}, {"name": "pay_back", "formerly": "refund"}])
async def test_a_key_that_is_added_asks_about_what_was_made_without_it(app_on, renamed):
    before = app_on(calling(payer(paid := [])), calling(payer(paid, name="credit"), "credit"))
    for invoice in ("A", "lost"):
        await before.run("pay", {"invoice": invoice}, tenant="acme")
    await before.run("credit", {"invoice": "B"}, tenant="acme")
    app = app_on(calling(payer(paid, key=["invoice"], **renamed)))
    for arguments in ({"invoice": "A"}, {"invoice": "A", "cents": 5}, {"invoice": "lost"}):
        request = await asked(app, await app.run("pay", arguments, tenant="acme"))
        assert (request.kind, "when the tool had no key" in request.reason) == ("approval", True)
    assert (await app.run("pay", {"invoice": "B"}, tenant="acme")).status == "done"
    assert (await app.run("pay", {"invoice": "A"}, tenant="other")).status == "done"
    assert ([invoice for invoice, _ in paid], await verify_store(app)) == (["A", "B", "B", "A"], [])


async def test_a_key_that_is_added_does_not_ask_about_a_write_that_did_not_happen(app_on, clock):
    before = app_on(calling(payer([])), clock=clock)
    lost = await before.run("pay", {"invoice": "lost"})
    app = app_on(calling(payer([], key=["invoice"])), clock=clock)
    assert (await app.run("pay", {"invoice": "A"})).status == "done"
    clock.now += 3600
    await before.resolve((await asked(before, lost)).id, happened=False, by="ops")
    assert (await app_on(calling(payer([], at_most([], 0))), clock=clock).resume(lost.id)).status == "gave_up"
    assert (await asked(app, await app.run("pay", {"invoice": "lost"}))).kind == "in_doubt"  # so it was sent unasked


@pytest.mark.parametrize("dry_run", [True, False])
async def test_erasure_names_a_run_whose_key_stays_in_doubt(app_on, dry_run):
    app = app_on(calling(payer([], key=["invoice"])))
    for invoice in ("lost", "plain"):
        await app.run("pay", {"invoice": invoice}, id=invoice)
    removal = await erase(app, tenant="default", whole_tenant=True, cancel=True, by="privacy", dry_run=dry_run)
    assert (sorted(removal.runs), removal.in_doubt) == (["lost", "plain"], ["lost"])


async def test_a_key_asks_about_what_older_code_has_made_since_it_was_added(app_on):
    keyed, older = app_on(calling(payer([], key=["invoice"]))), app_on(calling(payer([])))
    await keyed.run("pay", {"invoice": "A"})
    assert (await older.run("pay", {"invoice": "B"})).status == "done"
    assert "when the tool had no key" in (await asked(keyed, await keyed.run("pay", {"invoice": "B"}))).reason
    assert await verify_store(keyed) == []
