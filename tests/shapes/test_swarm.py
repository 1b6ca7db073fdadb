import json
from dataclasses import replace

import pytest
from pydantic import BaseModel

from corridor import Budget, Swarm, UsageError, deny, flow, tool
from corridor.models import File, Reply, User
from corridor.shapes.handoff import Brief, task_only
from corridor.testing import use
from tests.shapes.teams import agent, look_up, notes, offered, owners, payer, says, seen, stubborn
from tests.support import Ledger


@pytest.mark.parametrize("listed", [True, False])
async def test_a_cycle_ends_at_the_fallback_and_the_reason_shows_it(make_app, listed):
    a, b, human = stubborn("a", use("transfer_to_b")), stubborn("b", use("transfer_to_a")), agent("human", "I have it")
    swarm = Swarm("desk", [a, b, human] if listed else [a, b], fallback=human, max_handoffs=50)
    app = make_app(swarm)
    result = await app.run(swarm, "help")
    assert (result.status, result.output, result.usage.steps) == ("done", "I have it", 3)
    assert await owners(app, result) == ["a", "b", "human"]
    last = {"source": "b", "target": "human", "reason": "the handoffs made a cycle: a -> b -> a"}
    assert (await notes(app, result, "handoff"))[-1] == last
    assert "a -> b -> a" in result.reason
    assert "a -> b -> a" in seen(human) and not offered(human)


@pytest.mark.parametrize(("limit", "route"), [(0, "aZ"), (2, "abcZ"), (3, "abcd")])
async def test_the_depth_is_limited(make_app, limit, route):
    chain = [agent(name, use(f"transfer_to_{next}")) for name, next in ["ab", "bc", "cd"]]
    swarm = Swarm("desk", [*chain, agent("d", "d")], fallback=says("Z", "Z"), max_handoffs=limit)
    app = make_app(swarm)
    result = await app.run(swarm, "help")
    assert ("".join(await owners(app, result)), result.output) == (route, route[-1])


async def test_the_fallback_cannot_hand_on_even_if_it_was_the_first_agent(make_app):
    a, b = agent("a", use("transfer_to_b"), "mine, then"), agent("b", use("transfer_to_a"))
    swarm = Swarm("desk", [a, b], fallback="a")
    assert (await make_app(swarm).run(swarm, "help")).output == "mine, then"
    assert b.model.calls == 1


async def test_the_task_its_files_and_all_evidence_survive_two_handoffs(make_app):
    thinks = Reply("It is not the card.", [use("look_up", invoice="INV-7")])
    a = agent("a", thinks, use("transfer_to_b", reason="a billing matter"), tools=[look_up], instructions="A's own")
    b, c = agent("b", use("transfer_to_c")), agent("c", "sorted")
    swarm = Swarm("desk", [a, b, c], fallback=agent("human"))
    task = User("I paid twice", (File(b"\x89PNG", "image/png"),))
    assert (await make_app(swarm).run(swarm, task)).output == "sorted"
    assert c.model.prompts[0][0][0] == task
    for kept in ["It is not the card.", "INV-7 was charged twice", "a billing matter"]:
        assert kept in seen(c)
    assert "look_up" not in offered(c) and "A's own" not in seen(c)


async def test_of_two_handoffs_in_a_turn_one_is_taken_and_other_calls_still_run(make_app):
    turn = [use("transfer_to_c"), use("transfer_to_b"), use("look_up", invoice="7")]
    a, b, c = agent("a", turn, tools=[look_up]), agent("b", "b"), agent("c", "c")
    swarm = Swarm("desk", [a, b, c], fallback=agent("human"))
    app = make_app(swarm)
    result = await app.run(swarm, "help")
    assert (result.output, b.model.calls) == ("c", 0)
    [declined] = await notes(app, result, "declined")
    assert declined["tool"] == "transfer_to_b" and "transfer_to_c came first" in declined["reason"]
    assert "7 was charged twice" in seen(c)


async def test_a_handoff_to_nobody_or_in_a_cut_reply_is_not_taken(make_app):
    cut = Reply(tool_calls=[use("transfer_to_b")], stop="length")
    a = agent("a", use("transfer_to_a"), cut, "I will do it")
    swarm = Swarm("desk", [a, agent("b", "b")], fallback=agent("night shift"))
    assert (await make_app(swarm).run(swarm, "help")).output == "I will do it"
    assert "'transfer_to_b', 'transfer_to_night_shift'" in seen(a)


async def test_a_filter_holds_for_its_agent_alone(make_app):
    a = agent("a", use("look_up", invoice="7"), use("transfer_to_b", reason="private"), tools=[look_up])
    b, c, d = agent("b", use("transfer_to_c")), agent("c", use("transfer_to_d")), agent("d", "ok")
    context = {"b": task_only, "c": lambda brief: replace(brief, task="[withheld]")}
    swarm = Swarm("desk", [a, b, c], fallback=d, context_filter=context)
    await make_app(swarm).run(swarm, "card 4242")
    assert seen(b) == "card 4242"
    assert "4242" not in seen(c) and "charged twice" in seen(c)
    assert "4242" in seen(d)


async def test_an_agents_input_checks_hold_after_a_handoff(make_app):
    b = agent("b", "never", input_checks=[lambda text: deny("not for me")])
    swarm = Swarm("desk", [agent("a", use("transfer_to_b")), b], fallback=agent("human"))
    result = await make_app(swarm).run(swarm, "help")
    assert (result.status, result.reason, b.model.calls) == ("gave_up", "not for me", 0)


async def test_an_owner_at_its_own_limit_leaves_its_work_to_a_fallback_in_code(make_app):
    @flow
    async def escalate(run, brief: Brief) -> str:
        return json.dumps([brief.task, brief.legs[0].failure.kind, brief.legs[0].failure.done])

    a = stubborn("a", use("look_up", invoice="7"), tools=[look_up], budget=Budget(steps=1))
    swarm = Swarm("desk", [a], fallback=escalate, budget=Budget(steps=9))
    assert json.loads((await make_app(swarm).run(swarm, "help")).output) == ["help", "gave_up", ["look_up(invoice=7)"]]


async def test_a_fallback_is_not_given_the_chance_to_repeat_a_write(make_app, tmp_path):
    pay = payer(Ledger(tmp_path))
    a = agent("a", use("pay", invoice="7"), tools=[pay], budget=Budget(steps=1))
    swarm = Swarm("desk", [a], fallback=agent("human", use("pay", invoice="7"), "paid", tools=[pay]))
    result = await make_app(swarm).run(swarm, "help")
    assert (result.status, result.report.done, len(Ledger(tmp_path).lines)) == ("gave_up", ["pay(invoice=7)"], 1)


async def test_a_fallback_that_gives_up_still_shows_the_cycle(make_app):
    peers = [agent("a", use("transfer_to_b")), agent("b", use("transfer_to_a"))]
    swarm = Swarm("desk", peers, fallback=agent("human", "at last"), budget=Budget(steps=2))
    app = make_app(swarm)
    result = await app.run(swarm, "help")
    assert result.status == "gave_up" and "a -> b -> a" in result.reason
    assert (await app.resume(result.id, budget=Budget(steps=3))).output == "at last"


class Paid(BaseModel):
    cents: int


@pytest.mark.parametrize(("target", "output"), [("b", Paid(cents=5)), ("human", "soon")])
async def test_the_answer_has_the_type_of_whoever_gave_it(make_app, target, output):
    peers = [agent("a", use(f"transfer_to_{target}")), agent("b", {"cents": 5}, output=Paid)]
    swarm = Swarm("desk", peers, fallback=says("human", "soon"))
    assert (await make_app(swarm).run(swarm, "help")).output == output


@tool.read
def transfer_to_z() -> str:
    return ""


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ([agent("a")], {"fallback": None}, "needs a fallback"),
        ([agent("a")], {"fallback": "typo"}, "a member's name"),
        ([agent("a"), agent("a")], {}, "two members named 'a'"),
        ([agent("a"), agent("b c"), agent("b_c")], {}, "two tools named 'transfer_to_b_c'"),
        ([agent("a", tools=[transfer_to_z])], {}, "two tools named 'transfer_to_z'"),
        ([agent("a")], {"max_handoffs": -1}, "max_handoffs="),
        ([agent("a")], {"context_filter": {"typo": task_only}}, "context_filter="),
    ],
)
def test_mistakes_are_named(agents, options, message):
    with pytest.raises(UsageError, match=message):
        Swarm("desk", agents, **{"fallback": agent("z")} | options)


@pytest.mark.parametrize("target", ["b", "in_code"])
async def test_a_typed_task_reaches_a_typed_member_through_one_that_reads_text(make_app, target):
    @flow
    async def in_code(run, paid: Paid) -> str:
        return paid.model_dump_json()

    b = agent("b", lambda prompt: prompt.messages[0].text, input=Paid)
    swarm = Swarm("desk", [agent("a", use(f"transfer_to_{target}")), b], fallback=in_code)
    app = make_app(swarm)
    assert (await app.run(swarm, Paid(cents=5))).output == '{"cents":5}'
    assert f"the input of {target!r} did not validate" in (await app.run(swarm, "five cents")).reason


@pytest.mark.parametrize("filters", [False, True])
async def test_what_an_owner_found_before_it_gave_up_is_evidence_that_a_filter_can_remove(make_app, filters):
    def no_evidence(brief):
        return replace(brief, legs=tuple(replace(leg, evidence=()) for leg in brief.legs))

    first = agent("first", use("look_up", invoice="A"), tools=[look_up], budget=Budget(steps=1))
    fallback = agent("fallback", "sorry")
    swarm = Swarm("desk", [first], fallback=fallback, context_filter=no_evidence if filters else None)
    assert (await make_app(swarm).run(swarm, "help")).output == "sorry"
    assert ("A was charged twice" in seen(fallback)) is not filters
