"""Who must approve a write: how many people, from which group, and not the one who started it."""

import asyncio

import pytest

from corridor import UsageError, allow, ask, deny
from tests.support import events_of
from tests.tools.bank import asked, calling, payer

FINANCE = ["finance"]


def two_from_finance(cents: int):
    return ask("large", approvers=2, group="finance", not_starter=True) if cents > 500 else allow()


async def waiting(app, cents=900, **options):
    result = await app.run("pay", {"invoice": "a", "cents": cents}, **options)
    return result.id, (await asked(app, result)).id


async def test_two_different_people_from_the_group_and_not_the_starter(app_on):
    paid = []
    app = app_on(calling(payer(paid, two_from_finance)))
    run, request = await waiting(app, by="ann")
    tries = [("ann", FINANCE), (" ANN", FINANCE), ("bob", ["support"]), ("bob", []), ("cy", FINANCE), ("Cy", FINANCE)]
    said = [await app.approve(request, by=by, groups=groups) for by, groups in tries]
    assert said == ["not_allowed"] * 4 + ["counted"] * 2
    assert ((await app.resume(run)).status, paid) == ("waiting", [])
    assert await app.approve(request, by="di", groups=FINANCE, note="checked") == "accepted"
    assert ((await app.resume(run)).status, paid) == ("done", [("a", 900)])

    journal = await events_of(app, run)
    [decided] = [event for event in journal if event.type == "request.decided"]
    assert journal[0].data["by"] == "ann"
    assert [(vote["by"], vote["groups"]) for vote in decided.data["votes"]] == [("Cy", FINANCE), ("di", FINANCE)]
    assert "request.voted" in [event.type for event in journal]


async def test_racing_approvers_are_each_counted_once(app_on):
    paid = []
    flow = calling(payer(paid, lambda: ask("large", approvers=4)))
    app = app_on(flow)
    run, request = await waiting(app)
    said = await asyncio.gather(*(app_on(flow).approve(request, by=name) for name in "abcdef"))
    assert sorted(said) == ["accepted", *["already_decided"] * 2, *["counted"] * 3]
    assert ((await app.resume(run)).status, len(paid)) == ("done", 1)


async def test_one_rejection_ends_it(app_on):
    paid = []
    app = app_on(calling(payer(paid, two_from_finance)))
    run, request = await waiting(app)
    await app.approve(request, by="cy", groups=FINANCE)
    assert await app.reject(request, by="di", groups=FINANCE, reason="fraud") == "accepted"
    assert await app.approve(request, by="ed", groups=FINANCE) == "already_decided"
    assert ((await app.resume(run)).status, paid) == ("gave_up", [])


async def test_an_edit_starts_the_count_again(app_on):
    paid = []
    app = app_on(calling(payer(paid, two_from_finance)))
    run, request = await waiting(app)
    await app.approve(request, by="cy", groups=FINANCE)
    assert await app.approve(request, by="di", groups=FINANCE, args={"cents": 800}) == "counted"
    assert await app.approve(request, by="ed", groups=FINANCE) == "stale"  # ed was looking at 900
    edited = await asked(app, (await app.resume(run)))
    assert (edited.args["cents"], [vote.by for vote in edited.votes], paid) == (800, ["di"], [])
    assert edited.reason == "an approver has edited the arguments. Before that edit: large"
    assert await app.approve(edited.id, by="cy", groups=FINANCE) == "accepted"
    assert ((await app.resume(run)).status, paid) == ("done", [("a", 800)])


async def test_one_person_cannot_edit_an_amount_up_past_what_needs_two(app_on):
    paid = []
    app = app_on(calling(payer(paid, lambda cents: ask("check", approvers=2 if cents > 500 else 1))))
    run, request = await waiting(app, 100)
    await app.approve(request, by="cy", args={"cents": 900})
    again = await asked(app, (await app.resume(run)))
    assert (again.args["cents"], again.needs[0].approvers, paid) == (900, 2, [])


async def test_the_gates_judge_an_edit_that_everyone_approved(make_app):
    paid = []
    app = make_app(calling(payer(paid, two_from_finance, lambda cents: deny("too much") if cents > 1000 else allow())))
    run, request = await waiting(app)
    await app.approve(request, by="cy", groups=FINANCE, args={"cents": 5000})
    await app.approve((await app.approvals())[0].id, by="di", groups=FINANCE)
    assert ((await app.resume(run)).status, paid) == ("gave_up", [])


async def test_each_gates_policy_must_be_met(app_on):
    app = app_on(calling(payer([], two_from_finance, lambda: ask("new payee", group="risk"))))
    run, request = await waiting(app)
    said = [await app.approve(request, by=by, groups=FINANCE) for by in ("cy", "di", "ed")]
    assert (said, await app.approve(request, by="flo", groups=["risk"])) == (["counted"] * 3, "accepted")
    assert (await app.resume(run)).status == "done"


async def test_a_listing_shows_what_is_mine_to_decide(make_app):
    app = make_app(calling(payer([], two_from_finance)))
    (_, anns), (_, cys) = await waiting(app, by="ann"), await waiting(app, by="cy")

    async def mine(by, groups=FINANCE, **options):
        return [request.id for request in await app.approvals(by=by, groups=groups, **options)]

    assert (await mine("ann", limit=1), await mine("di"), await mine("di", [])) == ([cys], [anns, cys], [])
    await app.approve(anns, by="di", groups=FINANCE)
    assert await mine("di") == [cys]


async def test_an_approval_under_a_laxer_policy_does_not_meet_a_new_one(make_app):
    paid = []
    before = make_app(calling(payer(paid, lambda: ask("large"))))
    run, request = await waiting(before)
    await before.approve(request, by="cy")
    assert ((await make_app(calling(payer(paid, two_from_finance))).resume(run)).status, paid) == ("waiting", [])


async def test_neither_who_forked_a_run_nor_who_started_its_parent_may_approve(make_app):
    app = make_app(calling(payer([], two_from_finance)))
    run, _ = await waiting(app, by="ann")
    request = await asked(app, (await app.fork(run, by="bob", writes="gates")))
    assert {await app.approve(request.id, by=by, groups=FINANCE) for by in ("ann", "bob")} == {"not_allowed"}


async def test_votes_do_not_outlive_the_requests_time(make_app, clock):
    paid = []
    app = make_app(calling(payer(paid, lambda: ask("large", approvers=2, expires=60))), clock=clock)
    run, request = await waiting(app)
    await app.approve(request, by="cy")
    clock.now += 61
    assert (await app.approve(request, by="di"), (await app.resume(run)).status, paid) == ("expired", "gave_up", [])


@pytest.mark.parametrize("options", [{"approvers": 0}, {"approvers": "2"}, {"group": ""}, {"group": ["finance"]}])
def test_a_policy_that_cannot_be_meant_is_refused(options):
    with pytest.raises(UsageError):
        ask("large", **options)


async def test_groups_are_a_list_and_not_the_letters_of_a_name(make_app):
    app = make_app(calling(payer([], two_from_finance)))
    with pytest.raises(UsageError, match="a list of names"):
        await app.approve((await waiting(app))[1], by="cy", groups="finance")
