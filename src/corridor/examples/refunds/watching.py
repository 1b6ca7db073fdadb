"""Watching a refund that the payment provider has taken on and not yet paid. The run waits, and holds no memory."""

from __future__ import annotations

import datetime
from contextlib import suppress
from dataclasses import dataclass

from corridor import Run, ToolError
from corridor.examples.refunds import replies
from corridor.examples.refunds.policy import Verdict
from corridor.examples.refunds.tools import check_refund, escalate_refund, send_update

WATCH_TOOLS = (check_refund, escalate_refund, send_update)
REFUND_UPDATED = "refund_updated"  # an outside event, keyed by the charge's id. It only prompts a look
FIRST_PAUSE = datetime.timedelta(minutes=1)
LONGEST_PAUSE = datetime.timedelta(hours=6)
OVERDUE = datetime.timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Settlement:
    reply: str
    paid_cents: int
    escalated: bool


async def watch(run: Run, verdict: Verdict) -> Settlement:
    """Wait until the refund is paid or has failed, and tell the customer which."""
    ticket_id, invoice_id = run.context.ticket_id, verdict.invoice_id
    overdue_at, pause, is_overdue = await run.now() + OVERDUE, FIRST_PAUSE, False
    while True:
        with suppress(TimeoutError):
            await run.receive(REFUND_UPDATED, verdict.charge_id, returns=object, timeout=pause)
        pause = min(pause * 2, LONGEST_PAUSE)
        try:
            payment = await run.call(check_refund, invoice_id, verdict.charge_id)
        except ToolError:
            payment = None  # an outage says nothing about the refund
        if payment and payment.cents:
            reply = await run.call(send_update, ticket_id, invoice_id, replies.refunded(verdict, payment.cents))
            return Settlement(reply, payment.cents, escalated=is_overdue)
        if payment and payment.failure:
            why = f"The refund of {invoice_id} was not paid, and is still owed: {payment.failure}."
            await run.call(escalate_refund, ticket_id, invoice_id, "unpaid", why)
            reply = await run.call(send_update, ticket_id, invoice_id, replies.failed(verdict))
            return Settlement(reply, 0, escalated=True)
        if not is_overdue and await run.now() >= overdue_at:
            is_overdue = True
            await follow_up(run, verdict)


async def follow_up(run: Run, verdict: Verdict) -> None:
    why = f"The refund of {verdict.invoice_id} is not complete. Follow it up with the payment provider."
    await run.call(escalate_refund, run.context.ticket_id, verdict.invoice_id, "pending", why)
