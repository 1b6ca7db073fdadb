from typing import Literal

import pytest

from corridor import Budget, Handoff, Sequential, UsageError
from corridor.models import Reply
from corridor.shapes.handoff import Brief, task_only
from corridor.testing import use
from tests.shapes.teams import agent, look_up, notes, offered, owners, says, seen, stubborn


def desk(router, billing=None, **options):
    billing = billing or agent("billing", "refunded", description="Charges and refunds.")
    return Handoff("desk", [billing, agent("tech", "fixed")], router=router, fallback=agent("human", "wait"), **options)


async def test_one_specialist_owns_the_task_and_only_it_answers(make_app):
    router = agent("triage", Reply("Let me pass you on.", [use("transfer_to_billing"), use("transfer_to_tech")]))
    team = desk(router)
    app = make_app(team)
    result = await app.run(team, "I paid twice")
    assert (result.output, result.usage.steps) == ("refunded", 2)
    assert await owners(app, result) == ["triage", "billing"]
    assert "Charges and refunds." in offered(router)["transfer_to_billing"].description
    assert seen(team.specialists["billing"]).startswith("I paid twice")


@pytest.mark.parametrize(
    "router",
    [
        agent("triage", "Here is your refund!"),
        agent("triage", use("transfer_to_human")),
        stubborn("triage", use("transfer_to_legal")),
        agent("triage", Reply("No.", stop="refusal")),
        says("triage", ["billing", "tech"]),
        lambda text: None,
    ],
)
async def test_whatever_the_router_cannot_place_goes_to_the_fallback(make_app, router):
    team = desk(router)
    assert (await make_app(team).run(team, "charged for a broken feature")).output == "wait"


@pytest.mark.parametrize(
    "router", [lambda text: "tech", says("triage", "tech"), agent("triage", "tech", output=Literal["billing", "tech"])]
)
async def test_a_router_may_return_a_name(make_app, router):
    team = desk(router)
    assert (await make_app(team).run(team, "it crashes")).output == "fixed"


def returning():
    checks = Reply("No fault in the charges, so I rule out a refund.", [use("look_up", invoice="7")])
    return agent("billing", checks, use("transfer_to_triage", reason="the export is broken"), tools=[look_up])


async def test_a_return_handoff_carries_reasoning_and_evidence(make_app):
    router = agent("triage", lambda prompt: use(prompt.tools[0].name))
    team = desk(router, returning())
    app = make_app(team)
    result = await app.run(team, "help")
    assert (result.output, await owners(app, result)) == ("fixed", ["triage", "billing", "triage", "tech"])
    assert "transfer_to_billing" not in offered(router)
    for reader in (router, team.specialists["tech"]):
        for kept in ["I rule out a refund", "7 was charged twice", "the export is broken"]:
            assert kept in seen(reader)


async def test_returns_are_capped(make_app):
    team = desk(stubborn("triage", use("transfer_to_billing")), returning(), max_returns=0)
    app = make_app(team)
    result = await app.run(team, "help")
    assert await owners(app, result) == ["triage", "billing", "human"]
    assert "the export is broken" in (await notes(app, result, "caveat"))[0]["reason"]


async def test_with_a_router_in_code_a_return_goes_to_the_fallback(make_app):
    team = desk(lambda text: "billing", agent("billing", use("transfer_to_human", reason="not mine")))
    assert (await make_app(team).run(team, "help")).output == "wait"
    assert "not mine" in seen(team.fallback)


async def test_a_specialist_at_its_limit_leaves_its_evidence_to_the_fallback(make_app):
    billing = stubborn("billing", use("look_up", invoice="7"), tools=[look_up], budget=Budget(steps=2))
    team = desk(lambda text: "billing", billing)
    assert (await make_app(team).run(team, "help")).output == "wait"
    assert "7 was charged twice" in seen(team.fallback)


@pytest.mark.parametrize(("context", "shown"), [(task_only, "card 4242"), (lambda _: Brief("a refund"), "a refund")])
async def test_the_filter_decides_what_a_specialist_sees(make_app, context, shown):
    router = agent("triage", use("transfer_to_billing", reason="card 4242 again"))
    team = desk(router, context_filter=context)
    await make_app(team).run(team, "card 4242")
    assert (seen(router), seen(team.specialists["billing"])) == ("card 4242", shown)


async def test_a_filter_that_returns_no_brief_shows_nothing(make_app):
    team = desk(lambda text: "billing", context_filter=lambda brief: None)
    result = await make_app(team).run(team, "card 4242")
    assert (result.status, result.usage.steps) == ("failed", 0) and "must return a Brief" in result.reason


async def test_a_specialist_that_is_a_team_gets_the_context_too(make_app):
    first = agent("first", "a draft")
    team = desk(agent("triage", use("transfer_to_billing", reason="urgent")), Sequential("billing", [first]))
    assert (await make_app(team).run(team, "help")).output == "a draft"
    assert seen(first).startswith("help") and "urgent" in seen(first)


def test_a_fallback_is_required():
    with pytest.raises(UsageError, match="needs a fallback"):
        Handoff("desk", [agent("billing")], router=agent("triage"))


async def test_a_router_in_code_can_choose_a_specialist_named_router(make_app):
    desk = Handoff("desk", [agent("router", "Restart it.")], router=lambda _: "router", fallback=agent("human"))
    assert (await make_app(desk).run(desk, "no wifi")).output == "Restart it."
