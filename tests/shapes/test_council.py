import pytest

from corridor import Budget, Council, UsageError, flow
from corridor.shapes.council import Hearing, Synthesis, Verdict
from corridor.testing import use
from tests.shapes.teams import agent, look_up, notes, says, seen, stubborn, throws


def member(name, vote, **more):
    said = {"vote": vote, "reason": f"{name} thinks so", "proposal": f"{name}'s way", **more}
    return agent(name, said, output=Verdict, instructions=f"Judge its {name}.")


def chair(action, **more):
    return agent("chair", {"action": action, "reason": "on balance", **more}, output=Synthesis)


@pytest.mark.parametrize(
    ("votes", "action"),
    [
        ("approve approve reject", "merge"),
        ("approve reject reject", "reject"),
        ("approve reject abstain", "escalate"),
        ("abstain abstain abstain", "escalate"),
    ],
)
async def test_members_are_blind_to_each_other_and_code_counts(make_app, votes, action):
    members = [member(name, vote) for name, vote in zip("abc", votes.split(), strict=True)]
    council = Council("review", members, limit=1)
    ruling = (await make_app(council).run(council, "ship it?")).output
    assert (ruling.action, [verdict.vote for verdict in ruling.verdicts.values()]) == (action, votes.split())
    assert [seen(each) for each in members] == ["ship it?"] * 3


@pytest.mark.parametrize(
    ("synthesis", "action", "answer"),
    [
        (chair("merge", answer="both ways"), "merge", "both ways"),
        (chair("select", selected="a", answer="reworded"), "select", "a's way"),
        (chair("select", selected="nobody"), "escalate", ""),
        (chair("select", selected="c"), "escalate", ""),
        (chair("reject"), "reject", ""),
        (chair("escalate"), "escalate", ""),
    ],
)
async def test_the_synthesis_merges_selects_rejects_or_escalates(make_app, synthesis, action, answer):
    council = Council("review", [member("a", "approve"), member("c", "reject")], synthesis=synthesis)
    ruling = (await make_app(council).run(council, "ship it?")).output
    assert (ruling.action, ruling.answer) == (action, answer)
    assert "ship it?" in seen(synthesis) and "c thinks so" in seen(synthesis)


@pytest.mark.parametrize("synthesis", [None, chair("merge", answer="all agree"), chair("select", selected="a")])
async def test_no_synthesis_can_talk_away_a_blocking_minority(make_app, synthesis):
    members = [member("a", "approve"), member("b", "approve"), member("security", "reject", blocking=True)]
    council = Council("review", members, synthesis=synthesis)
    ruling = (await make_app(council).run(council, "ship it?")).output
    assert (ruling.action, ruling.approved, ruling.answer) == ("escalate", False, "")
    assert ruling.reason == "security blocks it: security thinks so" and list(ruling.blocking) == ["security"]


async def test_a_synthesis_cannot_invent_a_consensus(make_app):
    @flow
    async def yes(run, hearing: Hearing) -> Synthesis:
        return Synthesis(action="merge", reason=hearing.verdicts["a"].reason)

    council = Council("review", [says("a", {"vote": "reject", "reason": "no"})], synthesis=yes)
    assert (await make_app(council).run(council, "x")).output.action == "escalate"


async def test_an_absent_member_is_no_consent(make_app):
    members = [member("a", "approve"), throws]
    strict, lenient = Council("strict", members), Council("lenient", members, quorum=1)
    app = make_app(strict, lenient)
    assert (await app.run(strict, "x")).status == "gave_up"
    assert (await app.run(lenient, "x")).output.absent["throws"].kind == "error"


async def test_a_member_that_wanders_spends_only_its_share(make_app):
    wanders = stubborn("wanders", use("look_up", invoice="7"), tools=[look_up], output=Verdict)
    members = [wanders, member("a", "approve")]
    council = Council("review", members, synthesis=chair("merge"), quorum=1, limit=1, budget=Budget(steps=6))
    app = make_app(council)
    result = await app.run(council, "x")
    assert (result.output.action, wanders.model.calls) == ("merge", 2)
    assert await notes(app, result, "shares") == [{"seats": 3, "each": {"steps": 2}}]


async def test_a_budget_that_cannot_seat_everyone_is_refused_before_any_call(make_app):
    council = Council("review", [member(name, "approve") for name in "abc"])
    app = make_app(council)
    result = await app.run(council, "x", budget=Budget(steps=2))
    assert (council.budget.steps, result.status, result.usage.steps) == (15, "gave_up", 0)
    assert (await app.resume(result.id, budget=Budget(steps=3))).output.approved


@pytest.mark.parametrize(
    ("members", "options", "message"),
    [
        ([agent("a")], {}, "output=Verdict"),
        ([member("a", "approve")], {"synthesis": agent("chair")}, "output=Synthesis"),
        ([agent(name, output=Verdict, instructions="Review it.") for name in "ab"], {}, "a lens of its own"),
        ([member("a", "approve"), member("b", "approve")], {"budget": Budget(steps=1)}, "at least 2 steps"),
    ],
)
def test_mistakes_are_named(members, options, message):
    with pytest.raises(UsageError, match=message):
        Council("review", members, **options)
