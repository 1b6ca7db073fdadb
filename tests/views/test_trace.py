"""Waits for a rate, `RetryAfter` and patches in a trace; and what a stream keeps back while a saga is undone."""

from corridor import Agent, Budget, Rate, RetryAfter, Saga, deny, flow, tool
from corridor.kernel.withheld import for_stream
from corridor.server.redaction import redact_event
from corridor.testing import ScriptedModel
from corridor.views.trace import build_trace
from tests.orders import reserve


async def test_a_call_that_is_held_back_is_one_span_that_says_why(make_app, clock):
    faults = [RetryAfter(100, "acct_77 is busy")]

    @tool.read(rate=Rate(1, per=1000))
    async def stock() -> int:
        if faults:
            raise faults.pop()
        return 3

    @flow(uses=[stock])
    async def count(run):
        return await run.patched("counting") and await run.call(stock)

    app = make_app(count, clock=clock)
    await app.run(count, id="r")
    for status, seconds in (("waiting", 101), ("waiting", 1000), ("done", 0)):
        journal = [event async for event in app.events("r")]
        patch, read = build_trace(journal).children
        assert (patch.kind, patch.name, patch.output, read.status) == ("patch", "counting", True, status)
        clock.now += seconds
        await app.resume("r")
    assert "called again at" in read.remarks[0] and "acct_77" in read.remarks[0]
    assert "waited for room in its tool's rate" in read.remarks
    assert "acct_77" not in str(build_trace(redact_event(event, None) for event in journal))


async def test_a_denied_draft_stays_out_of_the_stream_of_a_saga_that_gives_up(make_app):
    def refuse(answer):
        return deny("not this")

    writer = Agent("writer", model=ScriptedModel(["the draft"] * 9), output_checks=[refuse])

    @flow(uses=[reserve, writer])
    async def place(run):
        await run.call(reserve, "a")
        return await run.call(writer, "write")

    saga = Saga("order", place)
    app = make_app(saga)
    result = await app.run(saga, budget=Budget(steps=1))
    journal = [event async for event in app.events(result.id)]
    assert (journal[-1].data["code"], journal[-1].data["limit"], len(result.report.undone)) == ("steps", 1, 1)
    assert "the draft" not in str([for_stream(event) for event in journal])
