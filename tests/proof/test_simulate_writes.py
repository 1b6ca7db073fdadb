"""Late providers, cancels, spent budgets, retries and races: each finds its own bug, and spares the sound twin."""

import time

import pytest

from corridor import App, Budget, Call, Denied, GaveUp, ToolError, allow, allow_all, ask, deny, flow, tool
from corridor.testing import ScriptedModel, simulate, use
from tests.proof.test_simulate_bugs import Bank, at_most_one_payment, clerk, find, once, paying

BUGS = {}


def planted(code, *kinds):
    """Each of `kinds` is a fault that shows the bug by itself."""

    def register(build):
        BUGS[build.__name__] = build, code, kinds
        return build

    return register


def run(main, *invariants, **options):
    given = {"world": Bank, "state": lambda bank: bank.payments, "mixtures": 0, "raises": False}
    return simulate(App([main]), main, "go", invariants=invariants, **given | options)


def total(bank):
    return sum(cents for _, cents in bank.payments)


def capped(at, over=deny):
    def cap(call: Call, cents: int):
        return allow() if 0 < cents <= at - total(call.deps) else over("over the cap")

    return cap


@planted("not_idempotent", "slow", "orphan")
def reconcile_hides_that_the_provider_drops_no_repeats(bug):
    return [once(paying(idempotent=bug))]


@planted("not_idempotent", "overdue")
def the_provider_remembers_a_key_for_seconds(bug):
    @tool.write(gates=[allow_all], idempotent=True, reconcile=find, timeout=10)
    async def pay(call: Call, cents: int) -> str:
        if not any(key == call.key and (not bug or time.time() - at < 15) for key, at in call.deps.payments):
            call.deps.pay(call.key, time.time())
        return "paid"

    return [once(pay)]


@planted("invariant", "slow")
def a_branch_reads_a_total_that_lacks_a_slow_payment(bug):
    pay = paying(gates=[capped(5)], turns=not bug)

    async def later(run):
        await run.sleep(5)
        await run.call(pay, cents=4)

    @flow
    async def main(run) -> None:
        await run.parallel([lambda run: run.call(pay, cents=5), later])

    return main, lambda aftermath: total(aftermath.world) <= 5


@planted("invariant", "cancel")
def ships_before_it_charges(bug):
    ship, charge = paying(name="ship"), paying(name="charge")

    @flow
    async def main(run) -> None:
        for write in (ship, charge) if bug else (charge, ship):
            await run.call(write, cents=5)

    def nothing_is_given_away(aftermath):
        assert [write.tool for write in aftermath.writes] != ["ship"]

    return main, nothing_is_given_away


@planted("invariant", "spent", "model-spent")
def a_fallback_is_paid_beside_a_success(bug):
    card, wire, model = paying(name="card"), paying(name="wire"), ScriptedModel(["Thank you."])

    @flow(budget=Budget(seconds=600))
    async def by_card(run) -> None:
        await run.call(card, cents=5)
        await run.call(model, "Write a receipt")

    @flow
    async def main(run) -> None:
        try:
            await run.call(by_card)
        except GaveUp as error:
            if bug or not error.report.done:
                await run.call(wire, cents=5)

    return main, at_most_one_payment


@planted("invariant", "fail")
def a_retry_pays_at_a_rate_that_has_lapsed(bug):
    def still_good(quoted_at: float):
        return allow() if time.time() - quoted_at < 1800 else deny("the quote has lapsed")

    @tool.write(gates=[allow_all if bug else still_good], reconcile=find)
    async def pay(call: Call, quoted_at: float) -> str:
        return call.deps.pay(call.key, time.time() - quoted_at)

    @flow
    async def main(run) -> str:
        return await run.call(pay, quoted_at=await run.step("quote", time.time))

    return main, lambda aftermath: all(age < 1800 for _, age in aftermath.world.payments)


@planted("invariant", "twist")
def a_payment_is_declared_repeatable(bug):
    pay = paying(gates=[lambda cents: allow() if cents == 500 else deny("no")], repeatable=bug)
    return clerk(pay, script=[use("pay", cents=500), "done"]), at_most_one_payment


@planted("race", "twins")
def a_gate_that_reads_a_total_takes_no_turns(bug):
    return [once(paying(gates=[capped(5)], turns=not bug))]


@planted("race", "twins")
def a_cap_with_room_for_three_asks_too_late(bug):
    return [once(paying(gates=[capped(15, ask)], turns=not bug))]


@planted("invariant", "twins")
def turns_are_narrowed_to_what_the_gate_does_not_depend_on(bug):
    @tool.write(gates=[capped(5)], reconcile=find, turns=["reference"] if bug else True)
    async def pay(call: Call, reference: str, cents: int) -> str:
        return call.deps.pay(call.key, cents)

    @flow
    async def main(run) -> str:
        return await run.call(pay, run.id, 5)

    return main, lambda aftermath: total(aftermath.world) <= 5


@planted("race", "twins")
def the_flow_checks_what_a_gate_should(bug):
    paid = tool.read(name="paid")(lambda call: total(call.deps))
    pay, apologise = paying(gates=[allow_all if bug else capped(5)]), paying(name="apologise")

    @flow
    async def main(run) -> None:
        try:
            if not await run.call(paid):
                await run.call(pay, cents=5)
        except Denied:  # only the loser of a race comes here
            await run.call(apologise, cents=0)

    return [main]


def schedules_of(kind):
    if kind in ("cancel", "spent"):
        return [f"{kind}@{commit}" for commit in range(1, 12)]
    special = {
        "twins": ["twins@6"],
        "model-spent": ["model-spent@1"],
        "twist": [f"twist:pay@{n}" for n in range(1, 12)],
    }
    return special.get(kind, [f"{kind}:pay@1"])


@pytest.mark.parametrize("name", BUGS)
def test_the_search_finds_the_bug_and_so_does_each_of_its_faults(name):
    build, code, kinds = BUGS[name]
    [finding] = [finding for finding in run(*build(True)).findings if finding.code == code]
    assert len(finding.faults) == 1
    for kind in kinds:
        tried = (run(*build(True), schedule=schedule) for schedule in schedules_of(kind))
        assert any(found.code == code for simulation in tried for found in simulation.findings), kind


@pytest.mark.parametrize("name", BUGS)
def test_the_sound_twin_raises_no_alarm(name):
    build, _, kinds = BUGS[name]
    simulation = run(*build(False), mixtures=4)
    assert simulation.ok, simulation
    assert set(kinds) <= set(simulation.faults)


def test_an_invariant_about_one_run_is_not_held_against_two():
    simulation = run(once(paying()), at_most_one_payment)
    assert (simulation.ok, simulation.faults["twins"]) == (True, 2)
    assert "at_most_one_payment does not hold, so races were not held to it" in simulation.notes[0]
    assert run(once(paying(key=["cents"])), at_most_one_payment).notes == []


def test_a_provider_that_outlasts_the_timeout_is_tried_on_reconcile_only_if_asked_for():
    assert "overdue" not in run(once(paying())).faults
    [finding] = run(once(paying()), schedule="overdue:pay@1").findings
    assert (finding.code, "timeout=" in finding.message) == ("repeated_write", True)


def test_a_run_is_cancelled_and_runs_out_of_time_both_before_and_after_its_write():
    ends = set()

    def record(aftermath):
        stops = [event.type for event in aftermath.events if event.type in ("run.cancelled", "run.gave_up")]
        ends.update((stop, aftermath.result.status, len(aftermath.writes)) for stop in stops)

    pay, look = paying(), tool.read(name="look")(lambda: 1)

    @flow
    async def main(run) -> None:
        await run.call(pay, cents=5)
        await run.call(look)

    assert run(main, record).ok
    assert ends == {("run.cancelled", "cancelled", 0), ("run.cancelled", "cancelled", 1), ("run.gave_up", "done", 1)}


def test_a_run_that_fails_after_its_fallback_is_retried_and_pays_once():
    card, wire, receipt = paying(name="card"), paying(name="wire"), tool.read(name="receipt")(lambda: "sent")
    retried_after_wire = []

    @flow
    async def main(run) -> str:
        try:
            await run.call(card, cents=5)
        except ToolError:
            await run.call(wire, cents=5)
        return await run.call(receipt)

    def record(aftermath):
        story = [(event.type, event.name) for event in aftermath.events if event.type in ("write.done", "run.failed")]
        if story[:1] == [("write.done", "wire")] and len(story) == 2:
            retried_after_wire.append(aftermath.result.status)

    assert run(main, at_most_one_payment, record).ok
    assert retried_after_wire == ["done"]
