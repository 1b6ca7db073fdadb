"""What every adapter promises, on the real frameworks."""

import asyncio
import json

import pytest

from benchmarks.outside.script import User, prompt_for, use
from tests.adapters.shop import FRAMEWORKS, SECRET, app_in, approve_all, desk_on
from tests.support import Child

ANN = User()
SMALL = use("refund", charge="ch_1", cents=900)
LARGE = use("refund", charge="ch_2", cents=14900)
PAID_SMALL, PAID_LARGE = "acme cus_1 ch_1 900", "acme cus_1 ch_2 14900"


@pytest.fixture(params=FRAMEWORKS)
def framework(request):
    return request.param


@pytest.fixture
def desk(framework, app, tmp_path):
    return desk_on(framework, app, tmp_path)


def as_call_0(call):
    return call | {"id": "call_0"}


@pytest.mark.parametrize("sync", [False, True], ids=["async", "sync"])
async def test_a_held_call_pauses_until_it_is_decided_and_its_siblings_are_made_once(
    framework, sync, app, ledger, tmp_path
):
    desk = desk_on(framework, app, tmp_path, sync=sync)
    stop = await desk.start(ANN, prompt_for([LARGE, SMALL, use("tip", cents=100)]))
    assert len(stop.paused) == 1
    assert len((await desk.resume(ANN)).paused) == 1
    assert sorted(ledger.lines) == [PAID_SMALL, "acme cus_1 tip 100"]

    await approve_all(app)
    stop = await desk.resume(ANN)
    assert sorted(stop.told) == ["refunded 14900", "refunded 900", "tipped"]
    assert ledger.lines[2:] == [PAID_LARGE]


async def test_two_held_calls_are_decided_one_at_a_time(desk, app, ledger):
    assert len((await desk.start(ANN, prompt_for([LARGE, use("tip", cents=7000)]))).paused) == 2
    requests = {request.tool: request.id for request in await app.approvals(tenant="acme")}
    await app.approve(requests["tip"], tenant="acme", by="finance")
    assert len((await desk.resume(ANN)).paused) == 1
    await app.reject(requests["refund"], tenant="acme", by="finance", reason="offer a voucher")
    assert "offer a voucher" in " ".join((await desk.resume(ANN)).told)
    assert ledger.lines == ["acme cus_1 tip 7000"]


async def test_a_yes_on_the_frameworks_side_approves_nothing(desk, app, ledger):
    await desk.start(ANN, prompt_for(LARGE, LARGE))
    [request] = await app.approvals(tenant="acme")
    assert (await desk.say_yes(ANN)).paused
    assert (ledger.lines, await app.approvals(tenant="acme")) == ([], [request])
    await approve_all(app)
    assert not (await desk.say_yes(ANN)).paused
    assert ledger.lines == [PAID_LARGE]


async def test_the_model_is_told_of_an_approvers_edit(desk, app, ledger):
    await desk.start(ANN, prompt_for(LARGE))
    await approve_all(app, args={"cents": 7000})
    [told] = (await desk.resume(ANN)).told
    assert json.loads(told)["status"] == "edited"
    assert ledger.lines == ["acme cus_1 ch_2 7000"]


async def test_a_worker_may_carry_the_call_on_before_the_agent_resumes(desk, app, ledger):
    await desk.start(ANN, prompt_for(use("tip", cents=7000)))
    await approve_all(app)
    await app.work(until_idle=True)
    assert (await desk.resume(ANN)).told == ["tipped"]
    assert ledger.lines == ["acme cus_1 tip 7000"]


async def pause_one_and_die_paying_another(framework, folder):
    desk = desk_on(framework, app_in(folder), folder)
    assert (await desk.start(User("held"), prompt_for(use("tip", cents=7000)))).paused
    await desk.start(User("killed"), prompt_for(use("refund", charge="ch_fatal", cents=900)))


async def test_another_process_resumes_a_paused_agent_and_one_that_was_killed(framework, desk, app, ledger, tmp_path):
    await Child(pause_one_and_die_paying_another, framework, tmp_path).killed()
    await approve_all(app)
    assert (await desk.resume(User("held"))).told == ["tipped"]

    assert (await desk.recover(User("killed"), prompt_for(use("refund", charge="ch_fatal", cents=900)))).paused
    [request] = await app.approvals(tenant="acme")
    await app.resolve(request.id, tenant="acme", by="finance", happened=True, result="found it")
    [told] = (await desk.resume(User("killed"))).told
    assert "found it" in told
    assert ledger.lines == ["acme cus_1 ch_fatal 900", "acme cus_1 tip 7000"]


async def test_an_approved_write_that_ends_in_doubt_pauses_again(desk, app, ledger):
    await desk.start(ANN, prompt_for(use("refund", charge="ch_lost", cents=14900)))
    await approve_all(app)
    stop = await desk.resume(ANN)
    assert stop.paused and SECRET not in repr(stop)
    [request] = await app.approvals(tenant="acme")
    assert request.kind == "in_doubt"
    await app.resolve(request.id, tenant="acme", by="finance", happened=True, result="found it")
    assert (await desk.resume(ANN)).told == ["found it"]
    assert len(ledger.lines) == 1


async def test_a_repeat_under_a_new_id_does_not_pay_again(desk, ledger):
    told = (await desk.start(ANN, prompt_for([SMALL, SMALL], SMALL))).told
    told += (await desk.start(ANN, prompt_for(SMALL))).told
    assert ledger.lines == [PAID_SMALL]
    assert all("refunded 900" in each for each in told)
    assert "already_done" in told[2] and "already_done" in told[3]


async def test_a_reused_call_id_in_a_later_message_is_a_new_call(desk, ledger):
    calls = [use("payments"), use("void", charge="ch_1"), use("look_up", charge="ch_1"), use("void", charge="ch_1")]
    calls += [use("tip", cents=100), use("tip", cents=100), use("payments")]
    told = [(await desk.start(ANN, prompt_for(as_call_0(call)))).told[0] for call in calls]
    assert json.loads(told.pop(1))["error"] == "denied"
    assert told == ["0", "paid twice", "voided", "tipped", "tipped", "3"]


async def test_equal_calls_of_other_threads_users_and_tenants_do_not_collide(desk, ledger):
    users = [ANN, User(conversation="chat-2"), User(customer="cus_2"), User(tenant="globex")]
    stops = await asyncio.gather(*(desk.start(user, prompt_for(as_call_0(use("tip", cents=9)))) for user in users))
    assert [stop.told for stop in stops] == [["tipped"]] * 4
    assert sorted(ledger.lines) == ["acme cus_1 tip 9", "acme cus_1 tip 9", "acme cus_2 tip 9", "globex cus_1 tip 9"]


async def test_an_equal_write_in_another_thread_or_tenant_is_no_repeat(desk, ledger):
    for user in [ANN, User(conversation="chat-2"), User(tenant="globex")]:
        assert (await desk.start(user, prompt_for(as_call_0(SMALL)))).told == ["refunded 900"]
    assert len(ledger.lines) == 3


@pytest.mark.parametrize("name", ["tenant", "context", "session", "call"])
async def test_a_model_cannot_say_whose_call_it_is(name, desk, ledger):
    [told] = (await desk.start(ANN, prompt_for(use("refund", charge="ch_1", cents=900, **{name: "globex"})))).told
    assert json.loads(told)["error"] == "invalid_arguments"
    assert ledger.lines == []


async def test_denials_and_bad_arguments_are_tool_errors_that_the_model_can_act_on(framework, desk, ledger):
    denied = use("credit", charge="ch_1")
    unclear = use("refund", charge="ch_1", cents=True)
    mended = use("refund", charge="ch_1", cents="900")
    stop = await desk.start(ANN, prompt_for(denied, denied, denied, use("look_up", charge="ch_none"), unclear, mended))
    assert all("the charge is in dispute" in told for told in stop.told[:3])
    assert "there is no such charge" in stop.told[3] and "cents" in stop.told[4]
    assert ledger.lines == [PAID_SMALL]
    if framework != "openai_agents":  # whose results have no such mark
        assert stop.errors == [True] * 5 + [False]


async def test_an_exceptions_text_never_reaches_the_model(desk, ledger):
    stop = await desk.start(ANN, prompt_for(use("look_up", charge="ch_broken"), use("credit", charge="ch_broken")))
    assert ["error" in json.loads(told) for told in stop.told] == [True, True]
    assert SECRET not in repr(stop) and ledger.lines == []


async def test_arguments_may_have_names_that_the_framework_uses(desk):
    stop = await desk.start(ANN, prompt_for(use("configure", config={"a": 1}, runtime="b", self="c", run="d")))
    assert stop.told == ["{'a': 1} b c d none"]
