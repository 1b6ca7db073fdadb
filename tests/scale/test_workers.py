"""`corridor worker --temporal`, as real processes that get real signals."""

import asyncio
import signal
from dataclasses import replace

from corridor import App
from tests.scale.desk import FLOWS, held, refund, where
from tests.support import Ledger, events_of, until

DESK = "tests.scale.desk:app"


async def test_queues_keep_flows_apart_and_a_killed_workers_payment_is_not_repeated(
    postgres_url, settings, start_worker, tmp_path
):
    general = settings(FLOWS)
    general = settings(FLOWS, routes={"refund": f"{general.task_queue}-payments"})
    payments = replace(general, task_queue=general.routes["refund"])
    ordinary, trusted = start_worker(DESK, general), start_worker(DESK, payments)
    async with App(FLOWS, postgres_url, temporal=general) as app:
        await app.start(refund, 5, id="r", context={"folder": str(tmp_path), "hang": True})
        assert (await app.run(where)).output == ordinary.pid
        pid = tmp_path / "pid"
        assert await until(lambda: pid.exists() and pid.read_text(), 200) == str(trusted.pid)
        trusted.kill()
        successor = start_worker(DESK, payments)
        assert (await app.resume("r")).output == 5
        [done] = await events_of(app, "r", "write.done")
        owners = {int(event.data["owner"].split(":")[1]) for event in await events_of(app, "r", "run.resumed")}
    assert (Ledger(tmp_path).lines, done.data["how"], owners) == (["r 5"], "reconciled", {trusted.pid, successor.pid})


async def test_sigterm_lets_runs_finish_or_hands_them_on(postgres_url, settings, start_worker, tmp_path):
    async def stop_while_holding(worker):
        before = len(Ledger(tmp_path).lines)
        await until(lambda: len(Ledger(tmp_path).lines) > before, 200)
        worker.send_signal(signal.SIGTERM)
        await until(lambda: "stopping" in worker.log.read_text())

    async with App(FLOWS, postgres_url, temporal=settings(FLOWS)) as app:
        await app.start(held, id="r", context={"folder": str(tmp_path)})
        await stop_while_holding(hasty := start_worker(DESK, settings(FLOWS), "--drain", "0"))
        assert await asyncio.to_thread(hasty.wait) == 0
        assert len(await events_of(app, "r", "run.suspended")) == 1

        await stop_while_holding(patient := start_worker(DESK, settings(FLOWS), "--drain", "200"))
        await app.start(where, id="late")
        (tmp_path / "go").touch()
        assert await asyncio.to_thread(patient.wait) == 0
        assert (await app.result("r")).output == patient.pid
        assert await events_of(app, "late", "run.resumed") == []
