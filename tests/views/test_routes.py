"""The path that the Flow tab draws is the one that the run took, in every shape."""

from collections import Counter

import pytest
from pydantic import BaseModel

from corridor import (
    Agent,
    App,
    Budget,
    Concurrent,
    ControlLoop,
    Conversation,
    Council,
    Handoff,
    ModelError,
    Planner,
    Run,
    Sequential,
    Supervisor,
    Swarm,
    ToolError,
    allow,
    deny,
    flow,
    majority,
    tool,
)
from corridor.server.redaction import redact_event
from corridor.shapes.council import Verdict
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.supervisor import Worker
from corridor.testing import ScriptedModel, use
from corridor.views.routes import routes_of
from corridor.views.trace import build_trace
from tests.support import events_of


@tool.read
async def look(item: str) -> str:
    """Look at an item."""
    if item == "bad":
        raise ToolError("there is no such item")
    return "fine"


@tool.write
async def pay(item: str) -> str:
    """Pay for an item."""
    return "paid"


def agent(name, *script, **options):
    return Agent(name, model=ScriptedModel(list(script)), **options)


def edges(*paths):
    """Each path is names with spaces between them."""
    return Counter(pair for path in paths for pair in zip(path.split(), path.split()[1:], strict=False))


@pytest.fixture
def routes(tmp_path):
    async def run(shape, input="go"):
        async with App([shape], tmp_path / "corridor.db") as app:
            journal = await events_of(app, (await app.run(shape, input, context={"customer": "c"})).id)
        found = routes_of(shape, build_trace(journal))
        for_end_user = routes_of(shape, build_trace(redact_event(event, shape) for event in journal))
        assert list(map(taken, for_end_user)) == list(map(taken, found))
        return found

    return run


def taken(route):
    found = Counter()
    for edge, times in route.taken.items():
        assert edge in route.structure.edges
        found[edge.source.strip("()"), edge.target.strip("()")] += times
    return found


def stands_at(route):
    return {visit.node.strip("()"): visit.status for visit in route.visits if visit.status != "done"}


def worker(member, **options):
    return Worker(member, does="work", returns="a result", does_not="rest", **options)


async def test_a_supervisor_that_delegates_hands_off_and_is_sent_back(routes):
    lead = agent("lead", "Done!", use("billing", input="a"), use("transfer_to_legal"), "Done now.")
    billing = agent("billing", use("look", item="a"), "seen", tools=[look])
    legal, idle = agent("legal", use("transfer_to_lead", reason="not mine")), agent("idle")

    def complete(progress):
        return allow() if progress.delegations else deny("nobody has looked")

    workers = [worker(billing), worker(legal, handoff=True), worker(idle)]
    team, inner = await routes(Supervisor("desk", workers, lead=lead, complete=complete))
    assert taken(team) == edges("start lead complete lead legal lead complete end", "lead billing")
    assert taken(inner) == edges("start billing end", "billing look")


async def test_a_supervisor_whose_worker_answers_and_one_that_waits_in_a_worker(routes):
    legal = worker(agent("legal", "Mine."), handoff=True)
    [team] = await routes(Supervisor("desk", [legal], lead=agent("lead", use("transfer_to_legal"))))
    assert taken(team) == edges("start lead legal complete end")
    payer = worker(agent("payer", use("pay", item="a"), tools=[pay]))
    team, _ = await routes(Supervisor("held", [payer], lead=agent("lead", use("payer", input="a"))))
    assert taken(team) == edges("start lead payer")
    assert stands_at(team) == {"lead": "waiting", "payer": "waiting"}


class Count(BaseModel):
    n: int = 0
    a: int = 0
    b: int = 0


def node(name, update=lambda state: {}, **options):
    async def work(state: Count):
        return update(state)

    return Node(work, name=name, **options)


def broken(state):
    raise ValueError("no")


async def test_a_graph_shows_the_branch_that_it_chose_among_nodes_that_all_ran(routes):
    nodes = [node("first"), node("second", lambda state: {"n": state.n + 1}), node("third")]
    wiring = {
        START: "first",
        "first": Route(lambda state: state.n, {0: "second", 9: "third"}, fallback="second"),
        "second": Route(lambda state: state.n < 3, {True: "first", False: "third"}),
        "third": Route(lambda state: state.n, {3: END, 0: "first", 1: "second"}),
    }
    [route] = await routes(Graph("loop", Count, nodes=nodes, edges=wiring), Count())
    assert taken(route) == edges("start first second first second first second third end")
    assert {edge.kind for edge in route.taken if edge.source == "first"} == {"route", "fallback"}


async def test_a_graph_takes_an_error_edge_in_place_of_the_usual_one_and_fans_out(routes):
    nodes = [node("risky", broken, on_error="mend"), node("mend"), node("split"), node("left"), node("right")]
    wiring = {START: "risky", "risky": "split", "mend": "split", "split": ["left", "right"], "left": END, "right": END}
    [route] = await routes(Graph("errors", Count, nodes=nodes, edges=wiring), Count())
    assert taken(route) == edges("start risky mend split left end", "split right end")
    assert stands_at(route) == {"risky": "failed"}


def plan(*items, tool="look", **more):
    return {"steps": [{"id": item, "tool": tool, "args": {"item": item}} for item in items], **more}


@pytest.mark.parametrize(
    ("script", "options", "paths", "stopped"),
    [
        (
            [plan("a", tool="nope"), plan("bad"), plan("b", "c"), "Seen."],
            {},
            ["start plan validate plan validate execute plan validate execute finish end", *["execute look"] * 3],
            {},
        ),
        ([plan(), "Nothing."], {"review": True}, ["start plan validate execute finish end"], {}),
        ([plan("a")], {"review": True}, ["start plan validate review"], {"review": "waiting"}),
        ([plan("a", tool="pay")], {}, ["start plan validate execute pay"], {"execute": "waiting", "pay": "waiting"}),
        (
            [plan("a")],
            {"budget": Budget(steps=1)},
            ["start plan validate execute finish", "execute look"],
            {"finish": "gave_up"},
        ),
        (
            [plan("bad")],
            {"budget": Budget(steps=1)},
            ["start plan validate execute plan", "execute look"],
            {"plan": "gave_up"},
        ),
    ],
)
async def test_a_planner_shows_each_return_and_where_it_stopped(routes, script, options, paths, stopped):
    [route] = await routes(Planner("plans", model=ScriptedModel(script), tools=[look, pay], **options))
    assert taken(route) == edges(*paths)
    assert stopped.items() <= stands_at(route).items()


async def test_a_control_loop_shows_a_rejection_and_each_round(routes):
    def intent(*kinds):
        return {"subgoal": "see", "evidence": [{"kind": kind, "about": {"item": "a"}} for kind in kinds]}

    script = [intent("nope"), intent("look"), intent(), "Seen."]
    [route] = await routes(ControlLoop("loop", model=ScriptedModel(script), tools=[look]))
    assert taken(route) == edges("start plan route plan route verify plan finish end", "route look")


async def test_teams_that_pass_one_task_along(routes):
    triage = agent("triage", use("transfer_to_billing"))
    billing = agent("billing", use("transfer_to_triage", reason="not mine"))
    desk = Handoff("desk", [billing, agent("idle")], router=triage, fallback=agent("general", "Hello."), max_returns=0)
    assert taken((await routes(desk))[0]) == edges("start triage billing general end")
    peers = [agent("a", use("transfer_to_b")), agent("b", use("transfer_to_c")), agent("c", "C"), agent("d")]
    assert taken((await routes(Swarm("swarm", peers, fallback=peers[3])))[0]) == edges("start a b c end")
    twice, stuck = agent("twice", "Once."), agent("stuck", ModelError("down"))
    [route] = await routes(Sequential("line", [twice, twice, stuck, agent("never")]))
    assert taken(route) == edges(" ".join(["start", *(node.name for node in route.structure.nodes[:3])]))
    chat = Conversation("chat", agent("helper", use("look", item="a"), "Hi.", tools=[look]), entity="customer")
    assert list(map(taken, await routes(chat))) == [edges("start helper end"), edges("start helper end", "helper look")]


async def test_only_members_that_answered_lead_to_the_merge(routes):
    judges = [agent("a", "yes"), agent("b", "yes"), agent("c", ModelError("down"))]
    [route] = await routes(Concurrent("vote", judges, merge=majority))
    assert taken(route) == edges("start a merge end", "start b merge", "start c")
    members = [agent(name, {"vote": "approve", "reason": "fine"}, output=Verdict) for name in "ab"]
    [route] = await routes(Council("council", members, budget=Budget(steps=4)))
    assert taken(route) == edges("start a synthesis end", "start b synthesis")


async def test_a_call_that_the_code_does_not_declare_is_drawn(routes):
    tools = {"any": look}

    @flow
    async def indirect(run: Run, input: str) -> str:
        return await run.call(tools["any"], item=input)

    assert taken((await routes(indirect))[0]) == edges("start indirect end", "indirect look")
