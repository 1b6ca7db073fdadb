"""A flow that a schedule starts is simulated over several ticks, in one store and one world."""

from datetime import UTC, datetime

import pytest

from corridor import App, Call, Run, Schedule, allow_all, flow, tool
from corridor.testing import simulate


def nightly(key, *, scheduled=True):
    @tool.write(gates=[allow_all], key=key, idempotent=True, repeatable=not key)
    async def charge(call: Call, plan: str, at: str) -> None:
        call.deps[call.key] = at

    @flow
    async def bill(run: Run, plan: str) -> None:
        await run.call(charge, plan, await run.step("time", lambda: f"{datetime.now(UTC):%d %H:%M}"))

    schedules = [Schedule("nightly", bill, "gold", cron="30 2 * * *")] if scheduled else []
    return App([bill], schedules=schedules, clock=lambda: datetime(2026, 3, 1, 12, tzinfo=UTC).timestamp())


def simulated(app, **options):
    return simulate(app, "bill", "gold", world=dict, mixtures=0, raises=False, **options)


def test_each_tick_is_a_run_at_its_time():
    seen = []
    simulation = simulated(nightly(["at"]), schedule="ticks@3", invariants=[lambda after: seen.append(after.world)])
    assert (simulation.ok, simulation.notes) == (True, [])
    assert list(seen[-1].values()) == ["02 02:30", "03 02:30", "04 02:30"]


@pytest.mark.parametrize("scheduled", [True, False])
def test_the_search_holds_the_ticks_to_the_invariants(scheduled):
    simulation = simulated(nightly(None, scheduled=scheduled), invariants=[lambda after: len(after.world) <= 1])
    assert [found.schedule for found in simulation.findings] == ["ticks@3"] * scheduled


def test_a_key_that_is_the_same_at_every_tick_is_noted():
    [note] = simulated(nightly(["plan"]), schedule="ticks@3").notes
    assert "charge was sent at the first tick of nightly and at no later one" in note


def test_a_flow_with_no_schedule_has_no_ticks():
    [note] = simulated(nightly(None, scheduled=False), schedule="ticks@3").notes
    assert "did not strike" in note
