"""Each rule catches a faulty app, and passes the sound ones that most resemble it."""

import enum
import functools
import linecache
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import BaseModel

from corridor import Agent, App, Budget, Call, Flow, Run, after, allow, allow_all, deny, flow, tool, up_to
from corridor.examples.refunds.assistant import SAMPLES, Assistant
from corridor.examples.refunds.billing import load_billing
from corridor.flows.structure import Edge, Structure
from corridor.flows.structure import Node as Spot
from corridor.proof.check import check
from corridor.shapes.concurrent import Concurrent
from corridor.shapes.graph import END, START, Graph, Node, Route
from corridor.shapes.handoff import Handoff
from corridor.shapes.machine import Stage, StateMachine
from corridor.shapes.planner import Planner
from corridor.shapes.sequential import Sequential
from corridor.shapes.supervisor import Supervisor, Worker
from corridor.shapes.swarm import Swarm
from corridor.testing import ScriptedModel, use
from corridor.tools.mcp import McpServer, McpWrite

MODEL = ScriptedModel([AssertionError("check calls no model")])


def agent(name, *tools, **options):
    return Agent(name, model=MODEL, tools=tools, **{"description": f"Does {name}."} | options)


def report(*flows, **options):
    return check(App(flows, **options))


def codes(*flows, **options):
    return [found.code for found in report(*flows, **options).findings]


def only(code, *flows):
    [found] = report(*flows).findings
    assert (found.code, found.file, bool(found.fix)) == (code, __file__, True)
    return found


def line_of(found):
    return linecache.getline(found.file, found.line)


@tool.read
def policy(invoice: str) -> bool:
    """Say whether an invoice may be refunded."""
    return True


@tool.write(gates=[after(policy)], idempotent=True, secrets=["payments"])
def refund(invoice: str) -> None:
    """Refund an invoice."""


@tool.write(gates=[allow_all], idempotent=True)
def email(invoice: str) -> None:
    """Send the customer a copy."""


class Kind(enum.Enum):
    BILLING = "billing"
    OTHER = "other"


class Case(BaseModel):
    invoice: str
    urgent: bool = False
    kind: Kind | None = None
    size: Literal["small", "large"] = "small"
    count: int = 0


def intake(case): ...
def other(case): ...


def graph(nodes, edges):
    return Graph("desk", Case, nodes, edges)


# Writes


def test_an_open_write_is_a_warning_with_its_path():
    desk = agent("desk", agent("mailer", email))
    found = only("open-write", desk)
    assert (found.path, "gates=[allow_all]" in line_of(found)) == (("desk", "mailer", "email"), True)
    assert (report(desk).ok, check(App([desk]), strict=True).ok) == (True, False)


async def notify(run, invoice):
    await run.call(email, invoice)


def test_an_open_write_is_found_through_a_helper():
    @flow
    async def handle(run: Run, text: str):
        await notify(run, text)

    assert only("open-write", handle).path == ("handle", "notify()", "email")


def test_allow_all_is_sound_where_nothing_untrusted_reaches_it():
    @flow
    async def nightly(run: Run):
        await run.call(email, "INV-1")

    guarded = StateMachine("m", Case, [Stage(email, gates=[lambda case: allow()])], {START: "email", "email": END})
    assert codes(nightly, guarded, graph([Node(email, review="Send it?")], None)) == []
    assert codes(graph([email], None)) == ["open-write"]


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, ["no-recovery"]),
        ({"key": ["n"]}, ["no-recovery"]),
        ({"idempotent": True}, []),
        ({"reconcile": lambda: 1}, []),
    ],
)
def test_recovery(options, found):
    @tool.write(**options)
    def pay(n: int):
        """Pay."""

    assert codes(agent("desk", pay)) == found


def test_calling_a_writes_bare_function():
    @flow
    async def sly(run: Run, invoice: str):
        policy.function(invoice)
        refund.function(invoice)

    assert "refund.function" in line_of(only("bypassed-gates", sly))


def test_an_mcp_servers_writes_are_checked_without_starting_it():
    server = McpServer("crm", command=["never-started"], writes={"erase": McpWrite([allow_all], idempotent=True)})
    checked = report(agent("desk", server))
    assert [(found.code, found.path) for found in checked.findings] == [("open-write", ("desk", "crm"))]
    assert (checked.access[0].ways[0].by, "MCP server crm" in checked.unseen[0].what) == ("model", True)


def test_it_says_which_writes_take_turns_with_which_and_how_to_narrow_that():
    def balance(call):
        return allow()

    def write(name, *gates, **options):
        return tool.write(name=name, gates=gates, **options)(lambda account, cents: None)

    remote = {
        "credit": McpWrite([functools.partial(balance)]),
        "note": McpWrite([balance], turns=False),
        "tag": McpWrite([up_to(cents=5)]),
        "book": McpWrite([allow_all], turns=["context.customer"]),
    }
    tools = [
        write("pay", balance, up_to(cents=5), key=["account"]),
        write("hold", balance, turns=["account"]),
        write("mail", balance, turns=False),
        write("tip", up_to(cents=5)),
        write("close", lambda: allow()),
        McpServer("crm", command=["never-started"], writes=remote),
    ]
    turns = {each.tool: each.turns for each in report(agent("desk", *tools)).access if each.turns}
    assert {name: (each.by, each.shared_with) for name, each in turns.items()} == {
        "pay": ((), ("hold", "crm:credit")),
        "hold": (("account",), ("pay", "crm:credit")),
        "close": ((), ()),
        "crm:credit": ((), ("pay", "hold")),
        "crm:book": (("context.customer",), ()),
    }
    assert (turns["pay"].gates, turns["hold"].narrow) == (("balance",), "")
    assert all(way in turns["pay"].narrow for way in ('turns=["account"]', "turns=False", "up_to"))


def test_any_other_source_of_tools_is_listed_as_not_seen():
    class Plugins:
        name = "plugins"

        async def tools(self, run):
            raise AssertionError("check asks no source")

    [unseen] = report(agent("desk", Plugins())).unseen
    assert unseen.what == "the tools that desk gets from plugins are listed at run time"


# Tenants


class Query(BaseModel):
    tenantId: str


@tool.read
def by_tenant(tenant_id: str) -> str:
    """Fetch a tenant's plan."""


@tool.read
def nested(queries: list[Query]) -> str:
    """Search."""


@flow
async def sub_flow(run: Run, query: Query):
    """Search."""


@pytest.mark.parametrize("offered", [by_tenant, nested, sub_flow])
def test_a_tenant_that_the_model_supplies(offered):
    worker = Worker(sub_flow, does="searches", returns="hits", does_not="write")
    assert only("model-tenant", agent("desk", offered)).severity == "error"
    assert codes(Planner("desk", model=MODEL, tools=[offered])) == ["model-tenant"]
    assert codes(Supervisor("desk", [worker], lead=agent("lead"))) == ["model-tenant"]


def test_a_tenant_that_code_passes_on():
    reader = agent("reader", output=Query)

    @flow
    async def from_model(run: Run, text: str):
        query = await run.call(reader, text)
        await run.call(by_tenant, tenant_id=query.tenantId)

    @flow
    async def from_input(run: Run, query: Query):
        await run.call(by_tenant, query.tenantId)

    @flow
    async def built_inside(run: Run, text: str):
        await run.call(Agent("inner", model=MODEL, tools=[by_tenant]), text)

    @flow
    async def from_run(run: Run, text: str):
        await run.call(by_tenant, tenant_id=run.tenant)

    assert "from a model" in only("model-tenant", from_model).message
    assert "from the run's input" in only("model-tenant", from_input).message
    assert (codes(built_inside), codes(from_run)) == (["model-tenant"], [])


def test_names_that_only_resemble_a_tenant():
    @tool.read
    def staff(call: Call, lieutenant: str, customer_id: str, org_id: str, tenant_count: int, max_tenants: int):
        """List staff."""

    @tool.read
    def plan(org_id: str):
        """Show a plan."""

    @tool.write(gates=[lambda call, tenant: allow() if tenant == call.tenant else deny("no")], idempotent=True)
    def held(tenant: str):
        """Close an account."""

    assert codes(agent("desk", staff, held), multi_tenant=True) == codes(agent("desk", plan)) == []
    assert codes(agent("desk", plan), multi_tenant=True) == ["model-tenant"]


# Ordering


async def settle(run, invoice, allowed):
    if allowed:
        await run.call(refund, invoice)


async def never(run: Run, invoice: str):
    await run.call(refund, invoice)


async def too_late(run: Run, invoice: str):
    await run.call(refund, invoice)
    await run.call(policy, invoice)


async def sometimes(run: Run, invoice: str):
    if len(invoice) > 3:
        await run.call(policy, invoice)
    await run.call(refund, invoice)


async def shortcut(run: Run, invoice: str):
    if invoice.startswith("VIP"):
        return await run.call(refund, invoice)
    await run.call(policy, invoice)
    return await run.call(refund, invoice)


async def only_a_helper(run: Run, invoice: str):
    await settle(run, invoice, True)


@pytest.mark.parametrize("function", [never, too_late, sometimes, shortcut, only_a_helper])
def test_code_that_misses_the_required_call(function):
    found = only("missing-call", flow(function))
    assert (found.path[0], found.path[-1]) == (function.__name__, "refund")
    assert "run.call(refund" in line_of(found)


async def in_order(run: Run, invoice: str):
    if await run.call(policy, invoice):
        await run.call(refund, invoice)


async def linked_conditions(run: Run, invoice: str):
    if invoice:
        await run.call(policy, invoice)
    if invoice:
        await run.call(refund, invoice)


async def leaves_otherwise(run: Run, invoice: str):
    if invoice:
        await run.call(policy, invoice)
    else:
        return
    await run.call(refund, invoice)


async def settles_early(run: Run, invoice: str):
    if not invoice:
        return await settle(run, invoice, False)
    return await settle(run, invoice, await run.call(policy, invoice))


async def defined_first(run: Run, invoice: str):
    async def pay(inner: Run):
        await inner.call(refund, invoice)

    await run.parallel([lambda branch: branch.call(policy, invoice)])
    await run.scope("pay", pay)


async def in_a_loop(run: Run, invoices: list[str]):
    for number, invoice in enumerate(invoices):
        if number:
            await run.call(refund, invoices[number - 1])
        await run.call(policy, invoice)


async def chosen_at_run_time(run: Run, invoice: str):
    await run.call(run.deps.checker, invoice)
    await run.call(refund, invoice)


def checked_first(function):
    @functools.wraps(function)
    async def wrapper(run, invoice):
        await run.call(policy, invoice)
        return await function(run, invoice)

    return wrapper


class Desk:
    checker = policy

    async def prepare(self, run, invoice):
        alias = run
        await alias.call(self.checker, invoice)

    async def handle(self, run: Run, invoice: str):
        await self.prepare(run, invoice)
        await run.call(refund, invoice)


def test_decorators_and_methods_are_followed():
    for function in (checked_first(never), Desk().handle):
        checked = report(flow(function))
        assert (checked.findings, checked.unseen, len(checked.access)) == ([], [], 1)


@pytest.mark.parametrize(
    "function",
    [in_order, linked_conditions, leaves_otherwise, settles_early, defined_first, in_a_loop, chosen_at_run_time],
)
def test_code_that_may_well_make_it(function):
    assert codes(flow(function)) == []


def test_what_cannot_be_seen_is_said():
    [unseen] = report(flow(chosen_at_run_time)).unseen
    assert "run.deps.checker" in unseen.what
    assert "run.deps.checker" in line_of(unseen)


def test_an_agent_needs_the_call_among_its_tools_or_before_it():
    payer = agent("payer", refund)

    @flow
    async def outer(run: Run, invoice: str):
        await run.call(policy, invoice)
        await run.call(payer, invoice)

    assert "add policy to the tools of 'payer'" in only("missing-call", payer).fix
    assert codes(agent("both", refund, agent("checker", policy))) == codes(outer) == codes(outer, payer) == []


def test_a_graph_with_a_way_round_the_call():
    edges = {START: "intake", "policy": "refund", "refund": END}
    shortcut = graph([intake, policy, refund], edges | {"intake": Route("urgent", {True: "refund", False: "policy"})})
    assert only("missing-call", shortcut).path == ("desk", "intake", "refund")
    on_error = graph([intake, Node(policy, on_error="refund"), refund], edges | {"intake": "policy"})
    assert "(if policy fails)" in only("missing-call", on_error).path
    assert (
        codes(graph([intake, policy, refund], edges | {"intake": Route("urgent", {True: END, False: "policy"})})) == []
    )


def test_a_join_waits_for_the_call_but_a_sibling_does_not():
    joined = {START: ["policy", "other"], "policy": "refund", "other": "refund", "refund": END}
    assert codes(graph([policy, other, Node(refund, join=True)], joined)) == []
    assert codes(graph([policy, refund], {START: ["policy", "refund"], "policy": END, "refund": END})) == [
        "missing-call"
    ]


def test_a_node_that_decides_in_code_may_be_reached_either_way():
    async def close(run, case):
        await settle(run, case.invoice, case.urgent)

    edges = {START: Route("urgent", {True: "policy", False: "close"}), "policy": "close", "close": END}
    assert codes(graph([policy, close], edges)) == []
    assert codes(graph([close], None)) == ["missing-call"]


def test_order_across_teams():
    checker, payer, human = agent("checker", policy), agent("payer", refund), agent("human")
    workers = [Worker(w, does=w.name, returns="text", does_not="x", handoff=True) for w in (checker, payer)]
    assert codes(Sequential("s", [checker, payer]), Supervisor("t", workers, lead=agent("lead"))) == []
    assert codes(Swarm("s", [checker, payer], human)) == []
    assert codes(Sequential("s", [payer, checker])) == codes(Concurrent("c", [checker, payer])) == ["missing-call"]
    assert codes(Handoff("h", [checker, payer], router=agent("router"), fallback=human)) == ["missing-call"]


# Routes and cycles


def routed(on, cases, **options):
    return graph([intake, other], {START: "intake", "intake": Route(on, cases, **options), "other": END})


def by_count(case):
    if case.count:
        return "other"
    return END


def forgets(case):  # noqa: RET503 - the fault under test
    if case.count:
        return "other"
    if case.urgent:
        return END


@pytest.mark.parametrize(
    ("on", "cases", "missed"),
    [
        ("invoice", {"a": "other", "b": END}, "any other value"),
        ("size", {"small": "other"}, "'large'"),
        ("kind", {Kind.BILLING: "other"}, "'other'"),
        (lambda case: "other" if case.urgent else "othre", ["other", END], "'othre'"),
        (forgets, ["other", END], "None"),
    ],
)
def test_a_route_with_no_fallback(on, cases, missed):
    assert missed in only("no-fallback", routed(on, cases)).message
    assert codes(routed(on, cases, fallback=END)) == []


@pytest.mark.parametrize(
    ("on", "cases"),
    [
        ("urgent", {True: "other", False: END}),
        ("size", {"small": "other", "large": END}),
        ("kind", {"billing": "other", Kind.OTHER: END}),
        (lambda case: case.size, {"small": "other", "large": END}),
        (lambda case: bool(case.invoice), {True: "other", False: END}),
        ([lambda case: case.invoice, lambda case: "other" if case.urgent else END][1], ["other", END]),
        (by_count, ["other", END]),
    ],
)
def test_a_route_that_covers_every_value_needs_none(on, cases):
    assert codes(routed(on, cases)) == []


def test_a_finding_points_at_its_route():
    edges = Graph(
        "pointed",
        Case,
        [intake],
        {
            START: "intake",
            "intake": Route("invoice", {"a": END}),
        },
    )
    assert '"intake": Route(' in line_of(only("no-fallback", edges))


class Custom(Flow):
    def __init__(self, *edges):
        super().__init__("custom")
        self.edges = (Edge(START, "a"), *edges)

    async def run(self, run, input): ...

    def describe(self):
        return Structure((Spot("a"), Spot("b")), self.edges)


def test_a_users_own_shape():
    trapped = Custom(Edge("a", "b"), Edge("b", "a"))
    assert [(f.code, f.path) for f in report(trapped).findings] == [("no-exit", ("custom", "a", "b", "a"))]
    assert codes(Custom(Edge("a", "b", "handoff"), Edge("b", END))) == ["no-fallback"]
    assert codes(Custom(Edge("a", "b", "route"), Edge("a", END, "fallback"), Edge("b", "a"))) == []
    assert codes(Custom(Edge("a", "b", "call"), Edge("a", END))) == []


def test_flows_that_always_call_each_other():
    @flow
    async def ping(run: Run, n: int):
        return await run.call(pong, n)

    @flow
    async def pong(run: Run, n: int):
        return await run.call(ping, n)

    @flow
    async def down(run: Run, n: int):
        if not n:
            return 0
        return await run.call(down, n - 1)

    assert (only("no-exit", ping).path, codes(down)) == (("ping", "pong", "ping"), [])


# Types


@dataclass
class Short:
    invoice: str


def stage(name, takes, gives):
    async def function(run, value): ...

    function.__annotations__ = {"value": takes, "return": gives}
    return flow(name=name)(function)


@pytest.mark.parametrize(
    ("gives", "takes", "fits"),
    [
        (str, int, False),
        (list[str], str, False),
        (list[Short], list[Query], False),
        (Short | None, int | None, False),
        (Literal["a"], Literal["b", "c"], False),
        (int, float, True),
        (int | None, int, True),
        (str, Kind, True),
        (dict, Short, True),
        (list[Case], list[Case], True),
        (object, int, True),
    ],
)
def test_stages_whose_types_do_not_fit(gives, takes, fits):
    line = Sequential("line", [stage("a", str, gives), stage("b", takes, str), agent("reads_anything")])
    assert codes(line) == ([] if fits else ["type-mismatch"])


def test_nodes_that_do_not_fit_the_state():
    @tool.read
    def tally(count: list[str]) -> int: ...

    assert "'count' holds int" in only("type-mismatch", graph([Node(agent("a"), into="count")], None)).message
    assert codes(graph([Node(stage("a", str, str), input="count", into="invoice")], None)) == ["type-mismatch"]
    assert codes(graph([tally], None)) == ["type-mismatch"]
    assert codes(graph([Node(agent("a", output=Kind), input="invoice", into="kind")], None)) == []


# Descriptions


def described(name, text):
    return tool.read(name=name, description=text)(lambda: None)


def test_a_description_is_needed_only_where_a_model_chooses():
    bare, quiet = described("bare", ""), agent("quiet", description="")
    assert codes(agent("desk", bare)) == codes(agent("desk", quiet)) == ["no-description"]
    assert codes(Swarm("swarm", [agent("first"), quiet], agent("human"))) == ["no-description"]
    assert codes(graph([bare], None), Handoff("h", [quiet], router=lambda text: "quiet", fallback=agent("human"))) == []


@pytest.mark.parametrize(
    ("one", "another", "overlap"),
    [
        ("Look up an order.", "Look up an order.", True),
        ("Look up an order.", "Fetches the order details", True),
        ("Helps with billing questions.", "Handles billing queries.", True),
        ("Fetch an invoice by id.", "Fetch a customer by id.", False),
        (
            "Get the shipping address of the signed-in customer.",
            "Get the billing address of the signed-in customer.",
            False,
        ),
        ("Convert dollars to euros.", "Convert euros to dollars.", False),
        ("List invoices.", "List overdue invoices.", False),
        ("Get an invoice.", "Get all invoices.", False),
        ("请求退款", "查询订单", False),
    ],
)
def test_overlapping_descriptions(one, another, overlap):
    expected = ["overlapping-descriptions"] * overlap
    workers = [Worker(agent(n), does=text, returns="text", does_not="pay") for n, text in (("a", one), ("b", another))]
    assert codes(agent("desk", described("a", one), described("b", another))) == expected
    assert codes(Supervisor("desk", workers, lead=agent("lead"))) == expected


# The summary


def test_who_reaches_which_write_and_secret():
    [access] = report(agent("desk", policy, refund), flow(in_order)).access
    assert (access.gates, access.secrets) == (("after(policy)",), ("payments",))
    assert [(way.by, way.path) for way in access.ways] == [
        ("model", ("desk", "refund")),
        ("code", ("in_order", "refund")),
    ]


async def test_the_ceiling_is_what_a_model_that_never_stops_spends(make_app):
    endless = ScriptedModel(lambda prompt: use("policy", invoice=str(len(prompt.messages))))
    small = Agent("small", model=endless, tools=[policy], budget=Budget(steps=3, usd=0.5))
    plain = Agent("plain", model=endless, tools=[policy])
    both = Concurrent("both", [small, plain])
    app = make_app(both)
    [ceiling] = check(app).ceilings
    assert (ceiling.steps, ceiling.usd) == ((await app.run(both, "go")).usage.steps, None)


def test_ceilings_add_up_and_never_understate():
    small = agent("small", budget=Budget(steps=3, usd=0.5))

    @flow
    async def twice(run: Run, text: str):
        await run.call(small, await run.call(small, text))

    @flow
    async def looping(run: Run, texts: list[str]):
        for text in texts:
            await run.call(small, text)

    edges = {START: "small", "small": Route("urgent", {True: "small", False: END})}
    cycle = graph([Node(small, into="invoice", visits=4)], edges)
    lifted = Sequential("lifted", [agent("free")], budget=Budget(steps=100))
    ceilings = report(twice, looping, cycle, lifted, flow(in_order), flow(chosen_at_run_time)).ceilings
    assert [(c.steps, c.usd) for c in ceilings] == [(6, 1), (None, None), (12, 2), (100, None), (0, 0), (None, None)]


def test_every_refund_design_passes_strictly(tmp_path):
    checked = check(Assistant(tmp_path, load_billing(SAMPLES / "billing.json"), MODEL).app)
    assert checked.findings == []
    with_secrets = {access.tool: access for access in checked.access if access.secrets}
    assert set(with_secrets) == {"refund", "check_refund"}
    assert {way.by for way in with_secrets["check_refund"].ways} == {"code"}
    paying = with_secrets["refund"]
    assert {way.by for way in paying.ways if way.path[0] == "hybrid"} == {"code"}
    assert all(ceiling.steps for ceiling in checked.ceilings)


def test_a_money_cap_on_a_model_with_no_price_is_pointed_out():
    class Unpriced(ScriptedModel):
        def cost(self, usage):
            return None

    [unseen] = report(Agent("capped", model=Unpriced([]), budget=Budget(usd=1))).unseen
    assert ("is not known" in unseen.what, report(agent("priced", budget=Budget(usd=1))).unseen) == (True, [])
