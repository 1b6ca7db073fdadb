"""`run.patched` lets new code serve the runs that the old code left open."""

from corridor import allow_all, flow, tool


def version(patched, sent):
    @tool.write(gates=[allow_all])
    async def send(what: str) -> None:
        sent.append(what)

    async def notify(run):
        await run.call(send, "text" if patched and await run.patched("by text") else "mail")

    @flow(name="order", uses=[send])
    async def order(run, where: str):
        await run.receive("paid", run.id)
        if where == "branch":
            await run.parallel([lambda run: ends_with_the_patch(run)])
        else:
            await notify(run)
        await run.receive("packed", run.id)
        await notify(run)

    async def ends_with_the_patch(run):
        if patched and await run.patched("by text"):
            await run.call(send, "text")

    return order


async def carry_on(app, id, *events):
    for name in events:
        await app.send(name, id)
    return (await app.resume(id)).status


async def test_only_a_run_that_had_passed_the_point_keeps_to_the_old_way(make_app):
    sent = []
    old, new = make_app(version(False, sent)), make_app(version(True, sent))
    for id in ("before", "past"):
        await old.run("order", "", id=id)
    await carry_on(old, "past", "paid")
    assert (await carry_on(new, "past"), await carry_on(new, "past", "packed")) == ("waiting", "done")
    assert sent == ["mail", "mail"]
    assert (await carry_on(new, "before", "paid"), await carry_on(new, "before", "packed")) == ("waiting", "done")
    assert sent[2:] == ["text", "text"]


async def test_a_branch_that_had_ended_had_passed_the_point(make_app):
    sent = []
    old = make_app(version(False, sent))
    await old.run("order", "branch", id="past")
    await carry_on(old, "past", "paid")
    assert (await carry_on(make_app(version(True, sent)), "past", "packed"), sent) == ("done", ["mail"])


async def test_the_call_can_be_removed_while_runs_that_took_the_new_way_are_open(make_app):
    @flow(name="order")
    async def with_patch(run):
        assert await run.patched("wait")
        await run.receive("paid", run.id)

    @flow(name="order")
    async def without(run):
        await run.receive("paid", run.id)

    await make_app(with_patch).run(with_patch, id="one")
    assert await carry_on(make_app(without), "one", "paid") == "done"
