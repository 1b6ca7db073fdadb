"""A plan is checked before it runs, and a setback goes back to the planner without repeating a write."""

import asyncio

import pytest
from pydantic import BaseModel

from corridor import Agent, App, Budget, Planner, ToolError, UsageError, after, allow_all, ask, flow, tool
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in


class Ruling(BaseModel):
    allowed: bool
    cents: int
    charges: list[str]


def step(id, tool, after=(), expect=None, **args):
    return {"id": id, "tool": tool, "args": args, "after": list(after), "expect": expect or {}}


def plan(*steps, final=True):
    return {"steps": list(steps), "final": final}


CHECK = step("check", "policy", invoice="A")
PAY = step("pay", "refund", invoice="A", cents="$check.cents")


class Shop:
    def __init__(self, folder, *replies, gates=(), **options):
        self.ledger, self.reads, self.told = Ledger(folder), [], []

        @tool.read
        async def policy(invoice: str) -> Ruling:
            self.reads.append(invoice)
            return Ruling(allowed=invoice != "OLD", cents=500, charges=["$check.cents"])

        @tool.read
        async def broken() -> str:
            raise ToolError("the service is down")

        def find(call):
            return "paid" if any(line.endswith(call.key) for line in self.ledger.lines) else None

        @tool.write(gates=[after(policy, match=["invoice"]), *gates], reconcile=find)
        async def refund(call, invoice: str, cents: int, note: str = "") -> str:
            self.ledger.add(invoice, cents, note, call.key)
            return "paid"

        def answer(reply):
            return lambda prompt: self.told.append(prompt.messages[-1].text) or reply

        tools = [policy, broken, refund, *options.pop("tools", ())]
        self.planner = Planner("desk", model=ScriptedModel(list(map(answer, replies))), tools=tools, **options)
        self.app = App([self.planner], store=store_in(folder))

    async def run(self):
        async with self.app:
            return await self.app.run("desk", "refund A", id="r")

    @property
    def paid(self):
        return [" ".join(line.split()[:-1]) for line in self.ledger.lines]


async def test_results_pass_between_steps_by_reference_and_the_plan_is_recorded(tmp_path):
    shop = Shop(tmp_path, plan(CHECK, PAY), "Refunded.")
    result = await shop.run()
    assert (result.output, shop.paid, result.usage.steps) == ("Refunded.", ["A 500"], 2)
    async with shop.app:
        [note] = await events_of(shop.app, "r", "note.done")
    assert (note.name, note.data["value"]["steps"][1]["after"]) == ("plan", ["check"])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (plan(step("pay", "refund", invoice="A", cents=5)), "must come after a step that calls policy"),
        (plan(step("pay", "refund", invoice="A", cents=5), CHECK), "must come after"),
        (plan(CHECK, step("pay", "refund", invoice="B", cents=5)), "with the same invoice"),
        (plan(CHECK, step("x", "wire_money")), "no tool named 'wire_money'"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents="lots")), "cents"),
        (plan(CHECK, step("pay", "refund", invoice=["A"], cents="$check.cents")), "invoice: Input should be"),
        (plan(CHECK, step("pay", "refund", cents="$check.cents")), "['invoice'] are missing"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents="$check.cents", tenant="b")), "no arguments ['tenant']"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents="$ghost.cents")), "no step 'ghost'"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents="$check.amount")), "not part of what policy gives"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents="$check.charges")), "is of type array"),
        (plan(CHECK, step("pay", "refund", invoice="A", cents=5, note="for $check.cents")), "inside other text"),
        (plan(step("a", "policy", expect={"ok": True}, invoice="A")), "expect names 'ok'"),
        (
            plan(CHECK, step("a", "policy", ["b"], invoice="A"), step("b", "policy", ["a"], invoice="A")),
            "wait for each",
        ),
        (plan(CHECK, CHECK), "two steps have the id"),
        (plan(CHECK, PAY, PAY | {"id": "again"}), "pay makes this same write"),
        (plan(CHECK | {"id": ""}), "cannot be a step's id"),
        (plan(*(CHECK | {"id": f"s{n}"} for n in range(21))), "the limit is 20"),
        (plan(CHECK | {"arguments": {}}), "Extra inputs"),
        ("I will just refund it", "must be a JSON object"),
        (use("refund", invoice="A", cents=5), "cannot call tools"),
    ],
)
async def test_an_invalid_plan_never_starts_and_the_planner_is_told_why(tmp_path, bad, message):
    shop = Shop(tmp_path, bad, bad, max_revisions=1)
    result = await shop.run()
    assert (result.status, shop.reads, shop.paid) == ("gave_up", [], [])
    assert message in shop.told[1]
    assert message in result.reason


async def test_the_users_own_order_and_rules_are_held_against_the_plan(tmp_path):
    rules = [lambda plan: "one step at a time" if len(plan.steps) > 1 else None]
    plans = [plan(step("b", "broken")), plan(CHECK, PAY), plan(CHECK)]
    shop = Shop(tmp_path, *plans, "ok", order=[("policy", "broken")], rules=rules)
    assert (await shop.run()).output == "ok"
    assert "broken must come after" in shop.told[1]
    assert "one step at a time" in shop.told[2]


async def test_what_a_reference_brings_in_is_data_and_dollars_can_be_written(tmp_path):
    pays = [
        step(f"p{n}", "refund", invoice="A", cents=n, note=t) for n, t in enumerate(["$check.charges[0]", "$$x", "$5"])
    ]
    shop = Shop(tmp_path, plan(CHECK, *pays), "ok")
    await shop.run()
    assert sorted(shop.paid) == ["A 0 $check.cents", "A 1 $x", "A 2 $5"]


async def test_a_step_waits_only_for_what_it_needs(tmp_path):
    reached = asyncio.Event()

    @tool.read
    async def slow() -> None:
        await reached.wait()

    @tool.read
    async def last() -> None:
        reached.set()

    shop = Shop(tmp_path, plan(step("s", "slow"), CHECK, step("l", "last", ["check"])), "ok", tools=[slow, last])
    assert (await shop.run()).output == "ok"


@pytest.mark.parametrize(
    "again",
    [
        plan(CHECK, PAY),
        plan(step("other", "refund", invoice="A", cents="500")),
        plan(step("other", "refund", invoice="A", cents="$check.cents", note="")),
        plan(CHECK | {"id": "anew"}, step("other", "refund", invoice="A", cents="$anew.cents")),
    ],
)
async def test_a_finished_write_is_never_planned_again(tmp_path, again):
    shop = Shop(tmp_path, plan(CHECK, PAY, step("tell", "broken", ["pay"])), again, plan(), "ok")
    assert ((await shop.run()).output, shop.paid) == ("ok", ["A 500"])
    assert "step tell failed: the service is down" in shop.told[1]
    assert "already done" in shop.told[2]


@pytest.mark.parametrize("stated_by", ["model", "code"])
async def test_a_surprise_stops_the_steps_that_counted_on_it(tmp_path, stated_by):
    check = step("check", "policy", invoice="OLD", expect={"allowed": True} if stated_by == "model" else {})
    options = (
        {"surprise": lambda seen: None if seen.result.allowed else "allowed is false"} if stated_by == "code" else {}
    )
    shop = Shop(tmp_path, plan(check, step("pay", "refund", invoice="OLD", cents=1)), plan(), "no", **options)
    assert ((await shop.run()).output, shop.paid) == ("no", [])
    assert "allowed is false" in shop.told[1]


async def test_a_plan_that_is_not_final_is_refined_from_its_results(tmp_path):
    shop = Shop(tmp_path, plan(CHECK, final=False), plan(PAY, final=False), plan(final=False), "ok")
    assert ((await shop.run()).output, shop.paid, shop.reads) == ("ok", ["A 500"], ["A"])
    assert '"cents":500' in shop.told[1].replace(" ", "")


@pytest.mark.parametrize("limit", [{"max_revisions": 0}, {"budget": Budget(steps=1)}])
async def test_giving_up_lists_what_was_done_and_what_remains(tmp_path, limit):
    steps = [CHECK, PAY, step("tell", "broken", ["pay"]), step("end", "policy", ["tell"], invoice="Z")]
    result = await Shop(tmp_path, plan(*steps), **limit).run()
    assert result.status == "gave_up"
    assert any(line.startswith("refund(invoice=A, cents=500") for line in result.report.done)
    assert result.report.remaining == ["tell: broken()", "end: policy(invoice=Z)"]
    assert result.report.partial["pay"] == "paid"


async def test_a_spent_budget_can_be_raised(tmp_path):
    shop = Shop(tmp_path, plan(CHECK, PAY), "ok", budget=Budget(steps=1))
    assert (await shop.run()).status == "gave_up"
    async with shop.app as app:
        assert ((await app.resume("r", budget=Budget(steps=2))).output, shop.paid) == ("ok", ["A 500"])


async def test_a_person_reviews_the_plan_first_and_their_edits_are_validated(tmp_path):
    shop = Shop(tmp_path, plan(CHECK, PAY), "ok", review=True)
    await shop.run()
    async with shop.app as app:
        for steps in (
            [step("pay", "refund", invoice="A", cents=9)],
            [CHECK, step("p", "refund", invoice="A", cents=9)],
        ):
            [request] = await app.approvals()
            assert shop.reads == []
            await app.approve(request.id, by="finance", args={"steps": steps})
            result = await app.resume("r")
    assert "The edited plan cannot run" in request.reason
    assert (result.output, shop.paid) == ("ok", ["A 9"])


@pytest.mark.parametrize("options", [{"review": True}, {"gates": [lambda: ask("large")], "max_revisions": 1}])
async def test_what_a_person_rejected_is_not_put_to_them_again(tmp_path, options):
    shop = Shop(tmp_path, plan(CHECK, PAY), plan(PAY), **options)
    await shop.run()
    async with shop.app as app:
        [request] = await app.approvals()
        await app.reject(request.id, by="finance")
        result = await app.resume("r")
    assert (result.status, shop.paid) == ("gave_up", [])
    assert "pay: refund(invoice=A, cents=$check.cents)" in result.report.remaining


async def test_flows_are_steps_and_one_that_failed_after_a_write_is_not_run_again(tmp_path):
    sent = []
    send = tool.write(name="send", gates=[allow_all])(lambda text: sent.append(text))

    @flow
    async def notify(run, text: str) -> None:
        await run.call(send, text)
        raise ToolError("the receipt failed")

    writer = Agent("writer", model=ScriptedModel(["Dear customer"]))
    first = plan(step("draft", "writer", input="write"), step("n", "notify", input="$draft"))
    shop = Shop(tmp_path, first, plan(step("n", "notify", input="$draft")), plan(), "ok", tools=[writer, notify])
    assert ((await shop.run()).output, sent) == ("ok", ["Dear customer"])
    assert "could repeat its writes" in shop.told[2]


async def test_code_can_make_the_output_and_a_planner_nests(tmp_path, make_app):
    async def total(run, observations) -> int:
        return sum(seen.result.cents for seen in observations)

    shop = Shop(tmp_path, plan(CHECK, CHECK | {"id": "b"}), finish=total)
    boss = Agent(
        "boss", model=ScriptedModel([use("desk", input="go"), lambda p: p.messages[-1].text]), tools=[shop.planner]
    )
    assert (await make_app(boss).run(boss, "go")).output == "1000"


async def replan_and_pay(folder):
    first = plan(CHECK, PAY, step("other", "policy", invoice="B"), step("tell", "broken", ["pay", "other"]))
    shop = Shop(
        folder,
        first,
        plan(step("b", "refund", invoice="B", cents="$other.cents")),
        "ok",
        review=lambda plan: len(plan.steps) == 1,
    )
    async with shop.app as app:
        return (await finish(app, await app.run("desk", "go", id="r"))).output, shop.paid


async def test_it_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(replan_and_pay, tmp_path):
        assert await replan_and_pay(folder) == ("ok", ["A 500", "B 500"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": [("policy", "ghost")]}, "pairs of two"),
        ({"max_steps": 0}, "max_steps"),
        ({"rules": print}, "rules="),
        ({"surprise": [print]}, "surprise="),
    ],
)
def test_mistakes_are_refused_when_it_is_built(tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        Shop(tmp_path, **options)


@pytest.mark.parametrize(("cents", "plans"), [(100, 2), (500, 1)])
async def test_an_edit_sends_the_writes_that_follow_it_back_to_the_model(tmp_path, cents, plans):
    mailed = []

    @tool.write(gates=[allow_all])
    async def email(cents: int) -> None:
        mailed.append(cents)

    first, second = plan(CHECK, PAY, step("tell", "email", ["pay"], cents=500)), plan(step("tell", "email", cents=100))
    shop = Shop(tmp_path, *[first, second][:plans], "Done.", gates=[lambda call: ask("large")], tools=[email])
    async with shop.app as app:
        await app.run("desk", "refund A", id="r")
        await app.approve((await app.approvals())[0].id, by="finance", args={"cents": cents})
        assert (await app.resume("r")).output == "Done."
    assert (shop.paid, mailed) == ([f"A {cents}"], [cents])
    assert ("from 500 to 100" in shop.told[1]) == (plans == 2)
