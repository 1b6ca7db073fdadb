"""The planner states an intent, the router picks the tool, and the verifier goes by evidence."""

from typing import Literal

import pytest
from pydantic import BaseModel

from corridor import App, ControlLoop, ToolError, UsageError, allow_all, ask, tool
from corridor.shapes.control_loop import Source
from corridor.shapes.control_loop.intent import Condition
from corridor.shapes.graph import END, START, Graph
from corridor.testing import ScriptedModel
from corridor.tools.verify import Check
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in


class Stock(BaseModel):
    count: int


def intent(kind, actions=("read",), success=(), approval=False, **about):
    needs = [{"kind": one, "about": about} for one in kind.split()]
    conditions = [dict(zip(["path", "test", "value"], condition, strict=False)) for condition in success]
    return {"subgoal": kind, "evidence": needs, "actions": list(actions), "success": conditions, "approval": approval}


DONE = intent("")
STOCK = intent("stock", item_id="bolt")
ORDER = intent("order", ["write"], item_id="bolt", count="$stock.count")


class Depot:
    def __init__(self, folder, *replies, cache=3, honest=True, gates=(allow_all,), **options):
        self.ledger, self.calls, self.prompts = Ledger(folder), [], []

        @tool.read
        async def from_cache(item_id: str) -> Stock:
            self.calls.append("cache")
            if cache is None:
                raise ToolError("the cache is down")
            return Stock(count=cache)

        @tool.read
        async def from_shelf(item_id: str, site: Literal["north_yard", "dock"] = "dock") -> Stock:
            self.calls.append(f"shelf {site}")
            return Stock(count=7)

        @tool.read
        async def by_barcode(item_id: str, barcode: str = "") -> Stock:
            return Stock(count=0)

        def placed(call):
            return any(line.endswith(call.key) for line in self.ledger.lines)

        check = Check(placed, lambda: True, within=0)

        @tool.write(gates=list(gates), verify=check, reconcile=lambda call: "placed" if placed(call) else None)
        async def place(call, item_id: str, count: int) -> str:
            self.calls.append("place")
            if honest:
                self.ledger.add(item_id, count, call.key)
            return "placed"

        routes = [Source(from_shelf, "stock", 5), Source(from_cache, "stock", 1), Source(place, "order")]
        routes += [
            Source(from_shelf, "audit"),
            Source(by_barcode, "audit"),
            Source(place, "either"),
            Source(from_cache, "either"),
        ]
        script = [lambda prompt, reply=reply: self.prompts.append(prompt) or reply for reply in replies]
        self.loop = ControlLoop("depot", model=ScriptedModel(script), tools=routes, **options)
        self.app = App([self.loop], store=store_in(folder))

    async def run(self):
        async with self.app:
            return await self.app.run("depot", "restock", id="r")

    def told(self, turn):
        return self.prompts[turn].messages[-1].text

    @property
    def orders(self):
        return [line.rpartition(" ")[0] for line in self.ledger.lines]


async def test_the_cheapest_tool_serves_and_each_outcome_is_expected_before_it_is_verified(tmp_path):
    depot = Depot(tmp_path, STOCK, ORDER, DONE, "ordered")
    assert ((await depot.run()).output, depot.calls, depot.orders) == ("ordered", ["cache", "place"], ["bolt 3"])
    async with depot.app as app:
        names = [e.name for e in await events_of(app, "r") if e.type in ("note.done", "read.done", "write.done")]
    assert names[:5] == ["plan", "routed", "expected", "from_cache", "verified"]


async def test_the_planner_sees_no_tool_and_its_context_does_not_grow_with_the_transcript(tmp_path):
    depot = Depot(tmp_path, *[STOCK] * 5, DONE, "ok")
    await depot.run()
    assert {len(prompt.messages) for prompt in depot.prompts[1:6]} == {3}
    assert not depot.prompts[0].tools
    assert "from_cache" not in depot.prompts[0].instructions
    assert "$stock_5" in depot.told(5)


@pytest.mark.parametrize(
    ("first", "cache", "calls"),
    [
        (intent("stock", **{"Item ID": 12, "SITE": "North Yard"}), 3, ["shelf north_yard"]),
        (intent("stock", success=[("stock.count", "at_least", 5)], itemId="bolt"), 3, ["cache", "shelf dock"]),
        (STOCK, None, ["cache", "cache", "shelf dock"]),
    ],
)
async def test_a_dearer_tool_is_used_when_the_cheap_one_is_not_sufficient(tmp_path, first, cache, calls):
    depot = Depot(tmp_path, first, DONE, "ok", cache=cache)
    await depot.run()
    assert (depot.calls, depot.told(1).splitlines()[0]) == (calls, "That subgoal was met.")


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (intent("order", item_id="bolt", count=1), "takes a write"),
        (intent("order order", ["write"], item_id="bolt", count=1), "a subgoal of its own"),
        (intent("audit", item_id="bolt"), "is ambiguous"),
        (intent("stock", item_id="bolt", itemId="nut"), "given twice"),
        (intent("stock", item_id="bolt", tenant="other"), "nothing can provide"),
        (intent("place", ["write"]), "no evidence of the kind"),
        (ORDER, "refers to no result"),
        (intent("stock", success=[("stock.level",)], item_id="bolt"), "not part of what stock gives"),
        (intent("stock", success=[("order",)], item_id="bolt"), "must start with"),
        (STOCK | {"tool": "place"}, "Extra inputs"),
        (DONE, "cannot end without evidence of order"),
    ],
)
async def test_the_router_rejects_rather_than_guesses(tmp_path, bad, message):
    depot = Depot(tmp_path, bad, bad, max_setbacks=2, escalate=False, requires=["order"])
    result = await depot.run()
    assert (result.status, depot.calls, result.report.remaining) == ("gave_up", [], ["gather order"])
    assert message in depot.told(1)


async def test_a_tool_that_reports_success_without_doing_the_work_is_caught(tmp_path):
    depot = Depot(tmp_path, STOCK, ORDER, DONE, "ordered", honest=False)
    assert ((await depot.run()).status, len(depot.prompts), depot.calls) == ("waiting", 2, ["cache", "place"])
    async with depot.app as app:
        assert [request.kind for request in await app.approvals()] == ["in_doubt"]


async def test_a_write_that_misses_its_success_condition_escalates_and_is_not_repeated(tmp_path):
    missed = intent("order", ["write"], [("order", "equals", "shipped")], item_id="bolt", count=1)
    depot = Depot(tmp_path, missed, missed, DONE, "ok")
    await depot.run()
    async with depot.app as app:
        [request] = await app.approvals()
        assert "A write was made" in request.reason
        await app.answer(request.id, "leave it", by="ops")
        assert ((await app.resume("r")).output, depot.orders) == ("ok", ["bolt 1"])
    assert "A person advises: leave it" in depot.told(1)
    assert "already done" in depot.told(2)


async def test_setbacks_in_a_row_go_to_a_person_who_can_stop_it(tmp_path):
    depot = Depot(tmp_path, STOCK, *[intent("ghost")] * 3)
    await depot.run()
    async with depot.app as app:
        [request] = await app.approvals()
        await app.reject(request.id, by="ops")
        result = await app.resume("r")
    assert (result.status, result.report.partial) == ("gave_up", {"stock": {"count": 3}})


@pytest.mark.parametrize("options", [{"approval": True}, {"gates": [lambda: ask("it costs money")]}])
async def test_the_planner_can_call_for_approval_and_cannot_waive_it(tmp_path, options):
    order = ORDER | {"approval": options.get("approval", False)}
    depot = Depot(tmp_path, STOCK, order, DONE, "ok", gates=options.get("gates", [allow_all]))
    assert ((await depot.run()).status, depot.orders) == ("waiting", [])
    async with depot.app as app:
        [request] = await app.approvals()
        await app.approve(request.id, by="ops", args={"count": 2})
        assert ((await app.resume("r")).output, depot.orders) == ("ok", ["bolt 2"])


async def test_rounds_are_bounded(tmp_path):
    result = await Depot(tmp_path, *[STOCK] * 9, max_rounds=4).run()
    assert (result.status, result.usage.steps) == ("gave_up", 4)


@pytest.mark.parametrize(
    ("test", "value", "found", "holds"),
    [
        ("exists", None, 0, True),
        ("exists", None, None, False),
        ("equals", 1, True, False),
        ("differs", "a", "b", True),
        ("at_least", 2, [1, 2], True),
        ("at_least", 2, "1.50", False),
        ("at_most", 2, "nan", False),
        ("at_most", None, 1, False),
        ("contains", {"id": 1}, [{"id": 1, "n": 2}], True),
        ("contains", 1, "1", False),
    ],
)
def test_conditions(test, value, found, holds):
    assert (Condition(path="kind.x", test=test, value=value).unmet_by({"x": found}) is None) == holds


async def restock(folder):
    depot = Depot(folder, STOCK, ORDER, DONE, {"count": 3}, output=Stock, review=True)
    async with depot.app as app:
        return (await finish(app, await app.run("depot", "go", id="r"))).output, depot.orders


async def test_it_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(restock, tmp_path):
        assert await restock(folder) == (Stock(count=3), ["bolt 3"])


def test_mistakes_are_refused_when_it_is_built():
    one, other = (tool.read(name=name)(lambda item: 1) for name in ("one", "other"))
    for options, message in [
        ({"tools": [tool.write(name="unchecked")(lambda: None)]}, "has no check"),
        ({"tools": [Source(one, "stock"), Source(other, "stock")]}, "could never choose"),
        ({"tools": [Source(one, cost=-1)]}, "cost="),
        ({"tools": [one], "requires": ["stock"]}, "requires="),
        ({"tools": []}, "one tool or Source"),
    ]:
        with pytest.raises(UsageError, match=message):
            ControlLoop("loop", model=ScriptedModel([]), **options)


async def test_a_graph_can_be_a_source_of_evidence(make_app):
    class Count(BaseModel):
        item_id: str
        count: int = 0

    async def tally(state: Count):
        return {"count": len(state.item_id)}

    graph = Graph("stock", Count, nodes=[tally], edges={START: "tally", "tally": END})
    first = intent("stock", success=[("stock.count", "equals", 4)], itemId="bolt")
    loop = ControlLoop("loop", model=ScriptedModel([first, DONE, "ok"]), tools=[graph], requires=["stock"])
    assert (await make_app(loop).run(loop, "go")).output == "ok"
