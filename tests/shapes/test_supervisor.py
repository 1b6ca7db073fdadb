import asyncio

import pytest
from pydantic import BaseModel

from corridor import Budget, Decision, Supervisor, UsageError, allow, ask, deny, flow
from corridor.models import Reply
from corridor.shapes.handoff import Brief
from corridor.shapes.supervisor import Progress, Worker
from corridor.testing import use
from tests.shapes.teams import agent, look_up, offered, owners, payer, seen, stubborn, throws
from tests.support import Ledger


def worker(member, **options):
    return Worker(member, does="checks charges", returns="a finding", does_not="fix bugs", **options)


class Case(BaseModel):
    invoice: str


def biller(*last, **options):
    return agent("billing", Reply("Checking.", [use("look_up", invoice="7")]), *last, tools=[look_up], **options)


async def test_a_worker_as_a_tool_gets_only_its_arguments_and_the_lead_answers(make_app):
    billing, tech = biller("refund due", input=Case), agent("tech", "no bug")
    calls = [use("billing", invoice="7"), use("tech", input="exports?")]
    lead = agent("lead", use("billing", text="card 4242"), calls, "one reply")
    team = Supervisor("desk", [worker(billing), worker(tech)], lead=lead)
    app = make_app(team)
    result = await app.run(team, "card 4242")
    assert (result.output, await owners(app, result)) == ("one reply", ["lead"])
    assert (seen(billing, 0), seen(tech)) == ('{"invoice":"7"}', "exports?")
    assert "invoice: Field required" in seen(lead) and "refund due" in seen(lead) and "Checking" not in seen(lead)
    assert offered(lead)["tech"].description == "Does: checks charges\nReturns: a finding\nDoes not: fix bugs"


@pytest.mark.parametrize("handoff", [False, True])
async def test_context_is_filtered_for_each_worker(make_app, handoff):
    billing = agent("billing", "done")
    lead = agent("lead", use("transfer_to_billing" if handoff else "billing", reason="card 4242"), "done")
    team = Supervisor("desk", [worker(billing, handoff=handoff, context_filter=lambda _: Brief("a refund"))], lead=lead)
    assert (await make_app(team).run(team, "card 4242")).output == "done"
    assert seen(billing) == "a refund"


async def test_after_a_handoff_the_worker_answers_the_user(make_app):
    billing, lead = biller("refunded"), agent("lead", use("transfer_to_billing", reason="twice"), "a second reply")
    team = Supervisor("desk", [worker(billing, handoff=True)], lead=lead)
    app = make_app(team)
    result = await app.run(team, "I paid INV-7")
    assert (result.output, lead.model.calls, await owners(app, result)) == ("refunded", 1, ["lead", "billing"])
    assert "I paid INV-7" in seen(billing) and "twice" in seen(billing, 0)


async def test_a_return_brings_the_evidence_and_a_second_handoff_is_declined_in_its_result(make_app):
    billing, tech = biller(use("transfer_to_lead", reason="also a bug")), agent("tech", "never")
    lead = agent("lead", [use("transfer_to_billing"), use("transfer_to_tech")], "both handled")
    team = Supervisor("desk", [worker(billing, handoff=True), worker(tech, handoff=True)], lead=lead)
    app = make_app(team)
    result = await app.run(team, "help")
    assert (result.output, await owners(app, result)) == ("both handled", ["lead", "billing", "lead"])
    taken, declined = lead.model.prompts[1][0][2:4]
    assert (taken.error, declined.error, tech.model.calls) == (False, True, 0)
    for kept in ["Checking.", "7 was charged twice", "also a bug"]:
        assert kept in seen(lead)


async def test_delegation_is_capped_within_a_turn_and_across_kinds(make_app):
    helper, other = agent("helper", "ok"), agent("other", "never")
    lead = agent("lead", [use("helper", input=str(n)) for n in range(5)], use("transfer_to_other"), "enough")
    team = Supervisor("desk", [worker(helper), worker(other, handoff=True)], lead=lead, max_delegations=3)
    assert (await make_app(team).run(team, "x")).output == "enough"
    assert (helper.model.calls, other.model.calls, seen(lead).count("too_many_delegations")) == (3, 0, 3)


async def test_a_worker_has_a_cap_of_its_own_and_code_can_read_what_it_returned(make_app):
    billing = agent("billing", {"invoice": "8"}, input=Case, output=Case)
    calls = [use("billing"), use("billing", invoice="7"), use("billing", invoice="9"), use("tech", input="x")]
    workers = [worker(billing, max_delegations=1), worker(agent("tech", "no bug"))]
    team = Supervisor("desk", workers, lead=agent("lead", calls, "it was 99"), detailed=True)
    progress = (await make_app(team).run(team, "x")).output
    assert (progress.answer, [made.answer for made in progress.delegations]) == (
        "it was 99",
        [Case(invoice="8"), "no bug"],
    )


def checked(progress):
    return allow() if any(made.leg.evidence for made in progress.delegations) else deny("nobody looked at it")


@flow
async def judge(run, progress: Progress) -> Decision:
    return checked(progress)


def reads_the_evidence(prompt):
    return {
        "verdict": "allow" if "charged twice" in prompt.messages[0].text else "deny",
        "reason": "nobody looked at it",
    }


@pytest.mark.parametrize("complete", [checked, judge, agent("judge", reads_the_evidence, output=Decision), None])
async def test_fluent_but_unfinished_work_is_sent_back(make_app, complete):
    lead = agent("lead", "All sorted!", use("billing", input="7"), "Refunded.")
    team = Supervisor("desk", [worker(biller("due"), required=not complete)], lead=lead, complete=complete)
    assert (await make_app(team).run(team, "x")).output == "Refunded."
    assert ("nobody looked at it" if complete else "no result from billing") in seen(lead, 1)


async def test_work_that_stays_unfinished_gives_up(make_app):
    team = Supervisor("desk", [worker(biller())], lead=stubborn("lead", "All sorted!"), complete=checked)
    result = await make_app(team).run(team, "x")
    assert (result.status, result.output, result.usage.steps) == ("gave_up", None, 3)
    assert (result.report.remaining, result.report.partial["answer"]) == (["nobody looked at it"], "All sorted!")


async def test_a_workers_own_answer_is_checked_too(make_app):
    lead = agent("lead", use("transfer_to_billing"), "the whole answer")
    complete = lambda progress: allow() if "whole" in progress.answer else deny("half")  # noqa: E731
    team = Supervisor("desk", [worker(biller("a part"), handoff=True)], lead=lead, complete=complete)
    app = make_app(team)
    result = await app.run(team, "x")
    assert (result.output, await owners(app, result)) == ("the whole answer", ["lead", "billing", "lead"])
    assert "a part" in seen(lead)


async def test_the_check_can_ask_a_person_whose_rejection_goes_back(make_app):
    team = Supervisor("desk", [worker(biller())], lead=agent("lead", "one", "two"), complete=lambda _: ask("read it"))
    app = make_app(team)
    result = await app.run(team, "x")
    for decide in (app.reject, app.approve):
        [request] = await app.approvals()
        await decide(request.id, by="support")
        result = await app.resume(result.id)
    assert result.output == "two"


async def test_a_failed_worker_is_reported_and_may_be_tried_again_if_it_cannot_write(make_app):
    lead = agent("lead", use("throws", input="a"), use("throws", input="b"), "sorry")
    team = Supervisor("desk", [worker(throws)], lead=lead)
    assert (await make_app(team).run(team, "x")).output == "sorry"
    assert seen(lead).count("an unexpected error (RuntimeError)") == 2
    assert "the index is down" not in seen(lead)


async def test_a_worker_that_only_read_before_giving_up_is_not_said_to_have_written(make_app):
    billing = biller(budget=Budget(steps=1))
    lead = agent("lead", use("billing", input="7"), use("billing", input="7"), "sorry")
    team = Supervisor("desk", [worker(billing)], lead=lead)
    assert (await make_app(team).run(team, "x")).output == "sorry"
    assert billing.model.calls == 2 and "writes" not in seen(lead)


@pytest.mark.parametrize("handoff", [False, True])
async def test_a_billing_agent_that_times_out_after_paying_does_not_pay_again(make_app, tmp_path, handoff):
    ledger = Ledger(tmp_path)
    pay = payer(ledger)

    @flow(budget=Budget(seconds=2))
    async def billing(run, task):
        await run.call(pay, "7")
        await asyncio.Event().wait()

    name = "transfer_to_billing" if handoff else "billing"
    lead = agent("lead", use(name, input="refund 7"), use(name, input="please try 7 again"), "it is paid")
    team = Supervisor("desk", [worker(billing, handoff=handoff)], lead=lead)
    assert (await make_app(team).run(team, "x")).output == "it is paid"
    assert len(ledger.lines) == 1
    assert "pay(invoice=7)" in seen(lead, 1) and "no more work" in seen(lead)


async def test_no_other_worker_repeats_the_write_of_one_that_stopped_after_paying(make_app, tmp_path):
    pay = payer(Ledger(tmp_path))
    billing = agent("billing", use("pay", invoice="7"), tools=[pay], budget=Budget(steps=1))
    backup, reader = agent("backup", use("pay", invoice="7"), "paid", tools=[pay]), agent("reader", "it shows as paid")
    lead = agent("lead", *(use(name, input="7") for name in ("billing", "backup", "reader")), "it is paid")
    team = Supervisor("desk", [worker(billing), worker(backup), worker(reader)], lead=lead)
    assert (await make_app(team).run(team, "x")).output == "it is paid"
    assert len(Ledger(tmp_path).lines) == 1
    assert "backup gets no more work" in seen(lead) and "it shows as paid" in seen(lead)


async def test_a_worker_stopped_by_the_teams_budget_is_taken_up_again(make_app):
    billing = biller("due")
    team = Supervisor("desk", [worker(billing)], lead=agent("lead", use("billing", input="7"), "Refunded."))
    app = make_app(team)
    result = await app.run(team, "x", budget=Budget(steps=2))
    assert result.status == "gave_up" and "look_up(invoice=7)" in result.report.done
    assert (await app.resume(result.id, budget=Budget(steps=4))).output == "Refunded."
    assert billing.model.calls == 2


@pytest.mark.parametrize(
    ("workers", "message"),
    [
        (lambda: [agent("a")], "list of Worker"),
        (lambda: [Worker(agent("a"), does="x", returns="y", does_not=" ")], "does_not="),
        (lambda: [worker(agent("lead"))], "two members"),
        (lambda: [worker(agent("look_up"))], "two tools"),
        (lambda: [worker(agent("a", output=Case), handoff=True)], "must return str"),
    ],
)
def test_mistakes_are_named(workers, message):
    with pytest.raises(UsageError, match=message):
        Supervisor("desk", workers(), lead=agent("lead", tools=[look_up]))


async def test_a_worker_that_crashes_after_paying_has_the_payment_in_its_failure(make_app, tmp_path):
    pay = payer(Ledger(tmp_path))

    @flow
    async def billing(run, invoice: str) -> str:
        await run.call(pay, invoice)
        raise RuntimeError("no receipt")

    lead = agent("lead", use("billing", invoice="7"), "It is paid.")
    team = Supervisor("desk", [worker(billing)], lead=lead)
    await make_app(team).run(team, "x")
    assert "pay(invoice=7)" in seen(lead)
