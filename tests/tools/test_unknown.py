"""An outcome that is unknown is settled before anything else is done, and never turns into "did not happen"."""

import asyncio
import time
from datetime import timedelta

import pytest
from pydantic import BaseModel

from corridor import Agent, Budget, GaveUp, ToolError, allow_all, flow, tool
from corridor.shapes.graph import END, START, Graph, Node
from corridor.testing import ScriptedModel, use
from tests.support import events_of, finish
from tests.tools.bank import calling, payer


class Later:
    """The real time, which a test can move on."""

    ahead = 0.0

    def __call__(self):
        return time.time() + self.ahead


def dropping(sent, **options):
    """Its first request is accepted or not, as the test says, and the connection drops."""

    @tool.write(gates=[allow_all], **options)
    async def refund() -> str:
        sent.append(1)
        if len(sent) == 1:
            raise ConnectionError("dropped")
        return "paid"

    return refund


@pytest.mark.parametrize("lands", [True, False])
async def test_not_found_is_believed_only_after_the_timeout_and_the_wait_is_unloaded(make_app, lands):
    sent, ledger, clock = [], [None], Later()
    app = make_app(calling(dropping(sent, reconcile=lambda: ledger[0], timeout=600)), clock=clock)
    waiting = await app.run("pay", {}, id="r", budget=Budget(seconds=2))
    assert (waiting.status, "timeout of refund" in waiting.reason, await app.approvals()) == ("waiting", True, [])
    ledger[0] = "found" if lands else None
    clock.ahead = 602
    assert ((await app.resume("r")).output, len(sent)) == (("found", 1) if lands else ("paid", 2))


async def test_a_short_timeout_is_waited_out_for_the_caller(make_app):
    app = make_app(calling(dropping(sent := [], reconcile=lambda: False, timeout=0.1)))
    assert ((await app.run("pay", {})).output, len(sent)) == ("paid", 2)


async def test_an_idempotent_write_that_reconcile_misses_is_resent_at_once(make_app):
    app = make_app(calling(dropping(sent := [], reconcile=lambda: None, idempotent=True)))
    assert ((await app.run("pay", {})).output, len(sent)) == ("paid", 2)


@pytest.mark.parametrize("found", [True, 0, "", [], 7])
async def test_what_reconcile_should_not_return_is_never_a_success(make_app, found):
    app = make_app(calling(dropping(sent := [], reconcile=lambda: found)))
    await app.run("pay", {})
    assert ([request.kind for request in await app.approvals()], len(sent)) == (["in_doubt"], 1)


@pytest.mark.parametrize(("kept", "hours", "sends"), [(True, 23, 2), (True, 25, 1), (timedelta(days=3), 25, 2)])
async def test_a_key_that_the_other_system_has_forgotten_is_not_resent(make_app, kept, hours, sends):
    sent, clock = [], Later()

    @tool.write(gates=[allow_all], idempotent=kept)
    async def refund() -> None:
        sent.append(1)
        if len(sent) == 1:
            clock.ahead = hours * 3600
            raise ConnectionError("dropped")

    app = make_app(calling(refund), clock=clock)
    assert ((await app.run("pay", {})).status, len(sent)) == ("done" if sends == 2 else "waiting", sends)


class Case(BaseModel):
    invoice: str = "A"


@pytest.mark.parametrize("in_an_agent", [False, True])
async def test_a_slow_write_that_lands_takes_no_error_edge(make_app, in_an_agent):
    paid = []
    work, options = payer(paid, takes=1.2), {}
    if in_an_agent:
        model = ScriptedModel([use("refund", invoice="A"), "Paid."])
        work, options = Agent("refund", model=model, tools=[work]), {"into": "invoice"}
    nodes = [Node(work, timeout=0.8, on_error="credit", **options), payer(paid, name="credit")]
    graph = Graph("fallback", Case, nodes, {START: "refund", "refund": END, "credit": END})
    assert ((await make_app(graph).run(graph, Case())).status, len(paid)) == ("done", 1)


async def by_budget(run, work):
    await run.scope("first", work, budget=Budget(seconds=0.3))


async def by_timeout(run, work):
    await run.parallel([work], timeout=0.3)


async def by_leaving(run, work):
    async with run.branches() as group:
        group.spawn({"write": work, "clock": lambda run: run.step("wait", asyncio.sleep, 0.3)})
        await group.next()
    raise GaveUp("too slow")


@pytest.mark.parametrize("cut", [by_budget, by_timeout, by_leaving])
@pytest.mark.parametrize("happened", [True, False])
async def test_a_write_that_is_cut_off_is_settled_before_the_fallback(make_app, cut, happened):
    paid = []
    card, credit, notify = payer(paid, takes=0.6), payer(paid, name="credit"), payer(paid, name="notify")

    async def first(run):
        await run.call(card, "lost")
        await run.call(notify, "too late")

    @flow(uses=[card, notify])
    async def pay(run) -> None:
        try:
            await cut(run, first)
        except GaveUp:
            await run.call(credit, "credit")

    app = make_app(pay)
    assert ((await app.run(pay, id="r")).status, paid) == ("waiting", [])
    [request] = await app.approvals()
    await app.resolve(request.id, by="ops", happened=happened, result="found")
    result = await app.resume("r")
    if happened:
        assert (result.status, "refund did happen" in (await app.approvals())[0].reason, paid) == ("waiting", True, [])
        result = await finish(app, result)
    assert (result.status, paid) == ("done", [("credit", 100)])
    assert any(line.startswith("refund(") for line in result.report.done) == happened
    assert (result.report.remaining, len(await events_of(app, "r", "write.intent"))) == ([], 2)


def order(paid, down, handle):
    @tool.write(gates=[allow_all])
    async def send(what: str) -> None:
        if what in down:
            raise ToolError(f"{what} is down")
        paid.append(what)

    @flow(uses=[send])
    async def main(run) -> None:
        await handle(run, send)

    return main


async def fallback_then_fails(run, send):
    try:
        await run.call(send, "card")
    except ToolError:
        await run.call(send, "credit")
        await run.call(send, "mail")


async def fallback_fails(run, send):
    try:
        await run.call(send, "card")
    except ToolError:
        await run.call(send, "mail")


async def undoes_and_raises(run, send):
    try:
        await run.scope("ship", lambda run: run.parallel([lambda run: run.call(send, "card")]))
    except ToolError as error:
        await run.call(send, "undo")
        raise RuntimeError("not shipped") from error


async def undoes_in_a_branch(run, send):
    async with run.branches() as group:
        group.spawn({"card": lambda run: run.call(send, "card")})
        failed = await group.next()
        group.spawn({"undo": lambda run: run.call(send, "undo")} if failed.error else {})
        await group.join()
        failed.unwrap()


async def only_logs(run, send):
    try:
        await run.parallel([lambda run: run.call(send, "card"), lambda run: run.call(send, "beside")], limit=1)
    except ToolError:
        await run.step("log", str)
        raise


@pytest.mark.parametrize("scoped", [False, True])
@pytest.mark.parametrize(
    ("handle", "status", "expected"),
    [
        (fallback_then_fails, "done", ["credit", "mail"]),
        (fallback_fails, "done", ["mail"]),
        (undoes_and_raises, "failed", ["undo"]),
        (undoes_in_a_branch, "failed", ["undo"]),
        (only_logs, "done", ["beside", "card"]),
    ],
)
async def test_a_failure_that_code_acted_on_stands_in_every_retry(make_app, scoped, handle, status, expected):
    paid, down = [], {"card", "mail"}

    async def retried(run, send):
        async def attempt(run):
            try:
                await handle(run, send)
            finally:
                down.clear()

        await run.scope("all", attempt, retries=1)

    app = make_app(order(paid, down, retried if scoped else handle))
    await app.run("main", id="r")
    down.clear()
    result = await app.resume("r")
    assert (result.status, paid) == (status, expected)
    assert ("start a new run" in str(result.report.remaining)) == (status == "failed")


async def test_a_notice_of_a_failure_is_sent_once_and_leaves_the_failure_open_to_a_retry(make_app):
    paid, down = [], {"card"}
    apologise = payer(told := [], name="apologise", notice=True)

    async def handle(run, send):
        try:
            await run.call(send, "card")
        except ToolError:
            await run.call(apologise, "sorry")
            raise

    app = make_app(order(paid, down, handle))
    assert [(await app.run("main", id="r")).status, (await app.resume("r")).status] == ["failed", "failed"]
    down.clear()
    assert ((await app.resume("r")).status, paid, len(told)) == ("done", ["card"], 1)


async def test_a_worker_takes_up_a_blocked_run_once_the_code_fits_and_tries_a_misfit_once(make_app):
    paid = []
    original, changed, rolled_back = (make_app(asking(paid, name)) for name in ("refund", "give_back", "refund"))
    await original.run("main", id="r")
    await original.answer((await original.approvals())[0].id, True, by="desk")
    for _ in range(2):
        await changed.work(until_idle=True)
    assert len(await events_of(changed, "r", "run.blocked")) == 1
    await rolled_back.work(until_idle=True)
    assert ((await rolled_back.result("r")).status, len(paid)) == ("done", 1)


def asking(paid, name):
    refund = payer(paid, name=name)

    @flow
    async def main(run):
        await run.call(refund, "A")
        await run.ask("Close it?")

    return main
