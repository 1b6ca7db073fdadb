"""Sagas, outside events and rates in a simulation."""

import contextlib
import time
from typing import Literal

import pytest
from pydantic import BaseModel

from corridor import App, Call, Rate, RetryAfter, Saga, ToolError, UsageError, allow_all, cap, deny, flow, tool
from corridor.testing import simulate


def shop(bug=""):
    """Its world is a dict from each call's key to what that did."""

    def never():
        return deny("no refunds")

    gates = {"gate": [never], "cap": [cap("refunds", sum="cents", at_most=100, window=3600, over="deny")]}
    key = ["order"] if bug in ("key", "conflict") else None

    @tool.write(gates=gates.get(bug, [allow_all]), idempotent=True, key=key)
    async def refund(call: Call, order: str, cents: int) -> None:
        if bug == "refuses":
            raise ToolError("no such charge")
        if bug == "raises":
            raise KeyError("charge")
        if bug != "idle":
            call.deps[len(call.deps) if bug == "twice" else call.key] = -cents

    @tool.write(gates=[allow_all], idempotent=True, undo=None if bug == "missing" else refund)
    async def charge(call: Call, order: str, cents: int) -> None:
        call.deps[call.key] = cents

    @tool.write(gates=[allow_all], idempotent=True)
    async def ship(call: Call, order: str) -> None:
        call.deps[call.key] = 0

    @flow
    async def fulfil(run, order: str) -> None:
        await run.call(charge, order, 500)
        await run.call(charge, order, 600 if bug == "conflict" else 500)
        await run.call(ship, order)

    return App([Saga("order", fulfil)])


def simulate_shop(bug="", **options):
    options = {"world": dict, "state": dict, "mixtures": 0, "raises": False} | options
    return simulate(shop(bug), "order", "order_7", **options)


@pytest.mark.slow
def test_a_sound_saga_is_clean_with_faults_and_kills_in_its_undoing():
    ends = []

    def paid_or_wholly_undone(aftermath):
        charges = [write for write in aftermath.writes if write.tool == "charge"]
        ends.append(len(aftermath.result.report.undone))
        assert sum(aftermath.world.values()) == sum(500 for write in charges if not write.undone)
        assert aftermath.result.status == "done" or all(write.undone for write in charges) or ends[-1] == 0

    simulation = simulate_shop(invariants=[paid_or_wholly_undone], mixtures=10)
    assert simulation.findings == []
    assert simulation.writes_reached == ["charge", "refund", "ship"] and {0, 1, 2} == set(ends)


@pytest.mark.parametrize(
    ("bug", "code", "says"),
    [
        ("refuses", "not_undone", "keeps raising"),
        ("raises", "not_undone", "KeyError"),
        ("gate", "not_undone", "denied by its own gates"),
        ("cap", "not_undone", "denied by its own gates"),
        ("key", "not_undone", "another call had used its key"),
        ("conflict", "not_undone", "fails each time"),
        ("idle", "not_undone", "changed nothing"),
        ("twice", "undone_twice", "undone 2 times by refund"),
        ("missing", "missing_undo", "it has no undo"),
    ],
)
def test_a_broken_undo_is_named_with_its_cause(bug, code, says):
    # A saga that had nothing to undo is retried, twice.
    schedule = "fail:ship@1" + {"twice": ",lose:refund@1", "missing": ",fail:ship@2,fail:ship@3"}.get(bug, "")
    found = next(each for each in simulate_shop(bug, schedule=schedule).findings if each.code == code)
    assert says in found.message and "charge(" in found.message


@pytest.mark.slow
def test_the_search_finds_a_broken_undo_with_a_schedule_that_replays():
    [found] = simulate_shop("raises").findings
    assert found.code == "not_undone" and len(found.faults) == 1
    assert simulate_shop("raises", schedule=found.schedule).findings == [found]


def test_an_undo_that_pays_twice_is_caught_after_a_kill():
    assert "undone_twice" in [f.code for f in simulate_shop("twice", schedule="fail:ship@1,orphan:refund@1").findings]


def test_an_undo_that_raises_is_found_with_no_state():
    assert [f.code for f in simulate_shop("raises", state=None, schedule="fail:ship@1").findings] == ["not_undone"]


def test_undos_are_faked_without_a_world():
    simulation = simulate_shop("raises", world=None, state=None, schedule="fail:ship@1")
    assert simulation.ok and simulation.writes_reached == ["charge", "refund"]


def test_a_write_that_a_person_leaves_standing_is_no_finding():
    assert simulate_shop(schedule="fail:ship@1,fail:refund@1,reject@1").ok


def test_undoing_oldest_first_is_found(monkeypatch):
    monkeypatch.setattr("corridor.tools.undo.sorted", lambda made, reverse: sorted(made), raising=False)
    assert [found.code for found in simulate_shop(schedule="fail:ship@1").findings] == ["undo_order"]


def test_an_undone_write_that_is_made_again_is_no_duplicate_and_fits_its_cap():
    @tool.write(gates=[allow_all])
    async def refund(order: str) -> None: ...

    @tool.write(gates=[cap("all", sum="cents", at_most=500, window=3600, over="deny")], key=["order"], undo=refund)
    async def charge(order: str, cents: int) -> None: ...

    @flow
    async def attempt(run, works: bool) -> None:
        await run.call(charge, "order_7", 500)
        if not works:
            raise ToolError("out of stock")

    saga = Saga("once", attempt)

    @flow
    async def twice(run) -> None:
        with contextlib.suppress(ToolError):
            await run.call(saga, False)
        await run.call(saga, True)

    writes = aftermath_of(twice, schedule="none").writes
    assert [(w.tool, w.undone) for w in writes] == [("charge", True), ("refund", False), ("charge", False)]


def test_a_write_that_the_flow_has_undone_itself_is_no_finding():
    @tool.write(gates=[allow_all])
    async def refund(order: str) -> None: ...

    @tool.write(gates=[allow_all], undo=refund)
    async def charge(order: str) -> None: ...

    @flow
    async def regret(run) -> None:
        await run.call(charge, "order_7")
        await run.call(refund, "order_7")
        await run.receive("packed", 7, returns=int, timeout=60)

    writes = aftermath_of(Saga("order", regret), schedule="event-never:packed@1").writes
    assert [(write.tool, write.undone) for write in writes] == [("charge", True), ("refund", False)]


class Packed(BaseModel):
    status: Literal["packed", "out_of_stock"]


@flow
async def wait_for_packing(run) -> str:
    try:
        return (await run.receive("order.packed", 7, returns=Packed, timeout=3600)).status
    except TimeoutError:
        return "timed out"


def aftermath_of(flow, **options):
    seen = []
    simulate(App([flow]), flow, invariants=[seen.append], **options)
    return seen[0]


@pytest.mark.parametrize(
    ("fault", "output", "phases"),
    [
        ("", "packed", ["started", "took", "done"]),
        ("early", "packed", ["started", "took", "done"]),
        ("twice", "packed", ["started", "took", "done"]),
        ("other", "out_of_stock", ["started", "took", "done"]),
        ("wrong", "packed", ["started", "set_aside", "took", "done"]),
        ("late", "timed out", ["started", "failed"]),
        ("never", "timed out", ["started", "failed"]),
        ("cancel", None, ["started"]),
    ],
)
def test_a_flow_that_receives_gets_its_event(fault, output, phases):
    aftermath = aftermath_of(wait_for_packing, schedule=fault and f"event-{fault}:order.packed@1")
    types = [event.type for event in aftermath.events]
    assert [each.removeprefix("receive.") for each in types if each.startswith("receive.")] == phases
    assert ("run.waiting" in types) == (fault != "early")
    assert aftermath.result.status == ("done" if output else "cancelled")
    assert output is None or aftermath.result.output == output


@pytest.mark.slow
def test_the_search_tries_each_fault_of_an_event_and_leaves_no_run_waiting():
    simulation = simulate(App([wait_for_packing]), wait_for_packing, mixtures=20)
    assert len([kind for kind in simulation.faults if kind.startswith("event-")]) == 7
    assert "waiting" not in simulation.outcomes


def test_an_events_value_can_be_given_and_must_fit():
    given = {"order.packed": lambda key: Packed(status="out_of_stock")}
    assert aftermath_of(wait_for_packing, schedule="none", events=given).result.output == "out_of_stock"
    app = App([wait_for_packing])
    [found] = simulate(app, wait_for_packing, events={"order.packed": 3}, raises=False).findings
    assert found.code == "setup" and "order.packed" in found.message
    with pytest.raises(UsageError, match="events must be a dict"):
        simulate(app, wait_for_packing, events=["order.packed"])


def test_rates_and_retry_after_run_on_simulated_time():
    @tool.read(rate=Rate(1, per=60))
    async def look(call: Call) -> None:
        call.deps.append(time.time())

    @tool.write(gates=[allow_all], idempotent=True, rate=Rate(5, per=1))
    async def post(call: Call) -> None:
        call.deps.append(time.time())
        if len(call.deps) == 3:
            raise RetryAfter(7200)

    @flow
    async def paced(run) -> None:
        for each in (look, look, post):
            await run.call(each)

    times = aftermath_of(paced, world=list, schedule="none").world
    assert len(times) == 4 and 60 <= times[1] - times[0] < 62 and 7200 <= times[3] - times[2] < 7210
    times = aftermath_of(paced, world=list, schedule="busy:post@1").world
    assert len(times) == 4 and 30 <= times[2] - times[1] < 32


def test_faked_writes_have_ids_of_their_own_for_an_undos_key():
    @tool.write(gates=[allow_all], key=["result"])
    async def refund(result: str) -> None: ...

    @tool.write(gates=[allow_all], undo=refund)
    async def charge(cents: int) -> str: ...

    @flow
    async def pay(run) -> None:
        for cents in (1, 2, 3):
            await run.call(charge, cents)

    writes = aftermath_of(Saga("order", pay), schedule="fail:charge@3").writes
    assert [write.tool for write in writes] == ["charge", "charge", "refund", "refund"]
