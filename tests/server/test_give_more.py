"""The form that raises a spent budget."""

from corridor import Agent, App, Budget, Run, flow
from corridor.testing import ScriptedModel, use
from tests.server.browser import check_page
from tests.server.shop import lookup
from tests.server.test_console import sign_in, words_in


def researcher(budget):
    script = [use("lookup", invoice="INV-1"), use("lookup", invoice="INV-2"), "Found it."]
    return Agent("researcher", model=ScriptedModel(script, price=(1, 1)), tools=[lookup], budget=budget)


async def test_the_form_names_the_limit_and_the_new_total(site, admin, browser):
    id = await admin.start("hasty", "INV-7")
    await admin.reaches(id, "gave_up")
    page = await browser.signed_in(site, f"/runs/{id}")
    await page.get_by_role("link", name="Give it more").click()
    await page.get_by_text("The limit was 1 model call.").wait_for()
    await check_page(page, "more")
    await page.get_by_label("New limit in model calls").fill("5")
    await page.get_by_role("button", name="Carry on, up to 5 model calls in all").click()
    assert (await admin.reaches(id, "done"))["output"] == "Found it."


async def test_only_the_limit_that_ran_out_is_offered_and_it_must_grow(serve, store):
    limits = [("steps", 2, "model calls"), ("tokens", 1, "tokens"), ("usd", 0, "dollars"), ("seconds", 0, "seconds")]
    for name, limit, noun in limits:
        agent = researcher(Budget(**{name: limit}))
        async with serve(App([agent], store=store)) as site:
            person, admin = await sign_in(site), await site.client()
            assert (await site.app.run(agent, "go", tenant="acme", id=name)).status == "gave_up"
            assert f"It ran out of {noun}" in words_in(await person.get(f"/runs/{name}/retry"))
            for form in (
                {name: str(limit)},
                {name: ""},
                {name: "NaN"},
                {name: "true"},
                {"usd" if name == "seconds" else "seconds": "100"},
            ):
                assert (await person.submit(f"/runs/{name}/retry", **form)).status_code == 422, form
            await person.submit(f"/runs/{name}/retry", **{name: "$0.50" if name == "usd" else "1000000"})
            await admin.reaches(name, "done")


async def test_an_inner_flows_new_limit_leaves_room_for_what_the_run_has_used(serve, store):
    ample, short = researcher(None), Agent("short", model=ScriptedModel(["Done."]), budget=Budget(steps=0))

    @flow
    async def both(run: Run, text: str) -> str:
        await run.call(ample, text)
        return await run.call(short, text)

    async with serve(App([both], store=store)) as site:
        person = await sign_in(site)
        await site.app.run(both, "go", tenant="acme", id="r")
        assert 'value="4"' in (await person.get("/runs/r/retry")).text
        assert "more than 3 model calls" in words_in(await person.submit("/runs/r/retry", steps="2"))
        await person.submit("/runs/r/retry", steps="4")
        await (await site.client()).reaches("r", "done")


async def test_a_run_that_was_turned_down_is_offered_no_budget(site, admin):
    person, request = await sign_in(site), await admin.waiting()
    await admin.post(f"/v1/approvals/{request['id']}/reject")
    await admin.reaches(request["run_id"], "gave_up")
    assert "Give it more" not in (await person.get(f"/runs/{request['run_id']}")).text
    assert (await person.submit(f"/runs/{request['run_id']}/retry", steps="9")).status_code == 409
