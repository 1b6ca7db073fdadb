"""How a ticket ends, in every design: the refund, the escalation, and the one reply."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from corridor import Call, Denied, GaveUp, Run, ToolError
from corridor.examples.refunds import replies
from corridor.examples.refunds.currencies import money, money_with_code
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.tools import check_policy, check_refund, escalate, refund, send_reply
from corridor.examples.refunds.watching import follow_up, watch


@dataclass(frozen=True, slots=True)
class Resolution:
    """What came of a ticket."""

    reply: str
    refunded_cents: int = 0
    escalated: bool = False


async def settle(run: Run, verdict: Verdict, *, more: bool = False) -> Resolution:
    """Carry out `verdict`, and reply. `more` says that the ticket also asks for something else."""
    ticket_id = run.context.ticket_id
    rest = more and verdict.action != "escalate"
    if rest:  # before the refund, which may wait days for its approval
        await run.call(escalate, ticket_id, "rest", f"The ticket asks for more than a refund of {verdict.invoice_id}.")
    ending = await (_pay(run, verdict) if verdict.action == "refund" else _decline(run, verdict))
    if isinstance(ending, Verdict):
        return await tell_of_refunds(run, [ending], more=rest)
    text = f"{ending.reply} {replies.REST_HANDED_OVER}" if rest and not ending.escalated else ending.reply
    await tell_outcome(run, text)
    return Resolution(text, ending.refunded_cents, ending.escalated or rest)


async def tell_outcome(run: Run, text: str) -> None:
    """Send the ticket's one outcome, unless the safety net has sent it already, in its own words."""
    try:
        await run.call(send_reply, run.context.ticket_id, "outcome", text)
    except ToolError as error:
        if error.code != "conflict" or not await refunds_made(run):
            raise


def paid_verdicts(call: Call) -> list[Verdict]:
    """The verdicts that were refunded on this ticket, each with the cents that have been paid: 0 while pending."""
    verdicts: list[Verdict] = [checked.result for checked in call.earlier(check_policy)]
    allowed = {verdict.invoice_id: verdict for verdict in verdicts if verdict.action == "refund"}
    cents = {made.args["invoice_id"]: made.result.cents for made in call.earlier(refund)}
    cents |= {seen.args["invoice_id"]: seen.result.cents for seen in call.earlier(check_refund)}
    return [replace(allowed[invoice_id], cents=cents[invoice_id]) for invoice_id in cents]


async def refunds_made(run: Run) -> list[Verdict]:
    return await run.step("paid", paid_verdicts, Call(run))


async def tell_of_refunds(run: Run, made: list[Verdict], *, more: bool = False) -> Resolution:
    """Reply about refunds, as `paid_verdicts` gives them, and see the pending ones to their end.

    `more` says that the rest of the ticket has been handed over.
    """
    lines = await _describe(run, made)
    pending = [verdict for verdict in made if not verdict.cents]
    if pending:
        lines.append(replies.WILL_WRITE)
    if more:
        lines.append(replies.REST_HANDED_OVER)
    text, cents = " ".join(lines), sum(verdict.cents for verdict in made)
    await tell_outcome(run, text)
    if not pending:
        return Resolution(text, cents, more)
    settled = await run.parallel([partial(watch, verdict=verdict) for verdict in pending])
    return Resolution(
        " ".join(each.reply for each in settled),
        cents + sum(each.paid_cents for each in settled),
        more or any(each.escalated for each in settled),
    )


async def _describe(run: Run, made: list[Verdict]) -> list[str]:
    show = money
    if made and not await run.patched("currency_symbols"):
        show = money_with_code
    return [replies.refunded(verdict, verdict.cents, show) for verdict in made]


async def _pay(run: Run, verdict: Verdict) -> Verdict | Resolution:
    """The verdict with the cents that were paid, or else what the customer is to be told."""
    currency = verdict.currency
    if currency != "usd" and not await run.patched("refund_currency"):
        currency = "usd"  # the first release passed none, so its recorded call has the default
    try:
        paid = await run.call(refund, verdict.invoice_id, verdict.charge_id, verdict.cents, currency)
    except Denied as denial:
        return await _turned_down(run, verdict, denial)
    except ToolError as error:
        if error.code != "already_done":
            raise
        return await _refunded_for_another(run, verdict)
    return replace(verdict, cents=paid.cents)


async def _refunded_for_another(run: Run, verdict: Verdict) -> Resolution:
    """Another ticket's refund has the invoice's key. Unless the ledger shows it as paid, it is not told as paid."""
    now = await run.call(check_policy, "refund", verdict.invoice_id)
    if now.action == "refund":
        now = Verdict("refund_pending", verdict.invoice_id)
    return await _decline(run, now)


async def _turned_down(run: Run, verdict: Verdict, denial: Denied) -> Resolution:
    # While this ticket waited, another may have been paid. "No refund has been made" would then be false.
    now = await run.call(check_policy, "refund", verdict.invoice_id)
    if now.action == "deny":
        return Resolution(replies.denied(now))
    if denial.code == "rejected":
        return Resolution(replies.rejected(verdict))
    why = f"The refund of {verdict.invoice_id} was not made: {denial.reason}."
    await run.call(escalate, run.context.ticket_id, "request", why)
    return Resolution(replies.expired(verdict) if denial.code == "expired" else replies.HANDED_OVER, escalated=True)


async def _decline(run: Run, verdict: Verdict) -> Resolution:
    if verdict.action == "deny":
        return Resolution(replies.denied(verdict))
    about = f" ({verdict.invoice_id})" if verdict.invoice_id else ""
    await run.call(escalate, run.context.ticket_id, "request", f"Needs a person: {verdict.reason}{about}.")
    return Resolution(replies.HANDED_OVER, escalated=True)


@asynccontextmanager
async def safety_net(run: Run) -> AsyncIterator[None]:
    """If the block gives up or fails, send one escalation and one holding reply. The run still ends as it would."""
    try:
        yield
    except Exception as error:
        # Neither write may hide the first error, or stop the other. One that fails again after a retry conflicts
        # with its first text, and so is not sent twice.
        with suppress(ToolError):
            await run.call(escalate, run.context.ticket_id, "failure", _report(error))
        with suppress(ToolError):
            await _hold(run)
        raise


async def _hold(run: Run) -> None:
    """Money that has moved is always mentioned, however the run ends."""
    made = await refunds_made(run)
    for verdict in made:
        if not verdict.cents:  # this run will watch it no longer
            with suppress(ToolError):
                await follow_up(run, verdict)
    refunds = await _describe(run, made)
    try:
        await run.call(send_reply, run.context.ticket_id, "holding", " ".join([*refunds, replies.HOLDING]))
    except ToolError:
        if refunds:  # the holding reply was used up by an earlier failure, before they were paid
            await tell_outcome(run, " ".join(refunds))


def _report(error: Exception) -> str:
    if isinstance(error, GaveUp):
        lines = [f"The assistant gave up: {error}"]
        lines += [f"Done: {line}" for line in error.report.done]
        lines += [f"Remains: {line}" for line in error.report.remaining]
    else:
        lines = [f"The assistant failed: {error}", "Remains: the ticket has not been answered"]
    return "\n".join(lines).encode(errors="replace").decode()  # a model's words may hold what no database can
