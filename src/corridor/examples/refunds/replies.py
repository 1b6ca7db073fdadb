"""Everything that a customer is told. No model writes any of it, so no reply can invent an amount or a promise."""

from __future__ import annotations

from collections.abc import Callable

from corridor.examples.refunds.currencies import money
from corridor.examples.refunds.policy import Verdict

# One wording for every reason, so that it does not give away whether somebody else's invoice exists.
HANDED_OVER = "Thank you for writing. We have passed your message to our support team, who will get back to you."
HOLDING = "We could not finish handling your message automatically. Our support team has it and will get back to you."
WILL_WRITE = "We will write again when that changes."
REST_HANDED_OVER = "We have passed the rest of your message to our support team."


def refunded(verdict: Verdict, paid_cents: int, show: Callable[[int, str], str] = money) -> str:
    """`paid_cents` is what the ledger reported, not what was asked of it. It is 0 while the refund is pending."""
    if not paid_cents:
        return f"We have requested a refund for invoice {verdict.invoice_id}, but it is not complete yet."
    amount = show(paid_cents, verdict.currency)
    if verdict.case == "duplicate":
        return f"Invoice {verdict.invoice_id} was charged twice. We have refunded {amount} of the second charge."
    return f"We have refunded {amount} for invoice {verdict.invoice_id}."


def failed(verdict: Verdict) -> str:
    return (
        f"The refund for invoice {verdict.invoice_id} did not go through. "
        "We have passed it to our support team, who will get back to you."
    )


def denied(verdict: Verdict) -> str:
    if verdict.case == "never_paid":
        return f"No payment for invoice {verdict.invoice_id} went through, so there is nothing to refund."
    return f"A refund for invoice {verdict.invoice_id} has already been made, so we have not made another."


def rejected(verdict: Verdict) -> str:
    return f"We have reviewed your request about invoice {verdict.invoice_id}, and cannot approve a refund."


def expired(verdict: Verdict) -> str:
    return (
        f"Your request about invoice {verdict.invoice_id} was not reviewed in time, and no refund has been made. "
        "We have passed it to our support team."
    )
