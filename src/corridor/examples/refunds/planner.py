"""The planner design: a model writes the whole plan, and code checks it before any of it runs.

intake → plan → validate → policy → refund → reply, with a new plan after a setback
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from corridor import Budget, Denied, Flow, Run, flow
from corridor.examples.refunds import replies
from corridor.examples.refunds.evidence import in_own_words
from corridor.examples.refunds.notes import read_request
from corridor.examples.refunds.outcomes import Resolution, safety_net, settle, tell_of_refunds
from corridor.examples.refunds.policy import Request, Verdict
from corridor.examples.refunds.reading import asks_for_more, confirms
from corridor.examples.refunds.references import references
from corridor.examples.refunds.tools import check_policy, escalate, list_invoices, refund, send_reply
from corridor.examples.refunds.watching import WATCH_TOOLS
from corridor.models import Model
from corridor.shapes.planner import Observation, Plan, Planner

_INSTRUCTIONS = """\
Settle a customer's billing request. Check the policy with the request and invoice_id that you are given, then refund:
{"steps": [{"id": "policy", "tool": "check_policy", "args": {"request": ..., "invoice_id": ...}}, {"id": "pay", \
"tool": "refund", "args": {"invoice_id": "$policy.invoice_id", "charge_id": "$policy.charge_id", \
"cents": "$policy.cents", "currency": "$policy.currency"}}]}
If the policy or a person has said no, give no steps."""


@dataclass(frozen=True, slots=True)
class Job:
    """All that the planner sees. The ticket's own words are not in it, so they cannot steer the plan."""

    request: Request
    invoice_id: str | None


def keeps_to_the_job(plan: Plan, job: Job) -> str | None:
    asked = [(s.args.get("request"), s.args.get("invoice_id")) for s in plan.steps if s.tool == check_policy.name]
    return None if all(pair == (job.request, job.invoice_id) for pair in asked) else f"check the policy only for {job}"


def policy_says_no(seen: Observation) -> str | None:
    return seen.result.reason if seen.tool == check_policy.name and seen.result.action != "refund" else None


async def conclude(run: Run, observations: list[Observation]) -> Resolution:
    """The reply comes from what the steps did, and never from the model."""
    verdicts = [seen.result for seen in observations if seen.tool == check_policy.name and not seen.error]
    verdict = verdicts[0] if verdicts else Verdict("unclear")
    for seen in (seen for seen in observations if seen.tool == refund.name):
        if seen.result:
            return await tell_of_refunds(run, [replace(verdict, cents=seen.result.cents)])
        if isinstance(seen.error, Denied) and seen.error.code == "rejected":
            return await _tell(run, Resolution(replies.rejected(verdict)))
    if verdict.action == "refund":  # but none was made: another ticket's may have been, or the plan fell short
        verdict = await run.call(check_policy, "refund", verdict.invoice_id)
    return await settle(run, Verdict("unclear") if verdict.action == "refund" else verdict)


async def _tell(run: Run, resolution: Resolution) -> Resolution:
    await run.call(send_reply, run.context.ticket_id, "outcome", resolution.reply)
    return resolution


def build(model: Model) -> Flow[str, Resolution]:
    resolve = Planner(
        "resolve",
        model=model,
        instructions=_INSTRUCTIONS,
        input=Job,
        tools=[check_policy, refund],
        rules=[keeps_to_the_job],
        surprise=policy_says_no,
        finish=conclude,
        max_steps=2,
    )

    @flow(budget=Budget(steps=20), uses=[send_reply, escalate, *WATCH_TOOLS])
    async def planner(run: Run, text: str) -> Resolution:
        """Handle one support ticket."""
        async with safety_net(run):
            request = await read_request(run, model, text)
            if request is None or not await confirms(run, model, text):
                return await settle(run, Verdict("unclear"))
            if not await in_own_words(run, text, request):
                return await settle(run, Verdict("unclear"))
            named = references(text, await run.call(list_invoices))
            if len(named) > 1:
                return await settle(run, Verdict("no_single_invoice"))
            more = await asks_for_more(run, model, text)
            if more:  # before the refund, which may wait days for its approval
                await run.call(escalate, run.context.ticket_id, "rest", "The ticket asks for more than a refund.")
            ending = await run.call(resolve, Job(request, named[0] if named else None))
            return replace(ending, escalated=ending.escalated or more)

    return planner
