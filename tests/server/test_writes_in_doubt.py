"""A write in doubt keeps its turn, so whoever settles it is told who waits behind it."""

from corridor import App, Call, Run, allow, flow, tool
from tests.server.test_console import sign_in, words_in
from tests.support import first_time, until


def has_funds(call: Call):
    return allow()


@tool.write(gates=[has_funds])
def wire(call: Call, cents: int) -> str:
    if first_time(call.deps, "wired"):
        raise ConnectionError("the line dropped")
    return "sent"


@flow
async def transfer(run: Run, cents: int) -> str:
    return await run.call(wire, cents=cents)


async def test_a_write_in_doubt_says_how_many_runs_wait_behind_it(serve, store, tmp_path):
    async with serve(App([transfer], store=store, deps=tmp_path)) as site:
        admin, browser = await site.client(), await sign_in(site)
        request = await admin.waiting("transfer", 1)
        assert request["waiting"] == 0
        for cents in (2, 3):
            await admin.reaches(await admin.start("transfer", cents), "waiting")
        [listed] = (await admin.get("/v1/approvals")).json()["items"]
        [own] = (await admin.get(f"/v1/runs/{request['run_id']}")).json()["requests"]
        assert (listed["waiting"], own["waiting"]) == (2, 2)
        assert "2 runs wait behind it" in words_in(await browser.get(f"/approvals/{request['id']}"))


async def test_the_write_of_an_ended_run_is_settled_without_a_result(serve, store, tmp_path):
    async with serve(App([transfer], store=store, deps=tmp_path)) as site:
        admin, browser = await site.client(), await sign_in(site)
        first = (await admin.waiting("transfer", 1))["run_id"]
        await admin.post(f"/v1/runs/{first}/cancel")
        second = await admin.start("transfer", 2)

        async def listed():
            return (await admin.get("/v1/approvals")).json()["items"]

        [request] = await until(listed)
        assert (request["kind"], request["tool"], request["run_id"]) == ("in_doubt", None, second)
        words = words_in(await browser.get(f"/approvals/{request['id']}"))
        assert "A write of an ended run" in words and first in words and request["key"] in words
        assert not any(wrong in words for wrong in ("question", "send it again", "give its result"))
        await browser.submit(f"/approvals/{request['id']}/resolve", happened="yes")
        assert (await admin.reaches(second, "done"))["output"] == "sent"
