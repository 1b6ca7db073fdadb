from dataclasses import replace

from corridor import Agent, Budget, Run, ask, flow, tool
from corridor.testing import ScriptedModel, use
from corridor.views.trace import build_trace
from tests.support import events_of


@tool.read
def look(n: int) -> int:
    return n


@tool.write(gates=[lambda: ask("always")])
def send(cents: int) -> int:
    return cents


helper = Agent("helper", model=ScriptedModel([use("look", n=1), "found"]), tools=[look], budget=Budget(steps=3))


@flow
async def both(run: Run) -> dict:
    return await run.parallel({"think": lambda r: r.call(helper, "go"), "pay": lambda r: r.call(send, cents=5)})


def outline(root):
    return {span.name: span.status for span in root.walk()}


async def test_statuses_and_spend_roll_up(make_app):
    app = make_app(both)
    result = await app.run(both)
    root = build_trace(await events_of(app, result.id))
    assert {name for name, status in outline(root).items() if status == "waiting"} == {
        "both",
        "parallel",
        "pay",
        "send",
    }
    assert root.usage == result.usage
    [agent] = [span for span in root.walk() if span.kind == "flow"]
    assert (agent.usage.steps, agent.usage.tokens, agent.output) == (2, result.usage.tokens, "found")


async def test_a_write_shows_who_decided_and_what_they_changed(make_app):
    app = make_app(both)
    result = await app.run(both)
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"cents": 4})
    await app.resume(result.id)
    root = build_trace(await events_of(app, result.id))
    [write] = [span for span in root.walk() if span.kind == "write"]
    assert [(asked.verdict, asked.by, asked.edits) for asked in write.requests] == [
        ("approved", "finance", {"cents": 4})
    ]
    assert (write.input, write.gates[0].verdict, set(outline(root).values())) == ({"cents": 4}, "ask", {"done"})


async def test_nothing_in_a_cancelled_run_still_waits(make_app):
    app = make_app(both)
    result = await app.cancel((await app.run(both)).id)
    statuses = outline(build_trace(await events_of(app, result.id)))
    assert (statuses["both"], statuses["send"], statuses["helper"]) == ("cancelled", "stopped", "done")


async def test_every_prefix_and_an_erased_journal_make_a_tree(make_app):
    app = make_app(both)
    events = await events_of(app, (await app.run(both)).id)
    sizes = [len(list(build_trace(events[:n]).walk())) for n in range(1, len(events) + 1)]
    assert sizes == sorted(sizes)
    erased = build_trace(replace(event, data={"erased": True}) for event in events)
    assert (len(list(erased.walk())), erased.status) == (sizes[-1], "waiting")
