"""A worker freezes around a write, a successor on another host makes it, and then the first one wakes.

Fencing keeps the sleeper out of the journal, but not out of the payment system. Each case freezes a real process at
one point. Time then jumps for both, which stands for a long freeze.
"""

import asyncio
import os
import signal
import time

import pytest

from corridor import App, Call, allow_all, flow, tool
from corridor.tools.attempt import Attempt
from tests.support import Child, Ledger, first_time, until

LATER = 600.0  # past the lease and the attempt's deadline


def freeze(folder):
    if first_time(folder, "frozen"):
        os.kill(os.getpid(), signal.SIGSTOP)


def build(folder, store, point, keyed):
    ledger = Ledger(folder)

    def send(call):
        if not (keyed and call.key in ledger.lines):  # a system that honours idempotency keys
            ledger.add(call.key)

    def find(call):
        (folder / "looked").touch()
        return "paid" if ledger.lines else None

    @tool.write(gates=[allow_all], reconcile=find, timeout=200)
    async def pay(call: Call) -> str:
        loop = asyncio.get_running_loop()
        if point == "while the tool awaits":
            loop.call_soon(freeze, folder)
            await asyncio.sleep(0.05)
        elif point == "while the tool is ready to go on":
            loop.call_soon(freeze, folder)
            await asyncio.sleep(0)
        elif point == "between two of the tool's own lines":
            freeze(folder)
        send(call)
        if point == "after the request":
            freeze(folder)
        return "paid"

    @flow
    async def refund(run, _: None = None) -> str:
        return await run.call(pay)

    def clock():
        return time.time() + LATER * (folder / "later").exists()

    app = App([refund], store, clock=clock, lease=0.5)
    app.runtime.services.life_of = lambda _: "elsewhere"
    return app


async def sleeper(folder, store, point, keyed):
    announce, body = Attempt._announce, Attempt._body

    async def announce_and_freeze(self, *arguments):
        accepted = await announce(self, *arguments)
        if point == "after the intent":
            freeze(folder)
        return accepted

    async def freeze_and_start(self):
        if point == "as the tool is about to start":
            freeze(folder)
        return await body(self)

    Attempt._announce, Attempt._body = announce_and_freeze, freeze_and_start
    async with build(folder, store, point, keyed) as app:
        return (await app.run("refund", id="r")).output


async def resume_until_it_ends(app):
    while (result := await app.resume("r")).status == "waiting":
        await asyncio.sleep(0.1)
    return result


async def payments_made(folder, store, point, keyed=False):
    child = Child(sleeper, folder, store, point, keyed)
    try:
        await until((folder / "frozen").exists, 200)
        async with build(folder, store, point, keyed) as app:
            resumed = asyncio.create_task(resume_until_it_ends(app))
            await until((folder / "looked").exists)
            if point != "after the request":
                # It has the run, and has not found the payment. It looks again, and sends nothing, until the deadline.
                (folder / "looked").unlink()
                await until((folder / "looked").exists)
                assert not Ledger(folder).lines
            (folder / "later").touch()
            assert (await resumed).output == "paid"
            child.send(signal.SIGCONT)
            assert await child.result() == "paid"
            assert (await app.verify("r")).ok
    finally:
        child.process.kill()
    return len(Ledger(folder).lines)


@pytest.mark.parametrize(
    "point",
    [
        "after the intent",
        "as the tool is about to start",
        "while the tool awaits",
        "while the tool is ready to go on",
        "after the request",
    ],
)
async def test_the_sleeper_does_not_pay_again(tmp_path, postgres_url, point):
    assert await payments_made(tmp_path, postgres_url, point) == 1


@pytest.mark.parametrize(("keyed", "payments"), [(False, 2), (True, 1)])
async def test_the_window_that_remains_is_closed_only_by_an_idempotency_key(tmp_path, postgres_url, keyed, payments):
    assert await payments_made(tmp_path, postgres_url, "between two of the tool's own lines", keyed) == payments
