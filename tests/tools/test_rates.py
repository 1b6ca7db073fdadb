"""A rate is never passed, across processes, and a call that must wait does so durably and in turn."""

import asyncio
import time

import pytest

from corridor import App, Budget, Call, Rate, RetryAfter, UsageError, allow_all, cap, deny, tool
from tests.support import Child, Ledger
from tests.tools.bank import calling

KINDS = pytest.mark.parametrize("kind", ["read", "write"])


def declare(kind, function, **options):
    return calling((tool.read(**options) if kind == "read" else tool.write(gates=[allow_all], **options))(function))


def noting(kind, calls, **options):
    async def call(n: int) -> None:
        calls.append(n)

    return declare(kind, call, **options)


async def settled(app):
    """A call says when it started a moment afterwards."""
    await asyncio.gather(*app.runtime.services.background)


async def race(folder, store, kind):
    def call() -> None:
        Ledger(folder).add(time.time())

    async with App([declare(kind, call, rate=Rate(6, per=0.5))], store=store) as app:
        await asyncio.gather(*(app.run("pay", {}) for _ in range(8)))


@KINDS
async def test_processes_never_pass_a_rate(tmp_path, store_url, kind):
    for child in [Child(race, tmp_path, store_url, kind) for _ in range(3)]:
        await child.result()
    times = sorted(map(float, Ledger(tmp_path).lines))
    assert len(times) == 24
    assert all(later - earlier >= 0.5 for earlier, later in zip(times, times[6:], strict=False))


@KINDS
async def test_a_long_wait_unloads_the_run_and_calls_go_in_the_order_that_they_came(app_on, clock, kind):
    calls = []
    app = app_on(noting(kind, calls, rate=Rate(2, per=3600)), clock=clock)
    results = [await app.run("pay", {"n": n}, budget=Budget(seconds=30)) for n in range(6)]
    assert [result.status for result in results] == ["done"] * 2 + ["waiting"] * 4
    assert "rate of 2 in 3600 s" in results[2].reason
    for sent in (4, 6):
        await settled(app)
        clock.now += 1800
        await app.work(until_idle=True)
        clock.now += 1800
        for result in reversed(results):
            await app.resume(result.id)
        assert sorted(calls) == list(range(sent))


async def test_each_tenant_has_its_own_rate_and_a_cancelled_run_gives_up_its_place(app_on, clock):
    calls = []
    app = app_on(noting("write", calls, rate=Rate(1, per=100)), clock=clock)
    results = [await app.run("pay", {"n": n}, tenant=tenant) for n, tenant in enumerate("aaab")]
    await app.cancel(results[1].id, tenant="a")
    await settled(app)
    clock.now += 100
    await app.resume(results[2].id, tenant="a")
    assert calls == [0, 3, 2]


async def test_tools_share_a_rate_by_its_name_and_a_denied_call_uses_none(make_app):
    async def call() -> None: ...

    rate = Rate(1, per=3600, name="stripe")
    tools = [
        tool.write(name="denied", gates=[lambda: deny("no")], rate=rate)(call),
        tool.read(name="look", rate=rate)(call),
        tool.write(name="refund", gates=[allow_all], rate=rate)(call),
    ]
    app = make_app(*(calling(each, f"call_{each.name}") for each in tools))
    assert [(await app.run(f"call_{each.name}", {})).status for each in tools] == ["gave_up", "done", "waiting"]


@KINDS
@pytest.mark.parametrize("seconds", [0.05, 3600])
async def test_retry_after_tries_again_then_and_not_before(app_on, kind, seconds):
    keys, ahead = [], [0]

    async def call(call: Call) -> str:
        keys.append((call.key, time.time() + ahead[0]))
        if len(keys) == 1:
            raise RetryAfter(seconds)
        return "made"

    flow = declare(kind, call)
    app = app_on(flow, clock=lambda: time.time() + ahead[0])
    result = await app.run(flow, {})
    if seconds > 60:
        assert ((await app.resume(result.id)).status, await app.approvals()) == ("waiting", [])
        ahead[0] = seconds
        await app.work(until_idle=True)
    assert (await app.result(result.id)).output == "made"
    assert (keys[0][0], keys[1][1] - keys[0][1] >= seconds) == (keys[1][0], True)


def test_retry_after_takes_the_header_as_it_comes():
    assert [RetryAfter(header).seconds for header in ("30", " 1.5", "Wed, 21 Oct 2015 07:28:00 GMT")] == [30, 1.5, 0]


async def test_a_write_that_is_put_off_holds_no_room_in_a_cap(make_app):
    @tool.write(gates=[cap("calls", at_most=1, over="deny")])
    async def refund() -> None:
        raise RetryAfter(3600)

    app = make_app(calling(refund))
    assert ((await app.run("pay", {})).status, await app.caps()) == ("waiting", [])


async def test_retry_after_says_nothing_of_an_earlier_attempt_that_may_have_landed(make_app):
    faults = [ConnectionError(), RetryAfter(3600)]

    @tool.write(gates=[cap("calls", at_most=1)], idempotent=True)
    async def refund() -> None:
        raise faults.pop(0)

    app = make_app(calling(refund))
    result = await app.run("pay", {})
    assert (result.status, (await app.caps())[0].used) == ("waiting", 1)
    assert any("outcome is unknown" in line for line in result.report.remaining)


@KINDS
async def test_a_tool_that_always_asks_to_wait_fails_in_the_end(make_app, monkeypatch, kind):
    monkeypatch.setattr("corridor.tools.pacing.MAX_POSTPONEMENTS", 3)

    async def call() -> None:
        raise RetryAfter(0, "slow down")

    result = await make_app(declare(kind, call)).run("pay", {})
    assert (result.status, result.reason) == ("failed", "slow down")


@pytest.mark.parametrize("make", [lambda: Rate(0), lambda: Rate(2.5), lambda: Rate(1, per=0), lambda: RetryAfter("x")])
def test_a_rate_that_cannot_be_meant_is_refused(make):
    with pytest.raises(UsageError):
        make()
