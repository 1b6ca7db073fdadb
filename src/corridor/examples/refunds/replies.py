"""Everything that a customer is told. No model writes any of it, so no reply can invent an amount or a promise."""

from __future__ import annotations

from corridor.examples.refunds.policy import Verdict

# One wording for every reason, so that it does not give away whether somebody else's invoice exists.
HANDED_OVER = "Thank you for writing. We have passed your message to our support team, who will get back to you."
HOLDING = "We could not finish handling your message automatically. Our support team has it and will get back to you."
REST_HANDED_OVER = "We have passed the rest of your message to our support team."

# Amounts are in a currency's smallest unit, which is not always a hundredth.
_DECIMALS = dict.fromkeys(["CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"], 0)
_DECIMALS |= dict.fromkeys(["BHD", "JOD", "KWD", "OMR", "TND"], 3)


def money(cents: int, currency: str) -> str:
    decimals = _DECIMALS.get(currency.upper(), 2)
    whole, part = divmod(cents, 10**decimals)
    amount = f"{whole:,}.{part:0{decimals}}" if decimals else f"{whole:,}"
    return f"{amount} {currency.upper()}"


def refunded(verdict: Verdict, paid_cents: int) -> str:
    """`paid_cents` is what the ledger reported, not what was asked of it."""
    amount = money(paid_cents, verdict.currency)
    if verdict.case == "duplicate":
        return f"Invoice {verdict.invoice_id} was charged twice. We have refunded {amount} of the second charge."
    return f"We have refunded {amount} for invoice {verdict.invoice_id}."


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
