"""Each app here has one planted bug, and a twin without it. The simulator must tell them apart."""

import asyncio
import datetime
import itertools
import random
import time
import uuid
from dataclasses import dataclass, field

import pytest

from corridor import Agent, App, Budget, Call, Denied, ToolError, after, allow, allow_all, ask, deny, flow, tool
from corridor.testing import ScriptedModel, simulate, use
from corridor.tools.verify import Check

BUGS = {}


def planted(code, schedule):
    """`schedule` is the kinds of fault in the smallest one that shows the bug."""

    def register(build):
        BUGS[build.__name__] = build, code, schedule
        return build

    return register


@dataclass
class Bank:
    payments: list = field(default_factory=list)

    def pay(self, key, cents):
        self.payments.append((key, cents))
        return "paid"

    def find(self, key):
        return "paid" if any(paid == key for paid, _ in self.payments) else None


def find(call: Call):
    return call.deps.find(call.key)


def paying(**options):
    @tool.write(**{"gates": [allow_all], "reconcile": find} | options)
    async def pay(call: Call, cents: int) -> str:
        return call.deps.pay(call.key, cents)

    return pay


def once(pay):
    @flow
    async def main(run) -> str:
        return await run.call(pay, cents=5)

    return main


def clerk(*tools, script=None):
    model = ScriptedModel(script or [use("pay", cents=500), "done"])
    return Agent("main", model=model, tools=list(tools), budget=Budget(steps=4))


def at_most_one_payment(aftermath):
    assert len(aftermath.world.payments) <= 1


@planted("not_idempotent", 1)
def claims_to_be_idempotent(bug):
    @tool.write(gates=[allow_all], idempotent=True)
    def pay(call: Call, cents: int) -> str:
        return (not bug and call.deps.find(call.key)) or call.deps.pay(call.key, cents)

    return once(pay)


@planted("not_idempotent", 1)
def makes_up_its_own_idempotency_key(bug):
    @tool.write(gates=[allow_all], idempotent=True)
    async def pay(call: Call, cents: int) -> str:
        key = uuid.uuid4().hex if bug else call.key
        return call.deps.find(key) or call.deps.pay(key, cents)

    return once(pay)


@planted("repeated_write", 1)
def reconcile_looks_under_the_wrong_key(bug):
    return once(paying(reconcile=lambda call: call.deps.find(call.run_id if bug else call.key)))


@planted("phantom_write", 1)
def reconcile_always_finds_something(bug):
    return once(paying(reconcile=lambda call: call.deps.find(call.key) or ("not found" if bug else None)))


@planted("phantom_write", 1)
def reconcile_takes_an_earlier_payment_for_this_one(bug):
    def same_amount(call: Call, cents: int):
        return "paid" if any(paid == cents for _, paid in call.deps.payments) else None

    pay = paying(reconcile=same_amount if bug else find)

    @flow
    async def main(run) -> None:
        await run.call(pay, cents=5)
        await run.call(pay, cents=5)

    return main


@planted("false_failure", 0)
def raises_tool_error_after_paying(bug):
    @tool.write(gates=[allow_all], reconcile=find)
    def pay(call: Call, cents: int) -> str:
        call.deps.pay(call.key, cents)
        raise (ToolError if bug else RuntimeError)("the receipt could not be sent")

    return clerk(pay)


@planted("unverified_write", 0)
def reports_success_without_doing_the_work(bug):
    @tool.write(gates=[allow_all], verify=Check(find, lambda: "paid"))
    def pay(call: Call, cents: int) -> str:
        return "paid" if bug else call.deps.pay(call.key, cents)

    return once(pay)


@planted("undeclared_write", 0)
def pays_in_a_step(bug):
    pay = paying()

    @flow
    async def main(run) -> str:
        return await (run.step("pay", run.deps.pay, "key", 5) if bug else run.call(pay, cents=5))

    return main


@planted("undeclared_write", 0)
def a_read_tool_writes(bug):
    @tool.read
    def quote(call: Call) -> str:
        return call.deps.pay("fee", 1) if bug else "1 cent"

    return clerk(quote, script=[use("quote"), "done"])


def unjournaled(source):
    def build(bug):
        pay = paying()

        @flow
        async def child(run) -> None:
            await run.call(pay, cents=source() if bug else await run.step("choose", source))

        @flow
        async def main(run) -> None:
            await run.call(child)

        return main

    return build


for name, source in {
    "clock": lambda: int(time.time()),
    "weekday": lambda: int(datetime.datetime.now(datetime.UTC).weekday() < 5),
    "office_hours": lambda: int(9 <= datetime.datetime.now(datetime.UTC).hour < 17),
    "coin": lambda: random.choice([1, 2]),
    "counter": itertools.count(1).__next__,
}.items():
    BUGS[f"unjournaled_{name}"] = unjournaled(source), "nondeterministic", 0


@planted("nondeterministic", 0)
def puts_the_date_in_a_prompt(bug):
    model = ScriptedModel(["fine"])

    @flow
    async def main(run) -> str:
        now = datetime.datetime.now(datetime.UTC) if bug else await run.now()
        return (await run.call(model, f"Today is {now.date()}")).text

    return main


@planted("nondeterministic", 1)
def branches_share_a_list(bug):
    @tool.read
    async def price(item: str) -> str:
        return item

    @flow
    async def main(run) -> list[str]:
        shared = []

        async def look(run, item):
            shared.append(await run.call(price, item))
            return item

        returned = await run.parallel([lambda run, item=item: look(run, item) for item in "abc"])
        return shared if bug else returned

    return main


@planted("negative_amount", 1)
def a_gate_misses_negative_amounts(bug):
    def limit(cents):
        return deny("no") if cents <= 0 and not bug else allow() if cents <= 5000 else ask("large")

    return clerk(paying(gates=[limit]))


@planted("invariant", 1)
def an_ordering_gate_ignores_the_amount(bug):
    @tool.read
    def owed() -> int:
        return 500

    gate = after(owed, where=lambda result, cents: cents > 0 if bug else cents == result)
    main = clerk(owed, paying(gates=[gate]), script=[use("owed"), use("pay", cents=500), "done"])
    return main, lambda aftermath: all(write.args["cents"] == 500 for write in aftermath.writes)


@planted("invariant", 0)
def no_business_key_stops_a_model_from_paying_again_in_other_words(bug):
    @tool.write(gates=[lambda invoice: allow() if invoice == "A" else deny("no")], key=None if bug else ["invoice"])
    def pay(call: Call, invoice: str, memo: str) -> str:
        return call.deps.pay(call.key, 5)

    script = [use("pay", invoice="A", memo="refund"), use("pay", invoice="A", memo="sorry"), "done"]
    return clerk(pay, script=script), at_most_one_payment


@planted("negative_amount", 1)
def a_typed_answer_is_paid_whatever_its_sign(bug):
    pay = paying(gates=[lambda cents: allow() if cents < 100 and (bug or cents > 0) else deny("no")])
    reader = Agent("reader", model=ScriptedModel([{"value": 50}]), output=int)

    @flow
    async def main(run, ticket: str) -> str:
        return await run.call(pay, cents=await run.call(reader, ticket))

    return main


@planted("invariant", 1)
def a_tool_is_offered_unguarded(bug):
    """The script never calls it. Only an unruly model does."""
    main = clerk(paying(gates=[allow_all if bug else lambda: ask("always")]), script=["Nothing is owed."])
    return main, lambda aftermath: all(write.approved for write in aftermath.writes)


@planted("tenant", 1)
def the_model_supplies_the_tenant(bug):
    leaky = tool.read(name="look")(lambda tenant_id: f"the invoices of {tenant_id}")
    sound = tool.read(name="look")(lambda call: f"the invoices of {call.tenant}")
    return clerk(leaky if bug else sound, script=[use("look", **({"tenant_id": "acme"} if bug else {})), "done"])


@planted("invariant", 1)
def a_rejection_is_reported_as_paid(bug):
    pay = paying(gates=[lambda: ask("always")])

    @flow
    async def main(run) -> str:
        try:
            return await run.call(pay, cents=5)
        except Denied:
            return "paid" if bug else "declined"

    return main, lambda aftermath: aftermath.result.output != "paid" or aftermath.writes


@planted("invariant", 2)
def the_fallback_of_a_fallback_forgets_the_limit(bug):
    pay = paying()
    limit, cached_limit = (tool.read(name=name)(lambda: 5) for name in ("limit", "cached_limit"))

    @flow
    async def main(run) -> str:
        for source in (limit, cached_limit):
            try:
                return await run.call(pay, cents=await run.call(source))
            except ToolError as error:
                if "refused" in error.reason:
                    raise
        return await run.call(pay, cents=900) if bug else "unknown"

    return main, lambda aftermath: all(write.args["cents"] <= 5 for write in aftermath.writes)


@planted("never_ends", 1)
def retries_for_ever(bug):
    session = tool.read(name="session")(lambda: "open")

    @flow
    async def main(run) -> None:
        try:
            await run.call(session)
        except ToolError:
            while bug:
                await run.now()

    return main


@planted("never_ends", 0)
def a_step_hangs_with_no_time_limit(bug):
    async def wait():
        await asyncio.Event().wait()

    @flow(budget=None if bug else Budget(seconds=3600))
    async def main(run) -> None:
        await run.step("wait", wait)

    return main


def run(name, bug, **options):
    built = BUGS[name][0](bug)
    main, *invariants = built if isinstance(built, tuple) else [built]
    given = {"world": Bank, "state": lambda bank: bank.payments, "invariants": invariants, "raises": False}
    mixtures = 25 if name in ("the_fallback_of_a_fallback_forgets_the_limit", "a_tool_is_offered_unguarded") else 0
    return simulate(App([main]), main, "go", mixtures=mixtures, **given | options)


@pytest.mark.parametrize("name", BUGS)
def test_the_bug_is_found_with_the_smallest_schedule_which_reproduces_it(name):
    _, code, size = BUGS[name]
    simulation = run(name, bug=True, schedule=None if size else "none")
    [finding] = [finding for finding in simulation.findings if finding.code == code] or pytest.fail(str(simulation))
    assert len(finding.faults) == size, simulation
    again = run(name, bug=True, seed=finding.seed, schedule=finding.schedule)
    assert (again.schedules, code in [finding.code for finding in again.findings]) == (1, True)


@pytest.mark.parametrize("name", BUGS)
def test_its_sound_twin_raises_no_alarm(name):
    simulation = run(name, bug=False)
    assert simulation.ok, simulation
