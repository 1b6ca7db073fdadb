import asyncio
import contextlib
import json
import operator
import random
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, model_validator

from corridor import Agent, App, Budget, ToolError, allow_all, flow, tool
from corridor.shapes.graph import END, START, Graph, Node, Replace, Route
from corridor.shapes.graph.state import StateType
from corridor.store.sqlite_file import SqliteFile
from corridor.testing import ScriptedModel, use
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in


class State(BaseModel):
    text: str = ""
    count: int = 0
    log: Annotated[list[str], operator.add] = []
    numbers: list[int] = []
    problem: str = ""


def logs(name, **options):
    async def work(state):
        return {"log": [name]}

    return Node(work, name=name, **options)


def fails(name, error, **options):
    async def work(state):
        raise error

    return Node(work, name=name, **options)


def count(state):
    return {"count": state.count + 1}


async def run_graph(make_app, nodes, edges=None, input=None, state=State, **options):
    graph = Graph("g", state, nodes, edges, **options)
    return await make_app(graph).run(graph, {} if input is None else input)


async def test_functions_tools_and_flows_are_nodes(make_app):
    @tool.read
    def length(text: str) -> int:
        return len(text)

    @flow
    async def double(run, n: int) -> list[int]:
        return [n, n]

    writer = Agent("writer", model=ScriptedModel(["written"]))
    nodes = [Node(writer, input="text", into="text"), Node(length, into="count"), count]
    result = await run_graph(make_app, [*nodes, Node(double, input=lambda s: s.count, into="numbers")])
    assert result.output == State(text="written", count=8, numbers=[8, 8])
    assert result.usage.steps == 1


async def test_a_flow_that_takes_no_input_is_a_node(make_app):
    @flow
    async def constant(run) -> int:
        return 3

    assert (await run_graph(make_app, [Node(constant, into="count")])).output.count == 3


async def test_input_and_output_can_be_fields_or_functions(make_app):
    def price(state) -> Decimal:
        return Decimal(state.count)

    one = Graph("one", State, [count], input="count", output=price)
    some = Graph("some", State, [count], input=["count", "text"], output="count")
    app = make_app(one, some)
    assert repr((await app.run(one, 4)).output) == "Decimal('5')"
    assert (await app.run(some, {"count": 1})).output == 2


class Topic(Enum):
    BILLING = "billing"


@pytest.mark.parametrize(
    ("value", "reached"),
    [("billing", "billing"), (Topic.BILLING, "billing"), ("other", "person"), (["billing", "tech"], "person")],
)
async def test_a_route_takes_its_case_or_its_fallback(make_app, value, reached):
    edges = {START: Route(lambda _: value, ["billing", "tech"], fallback="person")}
    names = ["billing", "tech", "person"]
    result = await run_graph(make_app, [logs(name) for name in names], edges | dict.fromkeys(names, END))
    assert result.output.log == [reached]
    [note] = await events_of(make_app(), result.id, "note.done")
    assert note.data["value"] == {"source": START, "target": reached, "reason": reached.replace("person", "fallback")}


async def test_a_route_with_no_fallback_fails_and_resumes_once_it_has_one(make_app):
    def build(**fallback):
        return Graph("g", State, [count], {START: "count", "count": Route("text", {"a": END}, **fallback)})

    result = await make_app(build()).run("g", {"text": "z"})
    assert result.status == "failed"
    assert "gave 'z'" in result.reason and "fallback=" in result.reason
    assert (await make_app(build(fallback=END)).resume(result.id)).output.count == 1


async def test_a_cycle_ends_at_the_transition_limit_with_its_state(make_app):
    edges = {START: "count", "count": Route(lambda _: True, {True: "count", False: END})}
    result = await run_graph(make_app, [count], edges, max_transitions=7)
    assert result.status == "gave_up"
    assert "max_transitions" in result.reason
    assert result.report.partial["count"] == 7
    assert result.report.remaining == ["the node count"]


async def test_a_node_past_its_visits_takes_its_error_edge(make_app):
    nodes = [Node(count, visits=3, on_error="person", error_into="problem"), logs("person")]
    result = await run_graph(make_app, nodes, {START: "count", "count": "count", "person": END})
    assert result.output == State(count=3, log=["person"], problem="the node 'count' has had its 3 visits")


async def test_a_retry_repeats_the_failure_and_not_the_write_before_it(make_app):
    paid, tries = [], []

    @tool.write(gates=[allow_all])
    async def pay() -> None:
        paid.append(1)

    async def flaky(run, state):
        await run.call(pay)
        tries.append(1)
        if len(tries) < 3:
            raise ConnectionError("down")
        return {"count": len(tries)}

    assert (await run_graph(make_app, [Node(flaky, retries=2)])).output.count == 3
    assert paid == [1]


async def test_a_timeout_takes_the_error_edge(make_app):
    async def hang(state):
        await asyncio.Event().wait()

    nodes = [Node(hang, timeout=0.01, on_error="sorry", error_into="log"), logs("sorry")]
    result = await run_graph(make_app, nodes, {START: "hang", "hang": END, "sorry": END})
    assert result.output.log == ["the budget of 0.01 seconds is spent", "sorry"]


async def test_a_failed_graph_resumes_at_the_node_that_failed(make_app):
    failed = await run_graph(make_app, [count, fails("b", ToolError("down")), logs("c")])
    assert (failed.status, failed.reason) == ("failed", "down")
    mended = Graph("g", State, [fails("count", AssertionError()), logs("b"), logs("c")])
    assert (await make_app(mended).resume(failed.id)).output == State(count=1, log=["b", "c"])


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda s: {"cuont": 1}, "names 'cuont', but State has the fields"),
        (lambda s: {"count": "many"}, "count: Input should be a valid integer"),
        (lambda s: "text", "into='field'"),
        (lambda s: s.log.append("x"), "changed in place"),
        (lambda s: s.numbers.__setitem__(0, 9), "changed in place"),
        (lambda s: setattr(s, "count", 9) or s, "changed in place"),
    ],
)
async def test_a_bad_update_fails_the_run_and_takes_no_error_edge(make_app, work, words):
    result = await run_graph(make_app, [Node(work, name="n", on_error=END)], input={"numbers": [1]})
    assert result.status == "failed"
    assert words in result.reason


async def test_a_states_own_rules_hold_after_every_update(make_app):
    class Capped(BaseModel):
        left: Annotated[int, operator.add, Field(ge=0)] = 1

    class Ordered(BaseModel):
        low: int = 0
        high: int = 0

        @model_validator(mode="after")
        def check(self):
            if self.low > self.high:
                raise ValueError("low is above high")
            return self

    def nodes(*updates):
        return [Node(lambda _, update=update: update, name=f"n{i}") for i, update in enumerate(updates)]

    assert (await run_graph(make_app, nodes({"left": -1}), state=Capped)).output.left == 0
    assert "greater than or equal" in (await run_graph(make_app, nodes({"left": -2}), state=Capped)).reason
    assert (await run_graph(make_app, nodes({"low": 1, "high": 2}), state=Ordered)).status == "done"
    assert "low is above" in (await run_graph(make_app, nodes({"low": 1}, {"high": 2}), state=Ordered)).reason


@dataclass(frozen=True)
class Exact:
    amount: Decimal = Decimal(0)
    when: datetime | None = None
    topic: Topic | None = None
    raw: Annotated[list[bytes], operator.iadd] = field(default_factory=list)


async def test_a_dataclass_state_comes_back_exactly_after_a_wait(make_app):
    wanted = Exact(Decimal("1.50"), datetime(2026, 1, 2, tzinfo=UTC), Topic.BILLING, [b"\0"])
    nodes = [
        Node(lambda _: {"raw": [b"old"]}, name="add"),
        Node(lambda s: replace(wanted, raw=s.raw), name="copy"),
        Node(lambda _: {"raw": Replace([b"\0"])}, name="reset", review="Go on?"),
    ]
    waiting = await run_graph(make_app, nodes, state=Exact)
    assert repr((await finish(make_app(Graph("g", Exact, nodes)), waiting)).output) == repr(wanted)


# Parallel branches


async def test_a_fast_branch_does_not_wait_for_a_slow_one_nor_a_join_for_an_unrelated_one(make_app):
    arrived = asyncio.Event()

    async def slow(state):
        await arrived.wait()
        return {"log": ["slow"]}

    async def early(state):
        arrived.set()
        return {"text": "+".join(state.log)}

    nodes = [slow, logs("a"), logs("a2"), logs("b"), Node(early, join=True), logs("late", join=True)]
    edges = {START: ["slow", "a", "b"], "a": ["a2", "late"], "a2": "early", "b": "early", "slow": "late"}
    result = await run_graph(make_app, nodes, edges | {"early": END, "late": END})
    assert result.output.text == "a+a2+b"
    assert sorted(result.output.log) == ["a", "a2", "b", "late", "slow"]


@pytest.mark.parametrize("seed", range(8))
async def test_the_state_does_not_depend_on_the_order_in_which_branches_end(make_app, seed):
    chance = random.Random(seed)

    def dawdles(name, **options):
        async def work(state):
            for _ in range(chance.randrange(60)):
                await asyncio.sleep(0)
            return {"log": [f"{name}{len(state.log)}"]}

        return Node(work, name=name, **options)

    nodes = [*map(dawdles, "sabcd"), dawdles("j", join=True), dawdles("k", join=True)]
    again = Route(lambda s: len(s.log) < 8, {True: "s", False: END})
    edges = {START: "s", "s": ["a", "b", "c"], "a": "j", "b": "j", "c": "d", "d": "k", "j": "k", "k": again}
    result = await run_graph(make_app, nodes, edges)
    assert " ".join(result.output.log) == "s0 a1 b1 j3 c1 d2 k6 s7 a8 b8 j10 c8 d9 k13"


@pytest.mark.parametrize("seed", range(60))
def test_in_any_acyclic_graph_a_node_starts_once_its_predecessors_end_and_sees_just_its_ancestors(seed):
    chance, names = random.Random(seed), list("abcdefghi")
    before = {
        name: chance.sample([START, *names[:i]], min(i + 1, chance.randint(1, 3))) for i, name in enumerate(names)
    }
    edges = {source: [name for name in names if source in before[name]] or END for source in [START, *names]}
    graph = Graph("g", State, [logs(name, join=len(before[name]) > 1) for name in names], edges)
    ancestors = {START: set()}
    for name in names:
        ancestors[name] = set().union(*({other} | ancestors[other] for other in before[name])) - {START}
    results = set()
    for _ in range(10):
        traversal, ended = graph.traversal(State()), {START}
        traversal.start()
        while traversal.take() or traversal.running:
            running = list(traversal.running.values())
            assert sorted(v.node for v in running) == [n for n in names if n not in ended and ended >= set(before[n])]
            visit = chance.choice(running)
            assert sorted(visit.branch.state.log) == sorted(ancestors[visit.node])
            traversal.finish(visit, {"log": [visit.node]})
            ended.add(visit.node)
        results.add(tuple(traversal.result().log))
    assert [sorted(log) for log in results] == [names]


async def test_a_join_waits_for_a_branch_that_loops_and_not_for_one_that_turned_away(make_app):
    nodes = [count, logs("body"), logs("quick"), logs("away"), logs("join", join=True)]
    edges = {
        START: ["count", "quick", "away"],
        "count": Route(lambda s: s.count < 3, {True: "body", False: "join"}),
        "body": "count",
        "quick": "join",
        "away": Route("text", {"stay": "join"}, fallback=END),
        "join": END,
    }
    assert (await run_graph(make_app, nodes, edges)).output.log == ["body", "body", "quick", "join", "away"]


@pytest.mark.parametrize(
    ("first", "second", "fix"),
    [
        ({"count": 1}, {"count": 1}, "give it a reducer"),
        ({"log": Replace([])}, {"log": ["x"]}, "its own addition"),
        ({"log": ["x"]}, {"log": Replace([])}, "its own addition"),
    ],
)
async def test_conflicting_updates_are_an_error(make_app, first, second, fix):
    nodes = [Node(lambda _: first, name="a"), Node(lambda _: second, name="b")]
    result = await run_graph(make_app, nodes, {START: ["a", "b"], "a": END, "b": END})
    assert result.status == "failed"
    assert "'a' and 'b' both set" in result.reason and fix in result.reason


async def test_setting_a_field_again_downstream_is_no_conflict(make_app):
    nodes = [count, Node(count, name="again"), logs("b"), logs("c")]
    edges = {START: ["count", "c"], "count": ["b", "again"], "again": END, "b": END, "c": END}
    assert (await run_graph(make_app, nodes, edges)).output.count == 2


async def test_a_failed_branch_keeps_its_siblings_results_for_the_retry(make_app):
    edges = {START: ["a", "count"], "a": "a2", "a2": "join", "count": "join", "join": END}
    rest = [logs("a2"), logs("join", join=True)]
    failed = await run_graph(make_app, [fails("a", ValueError("bug")), count, *rest], edges)
    assert (failed.status, failed.reason) == ("failed", "ValueError: bug")
    mended = Graph("g", State, [logs("a"), fails("count", AssertionError()), *rest], edges)
    assert (await make_app(mended).resume(failed.id)).output == State(count=1, log=["a", "a2", "join"])


async def test_a_branch_goes_on_while_another_waits_for_a_person(make_app):
    nodes = [logs("a", review="Go on?"), logs("b"), logs("b2")]
    graph = Graph("g", State, nodes, {START: ["a", "b"], "a": END, "b": "b2", "b2": END})
    app = make_app(graph)
    waiting = await app.run(graph, {})
    assert [event.name for event in await events_of(app, waiting.id, "scope.done")] == ["b", "b2"]
    assert (await finish(app, waiting)).output.log == ["a", "b", "b2"]


async def test_each_runs_at_most_limit_items_at_once_retries_them_alone_and_keeps_their_order(make_app):
    active, most, calls = set(), [], []

    async def square(n):
        calls.append(n)
        active.add(n)
        most.append(len(active))
        for _ in range(10 - n):
            await asyncio.sleep(0)
        active.remove(n)
        if n == 2 and calls.count(2) == 1:
            raise ConnectionError
        return n * n

    node = Node(square, each="numbers", into="numbers", limit=3, retries=1)
    assert (await run_graph(make_app, [node], input={"numbers": [1, 2, 3, 4]})).output.numbers == [1, 4, 9, 16]
    assert (max(most), sorted(calls)) == (3, [1, 2, 2, 3, 4])
    assert (await run_graph(make_app, [node])).output.numbers == []


async def test_items_spend_from_the_graphs_budget(make_app):
    node = Node(Agent("a", model=ScriptedModel(["x"])), each=lambda _: list("abcde"), into="log")
    result = await run_graph(make_app, [node], budget=Budget(steps=3))
    assert (result.status, result.usage.steps) == ("gave_up", 3)


# People, and code that changes while they think


async def test_a_reviewer_can_edit_the_state_or_send_it_down_the_error_edge(make_app):
    nodes = [logs("send", review=lambda s: s.count > 5 and "That is a lot", on_error="drop"), logs("drop")]
    app = make_app(Graph("g", State, nodes, {START: "send", "send": END, "drop": END}))
    assert (await app.run("g", {"count": 1})).status == "done"
    edited, rejected = [await app.run("g", {"count": 9, "log": ["old"]}) for _ in range(2)]
    first, second = await app.approvals()
    assert (first.reason, first.args["count"]) == ("That is a lot", 9)
    await app.approve(first.id, by="finance", args={"count": 5, "log": ["new"]})
    await app.reject(second.id, by="finance")
    assert (await app.resume(edited.id)).output == State(count=5, log=["new", "send"])
    assert (await app.resume(rejected.id)).output.log == ["old", "drop"]


async def test_a_finished_node_of_a_nested_graph_does_not_run_again_after_a_wait(make_app):
    ran = []

    async def first(state):
        ran.append(1)
        return {"log": ["first"]}

    async def question(run, state):
        return {"count": await run.ask("How many?", returns=int)}

    outer = Graph("outer", State, [logs("before"), Graph("inner", State, [first, question]), logs("after")])
    waiting = await make_app(outer).run(outer, {})
    app = make_app(outer)
    await app.answer((await app.approvals())[0].id, 3, by="finance")
    assert (await app.resume(waiting.id)).output == State(count=3, log=["before", "first", "after"])
    assert ran == [1]


async def test_a_change_in_place_takes_no_error_edge(make_app):
    async def spoil(state):
        state.count = 7
        raise ValueError("down")

    edges = {START: "spoil", "spoil": END, "mend": END}
    app = make_app(Graph("g", State, [Node(spoil, on_error="mend"), logs("mend")], edges))
    failed = await app.run("g", {})
    assert failed.status == "failed" and "changed in place" in failed.reason


async def test_a_model_that_calls_a_graph_is_not_shown_an_exceptions_text(make_app):
    nodes = [fails("look", RuntimeError("token sk_1"), on_error="mend", error_into="problem"), logs("mend")]
    graph = Graph("g", State, nodes, {START: "look", "look": END, "mend": END}, description="Looks.")
    agent = Agent("a", model=ScriptedModel([use("g"), lambda prompt: prompt.messages[-1].text]), tools=[graph])
    app = make_app(agent)
    assert json.loads((await app.run(agent, "go")).output)["problem"] == "an unexpected error (RuntimeError)"
    assert "sk_1" in (await app.run(graph, {})).output.problem


async def test_a_node_that_has_lost_its_review_blocks_the_run_that_waits_for_it(make_app):
    waiting = await make_app(Graph("g", State, [logs("a", review="Go on?")])).run("g", {})
    assert (await make_app(Graph("g", State, [logs("a")])).resume(waiting.id)).status == "blocked"


async def test_what_a_node_returns_as_it_is_stopped_is_not_its_result(make_app):
    async def slow(state):
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        return {"count": 1}

    app = make_app(Graph("g", State, [slow], budget=Budget(seconds=0.05)))
    result = await app.run("g", {})
    assert result.status == "gave_up"
    assert "scope.done" not in [event.type async for event in app.events(result.id)]


@pytest.mark.parametrize("parallel", [False, True])
@pytest.mark.parametrize("names", [("a", "renamed"), ("renamed", "b")])
async def test_renaming_a_node_blocks_a_waiting_run_until_the_code_is_rolled_back(make_app, names, parallel):
    def build(a, b):
        edges = {START: [a, b], a: END, b: END} if parallel else None
        return make_app(Graph("g", State, [logs(a), logs(b, review="Go on?")], edges))

    waiting = await build("a", "b").run("g", {})
    [request] = await build("a", "b").approvals()
    blocked = await build(*names).resume(waiting.id)
    assert blocked.status == "blocked"
    assert f"'{'b' if names[0] == 'a' else 'a'}" in blocked.reason
    app = build("a", "b")
    assert await app.approve(request.id, by="finance") == "accepted"
    assert (await app.resume(waiting.id)).output.log == ["a", "b"]


async def test_a_waiting_run_resumes_after_its_state_class_moves_and_gains_a_field(make_app):
    class Moved(State):
        currency: str = "EUR"

    nodes = [count, logs("send", review="Send?")]
    waiting = await run_graph(make_app, nodes)
    result = await finish(make_app(Graph("g", Moved, nodes)), waiting)
    assert result.output == Moved(count=1, log=["send"])


# Cost


async def test_storage_grows_with_updates_and_not_with_the_state(make_app):
    async def stored(text, rounds):
        edges = {START: "add", "add": Route(lambda s: len(s.log) < rounds, {True: "add", False: END})}
        result = await run_graph(make_app, [logs("add")], edges, {"text": text}, output="count")
        assert result.status == "done"
        return sum(len(json.dumps(event.data)) for event in await events_of(make_app(), result.id))

    base = await stored("", 100)
    assert await stored("x" * 100_000, 100) - base < 101_000
    assert await stored("", 200) < 2.05 * base


async def test_a_node_costs_one_commit_and_a_fan_out_groups_its_commits(make_app, monkeypatch):
    commits, flush = [], SqliteFile._try_commit
    monkeypatch.setattr(SqliteFile, "_try_commit", lambda self: commits.append(1) or flush(self))

    async def same(n):
        return n

    await run_graph(make_app, [logs(f"n{i}") for i in range(100)])
    assert 100 <= len(commits) <= 110
    commits.clear()
    result = await run_graph(make_app, [Node(same, each=lambda _: range(1000), into="numbers")])
    assert result.output.numbers == list(range(1000))
    assert len(commits) <= 20


# Kills


async def payout(folder):
    ledger = Ledger(folder)

    def find(n):
        return n if str(n) in ledger.lines else None

    @tool.write(gates=[allow_all], reconcile=find)
    async def pay(n: int) -> int:
        ledger.add(n)
        return n

    nodes = [
        count,
        Node(pay, each=lambda s: [s.count, s.count + 10], into="numbers"),
        fails("lookup", ToolError("down"), on_error="backup", retries=1),
        logs("backup"),
        logs("join", join=True, review="Close it?"),
    ]
    edges = {START: "count", "count": ["pay", "lookup"], "pay": "join", "lookup": "join", "backup": "join", "join": END}
    async with App([Graph("g", State, nodes, edges)], store_in(folder)) as app:
        return (await finish(app, await app.run("g", {}, id="r"))).output


async def test_a_graph_survives_a_kill_at_every_boundary(tmp_path):
    async for folder in kill_everywhere(payout, tmp_path):
        assert await payout(folder) == State(count=1, numbers=[1, 11], log=["backup", "join"])
        assert sorted(Ledger(folder).lines) == ["1", "11"]


class Basket(BaseModel):
    items: int = 0

    @cached_property
    def full(self):
        return self.items >= 3


async def test_a_cached_property_of_the_state_follows_its_updates(make_app):
    def add(basket):
        return {"items": basket.items + 1}

    edges = {START: "add", "add": Route(lambda basket: basket.full, {False: "add", True: END})}
    graph = Graph("fill", Basket, [add], edges, output="items", max_transitions=10)
    assert (await make_app(graph).run(graph, Basket())).output == 3


class Tidy(BaseModel, str_strip_whitespace=True, str_max_length=5):
    text: str = ""
    seen: int = 0


async def test_the_rules_in_a_states_config_hold_for_each_update(make_app):
    texts = iter(["far too long", " ok "])
    nodes = [
        Node(lambda _: {"text": next(texts)}, name="write"),
        Node(lambda state: {"seen": len(state.text)}, name="read"),
    ]
    graph = Graph("tidy", Tidy, nodes)
    app = make_app(graph)
    failed = await app.run(graph, Tidy())
    assert "at most 5 characters" in failed.reason
    assert (await app.resume(failed.id)).output == Tidy(text="ok", seen=2)


def test_an_updated_state_is_what_pydantic_would_copy():
    class Bare(BaseModel):
        count: int = 0
        note: str = ""

    old = Bare(note="kept")
    new, usual = StateType(Bare, "graph").apply(old, {"count": 1}), old.model_copy(update={"count": 1})
    assert (new, new.__getstate__(), old) == (usual, usual.__getstate__(), Bare(note="kept"))


class Line(BaseModel):
    cents: int
    tags: dict[str, list[int]] = {}


class Bill(BaseModel):
    lines: list[Line]


@pytest.mark.parametrize(
    "change",
    [
        lambda bill: setattr(bill.lines[-1], "cents", 0),
        lambda bill: bill.lines[700].tags["a"].append(2),
        lambda bill: bill.lines[700].tags.update(b=bill.lines[700].tags.pop("a")),
        lambda bill: bill.lines.reverse(),
        lambda bill: bill.lines.append(bill.lines),
    ],
)
async def test_a_change_in_place_is_noticed_anywhere_in_a_large_state(make_app, change):
    lines = [{"cents": cents, "tags": {"a": [1]}} for cents in range(1, 1001)]
    result = await run_graph(make_app, [Node(change, name="n")], input={"lines": lines}, state=Bill)
    assert (result.status, "changed in place" in result.reason) == ("failed", True)


async def test_an_approvers_edit_to_a_tool_node_reaches_the_nodes_after_it(make_app):
    @tool.write
    async def pay(text: str, count: int) -> str:
        return f"paid {count}"

    def book(state):
        return {"numbers": [state.count]}

    graph = Graph("g", State, [Node(pay, into="problem"), book])
    app = make_app(graph)
    waiting = await app.run(graph, {"text": "B", "count": 9000})
    [request] = await app.approvals()
    await app.approve(request.id, by="finance", args={"count": 7000})
    assert (await app.resume(waiting.id)).output == State(text="B", count=7000, numbers=[7000], problem="paid 7000")
