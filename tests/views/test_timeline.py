import operator
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated
from uuid import UUID, uuid4

import pytest
from pydantic import BaseModel, Field

from corridor import Agent, NotFound, StoreError, ToolError, UsageError, allow_all, ask, flow, tool
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.machine import StateMachine, goto
from corridor.testing import ScriptedModel, use
from corridor.views.timeline import Timeline
from tests.support import events_of, finish, sql


class Case(BaseModel):
    invoice: str
    amount: Annotated[Decimal, Field(ge=0)] = Decimal(0)
    log: Annotated[list[str], operator.add] = []


def logs(name, **options):
    return Node(lambda _: {"log": [name]}, name=name, **options)


def refunds(calls, key=None, **options):
    @tool.read
    def owed(invoice: str) -> Decimal:
        calls.append("owed")
        return Decimal("7.50")

    @tool.write(gates=[allow_all], key=key)
    def pay(invoice: str, amount: Decimal) -> None:
        calls.append(f"pay {amount}")

    nodes = [logs("open"), Node(owed, into="amount"), pay, logs("decline")]
    route = Route(lambda case: case.amount > 0, {True: "pay", False: "decline"})
    edges = {START: "open", "open": "owed", "owed": route, "pay": END, "decline": END}
    return Graph("refunds", Case, nodes, edges, **options)


async def timeline_after(app, flow, input=None):
    await app.run(flow, input, id="r")
    return await Timeline.of(app, "r")


@pytest.fixture
def calls():
    return []


@pytest.fixture
async def past(make_app, calls):
    return await timeline_after(make_app(refunds(calls)), "refunds", {"invoice": "INV-1"})


def test_checkpoints_and_their_states_are_read_without_running_anything(past, calls):
    seen = [(p.kind, p.name, str(past.state_at(p.at).amount), past.state_at(p.at).log) for p in past.checkpoints]
    assert seen == [
        ("start", "refunds", "0", []),
        ("node", "open", "0", ["open"]),
        ("read", "owed", "0", ["open"]),
        ("node", "owed", "7.50", ["open"]),
        ("write", "pay", "7.50", ["open"]),
        ("node", "pay", "7.50", ["open"]),
        ("end", "done", "7.50", ["open"]),
    ]
    assert calls == ["owed", "pay 7.50"]


async def test_a_change_of_state_takes_another_route_and_shows_in_the_diff(make_app, past, calls):
    fork = await past.fork("owed", state={"amount": "0", "log": ["edited"]})
    assert fork.output == Case(invoice="INV-1", log=["edited", "decline"])
    assert calls == ["owed", "pay 7.50"]
    forked = await Timeline.of(make_app(refunds(calls)), fork.id)
    assert forked.state_at("owed").log == ["edited"]
    assert [p.name for p in forked.checkpoints if p.changed] == ["owed"]
    diff = past.diff(forked)
    assert diff.state == {"amount": (Decimal("7.50"), 0), "log": (["open"], ["edited", "decline"])}
    names = [(a and a.name, b and b.name) for a, b in diff.checkpoints]
    assert names == [("owed", "owed"), ("pay", None), ("pay", None), (None, "decline"), ("done", "done")]
    assert not past.diff(past)
    assert (await forked.fork("decline", state={"invoice": "INV-2"})).output.log == ["edited", "decline"]


@pytest.mark.parametrize("key", [None, ["invoice"]])
async def test_no_fork_from_any_checkpoint_pays_again_unasked(make_app, calls, key):
    app = make_app(refunds(calls, key))
    past = await timeline_after(app, "refunds", {"invoice": "INV-1"})
    statuses = [(await past.fork(point.at)).status for point in past.checkpoints]
    assert statuses == ["done" if key else "waiting"] * 4 + ["done"] * 3
    changed = await past.fork(changes={"/owed#0/owed#0": "9"})
    assert changed.status == ("failed" if key else "waiting")
    assert [call for call in calls if call != "owed"] == ["pay 7.50"]
    if not key:
        await app.approve((await app.approvals())[-1].id, by="finance")
        await app.resume(changed.id)
        assert calls[-1] == "pay 9"


@pytest.mark.parametrize(
    ("input", "given"), [(None, {"invoice": "1"}), ("invoice", "1"), (["invoice"], {"invoice": "1"})]
)
async def test_the_state_at_the_start_is_the_input(make_app, calls, input, given):
    past = await timeline_after(make_app(refunds(calls, input=input)), "refunds", given)
    assert (await past.fork(state={"invoice": "2"}, writes="gates")).output.invoice == "2"


@pytest.mark.parametrize(
    ("at", "options", "words"),
    [
        ("owed", {"state": {"amuont": 1}}, "names 'amuont'"),
        ("owed", {"state": {"amount": -1}}, "greater than or equal"),
        ("/owed#0/owed#0", {"state": {"amount": 1}}, "fork at a node that succeeded"),
        (None, {"changes": {"/owed#0/owed#0": "lots"}}, "valid decimal"),
        (None, {"changes": {"owed": 3}}, "must be a dict of fields"),
        (None, {"changes": {"/pay#0/pay#0": None}}, "is a fact"),
        (None, {"changes": {"start": {}}}, "invoice: Field required"),
        ("open", {"changes": {"owed": {}}}, "comes after the fork"),
        ("pay", {"changes": {"/owed#0/owed#0": 1}}, "would do nothing"),
        ("owed", {"changes": {"start": {"invoice": "2"}}}, "fork at event 1"),
        ("nowhere", {}, "has no checkpoint 'nowhere'"),
        (999, {}, "has the events 1 to"),
        (True, {}, "has the events 1 to"),
    ],
)
async def test_a_bad_change_is_refused_before_the_fork_exists(make_app, past, at, options, words):
    with pytest.raises(UsageError, match=re.escape(words)):
        await past.fork(at, **options)
    assert len(await make_app().runs()) == 1


async def test_a_persons_decision_is_not_carried_over_to_a_changed_state(make_app):
    app = make_app(Graph("g", Case, [logs("draft"), logs("send", review="Send?")]))
    await finish(app, await app.run("g", {"invoice": "1"}, id="r"))
    past = await Timeline.of(app, "r")
    with pytest.raises(UsageError, match="rests on the old result"):
        await past.fork("send", changes={"draft": {"log": ["other"]}})
    assert (await past.fork(changes={"draft": {"log": ["other"]}})).status == "waiting"


async def test_states_and_forks_within_parallel_branches_and_nested_graphs(make_app):
    inner = Graph("inner", Case, [logs("x"), logs("y")], output=lambda case: case.log)
    nodes = [logs("a"), logs("a2"), Node(inner, into="log"), logs("join", join=True)]
    edges = {START: ["a", "inner"], "a": "a2", "a2": "join", "inner": "join", "join": END}
    past = await timeline_after(make_app(Graph("g", Case, nodes, edges)), "g", {"invoice": "1"})
    whole = ["a", "a2", "x", "y", "join"]
    assert [past.state_at(name).log for name in ("a2", "x", "inner", "join")] == [whole[:2], ["x"], ["x", "y"], whole]
    assert (await past.fork("x", state={"log": ["z"]})).output.log == ["a", "a2", "z", "y", "join"]
    for point in past.checkpoints:
        assert (await past.fork(point.at)).output.log == whole


@pytest.mark.parametrize(
    ("edges", "options"),
    [
        ({START: "a", "a": Route("invoice", ["b"]), "b": END}, {}),
        ({START: "a", "a": Route(lambda _: 1 / 0, ["b"]), "b": END}, {}),
        ({START: "a", "a": "b", "b": END}, {"max_transitions": 1}),
    ],
)
async def test_the_state_of_a_run_that_stopped_between_nodes_can_be_read(make_app, edges, options):
    graph = Graph("g", Case, [logs("a"), logs("b")], edges, **options)
    past = await timeline_after(make_app(graph), "g", {"invoice": "1"})
    assert past.checkpoint("end").error
    assert past.state_at("end").log == past.state_at("a").log == ["a"]


async def test_a_stages_choice_stands_unless_changed_to_another_legal_one(make_app):
    stages = [Node(lambda _: goto("yes"), name="judge"), logs("yes"), logs("no")]
    machine = StateMachine("m", Case, stages, {START: "judge", "judge": ["yes", "no"], "yes": END, "no": END})
    past = await timeline_after(make_app(machine), "m", {"invoice": "1"})
    assert (await past.fork("judge", state={"log": ["set"]})).output.log == ["set", "yes"]
    assert (await past.fork(changes={"judge": goto("no")})).output.log == ["no"]
    with pytest.raises(UsageError, match="illegal transition"):
        await past.fork(changes={"judge": goto(END)})


async def test_an_agents_tool_result_or_reply_can_be_changed(make_app):
    @tool.read
    def balance() -> int:
        return 5

    agent = Agent("a", model=ScriptedModel([use("balance"), lambda p: f"It is {p.messages[-1].text}"]), tools=[balance])
    past = await timeline_after(make_app(agent), agent, "How much?")
    assert past.state_at("balance") is None
    assert (await past.fork(changes={"balance": 9})).output == "It is 9"
    assert (await past.fork(changes={"/model#0": "No idea"})).output == "No idea"
    with pytest.raises(UsageError, match="must be text"):
        await past.fork(changes={"model": 1})


async def test_a_fork_of_a_run_that_failed_and_was_retried_keeps_every_write_in_its_place(make_app):
    sent, broken = [], [1, 1]

    @tool.write(gates=[allow_all])
    def send(text: str) -> None:
        sent.append(text)

    @tool.read
    def lookup() -> None:
        if broken and broken.pop():
            raise ToolError("down")

    @flow
    async def job(run) -> None:
        await run.call(send, "hello")
        try:
            await run.scope("look", lambda run: run.call(lookup), retries=1)
        except ToolError:
            await run.step("log", str)
            raise
        await run.call(send, "done")

    app = make_app(job)
    assert (await app.run(job, id="r")).status == "failed"
    assert (await app.resume("r")).status == "done"
    events = await events_of(app, "r")
    assert (await app.fork("r", at=len(events))).status == "done"
    for event in events:
        assert (await app.fork("r", at=event.seq)).status in ("done", "waiting", "failed")
    assert sent == ["hello", "done"]


async def test_changed_code_says_that_it_cannot_rebuild_the_state(make_app, past):
    other = await Timeline.of(make_app(Graph("refunds", Case, [logs("owed"), logs("open")])), "r")
    with pytest.raises(UsageError, match="cannot be rebuilt with this code"):
        other.state_at("owed")


async def test_another_tenants_run_and_a_tampered_one_are_refused(make_app, past, tmp_path):
    with pytest.raises(NotFound):
        await Timeline.of(make_app(), "r", tenant="other")
    sql(tmp_path / "corridor.db", "update events set path = '/x#0' where type = 'read.done'")
    with pytest.raises(StoreError, match="cannot be read back"):
        await Timeline.of(make_app(), "r")


class Numbered(BaseModel):
    invoice: str
    reference: UUID = Field(default_factory=uuid4)


@dataclass
class PlainNumbered:
    invoice: str
    reference: UUID = field(default_factory=uuid4)


@pytest.mark.parametrize("kind", [Numbered, PlainNumbered])
@pytest.mark.parametrize("as_tool", [False, True])
async def test_a_generated_default_keeps_its_value_on_resuming_and_in_the_past(make_app, calls, kind, as_tool):
    @tool.write(gates=[lambda: ask("sure?")])
    def pay(reference: UUID) -> None:
        calls.append(reference)

    graph = Graph("paying", kind, [pay], input=None if as_tool else "invoice")
    agent = Agent("clerk", model=ScriptedModel([use("paying", invoice="A"), "paid"]), tools=[graph])
    app = make_app(agent if as_tool else graph)
    await app.run(agent if as_tool else graph, "A", id="r")
    [request] = await app.approvals()
    await app.approve(request.id, by="finance")
    assert (await app.resume("r")).status == "done"
    past = await Timeline.of(app, "r")
    assert {past.state_at(at).reference for at in (["pay"] if as_tool else ["start", "pay", "end"])} == set(calls)
    assert len(calls) == 1
