"""What holds for all six patterns: kills, approvals at depth, one budget, secrets, and a faithful structure."""

import pytest

from corridor import App, Budget, Call, Concurrent, Council, Handoff, Sequential, Supervisor, Swarm, majority, tool
from corridor.flows.flow import reach
from corridor.flows.structure import END, START
from corridor.shapes.council import Verdict
from corridor.shapes.supervisor import Worker
from corridor.testing import use
from tests.shapes.teams import agent, look_up, notes, payer, says, seen, stubborn
from tests.support import Ledger, events_of, finish, kill_everywhere, store_in

YES = {"vote": "approve", "reason": "paid"}


def worker(member, **options):
    return Worker(member, does="pays", returns="a receipt", does_not="talk", **options)


def supervisor(core):
    lead = agent("lead", use("transfer_to_scout"), use(core.name, input="7"), YES, output=Verdict)
    scout = agent("scout", use("transfer_to_lead"), output=Verdict)
    return Supervisor("supervisor", [worker(scout, handoff=True), worker(core, required=True)], lead=lead)


def swarm(core):
    return Swarm("swarm", [agent("a", use("transfer_to_b")), agent("b", use("transfer_to_a"))], fallback=core)


def handoff(core):
    router = agent("router", use(f"transfer_to_{core.name}"))
    return Handoff("handoff", [core], router=router, fallback=agent("human", output=Verdict))


# Each puts `core`, a flow that returns a Verdict, at the heart of a pattern.
PATTERNS = {
    "sequential": lambda core: Sequential("sequential", [agent("first", "7"), core]),
    "concurrent": lambda core: Concurrent("concurrent", [core, says("other", YES)], merge=majority, quorum=2),
    "handoff": handoff,
    "supervisor": supervisor,
    "swarm": swarm,
    "council": lambda core: Council("council", [core, agent("other", YES, output=Verdict)]),
}


def billing(folder, **options):
    return agent("billing", use("pay", invoice="7"), YES, tools=[payer(Ledger(folder), **options)], output=Verdict)


async def scenario(folder, pattern):
    team = PATTERNS[pattern](billing(folder, asks=True))
    async with App([team], store=store_in(folder)) as app:
        result = await finish(app, await app.run(team, "refund 7", id="r"))
        return result.status, result.output, result.usage.steps, await notes(app, result, "owner")


@pytest.mark.parametrize("pattern", PATTERNS)
async def test_a_kill_at_every_boundary_changes_nothing(tmp_path, pattern):
    expected = await scenario(tmp_path, pattern)
    assert expected[0] == "done"
    async for folder in kill_everywhere(scenario, tmp_path, pattern):
        assert await scenario(folder, pattern) == expected
        assert len(Ledger(folder).lines) == 1


def tower(core):
    for pattern in ["sequential", "concurrent", "handoff", "supervisor", "swarm"]:
        core = PATTERNS[pattern](core)
    return Council("council", [Sequential("typed", [core, says("typed_answer", YES)])], budget=Budget(steps=30))


async def test_an_approval_under_all_six_shows_in_the_inbox_and_runs_once_after_a_restart(make_app, tmp_path):
    team = tower(billing(tmp_path, asks=True))
    first = make_app(team)
    result = await first.run(team, "refund 7", tenant="acme")
    await first.aclose()
    second = make_app(tower(billing(tmp_path, asks=True)))
    [request] = await second.approvals(tenant="acme")
    assert (result.status, request.tool, request.args, Ledger(tmp_path).lines) == (
        "waiting",
        "pay",
        {"invoice": "7"},
        [],
    )
    assert (await finish(second, result, "acme")).output.approved
    assert len(Ledger(tmp_path).lines) == 1
    assert not await events_of(second, result.id, "code.drifted", "acme")


@pytest.mark.parametrize("pattern", PATTERNS)
async def test_one_budget_holds_across_the_whole_tree(make_app, pattern):
    deepest = stubborn("deepest", use("look_up", invoice="7"), tools=[look_up], budget=Budget(steps=50))
    core = stubborn("core", [use("deepest", input=str(n)) for n in range(4)], tools=[deepest], output=Verdict)
    team = PATTERNS[pattern](core)
    result = await make_app(team).run(team, "x", budget=Budget(steps=6))
    calls = sum(part.model.calls for part in reach([team]) if hasattr(part, "model"))
    assert (result.status, result.usage.steps) == ("gave_up", calls)
    assert deepest.model.calls and calls == (4 if pattern == "council" else 6)  # a council's member has a share


async def test_a_secret_stays_with_the_agent_whose_tool_declares_it(make_app):
    @tool.read(secrets=["key"])
    def billing_api(call: Call) -> str:
        return f"signed in with {call.secret('key')}"

    @tool.read
    def docs_api(call: Call) -> str:
        return call.secret("key")

    a = agent("a", use("billing_api"), use("transfer_to_b"), tools=[billing_api])
    b = agent("b", [use("docs_api"), use("billing_api")], "done", tools=[docs_api])
    team = Swarm("desk", [a], fallback=b)
    await make_app(team, secrets={"default": {"key": "sk-12345"}}).run(team, "x")
    assert "signed in with" in seen(b) and "sk-12345" not in seen(b)
    assert [message.error for message in b.model.prompts[1][0][-2:]] == [True, True]


@pytest.mark.parametrize("pattern", PATTERNS)
async def test_the_declared_structure_covers_what_ran(make_app, tmp_path, pattern):
    team = PATTERNS[pattern](billing(tmp_path))
    structure = team.describe()
    edges = {(edge.source, edge.target) for edge in structure.edges}
    assert {name for edge in edges for name in edge} == {START, END, *(node.name for node in structure.nodes)}
    assert {node.part for node in structure.nodes if node.part} == set(team.parts())
    app = make_app(team)
    result = await app.run(team, "x")
    assert {(note["source"], note["target"]) for note in await notes(app, result, "handoff")} <= edges


@pytest.mark.parametrize("pattern", PATTERNS)
async def test_a_team_is_a_tool_like_any_flow(make_app, tmp_path, pattern):
    caller = agent("caller", use(pattern, input="refund 7"), "done", tools=[PATTERNS[pattern](billing(tmp_path))])
    await make_app(caller).run(caller, "x")
    assert '"vote":"approve"' in seen(caller)
